import type {
  Executor,
  ProgramRequest,
  ProgramResult,
  PtyProcess,
  PtyRequest,
  WorkerRequest,
} from '../../machine/ports.ts';
import type { PaneTerminal } from '../terminal/types.ts';

/** What any worker has for one attempt: its job, where it works, and its pane. */
export interface Stage {
  job: WorkerRequest;
  exec: Executor;
  terminal: Omit<PaneTerminal, 'spawn'>;
  signal: AbortSignal;
}

/** What a worker that is a program has besides. */
export interface Attempt extends Stage {
  /** Private to this attempt, and removed after it. */
  folder: string;
  promptFile: string;
  /** How long the worker may stay silent. */
  idle_ms: number;
  /** Starts one of its programs in its pane and its workspace. */
  spawn(request: Omit<PtyRequest, 'cwd'>): PtyProcess;
  /** Runs one there without a terminal. Stopping the attempt does not cut it short. */
  run(request: Omit<ProgramRequest, 'cwd'>): Promise<ProgramResult>;
}
