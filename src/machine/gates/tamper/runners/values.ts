import { isRecord } from '../../../../state/model/common/values.ts';

export type Table = Record<string, unknown>;

/** Deep equality that ignores the order of keys. */
export function sameValue(a: unknown, b: unknown): boolean {
  const sorted = (_: string, value: unknown): unknown =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([x], [y]) => x.localeCompare(y))) : value;
  return JSON.stringify(a, sorted) === JSON.stringify(b, sorted);
}

/** Copies `old[key]` to `now`, or deletes the key if `old` lacks it. Returns whether `now` changed. */
export function restoreKey(old: Table, now: Table, key: string): boolean {
  if (sameValue(old[key], now[key])) return false;
  if (key in old) now[key] = old[key];
  else delete now[key];
  return true;
}
