import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Git } from './git.ts';

/** Whether git tracks a path or its link target, also in a submodule. An error from git counts as yes. */
export async function isTracked(path: string): Promise<boolean> {
  const itself = existsSync(dirname(path)) ? [join(realpathSync.native(dirname(path)), basename(path))] : [];
  const target = existsSync(path) ? [realpathSync.native(path)] : [];
  for (const file of new Set([...itself, ...target])) {
    const { code, stdout, stderr } = await new Git(dirname(file)).attempt(['ls-files', '--', basename(file)]);
    if (code === 0 ? stdout.length > 0 : !stderr.includes('not a git repository')) return true;
  }
  return false;
}

export async function hasCommittedFiles(folder: string): Promise<boolean> {
  return (await new Git(folder).lines(['ls-tree', '--name-only', 'HEAD'])).length > 0;
}

/** Tracked, or a file whose very bytes git has stored, as after `git rm --cached` or a reset. */
export async function isKnownToGit(path: string): Promise<boolean> {
  if (await isTracked(path)) return true;
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const git = new Git(dirname(path));
  const [blob] = await git.lines(['hash-object', '--', path]);
  // Unlike cat-file, this never has a partial clone fetch what it lacks.
  return blob !== undefined && (await git.lines(['rev-list', '--objects', '--missing=allow-any', blob])).length > 0;
}
