import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Git } from './git.ts';

/** Whether git tracks a path or what it links to, in a submodule too. A repository that will not say counts as yes. */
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
