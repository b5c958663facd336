/** Tree operations that separate the user's edits from a task's, when both are in the same files. */
import { basename } from 'node:path';
import type { Change } from '../../../state/model/proof/change.ts';
import { mergeTrees } from './git-merge.ts';
import { type Merge, mergeByPath } from './merge.ts';
import { type Entry, pathsOf, type Trees } from './trees.ts';

/**
 * The new base, once files that were `change.tree` have become `now`: `now` without the change. Conflicting files stay
 * as in the base.
 */
export function baseWithEdits(trees: Trees, change: Change, now: string): Promise<Merge> {
  return mergeByPath(trees, { base: change.tree, ours: change.base, theirs: now });
}

/** The files `now` with the change taken out. Conflicting files stay as they are. */
export function withoutChange(trees: Trees, change: Change, now: string): Promise<Merge> {
  return mergeByPath(trees, { base: change.tree, ours: now, theirs: change.base });
}

/** The change applied to another tree. Conflicting files stay as they are there. */
export function withChange(trees: Trees, change: Change, onto: string): Promise<Merge> {
  return mergeByPath(trees, { base: change.base, ours: onto, theirs: change.tree });
}

/** The change on a committed tree, without the user's uncommitted changes that its base holds. */
export async function withoutUsersChanges(trees: Trees, change: Change, committed: string): Promise<Merge> {
  const exact = await withChange(trees, change, committed);
  if (exact.conflicts.length === 0) return exact;
  // The task may only have renamed a file that the user has edited.
  return mergeTrees(trees, { base: change.base, ours: committed, theirs: change.tree }, { withoutDrivers: true });
}

/** What the user has committed is theirs, so it joins the base. A file that is still as in the base is left so. */
export async function baseWithCommits(trees: Trees, base: string, commits: Change, now: string): Promise<string> {
  if (commits.base === commits.tree) return base;
  const sides = { base: commits.base, ours: commits.tree, theirs: base };
  const [merged, touched] = await Promise.all([
    mergeByPath(trees, sides, { ourLinesWin: true }),
    trees.differingPaths(base, now),
  ]);
  return trees.take(base, merged.tree, ({ path }) => touched.has(path));
}

/** The change's tree, with any of the user's uncommitted changes restored that the worker wiped. */
export async function withWipedPutBack(trees: Trees, head: string, whole: Change): Promise<string> {
  const change = await withoutMovedFiles(trees, head, whole);
  const { tree } = await withChange(trees, { base: head, tree: change.base }, change.tree);
  if (tree === change.tree) return tree;
  // Among repeated lines, a merge can add the user's lines twice. So keep a restored file only if it gets closer to the
  // base.
  const [before, after] = await Promise.all([
    trees.distances(change.base, change.tree),
    trees.distances(change.base, tree),
  ]);
  return trees.take(change.tree, tree, ({ path }) => (after.get(path) ?? 0) < (before.get(path) || 1));
}

/** An untracked file of the user's that was moved with its folder is still theirs, and must not be committed. */
async function withoutMovedFiles(trees: Trees, head: string, { base, tree }: Change): Promise<Change> {
  const gone = (await trees.diff(base, tree)).filter(({ to }) => !to);
  if (gone.length === 0) return { base, tree };
  const untracked = new Set(pathsOf((await trees.diff(head, base)).filter(({ from }) => !from)));
  const identityOf = (path: string, entry: Entry | null): string => `${basename(path)} ${entry?.id}`;
  const users = new Set(gone.flatMap(({ path, from }) => (untracked.has(path) ? identityOf(path, from) : [])));
  const committed = new Set(gone.flatMap(({ path, from }) => (untracked.has(path) ? [] : identityOf(path, from))));
  const isMoved = (identity: string): boolean => users.has(identity) && !committed.has(identity);
  return { base, tree: await trees.take(tree, base, ({ path, from, to }) => !to && isMoved(identityOf(path, from))) };
}
