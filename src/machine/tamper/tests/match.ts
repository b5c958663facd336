/** Finds where each existing test, and each deleted test file, went. */
import { type Item, tokensOf } from '../syntax/outline.ts';
import type { Test, TestFile } from './test-file.ts';

/** `homeOf` gives the path that a file of the base has now. */
export function matchTests(before: Test[], after: Test[], homeOf: (file: TestFile) => string): Map<Test, Test> {
  const stayed = (old: Test, now: Test): boolean => homeOf(old.file) === now.file.path;
  const sameBody = (old: Test, now: Test): boolean => bodyOf(old) !== '' && bodyOf(old) === bodyOf(now);
  const surestFirst: ((old: Test, now: Test) => boolean)[] = [
    (old, now) => old.fullTitle === now.fullTitle && stayed(old, now) && old.item.text === now.item.text,
    (old, now) => old.fullTitle === now.fullTitle && stayed(old, now),
    (old, now) => old.title === now.title && sameBody(old, now),
    sameBody,
    (old, now) => old.title === now.title && stayed(old, now),
    keepsEveryStatement,
    (old, now) => old.title === now.title,
  ];
  const matches = new Map<Test, Test>();
  const free = new Set(after);
  for (const fits of surestFirst) {
    for (const old of before.filter((test) => !matches.has(test))) {
      for (const now of free) {
        if (old.file.language !== now.file.language || !fits(old, now)) continue;
        matches.set(old, now);
        free.delete(now);
        break;
      }
    }
  }
  return matches;
}

function bodyOf({ body, item, title }: Test): string {
  return body?.text ?? item.text.slice(item.text.indexOf(title) + title.length).replace(/^" \)$/, '');
}

function keepsEveryStatement({ body }: Test, now: Test): boolean {
  const kept = ({ text }: Item): boolean => now.body?.items.some((item) => item.text === text) ?? false;
  return body !== undefined && body.items.length > 0 && body.items.every(kept);
}

/** The candidate that has most words in common with `items`, if they share at least `least` of them, from 0 to 1. */
export function mostAlike<T>(
  items: Item[],
  candidates: T[],
  itemsOf: (candidate: T) => Item[],
  least: number,
): T | undefined {
  const words = wordsOf(items);
  let best: T | undefined;
  let bar = least;
  for (const candidate of candidates) {
    const others = wordsOf(itemsOf(candidate));
    const shared = [...words].filter((word) => others.has(word)).length;
    const likeness = (2 * shared) / (words.size + others.size);
    if (likeness > bar || (likeness === bar && !best)) [best, bar] = [candidate, likeness];
  }
  return best;
}

function wordsOf(items: Item[]): Set<string> {
  return new Set(items.flatMap(tokensOf).flatMap(({ kind, text }) => (kind === 'mark' ? [] : [text])));
}
