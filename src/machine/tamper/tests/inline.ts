/** Separates a Rust file's inline tests from the code that they test. */
import { outline } from '../syntax/outline.ts';
import { applyPatches, excerpt } from '../syntax/patch.ts';
import type { Revision } from '../types.ts';
import { parseTestFile } from './test-file.ts';

export interface InlineTests {
  /** The base's code with the change's tests. */
  text: string;
  codeChanged: boolean;
}

/** Null unless the change added or touched some. */
export function splitInlineTests({ path, before, after }: Revision): InlineTests | null {
  const [old, now] = [split(path, before ?? ''), split(path, after ?? '')];
  if (now.tests === '' || sameCode(old.tests, now.tests)) return null;
  return { text: `${old.code.trimEnd()}\n\n${now.tests}\n`.trimStart(), codeChanged: !sameCode(old.code, now.code) };
}

function split(path: string, source: string): { code: string; tests: string } {
  const { items } = parseTestFile(path, source, 'rust').root;
  const cuts = items.map(({ start, end }) => ({ start, end, text: '' }));
  return { code: applyPatches(source, cuts), tests: items.map((item) => excerpt(source, item)).join('\n\n') };
}

function sameCode(a: string, b: string): boolean {
  return outline(a, 'rust').text === outline(b, 'rust').text;
}
