import type { IBuffer, IBufferCell, IBufferLine } from '@xterm/headless';
import type { Span } from '../../state/model/views/pane.ts';

/** One row as spans, without trailing blanks. A row that `continues` on the next keeps its printed spaces. */
export function spansOf(buffer: IBuffer, y: number, cols: number, continues = false): Span[] {
  const row = buffer.getLine(y);
  if (!row) return [];
  const cell = buffer.getNullCell();
  const spans: Span[] = [];
  const end = usedWidth(row, cols, cell, continues);
  for (let x = 0; x < end; x += cell.getWidth() || 1) {
    row.getCell(x, cell);
    const style = styleOf(cell);
    const width = cell.getWidth();
    const text = (width > 0 && !cell.isInvisible() && cell.getChars()) || ' '.repeat(width || 1);
    const last = spans.at(-1);
    if (text.length > 1 ? text !== '  ' : width === 2) spans.push([style, text, width === 2 ? 2 : 1]);
    else if (last?.length === 2 && last[0] === style) last[1] += text;
    else spans.push([style, text]);
  }
  return spans;
}

function usedWidth(row: IBufferLine, cols: number, cell: IBufferCell, continues: boolean): number {
  for (let x = Math.min(cols, row.length); x > 0; x--) {
    row.getCell(x - 1, cell);
    if (continues ? cell.getCode() !== 0 : !isBlank(cell)) return x;
  }
  return 0;
}

function isBlank(cell: IBufferCell): boolean {
  const empty = cell.getCode() === 0 || cell.getChars() === ' ';
  return empty && cell.isBgDefault() && !cell.isInverse() && !cell.isUnderline() && !cell.isStrikethrough();
}

function styleOf(cell: IBufferCell): string {
  if (cell.isAttributeDefault()) return '';
  let style = '';
  if (cell.isBold()) style += ';1';
  if (cell.isDim()) style += ';2';
  if (cell.isItalic()) style += ';3';
  if (cell.isUnderline()) style += ';4';
  if (cell.isInverse()) style += ';7';
  if (cell.isStrikethrough()) style += ';9';
  if (!cell.isFgDefault()) style += `;${colour(30, cell.getFgColor(), cell.isFgRGB())}`;
  if (!cell.isBgDefault()) style += `;${colour(40, cell.getBgColor(), cell.isBgRGB())}`;
  return style.slice(1);
}

function colour(base: 30 | 40, value: number, rgb: boolean): string {
  if (rgb) return `${base + 8};2;${value >> 16};${(value >> 8) & 255};${value & 255}`;
  if (value < 8) return `${base + value}`;
  return value < 16 ? `${base + 52 + value}` : `${base + 8};5;${value}`;
}

/** The number of rows up to the last one that holds text. */
export function usedRows(buffer: IBuffer): number {
  let rows = buffer.length;
  while (
    rows > 0 &&
    !buffer
      .getLine(rows - 1)
      ?.translateToString(true)
      .trim()
  )
    rows--;
  return rows;
}

/** The lines from row `from` on, last first. A line that wrapped is given as all of its rows. */
export function* linesBackwards(buffer: IBuffer, from: number): Generator<number[]> {
  let rows: number[] = [];
  for (let y = usedRows(buffer) - 1; y >= from; y--) {
    rows.push(y);
    if (y > from && buffer.getLine(y)?.isWrapped) continue;
    yield rows.reverse();
    rows = [];
  }
}

/** What a line holds, with and without its colours. */
export interface Line {
  styled: string;
  text: string;
}

export function readLine(buffer: IBuffer, rows: readonly number[], cols: number): Line {
  let styled = '';
  let text = '';
  let current = '';
  for (const [style, chars] of rows.flatMap((y) => spansOf(buffer, y, cols, y !== rows.at(-1)))) {
    if (style !== current) styled += `${current && '\x1b[0m'}${style && `\x1b[${style}m`}`;
    current = style;
    styled += chars;
    text += chars;
  }
  return { styled: current ? `${styled}\x1b[0m` : styled, text: text.trimEnd() };
}
