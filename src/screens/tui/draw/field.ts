/** A text input. Fields are immutable: every operation returns a new one. */
import { plainText } from '../../../state/model/common/text.ts';
import { clamp, type Point } from './geometry.ts';
import { type Row, seg } from './row.ts';
import { STYLE } from './style.ts';
import { breakLine, graphemes, take, widthOf } from './width.ts';

export interface Field {
  text: string;
  /** An index into `text`, always between two graphemes. */
  cursor: number;
  multiline: boolean;
}

/** Returns the position that the cursor would move to. */
export type Motion = (field: Field) => number;

export function newField(text = '', multiline = false): Field {
  return insert({ text: '', cursor: 0, multiline }, text);
}

export function insert(field: Field, raw: string): Field {
  const clean = plainText(raw).replaceAll('\t', '  ');
  const added = field.multiline ? clean : clean.replace(/\n+$/, '').replace(/\n+/g, ' ');
  return { ...field, text: before(field) + added + after(field), cursor: field.cursor + added.length };
}

export function move(field: Field, motion: Motion): Field {
  return { ...field, cursor: motion(field) };
}

/** Deletes what lies between the cursor and where the motion leads. */
export function erase(field: Field, motion: Motion): Field {
  const from = Math.min(field.cursor, motion(field));
  const to = Math.max(field.cursor, motion(field));
  return { ...field, text: field.text.slice(0, from) + field.text.slice(to), cursor: from };
}

const WORD = /[\p{L}\p{N}\p{M}_]/u;

export const MOTION = {
  left: (field) => field.cursor - ([...graphemes(before(field).slice(-64))].at(-1)?.text.length ?? 0),
  right: (field) => field.cursor + ([...graphemes(after(field).slice(0, 64))][0]?.text.length ?? 0),
  wordLeft: (field) => field.cursor - wordLength([...graphemes(before(field))].reverse()),
  wordRight: (field) => field.cursor + wordLength(graphemes(after(field))),
  lineStart: (field) => before(field).lastIndexOf('\n') + 1,
  lineEnd: (field) => `${field.text}\n`.indexOf('\n', field.cursor),
} satisfies Record<string, Motion>;

/** Moves the cursor one row up or down in the text as wrapped at `width`. Null if there is no such row. */
export function moveRow(field: Field, by: 1 | -1, width: number): Field | null {
  const { lines, cursor } = wrap(field, width);
  const line = lines[cursor.y + by];
  if (!line) return null;
  const text = line.continues ? line.text.slice(0, MOTION.left(newField(line.text))) : line.text;
  return { ...field, cursor: line.start + take(text, cursor.x).length };
}

/** Draws at most `height` rows, scrolled to keep the cursor in view. */
export function drawField(field: Field, width: number, height: number, hint = ''): { rows: Row[]; cursor: Point } {
  if (field.text === '') return { rows: [[seg(hint, STYLE.muted)]], cursor: { x: 0, y: 0 } };
  const { lines, cursor } = wrap(field, width);
  const top = clamp(cursor.y - Math.floor(height / 2), 0, Math.max(0, lines.length - height));
  const rows = lines.slice(top, top + height).map(({ text }) => [seg(text)]);
  return { rows, cursor: { x: cursor.x, y: cursor.y - top } };
}

interface Line {
  text: string;
  start: number;
  continues: boolean;
}

/** Wraps the text, leaving the last column free for the cursor. */
function wrap(field: Field, width: number): { lines: Line[]; cursor: Point } {
  const lines: Line[] = [];
  let start = 0;
  for (const paragraph of field.text.split('\n')) {
    const pieces = breakLine(paragraph, width - 1, true);
    for (const [index, text] of pieces.entries()) {
      lines.push({ text, start, continues: index < pieces.length - 1 });
      start += text.length;
    }
    start += 1;
  }
  const y = lines.findLastIndex((line) => line.start <= field.cursor);
  return { lines, cursor: { x: Math.min(width - 1, widthOf(field.text.slice(lines[y]?.start, field.cursor))), y } };
}

/** The length up to the end of the first word, including any separators before it. */
function wordLength(letters: Iterable<{ text: string }>): number {
  let length = 0;
  let inWord = false;
  for (const { text } of letters) {
    if (inWord && !WORD.test(text)) break;
    inWord = WORD.test(text);
    length += text.length;
  }
  return length;
}

function before({ text, cursor }: Field): string {
  return text.slice(0, cursor);
}

function after({ text, cursor }: Field): string {
  return text.slice(cursor);
}
