import type { Terminals } from '../terminal/types.ts';
import type { AgentOptions } from './api/worker/types.ts';

/** What every kind of worker is created with. */
export interface WorkersOptions extends AgentOptions {
  root: string;
  /** The run was started from the TUI, which decides `worker.mode: auto`. */
  interactive: boolean;
  terminals: Terminals;
}

/** Whether a user is present to type to the worker. */
export function isAttended({ config: { worker }, interactive }: WorkersOptions): boolean {
  return worker.mode === 'interactive' || (worker.mode === 'auto' && interactive);
}
