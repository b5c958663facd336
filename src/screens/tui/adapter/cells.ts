/**
 * Writes text into the cells of a box that blessed has drawn. blessed's own rendering would interpret `{tags}` and
 * miscount the width of emoji.
 */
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
const NO_TEXT: Row = [];

/** The text in one box: its rows, and the labels on its edges. */
export class BoxContent {
  /** The top and bottom borders without their labels, keyed by screen row. */
  private readonly edges = new Map<number, Span[]>();
  private labels = '';
  /** The source of each row when it was last filled, so unchanged rows can be skipped. */
  private readonly rows: { source: Row | Span[]; highlights: string }[] = [];

  constructor(
    private readonly lines: Cell[][],
    panel: Panel,
    readonly content: Rect,
  ) {
    const { x, y, width, height } = panel.rect;
    if (panel.frame) {
      styleBorder(lines, panel, panel.frame);
      const { style } = BORDERS[panel.frame.tone];
      const edge = (row: number): string => (lines[row]?.slice(x, x + width) ?? []).map((cell) => cell[1]).join('');
      for (const row of [y, y + height - 1]) this.edges.set(row, [[style, edge(row)]]);
    }
    this.fill(panel);
  }

  /** Returns the screen rows that changed. */
  fill(panel: Panel): number[] {
    return [...this.fillEdges(panel), ...this.fillRows(panel)];
  }

  private fillEdges(panel: Panel): number[] {
    const labels = labelsOf(panel);
    const key = JSON.stringify(labels);
    if (key === this.labels) return [];
    this.labels = key;
    const { x: left, width } = panel.rect;
    for (const [y, edge] of this.edges) put(this.lines[y], left, left + width, edge);
    for (const { x, y, row } of labels) put(this.lines[y], x, left + width, spansOf(row));
    return [...this.edges.keys()];
  }

  private fillRows({ cells, rows, highlights = [] }: Panel): number[] {
    const { x: left, y: top, width, height } = this.content;
    const changed: number[] = [];
    for (let y = 0; y < height; y++) {
      const source = (cells ?? rows)[y] ?? NO_TEXT;
      const marks = highlights.filter((highlight) => highlight.y === y);
      const now = { source, highlights: marks.length > 0 ? JSON.stringify(marks) : '' };
      const was = this.rows[y];
      this.rows[y] = now;
      if (was ? was.highlights === now.highlights && sameText(was.source, source) : source.length + marks.length === 0)
        continue;

      const line = this.lines[top + y] ?? [];
      const end = put(line, left, left + width, cells ? (cells[y] ?? []) : spansOf(rows[y] ?? []));
      if (was) put(line, end, left + width, [[STYLE.plain, ' '.repeat(width)]]);
      for (const mark of marks)
        for (const cell of line.slice(left + mark.x, left + Math.min(width, mark.x + mark.width))) cell[0] = mark.style;
      changed.push(top + y);
    }
    return changed;
  }
}

function sameText(a: Row | Span[], b: Row | Span[]): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/**
 * Prepares the cells under a panel: dims them for a modal, and blanks wide characters that its edges would cut in half.
 */
export function prepareBackground(lines: Cell[][], { rect: { x, y, width, height }, modal }: Panel): void {
  if (modal) for (const cell of lines.flat()) cell[0] = STYLE.muted;
  for (const line of lines.slice(y, y + height)) {
    if (line[x]?.[1] === WIDE_TAIL) line[x - 1] = [STYLE.plain, ' '];
    if (line[x + width]?.[1] === WIDE_TAIL) line[x + width] = [STYLE.plain, ' '];
  }
}

function styleBorder(lines: Cell[][], panel: Panel, { tone }: Frame): void {
  const { x, y, width, height } = panel.rect;
  const { style, glyphs } = BORDERS[tone];
  const [from, to] = thumbOf(panel);
  for (const [row, line] of lines.slice(y, y + height).entries()) {
    const step = row === 0 || row === height - 1 ? 1 : width - 1;
    for (let column = x; column < x + width; column += step) {
      const drawn = line[column]?.[1] ?? ' ';
      line[column] = [style, glyphs[drawn] ?? drawn];
    }
    if (row > from && row <= to) line[x + width - 1] = [style, '┃'];
  }
}

/** The rows of the right border that form the scrollbar's thumb. */
export function thumbOf({ rect, frame }: Panel): [from: number, to: number] {
  const [scroll, track] = [frame?.scroll, rect.height - 2];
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

/** Writes spans into a line. Returns the column after the last one written. */
function put(line: Cell[] | undefined, start: number, end: number, spans: Span[]): number {
  let x = start;
  if (!line) return x;
  for (const [style, text, width] of spans) {
    for (const glyph of width ? [text] : text) {
      if (x + (width ?? 1) > end) return x;
      set(line[x++], style, glyph);
      if (width === 2) set(line[x++], style, WIDE_TAIL);
    }
  }
  return x;
}

function set(cell: Cell | undefined, style: string, text: string): void {
  if (!cell) return;
  cell[0] = style;
  cell[1] = text;
}
