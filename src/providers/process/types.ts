import type { Env } from '../../state/model/env.ts';

/** A process that cloop started, with all that it starts in turn, in whatever session or group. */
export interface Family {
  /** Put these in the first process's environment. They mark its descendants. */
  readonly env: Readonly<Record<string, string>>;
  /** Call as soon as the first process, the leader of its own group, has a pid. */
  adopt(pid: number): void;
  /** Asks every member to end, then forces it. Resolves when none is left. Safe to call twice. */
  end(): Promise<void>;
}

export interface Families {
  start(): Family;
}

export interface ProgramRequest {
  argv: readonly string[];
  cwd: string;
  /** Added to cloop's own environment. Undefined removes a variable. */
  env?: Env;
  /** Without it, stdin is closed. */
  input?: string;
  timeout_ms: number;
  /** Shows the output live. */
  pane?: string;
  /** Gets stderr as it comes, unredacted. */
  onStderr?(text: string): void;
}

export interface ProgramResult {
  /** Null if it could not start, timed out or died of a signal; `problem` then says which. */
  exit_code: number | null;
  problem: string | null;
  /** Up to 32 MB of it, unchanged. */
  stdout: string;
  /** Both streams in order of arrival: plain text, redacted, and trimmed in the middle. */
  output: string;
  duration_ms: number;
}

/** Runs a program without a terminal, and ends what it leaves behind. Once aborted, it rejects when all is gone. */
export type RunProgram = (request: ProgramRequest, signal: AbortSignal) => Promise<ProgramResult>;
