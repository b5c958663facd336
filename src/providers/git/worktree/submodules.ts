/** Checks out in a workspace the submodules that the user has checked out, from their copies and without the network. */

import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyAsIs } from '../../../files.ts';
import { failed } from '../../../state/model/common/errors.ts';
import { filesUnder, isFileAt, setAside } from '../plumbing/disk.ts';
import type { Git } from '../plumbing/git.ts';
import { findRepository } from '../plumbing/location.ts';
import { hasUnpublishedCommit, submoduleGit, uncommittedIn } from '../plumbing/submodules.ts';
import { SUBMODULE_MODE } from '../plumbing/trees.ts';
import { listSubmodules } from '../plumbing/untracked.ts';
import { writeGitDir } from './git-dir.ts';

/** A checkout of the user's, and its counterpart in a workspace. */
export interface Pair {
  users: Git | null;
  ours: Git;
}

/** Puts each submodule at the commit that `tree` names, and drops whatever else is in it. */
export async function checkOutSubmodules({ users, ours }: Pair, tree: string, withUncommitted: boolean): Promise<void> {
  const paths = await listSubmodules(ours);
  const records = paths.length > 0 ? await ours.records(['ls-tree', '-z', tree, '--', ...paths]) : [];
  for (const record of records) {
    const [, mode, commit = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(record) ?? [];
    if (mode !== SUBMODULE_MODE) continue;
    const theirs = users && submoduleGit(users, path);
    const origin = theirs && (await findRepository(theirs.cwd));
    const top = join(ours.cwd, path);
    mkdirSync(top, { recursive: true });
    if (theirs && origin) await writeGitDir({ ...origin, git: theirs }, top, { commit, branch: null });
    const git = submoduleGit(ours, path);
    if (!git) continue;

    if ((await git.ask(['cat-file', '-e', commit])) === null) await git.attempt(['fetch', '-q', 'origin', commit]);
    const { code, stderr } = await git.attempt([
      'checkout',
      '-q',
      '--force',
      '--detach',
      '--no-recurse-submodules',
      commit,
    ]);
    if (code !== 0)
      throw failed(
        `The submodule ${path} could not be put at ${commit.slice(0, 12)}: ${stderr.trim()}\nRun "git submodule update" in your checkout, then run cloop again.`,
      );
    if (theirs && withUncommitted) await copyUncommitted(theirs, top);
    await checkOutSubmodules({ users: theirs, ours: git }, commit, withUncommitted);
  }
}

async function copyUncommitted(theirs: Git, top: string): Promise<void> {
  for (const path of await uncommittedIn(theirs)) {
    if (isFileAt(top, path)) rmSync(join(top, path));
    if (!isFileAt(theirs.cwd, path)) continue;
    mkdirSync(dirname(join(top, path)), { recursive: true });
    copyAsIs(join(theirs.cwd, path), join(top, path));
  }
}

/** Moves the work in these submodules to `rescueDir`: the files that were changed, or all of one that has commits of its own. */
export async function rescueSubmodules(ours: Git, paths: readonly string[], rescueDir: string): Promise<void> {
  for (const path of paths.filter((each) => existsSync(join(ours.cwd, each)))) {
    const git = submoduleGit(ours, path);
    if (git && (await hasUnpublishedCommit(git))) setAside(ours.cwd, path, rescueDir);
    else {
      const files = git ? await uncommittedIn(git) : filesUnder(join(ours.cwd, path));
      for (const file of files.map((inner) => `${path}/${inner}`))
        if (isFileAt(ours.cwd, file)) setAside(ours.cwd, file, rescueDir);
    }
  }
}
