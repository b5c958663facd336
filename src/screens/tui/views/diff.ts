/** Draws a diff with line numbers and changed words marked. Rows are styled lazily. */
import { plural } from '../../../state/model/common/text.ts';
import { changedWords, type Range } from '../diff/changed-words.ts';
import type { ChangedFile, Diff, Line } from '../diff/read.ts';
import { memo } from '../draw/memo.ts';
import { clickable, type Row, type Rows, rowText, rowWidth, seg, space, spread } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';
import { breakLine, graphemes, widthOf } from '../draw/width.ts';

export interface DiffRows extends Required<Rows> {
  /** The first row of a line. One past the last line gives the length. */
  rowOf(line: number): number;
  lineAt(row: number): number;
}

export interface Markup {
  cursor: number;
  /** Rows to show under a line. */
  under: ReadonlyMap<number, Row[]>;
}

const LINE_STYLES: Record<Line['kind'], { sign: string; style: string; marked?: string }> = {
  added: { sign: '+', style: STYLE.good, marked: STYLE.addedWord },
  removed: { sign: '-', style: STYLE.bad, marked: STYLE.removedWord },
  same: { sign: ' ', style: STYLE.plain },
  hunk: { sign: ' ', style: STYLE.accent },
  note: { sign: ' ', style: STYLE.muted },
  file: { sign: ' ', style: STYLE.strong },
};

/** The width of the cursor marker, the line number and a space. */
export function gutterWidth({ digits }: Diff): number {
  return digits + 2;
}

const wrapped = memo((diff: Diff, width: number) => {
  const pieces = new Map<number, string[]>();
  const starts = new Uint32Array(diff.lines.length + 1);
  for (const [index, { kind, text }] of diff.lines.entries()) {
    const parts = kind === 'file' || kind === 'hunk' ? [text] : breakLine(text, width - gutterWidth(diff) - 1, false);
    if (parts.length > 1) pieces.set(index, parts);
    starts[index + 1] = (starts[index] ?? 0) + parts.length;
  }
  return { pieces, starts };
});

export function diffRows(diff: Diff, width: number, markup?: Markup): DiffRows {
  const { pieces, starts } = wrapped(diff, width);
  const extras = [...(markup?.under ?? [])];
  const rowOf = (line: number): number =>
    extras.reduce((row, [at, rows]) => row + (at < line ? rows.length : 0), starts[line] ?? 0);
  const lineAt = (row: number): number => {
    let [low, high] = [0, diff.lines.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (rowOf(middle) <= row) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  const draw = (row: number, withMarks: boolean): Row => {
    const index = lineAt(row);
    const line = diff.lines[index];
    if (!line) return [];
    const parts = pieces.get(index) ?? [line.text];
    const part = row - rowOf(index);
    if (part >= parts.length) return markup?.under.get(index)?.[part - parts.length] ?? [];
    const chosen = markup?.cursor === index;
    const file = diff.files[line.file];
    const drawn =
      line.kind === 'file' && file
        ? headingRow(file, chosen, width)
        : [
            gutter(diff, part === 0 ? line.number : null, chosen, part === 0),
            ...codeRow(line, parts, part, withMarks ? changedWords(diff, index) : []),
          ];
    return markup ? clickable([...drawn, space(width - rowWidth(drawn))], { kind: 'line', index }) : drawn;
  };
  return {
    length: rowOf(diff.lines.length),
    at: (row) => draw(row, true),
    textAt: (row) => rowText(draw(row, false)),
    rowOf,
    lineAt,
  };
}

/** Such as `3 files  +10 -2`. */
export function totalRow({ files }: Diff): Row {
  const sum = (key: 'added' | 'removed'): number => files.reduce((total, file) => total + file[key], 0);
  const total = { added: sum('added'), removed: sum('removed') };
  return [seg(`${plural(files.length, 'file')}  `, STYLE.muted), ...countsOf(total)];
}

/** A row in a file list. A long path is clipped at its start, because the end tells files apart. */
export function fileRow(lead: Row, file: ChangedFile, tail: Row, width: number, style: string = STYLE.plain): Row {
  const right = [...tail, ...countsOf(file)];
  const path = clipStart(file.path, width - rowWidth(lead) - rowWidth(right) - 1);
  return spread([...lead, seg(path, style)], right, width);
}

function headingRow(file: ChangedFile, chosen: boolean, width: number): Row {
  const counts = countsOf(file);
  const name = [
    chosen ? seg('▸─', STYLE.selected) : seg('──', STYLE.muted),
    seg(` ${clipStart(file.path, width - rowWidth(counts) - 6)} `, STYLE.strong),
  ];
  const rule = '─'.repeat(Math.max(0, width - rowWidth(name) - rowWidth(counts) - 1));
  return [...name, seg(`${rule} `, STYLE.muted), ...counts];
}

function countsOf({ added, removed }: Pick<ChangedFile, 'added' | 'removed'>): Row {
  return [seg(`+${added}`, STYLE.good), space(1), seg(`-${removed}`, STYLE.bad)];
}

function gutter({ digits }: Diff, number: number | null, chosen: boolean, first: boolean): Row[number] {
  const text = `${chosen && first ? '▸' : ' '}${String(number ?? '').padStart(digits)} `;
  return seg(text, chosen ? STYLE.selected : STYLE.muted);
}

function codeRow({ kind }: Line, parts: string[], part: number, marks: Range[]): Row {
  const { sign, style, marked } = LINE_STYLES[kind];
  const text = parts[part] ?? '';
  const offset = marks.length > 0 ? parts.slice(0, part).join('').length : 0;
  const edges = [0, ...marks.flat().map((edge) => Math.max(0, edge - offset)), text.length];
  const runs = edges.slice(1).map((to, index) => seg(text.slice(edges[index], to), index % 2 ? marked : style));
  return [seg(part === 0 ? sign : ' ', style), ...runs.filter((run) => run.text !== '')];
}

/** Truncates text from the start, with an ellipsis, if it does not fit. */
export function clipStart(text: string, width: number): string {
  let over = widthOf(text) - width;
  if (over <= 0) return text;
  for (const grapheme of graphemes(text)) {
    if (over < 0) return `…${text.slice(grapheme.index)}`;
    over -= grapheme.width;
  }
  return '…';
}
