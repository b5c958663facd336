/** Enters the folder that a command works in. Every command loads this file, so keep its imports light. */

import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { note } from '../screens/text/output.ts';
import { invalid, messageOf } from '../state/model/common/errors.ts';

/** Makes the rest of the command run as if it had been started in `folder`. */
export function changeDirectory(folder: string | undefined): void {
  try {
    if (folder !== undefined) process.chdir(folder);
  } catch (error) {
    throw invalid(`Cannot work in ${folder} (${messageOf(error).split(',')[0]}). Name a folder that exists.`);
  }
}

const PREDECESSOR_FILES = ['.cloop/state.db', '.cloop/state.json', '.cloop/active_session', '.goloop'];
const NEED_NO_PROJECT = new Set(['demo', 'demo-agent', 'templates', 'projects', 'completion', 'version', 'help']);

/**
 * Runs before every command, and converts the folder of a predecessor tool into a cloop project. The converter is
 * imported only once such a folder is found.
 */
export async function migrateIfNeeded(command: string): Promise<void> {
  if (NEED_NO_PROJECT.has(command)) return;
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const has = (name: string): boolean => existsSync(join(folder, name));
    if (has('.cloop/project.json')) return;
    if (PREDECESSOR_FILES.some(has) && !isHome(folder) && (await migrate(folder))) return;
    // `init` does not look in parent folders.
    if (command === 'init' || folder === dirname(folder)) return;
  }
}

/** In the home folder, `.cloop` and `.goloop` hold global settings, not a project. */
function isHome(folder: string): boolean {
  return existsSync(homedir()) && realpathSync(homedir()) === folder;
}

async function migrate(folder: string): Promise<boolean> {
  const [{ moveInto }, { folderLayout }] = await Promise.all([
    import('../host/services/moving-in.ts'),
    import('../host/services/project.ts'),
  ]);
  const lines = await moveInto(folderLayout(folder));
  if (lines?.length) note(lines.join('\n  '));
  return lines !== null;
}
