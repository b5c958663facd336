import { readlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import pLimit from 'p-limit';
import type { Change } from '../../../state/model/proof/change.ts';
import type { Provision } from '../../dependencies/inventory.ts';
import { liesIn } from '../../paths.ts';
import type { Context } from '../context.ts';
import { withChange } from '../plumbing/attribution.ts';
import { submoduleGit } from '../plumbing/submodules.ts';
import { SUBMODULE_MODE, type Trees } from '../plumbing/trees.ts';

const SYMLINK_MODE = '120000';

/** The user's uncommitted changes as they were when the run began, carried along as commits land beneath them. */
export class UsersChanges {
  private readonly queue = pLimit(1);

  constructor(
    private readonly trees: Trees,
    /** From a committed tree to the same with those changes. */
    private change: Change,
  ) {}

  /** A committed tree with the user's changes on top. Where they conflict, the user's newer commit wins. */
  on(committed: string): Promise<string> {
    return this.queue(async () => {
      const { tree } = await withChange(this.trees, this.change, committed);
      this.change = { base: committed, tree };
      return tree;
    });
  }

  /** A task was committed as `committed`, from files that held `files`. */
  carryTo(committed: string, files: string): Promise<void> {
    return this.queue(async () => {
      this.change = { base: committed, tree: files };
    });
  }
}

/**
 * The user's files, without two things that would mislead a workspace: a submodule that only lags behind HEAD, and
 * untracked absolute links into their checkout. Those links are copied later, with the ignored files.
 */
export async function fitForWorkspaces(
  { trees, top, git }: Context,
  head: string,
  files: string,
): Promise<{ files: string; links: Provision[] }> {
  const links: Provision[] = [];
  const lagging: string[] = [];
  for (const { path, from, to } of await trees.diff(head, files)) {
    const target = !from && to?.mode === SYMLINK_MODE ? readlinkSync(join(top, path)) : '';
    if (isAbsolute(target) && liesIn(top, target)) links.push({ path, how: 'copy', stamp: target });
    if (from?.mode !== SUBMODULE_MODE || to?.mode !== SUBMODULE_MODE) continue;
    const submodule = submoduleGit(git, path);
    const isAhead = (await submodule?.ask(['merge-base', '--is-ancestor', from.id, to.id])) === '';
    const wasCommitted = await git.ask(['log', '-1', '--format=%H', `--find-object=${to.id}`, 'HEAD', '--', path]);
    if (!isAhead && wasCommitted) lagging.push(path);
  }
  const dropped = new Set([...lagging, ...links.map(({ path }) => path)]);
  return { files: await trees.take(files, head, ({ path }) => dropped.has(path)), links };
}
