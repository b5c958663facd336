import type { Env } from '../../state/model/env.ts';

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
  /** Resolves when its last output has been shown and its whole family is gone. */
  readonly exited: Promise<{ exit_code: number | null; signal: number | null }>;
  write(input: string): void;
  /** Ends it and its family. Resolves with `exited`. */
  end(): Promise<void>;
}

/** A pane as the programs in it see it. */
export interface PaneTerminal {
  /** Runs a program in a PTY joined to this pane: it gets the user's keys and the pane's size. One at a time. */
  spawn(request: PtyRequest): PtyProcess;
  /** Shows text that may hold colours. A bare newline starts a new line. */
  print(text: string): void;
  /** Calls back with the payload of each OSC sequence of this number. */
  onOsc(code: number, handler: (payload: string) => void): () => void;
  /** Whether a user has the keyboard in this pane. */
  readonly typing: boolean;
  onTyping(handler: (typing: boolean) => void): () => void;
  /** The last lines since the pane's log was restarted, as it is for each attempt. Plain text. */
  tail(lines: number): Promise<string>;
}

export interface Terminals {
  /** Throws if no such pane is open. */
  terminal(pane: string): PaneTerminal;
}
