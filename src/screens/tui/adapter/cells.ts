/** Fills the cells of a box that blessed has placed and drawn. Its own content would read `{tags}` and miscount emoji. */
import type { Span } from '../../../machine/protocol.ts';
import { clamp, type Rect } from '../draw/geometry.ts';
import type { Row } from '../draw/row.ts';
import { type Frame, labelsOf, type Panel } from '../draw/scene.ts';
import { STYLE } from '../draw/style.ts';
import { graphemes, isNarrow } from '../draw/width.ts';
import { type Cell, WIDE_TAIL } from './blessed.ts';

const ROUND: Record<string, string> = { '┌': '╭', '┐': '╮', '└': '╰', '┘': '╯' };
const HEAVY: Record<string, string> = { '┌': '┏', '┐': '┓', '└': '┗', '┘': '┛', '─': '━', '│': '┃' };
const BORDERS: Record<Frame['tone'], { style: string; glyphs: Record<string, string> }> = {
  idle: { style: STYLE.muted, glyphs: ROUND },
  focus: { style: STYLE.heading, glyphs: ROUND },
  typing: { style: STYLE.heading, glyphs: HEAVY },
  attention: { style: STYLE.attention, glyphs: ROUND },
};

export function fillPanel(lines: Cell[][], panel: Panel, content: Rect): void {
  const end = content.x + content.width;
  if (panel.frame) dressBorder(lines, panel.rect, panel.frame);
  for (const { x, y, row } of labelsOf(panel)) put(lines[y], x, panel.rect.x + panel.rect.width, spansOf(row));
  for (const [y, spans] of (panel.cells ?? panel.rows.map(spansOf)).slice(0, content.height).entries()) {
    put(lines[content.y + y], content.x, end, spans);
  }
  for (const { x, y, width, style } of panel.highlights ?? []) {
    const line = y >= 0 && y < content.height ? lines[content.y + y] : undefined;
    for (const cell of line?.slice(content.x + x, Math.min(end, content.x + x + width)) ?? []) cell[0] = style;
  }
}

/** Readies what lies under a panel: dims it for a modal one, and blanks the wide characters about to be cut in half. */
export function makeWay(lines: Cell[][], { rect: { x, y, width, height }, modal }: Panel): void {
  if (modal) for (const cell of lines.flat()) cell[0] = STYLE.muted;
  for (const line of lines.slice(y, y + height)) {
    if (line[x]?.[1] === WIDE_TAIL) line[x - 1] = [STYLE.plain, ' '];
    if (line[x + width]?.[1] === WIDE_TAIL) line[x + width] = [STYLE.plain, ' '];
  }
}

function dressBorder(lines: Cell[][], { x, y, width, height }: Rect, { tone, scroll }: Frame): void {
  const { style, glyphs } = BORDERS[tone];
  const [from, to] = thumb(scroll, height - 2);
  for (const [row, line] of lines.slice(y, y + height).entries()) {
    const step = row === 0 || row === height - 1 ? 1 : width - 1;
    for (let column = x; column < x + width; column += step) {
      const drawn = line[column]?.[1] ?? ' ';
      line[column] = [style, glyphs[drawn] ?? drawn];
    }
    if (row > from && row <= to) line[x + width - 1] = [style, '┃'];
  }
}

/** The rows of the right edge that show which part is in view. */
function thumb(scroll: Frame['scroll'], track: number): [from: number, to: number] {
  if (!scroll || scroll.total <= scroll.shown) return [0, 0];
  const length = clamp(Math.round((track * scroll.shown) / scroll.total), 1, track - 1);
  const from = Math.round(((track - length) * scroll.top) / (scroll.total - scroll.shown));
  return [from, from + length];
}

function spansOf(row: Row): Span[] {
  return row.flatMap(({ text, style }): Span[] => {
    if (isNarrow(text)) return [[style, text]];
    const visible = [...graphemes(text)].filter(({ width }) => width > 0);
    return visible.map((grapheme) => [style, grapheme.text, grapheme.width === 2 ? 2 : 1]);
  });
}

function put(line: Cell[] | undefined, start: number, end: number, spans: Span[]): void {
  if (!line) return;
  let x = start;
  for (const [style, text, width] of spans) {
    for (const glyph of width ? [text] : text) {
      if (x + (width ?? 1) > end) return;
      line[x++] = [style, glyph];
      if (width === 2) line[x++] = [style, WIDE_TAIL];
    }
  }
}
