/** Tells whether anyone has been at work inside a submodule, which no snapshot of the repository around it would show. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { digestOf } from '../../../state/model/common/digest.ts';
import { listSome } from '../../../state/model/common/text.ts';
import { filesUnder, stampOf } from './disk.ts';
import type { Git } from './git.ts';
import { listSubmodules, listUntracked } from './untracked.ts';

export const submoduleStatesSchema = z.record(
  z.string(),
  z.object({
    /** Null unless it is checked out. */
    commit: z.string().nullable(),
    /** A digest of its uncommitted changes. Empty if it has none. */
    edits: z.string(),
  }),
);
export type SubmoduleStates = z.infer<typeof submoduleStatesSchema>;

/** Git in a submodule of the checkout that `outer` is in. Null unless it is checked out. */
export function submoduleGit(outer: Git, path: string): Git | null {
  const top = join(outer.cwd, path);
  return existsSync(join(top, '.git')) ? outer.movedTo(top, join(top, '.git')) : null;
}

/** The files that differ from HEAD, or are new. A submodule within that has changed is one path. */
export async function uncommittedIn(git: Git): Promise<string[]> {
  const [changed, untracked] = await Promise.all([
    git.records(['diff', '-z', '--name-only', '--no-renames', '--ignore-submodules=dirty', 'HEAD', '--']),
    listUntracked(git),
  ]);
  return [...changed, ...untracked];
}

/** Of every submodule, those within others too, by its path from the top. */
export async function readSubmodules(git: Git): Promise<SubmoduleStates> {
  const states: SubmoduleStates = {};
  for (const path of await listSubmodules(git)) {
    const inner = submoduleGit(git, path);
    const commit = inner && (await inner.ask(['rev-parse', '--verify', '-q', 'HEAD']));
    const top = join(git.cwd, path);
    const files = inner && commit ? await uncommittedIn(inner) : filesUnder(top);
    const stamps = files.map((file) => `${file} ${stampOf(top, file)}`);
    states[path] = { commit, edits: files.length > 0 ? digestOf(stamps.join('\n')) : '' };
    for (const [within, state] of Object.entries(inner && commit ? await readSubmodules(inner) : {}))
      states[`${path}/${within}`] = state;
  }
  return states;
}

/**
 * The submodules that hold work which a commit of the repository around them could not carry: edited files, or a commit
 * that no remote has. Moving one to a published commit is an ordinary change.
 */
export async function editedSubmodules(git: Git, before: SubmoduleStates): Promise<string[]> {
  const edited: string[] = [];
  for (const [path, { commit, edits }] of Object.entries(await readSubmodules(git))) {
    const was = before[path] ?? { commit: null, edits: '' };
    const inner = commit !== was.commit && submoduleGit(git, path);
    const unpublished = inner && (await hasUnpublishedCommit(inner));
    if (unpublished || (edits !== '' && edits !== was.edits)) edited.push(path);
  }
  return edited;
}

export async function hasUnpublishedCommit(git: Git): Promise<boolean> {
  return Boolean(await git.ask(['rev-list', '-1', 'HEAD', '--not', '--remotes', '--tags']));
}

export function whyUncommittable(submodules: readonly string[], where: string): string {
  return `The worker changed the submodule ${listSome(submodules)}, and a commit here cannot hold that. Its work there is ${where}. Commit and push that in the submodule's own repository, then retry the task.`;
}
