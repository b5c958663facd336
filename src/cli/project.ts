/** How a command reaches the project of the current folder. */
import type { Hosting } from '../host/connect.ts';
import { refuseInsideWorker } from '../host/inside.ts';
import { type Layout, type Reading, readProject, requireProject } from '../host/services/project.ts';
import type { Command, ResultOf } from '../machine/protocol.ts';
import { print, warn } from '../screens/text/output.ts';
import { oneLine } from '../state/model/text.ts';

export interface JsonFlag {
  json?: boolean;
}

export function read(): Reading {
  const reading = readProject(process.cwd());
  warn(...reading.warnings);
  return reading;
}

/** The project, for a command that will change it. */
export function controlled(): Layout {
  const layout = requireProject(process.cwd());
  refuseInsideWorker(layout);
  return layout;
}

export async function send<C extends Command>(command: C, hosting: Hosting = 'moment'): Promise<ResultOf<C['type']>> {
  const layout = controlled();
  const { sendOnce } = await import('../host/connect.ts');
  return sendOnce(layout, command, hosting, ({ warnings }) => warn(...warnings));
}

/** Sends a command, and prints what it did. */
export async function tell(command: Command): Promise<void> {
  const result = await send(command);
  if ('message' in result) print(oneLine(result.message));
}
