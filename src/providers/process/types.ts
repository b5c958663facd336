import type { ProgramRequest, ProgramResult } from '../../machine/ports.ts';

/** A process that cloop started and all its descendants, in whatever session or group. */
export interface ProcessTree {
  /** Put these in the first process's environment. They mark its descendants. */
  readonly env: Readonly<Record<string, string>>;
  /** Call as soon as the first process, the leader of its own group, has a pid. */
  adopt(pid: number): void;
  /** Sends every member SIGTERM, then SIGKILL. Resolves when none is left. Safe to call twice. */
  end(): Promise<void>;
}

export interface ProcessTrees {
  start(): ProcessTree;
}

export type { ProgramRequest, ProgramResult };

/**
 * Runs a program without a terminal, and ends any processes that it leaves. If aborted, rejects once they are all gone.
 */
export type RunProgram = (request: ProgramRequest, signal: AbortSignal) => Promise<ProgramResult>;
