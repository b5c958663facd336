import unicode11 from '@xterm/addon-unicode11';
import xterm, { type IBuffer, type IMarker, type Terminal } from '@xterm/headless';
import type { PaneFrame } from '../../state/model/views/pane.ts';
import { FLOOD_CHUNK } from '../process/pace.ts';
import { Backlog, isPlainLines } from './backlog.ts';
import { type Line, linesBackwards, readLine, usedRows } from './cells.ts';
import type { Size } from './pty.ts';

const ESC = '\x1b';
const CANCEL_SEQUENCE = '\x18';
const FULL_RESET = `${ESC}c`;
const LEAVE_ALTERNATE = `${ESC}[?1049l`;
/** A soft reset, and the mouse and newline modes that it leaves alone. None of it moves the cursor. */
const RESET_MODES = `${ESC}[!p${ESC}[?1000;1006;2026l${ESC}[20l`;
const ALTERNATE_MODES: unknown[] = [47, 1047, 1049];
/** Sequences with a repeat count. xterm.js obeys any count, so a huge one could stall the host for minutes. */
const REPEATED_SEQUENCES = [...'bILMSTZ'];
const MOST_REPEATS = 2000;
/** Matches what follows ESC in a sequence that the end of a chunk has cut off. */
const SEQUENCE_START = /^(\[[\d;:]{0,64})?$/;

/** The private parts of xterm.js that are used here. They are why its version is pinned. */
interface Core {
  _inputHandler: { parse(data: string): void; _eraseAttrData(): unknown; _parser: { currentState: number } };
  buffer: { scrollTop: number; scrollBottom: number };
  buffers: { normal: { lines: { onTrim(listener: (count: number) => void): void }; addMarker(y: number): IMarker } };
  coreService: { isCursorHidden: boolean };
  coreMouseService: { activeEncoding: string };
  scroll(blank: unknown): void;
}

/**
 * A terminal emulator that several programs use in turn. None of them can erase its history. Input is parsed at once,
 * except for a flood of plain lines, which waits in a bounded backlog until `buffer` is read.
 */
export class Emulator {
  readonly terminal: Terminal;
  readonly #core: Core;
  readonly #backlog = new Backlog();
  #oldest = 0;
  #mark = 0;
  #splitEscape = '';
  /** What the alternate screen last showed, last line first. */
  #alternate: Line[] = [];

  constructor(size: Size, scrollback: number) {
    this.terminal = new xterm.Terminal({ ...size, scrollback, allowProposedApi: true, logLevel: 'off' });
    this.terminal.loadAddon(new unicode11.Unicode11Addon());
    this.terminal.unicode.activeVersion = '11';
    this.#core = (this.terminal as Terminal & { _core: Core })._core;
    this.#core.buffers.normal.lines.onTrim((count) => {
      this.#oldest += count;
    });

    const { parser } = this.terminal;
    parser.registerCsiHandler({ final: 'J' }, ([part]) => this.#beforeErase(part));
    parser.registerCsiHandler({ prefix: '?', final: 'l' }, (modes) => {
      if (modes.some((mode) => ALTERNATE_MODES.includes(mode))) this.rememberAlternate();
      return false;
    });
    parser.registerEscHandler({ final: 'c' }, () => true);
    for (const final of REPEATED_SEQUENCES) parser.registerCsiHandler({ final }, ([n]) => Number(n) > MOST_REPEATS);
  }

  get buffer(): IBuffer {
    this.#flushBacklog();
    return this.terminal.buffer.active;
  }

  /** The number of the first row of `buffer`. The alternate screen is numbered like the screen that it covers. */
  get oldest(): number {
    this.#flushBacklog();
    return this.#oldest + (this.#onAlternate ? this.terminal.buffer.normal.baseY : 0);
  }

  get cursorHidden(): boolean {
    return this.#core.coreService.isCursorHidden;
  }

  get modes(): PaneFrame['modes'] {
    const { modes } = this.terminal;
    return {
      alternate_screen: this.#onAlternate,
      application_cursor: modes.applicationCursorKeysMode,
      bracketed_paste: modes.bracketedPasteMode,
      mouse: modes.mouseTrackingMode,
      sgr_mouse: this.#core.coreMouseService.activeEncoding === 'SGR',
    };
  }

  get #onAlternate(): boolean {
    return this.terminal.buffer.active.type === 'alternate';
  }

  write(data: string): void {
    const text = this.#splitEscape + data;
    const lastEscape = text.lastIndexOf(ESC);
    this.#splitEscape =
      lastEscape >= 0 && SEQUENCE_START.test(text.slice(lastEscape + 1)) ? text.slice(lastEscape) : '';
    const whole = text.slice(0, text.length - this.#splitEscape.length);
    if (this.#canDefer(whole)) {
      const { rows, options } = this.terminal;
      // One screen more than the buffer holds, since the first lines may be written over old ones.
      const { dropped, styles } = this.#backlog.add(whole, (options.scrollback ?? 0) + 2 * rows + 1);
      if (!this.#onAlternate) this.#oldest += dropped;
      this.#parse(styles);
      if (this.#backlog.isFull) this.#flushBacklog();
      return;
    }
    this.#flushBacklog();
    const [first = '', ...afterResets] = whole.split(FULL_RESET);
    this.#parse(first);
    for (const part of afterResets) {
      this.#parse(`${this.#onAlternate ? LEAVE_ALTERNATE : ''}${RESET_MODES}${ESC}[H${ESC}[2J${part}`);
    }
  }

  resize({ cols, rows }: Size): void {
    this.#flushBacklog();
    // Resizing rewraps lines, so use a marker to track the marked one.
    const marker = this.#core.buffers.normal.addMarker(Math.max(0, this.#mark - this.#oldest));
    this.terminal.resize(cols, rows);
    if (!marker.isDisposed) this.#mark = this.#oldest + marker.line;
    marker.dispose();
  }

  /** Resets the modes that a program left on, and copies its last alternate screen into the history. */
  resetAfterProgram(): void {
    this.#flushBacklog();
    this.#splitEscape = '';
    this.#parse(`${CANCEL_SEQUENCE}${this.#onAlternate ? LEAVE_ALTERNATE : ''}${RESET_MODES}`);
    this.startLine();
    for (const line of this.#alternate.splice(0).reverse()) this.#parse(`${line.styled}\r\n`);
  }

  /** Moves the cursor to the start of an empty line below all text. */
  startLine(): void {
    const { baseY, cursorY, cursorX } = this.buffer;
    const down = Math.max(usedRows(this.buffer) - baseY - cursorY, cursorX > 0 ? 1 : 0);
    this.#parse(`\r${'\n'.repeat(down)}`);
  }

  /**
   * Saves the alternate screen for `resetAfterProgram`. Skips a blank one, since a program may clear it as it exits.
   */
  rememberAlternate(): void {
    if (this.#onAlternate && usedRows(this.buffer) > 0) this.#alternate = [...this.#read(this.buffer, 0)];
  }

  /** Remembers the cursor's line as the start of `lines`. */
  mark(): void {
    this.#flushBacklog();
    const { baseY, cursorY } = this.terminal.buffer.normal;
    this.#mark = this.#oldest + baseY + cursorY;
  }

  /** Every line since the mark, last first. */
  *lines(): Generator<Line> {
    this.#flushBacklog();
    if (this.#onAlternate) yield* this.#read(this.buffer, 0);
    yield* this.#read(this.terminal.buffer.normal, Math.max(0, this.#mark - this.#oldest));
  }

  *#read(buffer: IBuffer, from: number): Generator<Line> {
    for (const rows of linesBackwards(buffer, from)) yield readLine(buffer, rows, this.terminal.cols);
  }

  /**
   * Whether the text can go into the backlog: plain lines only scroll, unless a sequence is open or the screen has
   * margins.
   */
  #canDefer(text: string): boolean {
    if (this.#backlog.isEmpty) {
      const { buffer, _inputHandler } = this.#core;
      const scrollsWhole = buffer.scrollTop === 0 && buffer.scrollBottom === this.terminal.rows - 1;
      if (text.length < FLOOD_CHUNK || !scrollsWhole || _inputHandler._parser.currentState !== 0) return false;
    }
    return isPlainLines(text);
  }

  #flushBacklog(): void {
    if (!this.#backlog.isEmpty) for (const text of this.#backlog.take()) this.#parse(text);
  }

  #parse(data: string): void {
    if (data === '') return;
    try {
      this.#core._inputHandler.parse(data);
    } catch {
      // xterm.js throws on a few odd sequences. Drop the rest of this chunk rather than crash the host.
      this.#core._inputHandler.parse(CANCEL_SEQUENCE);
    }
  }

  /** Scrolls the screen into the history before it is cleared. Returns true to skip a request to erase the history. */
  #beforeErase(part: unknown): boolean {
    const { buffer } = this;
    if (part === 2 || (part === 0 && buffer.cursorX === 0 && buffer.cursorY === 0)) {
      this.rememberAlternate();
      const rows = this.#onAlternate ? 0 : usedRows(buffer) - buffer.baseY;
      for (let row = 0; row < rows; row++) this.#core.scroll(this.#core._inputHandler._eraseAttrData());
    }
    return part === 3;
  }
}
