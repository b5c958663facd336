import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { note } from '../screens/text/output.ts';

const TRACES = ['.cloop/state.db', '.cloop/state.json', '.cloop/active_session', '.goloop'];
const NEED_NO_PROJECT = new Set(['demo', 'demo-agent', 'templates', 'projects', 'completion', 'version', 'help']);

/** Before any command: opens the folder of a predecessor as a cloop project. Until it finds one, it loads nothing. */
export async function moveIn(command: string): Promise<void> {
  if (NEED_NO_PROJECT.has(command)) return;
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const has = (name: string): boolean => existsSync(join(folder, name));
    if (has('.cloop/project.json')) return;
    if (TRACES.some(has) && !isHome(folder) && (await moveFrom(folder))) return;
    // `init` is about its own folder alone.
    if (command === 'init' || folder === dirname(folder)) return;
  }
}

/** There, both folders hold global settings and no project. */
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
