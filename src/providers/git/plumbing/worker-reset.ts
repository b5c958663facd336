/** Git's reflogs say who moved a ref, and so what a worker did to the files by a reset or a checkout. */
import type { Context } from '../context.ts';
import { isWithin } from './disk.ts';
import type { Git } from './git.ts';
import { mergeByPath } from './merge.ts';

const REFLOG_DEPTH = 300;

export interface ReflogEntry {
  commit: string;
  /** Who moved the ref. */
  mover: string;
  committer: string;
  subject: string;
}

/** Newest first. */
export async function readReflog(git: Git, ref: string): Promise<ReflogEntry[]> {
  const lines = await git.lines(['log', '-g', `-${REFLOG_DEPTH}`, '--format=%H%x00%ge%x00%ce%x00%gs', ref, '--']);
  return lines.map((line) => {
    const [commit = '', mover = '', committer = '', subject = ''] = line.split('\0');
    return { commit, mover, committer, subject };
  });
}

/** The commit of someone else's that the worker last reset to or checked out, according to HEAD's reflog. */
export function resetTargetIn(reflog: readonly ReflogEntry[], worker: string): string | null {
  for (const { commit, mover, committer, subject } of reflog) {
    if (mover !== worker) break;
    if (/^(reset|checkout): /.test(subject) && committer !== worker) return commit;
  }
  return null;
}

/** After `git reset --hard HEAD~1`, the files lack a commit of the user's. Dropping it is no part of the task. */
export async function undoReset(
  { trees, refs, ownPaths }: Context,
  resetTarget: string | null,
  headTree: string,
  now: string,
): Promise<string> {
  const target = resetTarget === null ? null : await refs.tip(resetTarget);
  if (!target) return now;
  const { tree } = await mergeByPath(trees, { base: target.tree, ours: now, theirs: headTree });
  return trees.take(now, tree, ({ path }) => !isWithin(path, ownPaths));
}
