import type * as z from 'zod';
import { failed } from '../model/common/errors.ts';

/** Below this size, compiling a validator takes longer than it saves. */
const WORTH_COMPILING = 500_000;

type Versioned = z.ZodType<{ format: number }>;

/**
 * Parses one of cloop's JSON formats. Returns null if it is damaged, and throws for a newer format, which must not be
 * touched.
 */
export function parseStored<S extends Versioned>(
  text: string,
  schema: S,
  format: number,
  path: string,
): z.output<S> | null {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return null;
  }
  refuseNewer(value, format, path);
  return schema.safeParse(value, { jitless: text.length < WORTH_COMPILING }).data ?? null;
}

export function refuseNewer(value: unknown, format: number, path: string): void {
  const found = typeof value === 'object' && value !== null && 'format' in value ? value.format : undefined;
  if (typeof found !== 'number' || found <= format) return;
  throw failed(
    `${path} is in format ${found}, from a newer cloop; this one reads up to ${format}. Upgrade cloop. The file is untouched.`,
  );
}

export function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
