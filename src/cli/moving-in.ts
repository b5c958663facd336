import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { note } from '../screens/text/output.ts';

const TRACES = ['.cloop/state.db', '.cloop/state.json', '.cloop/active_session', '.goloop'];
const NEED_NO_PROJECT = new Set(['demo', 'demo-agent', 'templates', 'projects', 'completion', 'version', 'help']);

/**
 * Runs before every command, and converts the folder of a predecessor tool into a cloop project. The converter is
 * imported only once such a folder is found.
 */
export async function moveIn(command: string): Promise<void> {
  if (NEED_NO_PROJECT.has(command)) return;
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const has = (name: string): boolean => existsSync(join(folder, name));
    if (has('.cloop/project.json')) return;
    if (TRACES.some(has) && !isHome(folder) && (await moveFrom(folder))) return;
    // `init` does not look in parent folders.
    if (command === 'init' || folder === dirname(folder)) return;
  }
}

/** In the home folder, `.cloop` and `.goloop` hold global settings, not a project. */
function isHome(folder: string): boolean {
  return existsSync(homedir()) && realpathSync(homedir()) === folder;
}

async function moveFrom(folder: string): Promise<boolean> {
  const [{ moveInto }, { folderLayout }] = await Promise.all([
    import('../host/services/moving-in.ts'),
    import('../host/services/project.ts'),
  ]);
  const lines = await moveInto(folderLayout(folder));
  if (lines?.length) note(lines.join('\n  '));
  return lines !== null;
}
