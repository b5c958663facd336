import type { Point } from '../draw/geometry.ts';
import { isNarrow } from '../draw/width.ts';
import { type Cell, WIDE_TAIL } from './blessed.ts';
import { type Capabilities, glyphFor, sgrFor } from './capabilities.ts';

const BEGIN = '\x1b[?2026h\x1b[?25l';
const END = '\x1b[?2026l';
const BLANK: Cell = ['', ' '];
const MAX_CACHED_STYLES = 1000;

/** What the terminal shows in one row. */
interface Shown {
  styles: string[];
  texts: string[];
}

/** Turns cells into the bytes that update the terminal. Replaces blessed's painter, which supports only 256 colours. */
export class Painter {
  private shown: Shown[] = [];
  private shownCursor = '';
  private readonly sequences = new Map<string, string>();

  constructor(private readonly capabilities: Capabilities) {}

  /** Call after the terminal was cleared, so that everything is painted again. */
  cleared(): void {
    this.shown = [];
    this.shownCursor = '';
  }

  /** Returns the bytes that update the given rows and the cursor, or an empty string if nothing changed. */
  paint(lines: Cell[][], rows: Iterable<number>, cursor: Point | undefined): string {
    let changes = '';
    for (const y of rows) changes += this.paintLine(lines[y] ?? [], y);
    const placing = cursor ? `${moveTo(cursor.x, cursor.y)}\x1b[?25h` : '';
    if (changes === '' && placing === this.shownCursor) return '';
    this.shownCursor = placing;
    return `${BEGIN}${changes}\x1b[0m${placing}${END}`;
  }

  /** A hot loop: cells are read by index because destructuring them is several times slower. */
  private paintLine(line: Cell[], y: number): string {
    const { length } = line;
    this.shown[y] ??= { styles: new Array(length).fill(''), texts: new Array(length).fill(' ') };
    const shown = this.shown[y];
    const { styles, texts } = shown;
    let [first, last, whole] = [length, -1, false];
    for (let x = 0; x < length; x++) {
      const cell = line[x] ?? BLANK;
      const style = typeof cell[0] === 'string' ? cell[0] : '';
      // Terminals disagree on the width of emoji. Repainting the whole line covers any overflow.
      whole ||= cell[1].length !== 1 || texts[x]?.length !== 1;
      if (style === styles[x] && cell[1] === texts[x]) continue;
      styles[x] = style;
      texts[x] = cell[1];
      if (last < 0) first = x;
      last = x;
    }
    if (last < 0) return '';
    return whole ? this.paintCells(shown, y, 0, length - 1) : this.paintCells(shown, y, first, last);
  }

  private paintCells({ styles, texts }: Shown, y: number, first: number, last: number): string {
    let bytes = '';
    let pen: string | undefined;
    let placed = false;
    for (let x = first; x <= last; x++) {
      const text = texts[x] ?? ' ';
      if (text === WIDE_TAIL) continue;
      if (!placed) bytes += moveTo(x, y);
      if (styles[x] !== pen) bytes += this.sequenceFor(styles[x] ?? '');
      pen = styles[x];
      // Blank both cells first, in case this terminal draws the wide character in one.
      if (texts[x + 1] === WIDE_TAIL) bytes += `  ${moveTo(x, y)}`;
      bytes += text === ' ' ? text : glyphFor(text, this.capabilities);
      placed = text === ' ' || isNarrow(text);
    }
    return bytes;
  }

  private sequenceFor(style: string): string {
    if (this.sequences.size > MAX_CACHED_STYLES) this.sequences.clear();
    const sequence = this.sequences.get(style) ?? sgrFor(style, this.capabilities);
    this.sequences.set(style, sequence);
    return sequence;
  }
}

function moveTo(x: number, y: number): string {
  return `\x1b[${y + 1};${x + 1}H`;
}
