import type { PtyProcess, PtyRequest } from '../../machine/ports.ts';

export type { PtyProcess, PtyRequest };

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
  /** The last lines, as plain text, since the pane's log was restarted. That happens for each attempt. */
  tail(lines: number): Promise<string>;
}

export interface Terminals {
  /** Throws if no such pane is open. */
  terminal(pane: string): PaneTerminal;
}
