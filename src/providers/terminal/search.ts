import type { IBuffer } from '@xterm/headless';
import { linesBackwards } from './cells.ts';
import type { Emulator } from './emulator.ts';

const MOST_MATCHES = 1000;

/** `line` is numbered as in frames; `column` and `width` count cells. A match that wraps is given by its first row. */
export interface Match {
  line: number;
  column: number;
  width: number;
}

/** The latest matches, ignoring case, oldest first. */
export function search({ buffer, oldest }: Emulator, text: string): Match[] {
  const wanted = foldCase(text);
  const matches: Match[] = [];
  if (!wanted) return matches;
  for (const rows of linesBackwards(buffer, 0)) {
    if (!foldCase(rows.map((y) => buffer.getLine(y)?.translateToString(true)).join('')).includes(wanted)) continue;
    for (const match of matchesIn(buffer, rows, wanted).reverse()) {
      matches.push({ ...match, line: oldest + match.line });
      if (matches.length === MOST_MATCHES) return matches.reverse();
    }
  }
  return matches.reverse();
}

/** Uses upper case, since lower-casing can depend on a letter's place in the word. */
function foldCase(text: string): string {
  return text.toUpperCase();
}

function matchesIn(buffer: IBuffer, rows: readonly number[], wanted: string): Match[] {
  const { text, places } = textWithCells(buffer, rows);
  const matches: Match[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
    const [first, ...rest] = places.slice(at, at + wanted.length);
    if (!first) break;
    const last = rest.findLast((place) => place.line === first.line) ?? first;
    matches.push({ ...first, width: last.column + last.width - first.column });
  }
  return matches;
}

/** A line's case-folded text, and the cell that each of its code units came from. */
function textWithCells(buffer: IBuffer, rows: readonly number[]): { text: string; places: Match[] } {
  const cell = buffer.getNullCell();
  const places: Match[] = [];
  let text = '';
  for (const line of rows) {
    const row = buffer.getLine(line);
    let left = row?.translateToString(true).length ?? 0;
    for (let column = 0; left > 0 && row?.getCell(column, cell); column += cell.getWidth() || 1) {
      const chars = cell.getChars() || ' ';
      left -= chars.length;
      text += foldCase(chars);
      while (places.length < text.length) places.push({ line, column, width: cell.getWidth() });
    }
  }
  return { text, places };
}
