/** Merges trees as `git merge` would, with renames and the repository's merge drivers, and touches no checkout. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { failed } from '../../../state/model/common/errors.ts';
import { foldersOf, isFileAt, withTempDir } from './disk.ts';
import { type Git, nulTerminated } from './git.ts';
import { type Merge, mergeByPath, type Sides } from './merge.ts';
import { type Delta, pathsOf, type Trees, WRITE_TREE } from './trees.ts';

const TEXT_MERGE = 'git merge-file %A %O %B';

export interface GitMergeOptions {
  /** Leave conflicts in the tree as git leaves them in a checkout, with markers. */
  markers?: boolean;
  /** Merge every file as text. A driver such as `union` would keep the lines of both sides. */
  withoutDrivers?: boolean;
}

export async function mergeTrees(trees: Trees, sides: Sides<string>, options: GitMergeOptions = {}): Promise<Merge> {
  const { base, ours, theirs } = sides;
  if (base === ours || base === theirs || ours === theirs) return mergeByPath(trees, sides);
  const [ourDeltas, theirDeltas] = await Promise.all([trees.diff(base, ours), trees.diff(base, theirs)]);
  if (areApart(ourDeltas, theirDeltas)) return mergeByPath(trees, sides);

  const drivers = await trees.git.lines(['config', '--name-only', '--get-regexp', '^merge\\..*\\.driver$']);
  const config = options.withoutDrivers ? ['merge.union.driver', ...drivers].map((key) => `${key}=${TEXT_MERGE}`) : [];
  const folders = new Set(pathsOf([...ourDeltas, ...theirDeltas]).flatMap(foldersOf));
  const attributes = ['.', ...folders].map((folder) => join(folder, '.gitattributes'));
  const merged = await mergeInTempDir(trees, sides, { ...options, config, present: attributes });
  // A driver may be a script of the repository's, which is not there unless all the files are.
  const driverMayHelp = merged.conflicts.length > 0 && drivers.length > 0 && !options.withoutDrivers;
  return driverMayHelp ? mergeInTempDir(trees, sides, { ...options, config, present: 'all' }) : merged;
}

/**
 * True if no file or folder is changed by both sides and nothing can have been renamed, so that no real merge is
 * needed.
 */
function areApart(ours: readonly Delta[], theirs: readonly Delta[]): boolean {
  const files = new Set(pathsOf(ours));
  const folders = new Set([...files].flatMap(foldersOf));
  const meets = (path: string): boolean =>
    folders.has(path) || [path, ...foldersOf(path)].some((part) => files.has(part));
  return [...ours, ...theirs].every(({ to }) => to) && !pathsOf(theirs).some(meets);
}

interface Attempt extends GitMergeOptions {
  config: readonly string[];
  /** The files of our side to check out first. */
  present: readonly string[] | 'all';
}

/** `git merge-tree` would need no folder, but takes trees only from git 2.45 on. */
function mergeInTempDir(trees: Trees, { base, ours, theirs }: Sides<string>, attempt: Attempt): Promise<Merge> {
  const { config, present, markers } = attempt;
  return withTempDir(trees.tempDir, async (dir) => {
    const top = join(dir, 'files');
    mkdirSync(top);
    const git = trees.git.movedTo(top, trees.git.gitDir ?? '').onIndex(join(dir, 'index'));
    await git.run(['read-tree', ours]);
    if (present === 'all') await git.run(['checkout-index', '-u', '--all']);
    else await git.attempt(['checkout-index', '-u', '-q', '-z', '--stdin'], { input: nulTerminated(present) });

    const env = { [`GITHEAD_${ours}`]: 'yours', [`GITHEAD_${theirs}`]: 'cloop' };
    const { code, stderr } = await git.attempt(['merge-recursive', base, '--', ours, theirs], { config, env });
    const conflicts = code === 0 ? [] : await unmergedPaths(git);
    if (code !== 0 && conflicts.length === 0)
      throw failed(`Git could not merge: ${stderr.trim()}\nPut that right, then run the command again.`);
    if (conflicts.length > 0 && !markers) return { tree: ours, conflicts };

    const kept = conflicts.filter((path) => isFileAt(top, path));
    const update = (flag: string, paths: string[]): Promise<string> =>
      git.run(['update-index', flag, '-z', '--stdin'], { input: nulTerminated(paths) });
    if (conflicts.length > 0) await update('--force-remove', conflicts).then(() => update('--add', kept));
    return { tree: await git.run(WRITE_TREE), conflicts };
  });
}

async function unmergedPaths(git: Git): Promise<string[]> {
  const records = await git.records(['ls-files', '-z', '--unmerged']);
  return [...new Set(records.map((record) => record.slice(record.indexOf('\t') + 1)))];
}
