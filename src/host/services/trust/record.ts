/** Keeps track of which items are the user's own. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../../state/model/project.ts';
import { loadConfirmed, saveConfirmed } from '../../../state/store/confirmed.ts';
import { CONFIG_FILE, type Layout } from '../../../state/store/layout.ts';
import { loadProject } from '../../../state/store/project-file.ts';
import { configItems, digestOfItem, envItems, type Item, planItems, unlessBroken } from './items.ts';

export interface TrustRecord {
  digests: Set<string>;
  foreign: Set<string>;
  own_folder: boolean;
}

export function loadRecord(layout: Layout): TrustRecord {
  const { digests, foreign, own_folder = false, values } = loadConfirmed(layout);
  const own = digests ? { digests: new Set(digests), own_folder } : migrated(layout, values);
  return { ...own, foreign: new Set(foreign) };
}

/**
 * For a project with no trust record yet: the settings that its last attempt ran with, from the recovery copy, count as
 * confirmed.
 */
function migrated(layout: Layout, values: Record<string, unknown>): Omit<TrustRecord, 'foreign'> {
  const copy = { ...layout, dir: layout.recoveryDir };
  const planOf = (): Item[] => [loadProject(copy)?.project ?? []].flat().flatMap(planItems);
  const ranWith = existsSync(join(copy.dir, 'attempts'))
    ? [() => configItems(copy), () => envItems(copy), planOf].flatMap(unlessBroken)
    : [];
  const confirmed = Object.entries(values).map(([key, value]) => ({ file: CONFIG_FILE, key, value }));
  return { digests: new Set([...ranWith, ...confirmed].map(digestOfItem)), own_folder: existsSync(copy.dir) };
}

/** Creates the trust record. Call it before this release rewrites the recovery copy that an earlier one left. */
export function startRecord(layout: Layout, isNew: boolean): void {
  if (!isNew && loadConfirmed(layout).digests) return;
  const { digests, own_folder } = loadRecord(layout);
  saveConfirmed(layout, { digests: [...digests], own_folder: own_folder || isNew });
}

/** Set `whole` if these are all the items that `.cloop/` holds. */
export function confirm(layout: Layout, items: readonly Item[], { whole = false } = {}): void {
  if (items.length === 0 && !whole) return;
  const { digests, own_folder } = loadRecord(layout);
  const fresh = items.map(digestOfItem).filter((digest) => !digests.has(digest));
  if (fresh.length === 0 && (own_folder || !whole)) return;
  saveConfirmed(layout, { digests: [...new Set([...digests, ...fresh])], own_folder: own_folder || whole });
}

export function markForeign(layout: Layout, items: readonly Item[]): void {
  const { foreign } = loadRecord(layout);
  const fresh = items.map(digestOfItem).filter((digest) => !foreign.has(digest));
  if (fresh.length > 0) saveConfirmed(layout, { foreign: [...foreign, ...new Set(fresh)] });
}

export function isConfirmed(layout: Layout, item: Item): boolean {
  return loadRecord(layout).digests.has(digestOfItem(item));
}

export function revoke(layout: Layout): void {
  saveConfirmed(layout, { digests: [], own_folder: false });
}

/** Confirms what the user has just written through cloop: config keys by their dotted names, and variables. */
export function confirmWritten(layout: Layout, written: { config?: object; env?: object }): void {
  const among = (values: object | undefined, read: (layout: Layout) => Item[]): Item[] => {
    const names = Object.entries(values ?? {}).flatMap(([name, value]) => (value === undefined ? [] : `${name}.`));
    const items = names.length > 0 ? unlessBroken(() => read(layout)) : [];
    return items.filter(({ key }) => names.some((name) => `${key}.`.startsWith(name)));
  };
  confirm(layout, [...among(written.config, configItems), ...among(written.env, envItems)]);
}

/** Confirms what was added to the plan on this machine, by the user or by their supervisor. */
export function confirmPlanned(layout: Layout, before: Project | undefined, after: Project): void {
  const name = ({ key, value }: Item): string => JSON.stringify([key, value]);
  const old = new Set(before ? planItems(before).map(name) : []);
  confirm(
    layout,
    planItems(after).filter((item) => !old.has(name(item))),
  );
}
