/** How a command reads the current folder's project and sends commands to its host. */

import {
  folderLayout,
  type Layout,
  projectAbove,
  type Reading,
  readProject,
  requireProject,
} from '../host/services/project.ts';
import type { Hosting } from '../host/transport/connect.ts';
import { refuseInsideWorker } from '../host/transport/worker-guard.ts';
import type { Command, ResultOf } from '../machine/protocol.ts';
import { note, print, warn } from '../screens/text/output.ts';
import { oneLine } from '../state/model/common/text.ts';
import { hasWorkToLand, landed } from '../state/model/views/status.ts';

export interface JsonFlag {
  json?: boolean;
}

export function readCurrent(): Reading {
  const reading = readProject(process.cwd());
  warn(...reading.warnings);
  return reading;
}

/** Like `readCurrent`, but also asks git whether work that was waiting to land has since been merged. */
export async function readCurrentWithGit(): Promise<Reading> {
  const reading = readCurrent();
  const { layout, project } = reading;
  if (!hasWorkToLand(project)) return reading;
  const { isMerged } = await import('../host/services/git.ts');
  return (await isMerged(layout, project)) ? { ...reading, project: landed(project, false) } : reading;
}

/** The project's layout, for a command that will change it. Throws when run from inside a worker. */
export function projectToChange(): Layout {
  const layout = requireProject(process.cwd());
  refuseInsideWorker(layout);
  return layout;
}

export async function send<C extends Command>(
  command: C,
  hosting: Hosting = 'temporary',
): Promise<ResultOf<C['type']>> {
  const layout = projectToChange();
  const { sendOnce } = await import('../host/transport/connect.ts');
  return sendOnce(layout, command, hosting, ({ warnings }) => warn(...warnings));
}

/** Sends a command, and prints what it did. */
export async function sendAndPrint(command: Command): Promise<void> {
  const result = await send(command);
  if ('message' in result) print(oneLine(result.message));
}

/**
 * Sends a command that runs checks or calls a model. Its host is detached, so that it can serve other clients meanwhile
 * and clean up after Ctrl+C.
 */
export async function sendSlow<C extends Command>(command: C): Promise<ResultOf<C['type']>> {
  const [{ sendOnce }, { isRoutine, narrate }, { ensureTrusted }] = await Promise.all([
    import('../host/transport/connect.ts'),
    import('../state/model/views/narrate.ts'),
    import('./trust.ts'),
  ]);
  await ensureTrusted(projectToChange());
  return sendOnce(projectToChange(), command, 'detached', ({ client, warnings }) => {
    warn(...warnings);
    // Print the journal as progress, except during a run, when most entries are unrelated to this command.
    if (!client.view().run)
      client.subscribe(
        (event) => event.type === 'journal' && !isRoutine(event.entry) && note(narrate(event.entry).text),
      );
  });
}

/** The project that this folder is in, or else the folder itself. */
export function currentLayout(): Layout {
  return projectAbove(process.cwd()) ?? folderLayout(process.cwd());
}
