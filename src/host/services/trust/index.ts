/**
 * Nothing that came with a repository's `.cloop/` runs, or decides where anything is sent, until the user has confirmed it.
 * Whatever would use it calls `requireTrust`, or else takes `confirmedSettings`.
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../../state/model/common/digest.ts';
import { CloopError } from '../../../state/model/common/errors.ts';
import { plainText } from '../../../state/model/common/text.ts';
import { isRecord } from '../../../state/model/common/values.ts';
import type { Config } from '../../../state/model/config/config.ts';
import type { Project } from '../../../state/model/project.ts';
import { configOf, type Layer, loadLayers } from '../../../state/store/config.ts';
import { loadEnv } from '../../../state/store/env.ts';
import { CONFIG_FILE, ENV_FILE, type Layout, PROJECT_FILE } from '../../../state/store/layout.ts';
import { configItems, digestOfItem, envItems, type Item, itemsIn, linkItems, TOOL, unlessBroken } from './items.ts';
import { confirm, loadRecord, markForeign, startRecord } from './record.ts';

export type { Item };

const GOLOOP = ['../.goloop', '../goloop.yaml', '../config/goloop.yaml'];
/** Other files that the contents of one may have come from: an earlier version, or a predecessor that was moved in. */
const ORIGINS: Record<string, string[]> = {
  [CONFIG_FILE]: GOLOOP,
  [PROJECT_FILE]: ['plan-history', 'checkpoints', 'state.json', 'state.db', ...GOLOOP],
};

/** The items that the user has yet to confirm. It writes nothing. */
export async function unconfirmed(layout: Layout, project?: Project): Promise<Item[]> {
  return fromOthers(layout, await itemsIn(layout, project));
}

/**
 * Throws while anything is unconfirmed. Otherwise it records the present items as confirmed, so they stay so once
 * committed.
 */
export async function requireTrust(layout: Layout, project?: Project): Promise<void> {
  const items = await itemsIn(layout, project);
  const waiting = await fromOthers(layout, items);
  markForeign(layout, waiting);
  if (waiting.length > 0) throw refusalFor(waiting);
  // Tools are left out: each needs the user's approval, wherever it came from.
  confirm(
    layout,
    items.filter(({ key }) => key !== TOOL),
    { whole: true },
  );
}

/**
 * Call before writing to `.cloop/` or its recovery copy. Set `arrived` when converting the files of Go cloop or goloop.
 */
export async function beforeWriting(layout: Layout, { arrived = false } = {}): Promise<void> {
  const links = await fromOthers(layout, linkItems(layout));
  if (links.length > 0) throw refusalFor(links);
  startRecord(layout, !arrived && !existsSync(layout.dir));
  // Record now which files came with the repository: a command such as `init --git-init` is about to change what git
  // tracks.
  markForeign(
    layout,
    await fromOthers(layout, unlessBroken(() => configItems(layout)).concat(unlessBroken(() => envItems(layout)))),
  );
}

/** The config and the variables, without the unconfirmed items. */
export async function confirmedSettings(layout: Layout): Promise<{ config: Config; secrets: Record<string, string> }> {
  const waiting = await fromOthers(layout, [...configItems(layout), ...envItems(layout)]);
  const held = new Set(waiting.flatMap(({ file, key }) => (file === ENV_FILE ? key : [])));
  return {
    config: configOf(loadLayers(layout).map((layer) => without(layer, waiting))),
    secrets: Object.fromEntries(Object.entries(loadEnv(layout)).filter(([name]) => !held.has(name))),
  };
}

/** Removes these items from the project's layer. Other layers are returned unchanged. */
export function without(layer: Layer, items: readonly Item[]): Layer {
  if (layer.name !== 'project') return layer;
  return { ...layer, values: items.reduce((values, { path }) => (path ? omit(values, path) : values), layer.values) };
}

/** Never shortens an item, since the part cut off could be the harmful one. */
export function describe(items: readonly Item[]): string {
  const linesOf = ({ key, label = key, value, listing }: Item): string =>
    listing ? `  ${label}:\n${listing.replace(/^/gm, '    ')}` : `  ${label}: ${JSON.stringify(value)}`;
  const files = [...new Set(items.map(({ file }) => file))].map((file) =>
    [`.cloop/${file}`, ...items.filter((item) => item.file === file).map(linesOf)].join('\n'),
  );
  const lead =
    'This is in files that come with the repository. It runs programs, or decides where your code and keys are sent:';
  return plainText([lead, ...files].join('\n'));
}

/** Identifies a list, so that a confirmation covers only what was shown. */
export function digestOfList(items: readonly Item[]): string {
  return digestOf(items.map(digestOfItem).join());
}

function refusalFor(items: readonly Item[]): CloopError {
  return new CloopError('unconfirmed', `${describe(items)}\nNone of it is used until you confirm it with: cloop trust`);
}

/** The items that came with the repository. Git is asked only if some item is not yet on record. */
async function fromOthers(layout: Layout, items: readonly Item[]): Promise<Item[]> {
  if (layout.beside) return fromOthers(layout.beside, items);
  if (layout.dir === layout.home || items.length === 0) return [];
  const { digests, foreign, own_folder } = loadRecord(layout);
  const unknown = items.filter((item) => !digests.has(digestOfItem(item)));
  if (unknown.length === 0) return [];

  const { hasCommittedFiles, isKnownToGit } = await import('../../../providers/git/plumbing/tracked.ts');
  // In an unpacked archive, the user's files cannot be told from those that came with it, so all are asked about.
  if (!own_folder && !(await hasCommittedFiles(layout.root))) return unknown;
  const tracked = new Set<string>();
  for (const file of new Set(unknown.map((item) => item.file))) {
    const paths = [file, ...(ORIGINS[file] ?? [])].map((name) => join(layout.dir, name));
    const present = paths.filter((path, index) => index === 0 || existsSync(path));
    if ((await Promise.all(present.map(isKnownToGit))).includes(true)) tracked.add(file);
  }
  return unknown.filter((item) => tracked.has(item.file) || foreign.has(digestOfItem(item)));
}

function omit(values: Record<string, unknown>, [name = '', ...rest]: readonly string[]): Record<string, unknown> {
  const { [name]: inner, ...others } = values;
  return rest.length > 0 && isRecord(inner) ? { ...others, [name]: omit(inner, rest) } : others;
}
