import type { Span } from '../../../state/model/proof/syntax.ts';

export interface Patch extends Span {
  text: string;
}

/** Applies patches to a text. A patch that lies inside another is dropped. */
export function applyPatches(source: string, patches: readonly Patch[]): string {
  const rank = ({ start, end }: Patch): number => (start === end ? source.length + 1 : end - start);
  let result = '';
  let at = 0;
  for (const patch of patches.toSorted((a, b) => a.start - b.start || rank(b) - rank(a))) {
    if (patch.start < at) continue;
    result += source.slice(at, patch.start) + patch.text;
    at = patch.end;
  }
  return result + source.slice(at);
}

/** The text from the start of the line up to position `at`. */
export function lineBefore(source: string, at: number): string {
  return at === 0 ? '' : source.slice(source.lastIndexOf('\n', at - 1) + 1, at);
}

/** Inserts a statement before the one at `at`: on a new line if that one starts its line, otherwise inline. */
export function insertAt(source: string, at: number, statement: string, separator = ' '): Patch {
  const before = lineBefore(source, at);
  return { start: at, end: at, text: statement + (before.trim() === '' ? `\n${before}` : separator) };
}
