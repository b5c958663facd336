import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { Git } from './git.ts';

/** Whether git tracks the file that a path leads to, in a submodule too. A repository that will not say counts as yes. */
export async function isTracked(path: string): Promise<boolean> {
  const file = realpathSync.native(path);
  const { code, stdout, stderr } = await new Git(dirname(file)).attempt(['ls-files', '--', basename(file)]);
  return code === 0 ? stdout.length > 0 : !stderr.includes('not a git repository');
}
