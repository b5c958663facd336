import { constants } from 'node:os';
import type { Size } from '../draw/geometry.ts';
import type { Scene } from '../draw/scene.ts';
import type { Capabilities } from './capabilities.ts';
import { Display } from './display.ts';
import { type Input, InputReader } from './input.ts';

export interface TtyEvents {
  input(input: Input): void;
  /** The screen must be redrawn. */
  invalidated(): void;
  /** A signal arrived or the terminal closed. `code` is the exit code to use. */
  ended(code: number): void;
}

export interface TtyOptions {
  capabilities: Capabilities;
  mouse: boolean;
  title: boolean;
}

const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;
const HUNG_UP = 128 + constants.signals.SIGHUP;

// Turns bracketed paste on and wrapping off, and resets the cursor keys, keypad and scroll region that blessed changed.
const MODES = { on: '\x1b[?2004h\x1b[?7l\x1b[?1l\x1b>\x1b[r', off: '\x1b[0m\x1b[?2004l\x1b[?7h' };
const MOUSE = { on: '\x1b[?1000h\x1b[?1002h\x1b[?1006h', off: '\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l' };
const TITLE = { on: '\x1b[22;0t', off: '\x1b]2;\x07\x1b[23;0t' };

/** The handler of the newest `Tty`. Switching projects creates a new one in the same process. */
let onStreamError: (() => void) | undefined;

/** Owns the user's terminal from construction until `close`, and restores it however the process ends. */
export class Tty {
  private readonly display: Display;
  private readonly reader: InputReader;
  private readonly listeners: [NodeJS.EventEmitter, string, () => void][];
  private state: 'held' | 'lent' | 'closed' = 'lent';
  private title = '';
  private hovering = false;

  constructor(
    private readonly options: TtyOptions,
    private readonly events: TtyEvents,
  ) {
    this.reader = new InputReader(events.input);
    this.display = new Display(process.stdout, options.capabilities);
    this.listeners = [
      ...SIGNALS.map((signal): Tty['listeners'][number] => [process, signal, () => this.onSignal(signal)]),
      // The monitor runs before Node prints the error, so the error appears on the main screen.
      [process, 'uncaughtExceptionMonitor', () => this.close()],
      [process, 'exit', () => this.close()],
      [process.stdin, 'end', () => events.ended(HUNG_UP)],
      [process.stdout, 'resize', () => this.redraw()],
    ];
    for (const [emitter, event, listener] of this.listeners) emitter.prependListener(event, listener);
    // These listeners are never removed: a write to a closed terminal can fail after `close`.
    if (!onStreamError)
      for (const stream of [process.stdin, process.stdout]) stream.on('error', () => onStreamError?.());
    onStreamError = () => events.ended(HUNG_UP);
    this.hold();
  }

  get size(): Size {
    return this.display.size;
  }

  /** Returns true if anything on screen changed. */
  show(scene: Scene): boolean {
    return this.state === 'held' && this.display.show(scene);
  }

  redraw(): void {
    if (this.state !== 'held') return;
    this.display.reset();
    this.events.invalidated();
  }

  write(bytes: string): void {
    if (this.state === 'held') this.display.write(bytes);
  }

  setTitle(title: string): void {
    if (this.options.title && title !== this.title) this.write(`\x1b]2;${title}\x07`);
    this.title = title;
  }

  /** Turns on reports of mouse movement with no button down, for a program in a pane that asks for them. */
  setHovering(hovering: boolean): void {
    if (this.options.mouse && hovering !== this.hovering) this.write(hovering ? '\x1b[?1003h' : MOUSE.off + MOUSE.on);
    this.hovering = hovering;
  }

  /** Hands the terminal to something else, such as the user's editor, and takes it back. */
  async lend<T>(borrower: () => T | Promise<T>): Promise<T> {
    this.release();
    try {
      return await borrower();
    } finally {
      if (this.state === 'lent') {
        this.hold();
        this.events.invalidated();
      }
    }
  }

  /** Suspends the process, which Ctrl+Z does not do by itself in raw mode. Resolves after `fg`. */
  async suspend(): Promise<void> {
    await this.lend(() => process.kill(0, 'SIGTSTP'));
    // A stopped process misses resize signals, so check the size again.
    process.kill(process.pid, 'SIGWINCH');
  }

  close(): void {
    if (this.state === 'closed') return;
    this.release();
    this.state = 'closed';
    for (const [emitter, event, listener] of this.listeners) emitter.off(event, listener);
    this.display.destroy();
  }

  private readonly onData = (chunk: Buffer): void => this.reader.feed(chunk);

  private onSignal(signal: (typeof SIGNALS)[number]): void {
    const meantForBorrower = this.state === 'lent' && (signal === 'SIGINT' || signal === 'SIGQUIT');
    if (!meantForBorrower) this.events.ended(128 + constants.signals[signal]);
  }

  private hold(): void {
    this.state = 'held';
    this.title = '';
    this.hovering = false;
    process.stdin.setRawMode(true).on('data', this.onData).resume();
    this.display.enter();
    this.switchModes('on');
  }

  private release(): void {
    if (this.state !== 'held') return;
    this.switchModes('off');
    this.state = 'lent';
    this.display.leave();
    this.reader.clear();
    process.stdin.off('data', this.onData).pause().setRawMode(false);
  }

  private switchModes(to: 'on' | 'off'): void {
    this.write(MODES[to] + (this.options.mouse ? MOUSE[to] : '') + (this.options.title ? TITLE[to] : ''));
  }
}
