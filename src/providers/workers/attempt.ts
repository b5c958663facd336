import type { Site, WorkerJob } from '../../machine/ports.ts';
import type { PaneTerminal } from '../terminal/types.ts';

/** All that a runner needs for one attempt. */
export interface Attempt {
  job: WorkerJob;
  site: Site;
  terminal: PaneTerminal;
  /** Private to this attempt, and removed after it. */
  folder: string;
  promptFile: string;
  /** How long the worker may stay silent. */
  idle_ms: number;
  signal: AbortSignal;
}
