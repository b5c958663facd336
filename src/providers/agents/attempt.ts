import type {
  Executor,
  ProgramRequest,
  ProgramResult,
  PtyProcess,
  PtyRequest,
  WorkerRequest,
} from '../../machine/ports.ts';
import type { PaneTerminal } from '../terminal/types.ts';

/** What every worker has for one attempt: the request, the executor to work in, and the pane. */
export interface AttemptContext {
  request: WorkerRequest;
  exec: Executor;
  terminal: Omit<PaneTerminal, 'spawn'>;
  signal: AbortSignal;
}

/** The context of an attempt whose worker is an external program. */
export interface ProgramAttempt extends AttemptContext {
  /** Private to this attempt, and removed after it. */
  folder: string;
  promptFile: string;
  /** How long the worker may stay silent. */
  idle_ms: number;
  /** Starts a program in the attempt's pane and workspace. */
  spawn(request: Omit<PtyRequest, 'cwd'>): PtyProcess;
  /** Runs a program in the workspace without a terminal. Stopping the attempt does not abort it. */
  run(request: Omit<ProgramRequest, 'cwd'>): Promise<ProgramResult>;
}
