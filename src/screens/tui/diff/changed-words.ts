/** Finds the words that differ between removed and added lines. Computed lazily, only for lines that are drawn. */
import { diffArrays } from 'diff';
import type { Diff, Line } from './read.ts';

/** Indexes into a line's text. */
export type Range = [from: number, to: number];

const WORD = /[\p{L}\p{N}\p{M}_]+|\s+|[\x21-\x7e]|[^\p{L}\p{N}\s\x21-\x7e]+/gu;
/** Limits on one comparison, which takes quadratic time. Beyond them, no words are marked. */
const MAX_CHARACTERS = 2000;
const MAX_EDITS = 150;
/** A line with more than this share changed counts as new, and gets no marks. */
const MAX_CHANGED_SHARE = 0.7;

const rangesByLine = new WeakMap<Line, Range[]>();
const counterparts = new WeakMap<Line, Line>();

export function changedWords({ lines }: Diff, index: number): Range[] {
  const line = lines[index];
  if (line?.kind !== 'added' && line?.kind !== 'removed') return [];
  if (!rangesByLine.has(line) && !counterparts.has(line)) readBlock(lines, index);
  const other = counterparts.get(line);
  if (other && !rangesByLine.has(line)) line.kind === 'removed' ? compare([line], [other]) : compare([other], [line]);
  return rangesByLine.get(line) ?? [];
}

/**
 * Handles the block around `index`: a run of removed lines and the added lines after it. Runs of equal length are
 * paired line by line. Otherwise the block is compared as a whole.
 */
function readBlock(lines: Line[], index: number): void {
  const skip = (from: number, by: 1 | -1, kind: Line['kind']): number => {
    let at = from;
    while (lines[by === 1 ? at : at - 1]?.kind === kind) at += by;
    return at;
  };
  const middle = lines[index]?.kind === 'added' ? skip(index, -1, 'added') : skip(index, 1, 'removed');
  const removed = lines.slice(skip(middle, -1, 'removed'), middle);
  const added = lines.slice(middle, skip(middle, 1, 'added'));
  if (removed.length !== added.length) {
    compare(removed, added);
    return;
  }
  for (const [at, line] of removed.entries()) {
    const other = added[at] ?? line;
    counterparts.set(line, other).set(other, line);
  }
}

function compare(removed: Line[], added: Line[]): void {
  const all = [...removed, ...added];
  for (const line of all) rangesByLine.set(line, []);
  const size = all.reduce((sum, { text }) => sum + text.length + 1, 0);
  if (removed.length === 0 || added.length === 0 || size > MAX_CHARACTERS) return;
  const [before, after] = [wordsOf(removed), wordsOf(added)];
  const texts = (words: Word[]): string[] => words.map(({ text }) => text);
  for (const part of diffArrays(texts(before), texts(after), { maxEditLength: MAX_EDITS }) ?? []) {
    const old = part.added ? [] : before.splice(0, part.value.length);
    const now = part.removed ? [] : after.splice(0, part.value.length);
    if (part.added || part.removed) for (const word of [...old, ...now]) mark(word);
  }
  for (const line of all) {
    const changed = (rangesByLine.get(line) ?? []).map(([from, to]) => line.text.slice(from, to)).join('');
    if (visible(changed) > visible(line.text) * MAX_CHANGED_SHARE) rangesByLine.set(line, []);
  }
}

interface Word {
  line: Line;
  at: number;
  text: string;
}

function wordsOf(lines: Line[]): Word[] {
  return lines.flatMap((line) =>
    [...line.text.matchAll(WORD)].map(({ 0: text, index }) => ({ line, at: index, text })),
  );
}

/** Changed words with only a space between them share one mark. */
function mark({ line, at, text }: Word): void {
  const ranges = rangesByLine.get(line) ?? [];
  const last = ranges.at(-1);
  if (last && line.text.slice(last[1], at).trim() === '') last[1] = at + text.length;
  else ranges.push([at, at + text.length]);
}

function visible(text: string): number {
  return text.replace(/\s/g, '').length;
}
