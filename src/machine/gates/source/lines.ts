import { diffArrays } from 'diff';
import type { Span } from '../../../state/model/proof/syntax.ts';

/** Bounds the diff's running time. A file with more differing lines than this counts as rewritten. */
const MOST_EDITS = 3000;

export interface Line extends Span {
  /** One-based. */
  number: number;
  text: string;
}

/** The lines of `after` that are not in `before`, ignoring changes of indentation. */
export function addedLines(before: string, after: string): Line[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  const trimmed = (lines: Line[]): string[] => lines.map(({ text }) => text.trim());
  const steps = old.length > 0 ? diffArrays(trimmed(old), trimmed(now), { maxEditLength: MOST_EDITS }) : undefined;
  if (!steps) return now;
  let at = 0;
  return steps.flatMap(({ added, removed, count }) => {
    if (!removed) at += count;
    return added ? now.slice(at - count, at) : [];
  });
}

export function sameButForTrailingSpace(before: string, after: string): boolean {
  const trimmed = (text: string): string => text.replace(/[ \t\r]+$/gm, '').trimEnd();
  return trimmed(before) === trimmed(after);
}

function linesOf(text: string): Line[] {
  let start = 0;
  return text
    .split('\n')
    .map((line, index) => {
      start += line.length + 1;
      return { number: index + 1, text: line, start: start - line.length - 1, end: start - 1 };
    })
    .filter((line) => line.text.trim() !== '');
}
