import type { Point } from '../draw/geometry.ts';
import { isNarrow } from '../draw/width.ts';
import { type Cell, WIDE_TAIL } from './blessed.ts';
import { glyphFor, type Looks, sgrFor } from './looks.ts';

const BEGIN = '\x1b[?2026h\x1b[?25l';
const END = '\x1b[?2026l';

/** Turns cells into the bytes that bring the terminal up to date. It replaces blessed's, which knows 256 colours. */
export class Painter {
  private shown: Cell[][] = [];
  private shownCursor = '';

  constructor(private readonly looks: Looks) {}

  /** The next picture is painted in full. */
  forget(): void {
    this.shown = [];
  }

  /** Empty if nothing changed. */
  paint(lines: Cell[][], cursor: Point | undefined): string {
    const changes = lines.map((line, y) => this.paintLine(line, y)).join('');
    const placing = cursor ? `${moveTo(cursor.x, cursor.y)}\x1b[?25h` : '';
    if (changes === '' && placing === this.shownCursor) return '';
    this.shownCursor = placing;
    return `${BEGIN}${changes}\x1b[0m${placing}${END}`;
  }

  /** It looks at every cell of every frame, where taking a cell apart by pattern is several times slower. */
  private paintLine(line: Cell[], y: number): string {
    const old = this.shown[y] ?? [];
    const differs = (cell: Cell, x: number): boolean => old[x]?.[0] !== cell[0] || old[x]?.[1] !== cell[1];
    const first = line.findIndex(differs);
    if (first === -1) return '';
    this.shown[y] = line.map((cell) => [cell[0], cell[1]]);
    // Terminals disagree on how wide an emoji is. Painting such a line whole covers whatever spilled over.
    const whole = [old, line].some((cells) => cells.some((cell) => cell[1].length !== 1));
    return whole
      ? this.paintCells(line, y, 0, line.length - 1)
      : this.paintCells(line, y, first, line.findLastIndex(differs));
  }

  private paintCells(line: Cell[], y: number, first: number, last: number): string {
    let bytes = '';
    let pen: string | undefined;
    let placed = false;
    for (let x = first; x <= last; x++) {
      const [attribute, text] = line[x] ?? ['', ' '];
      if (text === WIDE_TAIL) continue;
      const style = typeof attribute === 'string' ? attribute : '';
      if (!placed) bytes += moveTo(x, y);
      if (style !== pen) bytes += sgrFor(style, this.looks);
      // Blanked first, in case this terminal gives it only one cell.
      if (line[x + 1]?.[1] === WIDE_TAIL) bytes += `  ${moveTo(x, y)}`;
      bytes += glyphFor(text, this.looks);
      pen = style;
      placed = isNarrow(text);
    }
    return bytes;
  }
}

function moveTo(x: number, y: number): string {
  return `\x1b[${y + 1};${x + 1}H`;
}
