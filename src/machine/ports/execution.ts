/** Starting programs for a workspace. */

import type { Readable } from 'node:stream';
import type { Env } from '../../state/model/common/values.ts';

export interface ProgramRequest {
  argv: readonly string[];
  cwd: string;
  /** Added to cloop's own environment. Undefined removes a variable. */
  env?: Env;
  /** Without it, stdin is closed. */
  input?: string | Readable;
  timeout_ms: number;
  /** What it may also write to in the sandbox. */
  writable?: readonly string[];
  /** Shows the output live. */
  pane?: string;
  /** These callbacks get the output as it comes, unredacted. */
  onStdout?(text: string): void;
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

export interface PtyRequest {
  argv: readonly string[];
  cwd: string;
  /** Added to cloop's own environment. Undefined removes a variable. */
  env?: Env;
  /** Takes the program's output in place of the pane, for one whose output has to be translated first. */
  onOutput?(data: string): void;
  /** Called whenever the program has printed something. */
  onSound?(): void;
}

export interface PtyProcess {
  /** Resolves when its last output has been shown and its whole process tree is gone. */
  readonly exited: Promise<{ exit_code: number | null; signal: number | null }>;
  write(input: string): void;
  /** Ends its process tree. Resolves with `exited`. */
  end(): Promise<void>;
}

/** Starts programs for one workspace. Workers, checks, the set-up and commit hooks start in no other way. */
export interface Executor {
  /**
   * The project's folder. In a box, this path and those from `withFolder` are translated to and from the box's paths.
   */
  readonly dir: string;
  /** What it adds to the environment of every program. */
  readonly env: Env;
  readonly sandboxed: boolean;
  /** Set if its programs run in a box: a container, or a job on a cluster. */
  readonly remote?: Remote;
  /**
   * Runs a program without a terminal, and ends what it leaves behind. Once aborted, it rejects when all is gone. The
   * set-up and commit hooks are `housekeeping`: they run outside the sandbox, and without the project's secrets.
   */
  run(request: ProgramRequest & { housekeeping?: boolean }, signal: AbortSignal): Promise<ProgramResult>;
  /** Runs a program in a PTY joined to a pane. In the sandbox it may also write to `writable`. */
  spawnTerminal(pane: string, request: PtyRequest & { writable?: readonly string[] }): PtyProcess;
  /** Where a program is, on the PATH that its programs get. */
  which(name: string): Promise<string | null>;
  /** Lends `body` a private folder outside the workspace, for the files that one program is handed or hands back. */
  withFolder<T>(body: (folder: string) => Promise<T>): Promise<T>;
  /** Null if there is none. Rejects for anything but a file of at most `maxBytes`. */
  readFile(path: string, maxBytes: number): Promise<string | null>;
  writeFile(path: string, text: string): Promise<void>;
  /** Resolves when all that it started is gone. */
  stopAll(): Promise<void>;
}

export interface Remote {
  /** The box sees the workspace itself. Otherwise it has a copy, without the packages. */
  readonly sharesFiles: boolean;
  /** Aborts with a `LostBox` error, which `run` then throws. The workspace keeps the files that were last fetched. */
  readonly lost: AbortSignal;
  /** Starts a box, unless a healthy one is running. Returns its name and its image. */
  ready(signal: AbortSignal): Promise<{ box: string; image: string }>;
  /** Marks the box as idle: until the next `ready`, it may be ended to make room. */
  rest(): void;
  /**
   * Translates a path by hand, for one that is not in the arguments or the environment, such as on a program's stdin.
   */
  pathOf(path: string): string;
}
