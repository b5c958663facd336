import { plainText } from '../../state/model/common/text.ts';
import type { Redactor } from '../../state/model/config/redact.ts';
import type { PaneFrame, PaneWatch, Viewport } from '../../state/model/views/pane.ts';
import { RedactingStream } from '../process/redacting-stream.ts';
import type { ProcessTrees } from '../process/types.ts';
import type { Line } from './cells.ts';
import { spansOf, usedRows } from './cells.ts';
import { Emulator } from './emulator.ts';
import { logOf } from './log.ts';
import { Painter } from './painter.ts';
import { Pty, type Size } from './pty.ts';
import { type Match, search } from './search.ts';
import type { PaneTerminal, PtyProcess, PtyRequest } from './types.ts';

const DEFAULT_SIZE: Size = { cols: 100, rows: 30 };
const LIVE_SCROLLBACK = 5000;
const CLOSED_SCROLLBACK = 2000;
const OWN_STYLE = '\x1b[0;1m';
/**
 * Output this soon after a key press is treated as the response to it, and its first few chunks are painted at once.
 */
const ANSWER_MS = 100;
const ANSWER_PIECES = 3;
/** A response this short is the key's echo, and is not held back as the possible start of a secret. */
const ECHO_LENGTH = 4;

export interface PaneOptions {
  processTrees: ProcessTrees;
  redactor: Redactor;
}

interface Watcher {
  viewport: Viewport;
  readonly painter: Painter;
}

/** One terminal: its emulator, the program now running in it, and the clients that watch it. */
export class Pane implements PaneTerminal {
  readonly #id: string;
  readonly #options: PaneOptions;
  readonly #emulator = new Emulator(DEFAULT_SIZE, LIVE_SCROLLBACK);
  readonly #output: RedactingStream;
  readonly #watchers = new Set<Watcher>();
  readonly #typingHandlers = new Set<(typing: boolean) => void>();
  #program: { pty: Pty; process: PtyProcess; translated: boolean } | null = null;
  #live = true;
  #typing = false;
  #received = 0;
  #answer = { until: 0, pieces: 0 };

  constructor(id: string, options: PaneOptions) {
    this.#id = id;
    this.#options = options;
    this.#output = new RedactingStream(options.redactor, (text) => {
      this.#received += text.length;
      this.#emulator.write(text);
      this.#changed();
    });
    // Answer terminal queries, except for a program whose output is translated: it did not send them itself.
    this.#emulator.terminal.onData((reply) => {
      // Queued like the handlers of `onOsc`, so that replies keep the order of their queries.
      queueMicrotask(() => this.#program?.translated === false && this.#program.pty.write(reply));
    });
  }

  get live(): boolean {
    return this.#live;
  }

  get typing(): boolean {
    return this.#typing;
  }

  /** True while someone watches the pane or a program is still running in it. */
  get inUse(): boolean {
    return this.#watchers.size > 0 || this.#program !== null;
  }

  spawn(request: PtyRequest): PtyProcess {
    if (this.#program) throw new Error(`A program is already running in pane ${this.#id}.`);
    if (!this.#live) throw new Error(`Pane ${this.#id} is closed.`);
    this.#resetAfterProgram();
    const pty = this.#startPty(request);
    const exited = pty.exited.finally(() => {
      this.#program = null;
      this.#resetAfterProgram();
    });
    const end = async (): Promise<void> => {
      if (this.#program?.pty === pty) this.#emulator.rememberAlternate();
      await Promise.all([pty.end(), exited]);
    };
    const process = { exited, end, write: (input: string) => pty.write(input) };
    this.#program = { pty, process, translated: request.onOutput !== undefined };
    return process;
  }

  print(text: string): void {
    this.#show(text.replace(/\r?\n/g, '\r\n'));
  }

  say(text: string): void {
    if (!this.#program) this.#resetAfterProgram();
    this.#output.flush();
    this.#emulator.startLine();
    const lines = this.#options.redactor.text(plainText(text)).trimEnd().split('\n');
    const rows = lines.flatMap((line) => wrapAtSpaces(line, this.#emulator.terminal.cols));
    this.#emulator.write(`${OWN_STYLE}${rows.join('\r\n')}\x1b[0m\r\n`);
    this.#changed();
  }

  onOsc(code: number, handler: (payload: string) => void): () => void {
    const registration = this.#emulator.terminal.parser.registerOscHandler(code, (payload) => {
      // Deferred, since the handler may print and the parser is not re-entrant.
      queueMicrotask(() => handler(payload));
      return false;
    });
    return () => registration.dispose();
  }

  onTyping(handler: (typing: boolean) => void): () => void {
    this.#typingHandlers.add(handler);
    return () => this.#typingHandlers.delete(handler);
  }

  async tail(lines: number): Promise<string> {
    return this.#read(lines).text;
  }

  log(): Line {
    return this.#read();
  }

  restartLog(): void {
    if (!this.#program) this.#resetAfterProgram();
    this.#emulator.mark();
  }

  search(text: string): Match[] {
    return search(this.#emulator, text);
  }

  watch(viewport: Viewport, onFrame: (frame: PaneFrame) => void): PaneWatch {
    const picture = {
      frame: () => this.#frame(watcher.viewport),
      received: () => this.#received,
      unfinished: () => this.#emulator.terminal.modes.synchronizedOutputMode,
    };
    const watcher: Watcher = { viewport, painter: new Painter(picture, onFrame) };
    this.#watchers.add(watcher);
    this.#watchersChanged(viewport);
    return {
      update: (next) => {
        if (!this.#watchers.has(watcher)) return;
        const resized = !sameSize(next, watcher.viewport);
        watcher.viewport = next;
        watcher.painter.moved();
        this.#watchersChanged(resized ? next : undefined);
      },
      write: (input) => {
        if (!this.#watchers.has(watcher) || !this.#program) return;
        this.#resize(watcher.viewport);
        this.#answer = { until: performance.now() + ANSWER_MS, pieces: ANSWER_PIECES };
        this.#program.pty.write(input);
      },
      close: () => {
        if (!this.#watchers.delete(watcher)) return;
        watcher.painter.stop();
        const left = [...this.#watchers].map((each) => each.viewport).filter(({ passive }) => !passive);
        this.#watchersChanged(left.find((each) => sameSize(each, this.#emulator.terminal)) ?? left.at(-1));
      },
    };
  }

  reopen(): void {
    this.#live = true;
    this.#emulator.terminal.options.scrollback = LIVE_SCROLLBACK;
    this.#changed();
  }

  /** Resolves when the program in it, if any, is gone. */
  async close(): Promise<void> {
    this.#live = false;
    this.#emulator.terminal.options.scrollback = CLOSED_SCROLLBACK;
    if (this.#program) await this.#program.process.end();
    else this.#resetAfterProgram();
  }

  /** Drops all watchers, which get no more frames. */
  dropWatchers(): void {
    for (const { painter } of this.#watchers) painter.stop();
    this.#watchers.clear();
    this.#watchersChanged(undefined);
  }

  #startPty(request: PtyRequest): Pty {
    const { cols, rows } = this.#emulator.terminal;
    const tree = this.#options.processTrees.start();
    const onData = (data: string): void => {
      request.onSound?.();
      if (request.onOutput) request.onOutput(data);
      else this.#show(data);
    };
    try {
      return new Pty(request, { cols, rows }, tree, onData);
    } catch (error) {
      void tree.end();
      throw error;
    }
  }

  #show(data: string): void {
    this.#output.write(data);
    if (this.#answer.pieces-- <= 0 || performance.now() > this.#answer.until) return;
    if (data.length <= ECHO_LENGTH) this.#output.release();
    this.#changed(true);
  }

  #read(most?: number): Line {
    if (!this.#program) this.#output.release();
    return logOf(this.#emulator.lines(), this.#options.redactor, most);
  }

  #frame(viewport: Viewport): PaneFrame {
    const frame = frameOf(this.#id, this.#emulator, viewport);
    return this.#live ? frame : { ...frame, cursor: null };
  }

  #resetAfterProgram(): void {
    this.#output.flush();
    this.#emulator.resetAfterProgram();
    this.#changed();
  }

  #changed(urgent = false): void {
    for (const { painter } of this.#watchers) painter.changed(urgent);
  }

  #watchersChanged(size: Viewport | undefined): void {
    if (size) this.#resize(size);
    this.#changed();
    const typing = [...this.#watchers].some((watcher) => watcher.viewport.typing);
    if (typing === this.#typing) return;
    this.#typing = typing;
    for (const handler of [...this.#typingHandlers]) handler(typing);
  }

  #resize(size: Viewport): void {
    if (size.passive || sameSize(size, this.#emulator.terminal)) return;
    this.#emulator.resize(size);
    this.#program?.pty.resize(this.#emulator.terminal);
    this.#changed();
  }
}

function sameSize(a: Size, b: Size): boolean {
  return a.cols === b.cols && a.rows === b.rows;
}

/** Wraps a line at spaces. A word longer than a row is left for the terminal to wrap. */
function wrapAtSpaces(line: string, cols: number): string[] {
  const rows = line.matchAll(new RegExp(`(.{1,${cols}}|[^ ]+)(?: +|$)`, 'gsu'));
  return line === '' ? [''] : [...rows].map(([, row = '']) => row);
}

/** What a viewport shows of a pane. */
function frameOf(pane: string, emulator: Emulator, viewport: Viewport): PaneFrame {
  const { buffer, oldest, terminal } = emulator;
  const cursorRow = buffer.baseY + buffer.cursorY;
  // Another client may have made the terminal taller than this viewport, which then shows the lowest rows in use.
  const tail = Math.max(buffer.baseY, Math.max(cursorRow + 1, usedRows(buffer)) - viewport.rows);
  const top = viewport.top === null ? tail : Math.min(tail, Math.max(0, viewport.top - oldest));
  const length = Math.min(viewport.rows, buffer.length - top);
  const cursor = { x: Math.min(buffer.cursorX, terminal.cols - 1), y: cursorRow - top };
  return {
    pane,
    cols: terminal.cols,
    lines: Array.from({ length }, (_, row) => spansOf(buffer, top + row, terminal.cols)),
    top: oldest + top,
    oldest,
    tail: oldest + tail,
    cursor: emulator.cursorHidden || cursor.y < 0 || cursor.y >= length ? null : cursor,
    modes: emulator.modes,
  };
}
