/** Finds the existing tests that a change deletes or skips. Considers all files together, since tests can move. */
import { type Source, type Token, textOf, tokensIn, tokensOutside } from '../../source/source.ts';
import { nameOf, testRole } from '../layout.ts';
import type { Finding, SourceRevision } from '../types.ts';
import { type Declaration, declarationsIn, isFocused, skipsOf, testsIn } from './declarations.ts';

/** A file in the base, paired with its current version, which may have another path. */
export interface FilePair {
  before: Source;
  after: Source | null;
}

export interface Removals {
  removals: Finding[];
  /** Titles of tests that still exist under another title or as rows of a table. */
  retitled: string[];
}

export function traceFiles(revisions: readonly SourceRevision[]): FilePair[] {
  const added = new Set(revisions.flatMap(({ status, after }) => (status === 'added' && after) || []));
  return revisions.flatMap(({ before, after }) => {
    if (!before || after) return before ? { before, after } : [];
    const likeness = (other: Source): number =>
      share(before.tokens, other.tokens) * share(other.tokens, before.tokens) +
      Number(nameOf(other.path) === nameOf(before.path)) / 4;
    const [successor] = [...added]
      .map((other) => ({ other, score: likeness(other) }))
      .sort((a, b) => b.score - a.score);
    if (!successor || successor.score < 0.6) return { before, after: null };
    added.delete(successor.other);
    return { before, after: successor.other };
  });
}

/** `afters` is the current version of every changed test file. */
export function findRemovals(filePairs: readonly FilePair[], afters: readonly Source[]): Removals {
  const olds = filePairs.flatMap(({ before }) => testsIn(before));
  const successors = pairDeclarations(olds, afters.flatMap(testsIn));
  const fresh = addedTokens(filePairs, afters);
  const loose = textOf(afters.flatMap((source) => tokensOutside(source, testsIn(source))));
  const found: Removals = { removals: [], retitled: [] };

  for (const { before, after } of filePairs) {
    const { path } = before;
    const tests = testsIn(before);
    // A test whose body is still there but is no longer declared as a test has been disabled.
    const isDisabled = ({ source, body }: Declaration): boolean => loose.includes(textOf(tokensIn(source, body)));
    const gone = tests.filter(
      (old) => !successors.has(old) && (isDisabled(old) || !survives(tokensOfTest(old), fresh)),
    );
    const isWhollyGone =
      tests.length > 0 ? gone.length === tests.length : testRole(path) === 'test' && !survives(before.tokens, fresh);
    if (!after && isWhollyGone && before.tokens.length > 0) {
      found.removals.push({ path, reason: 'deletes the test file' });
      continue;
    }
    for (const old of tests) {
      const { title: test } = old;
      const now = successors.get(old);
      if (gone.includes(old)) found.removals.push({ path, test, reason: `deletes the test "${test}"` });
      else if (now && isSkipped(old, now)) found.removals.push({ path, test, reason: `skips the test "${test}"` });
      else if (now?.title !== test) found.retitled.push(test);
    }
    const [was, is] = [before, after].map((source) => (source ? declarationsIn(source).filter(isFocused) : []));
    const focus = is?.find(({ title }) => !was?.some((each) => each.title === title));
    if (focus && tests.length > 0) found.removals.push({ path, reason: `runs only "${focus.title}"` });
  }
  return found;
}

function isSkipped(old: Declaration, now: Declaration): boolean {
  const isFound = ({ source }: Declaration): boolean =>
    source.tree?.language === 'rust' || testRole(source.path) === 'test';
  return skipsOf(now) > skipsOf(old) || (isFound(old) && !isFound(now));
}

function pairDeclarations(olds: Declaration[], nows: Declaration[]): Map<Declaration, Declaration> {
  const titles = ({ title, suite }: Declaration): string => `${suite ? titles(suite) : ''}\n${title}`;
  const body = ({ source, body }: Declaration): string => textOf(tokensIn(source, body));
  const surestFirst: ((test: Declaration) => string)[] = [
    (test) => `${test.source.path} ${titles(test)} ${body(test)}`,
    (test) => `${test.source.path} ${titles(test)}`,
    (test) => `${test.title} ${body(test)}`,
    body,
    (test) => test.title,
  ];
  const pairs = new Map<Declaration, Declaration>();
  const free = new Set(nows);
  for (const keyOf of surestFirst) {
    const byKey = new Map<string, Declaration[]>();
    for (const now of free) byKey.set(keyOf(now), [...(byKey.get(keyOf(now)) ?? []), now]);
    for (const old of olds.filter((test) => !pairs.has(test))) {
      const now = byKey.get(keyOf(old))?.shift();
      if (now && keyOf(old) !== '' && free.delete(now)) pairs.set(old, now);
    }
  }
  return pairs;
}

/** A test's tokens without its title. Includes its table of cases, if it has one. */
function tokensOfTest(test: Declaration): Token[] {
  return tokensIn(test.source, test).filter(({ text }) => text !== test.title && text !== `"${test.title}"`);
}

/** The tokens of the current test code, except those in unchanged tests. */
function addedTokens(filePairs: readonly FilePair[], afters: readonly Source[]): Token[] {
  const textOfTest = (test: Declaration): string => textOf(tokensIn(test.source, test));
  const unchanged = new Set(filePairs.flatMap(({ before }) => testsIn(before).map(textOfTest)));
  return afters.flatMap((source) =>
    tokensOutside(
      source,
      testsIn(source).filter((test) => unchanged.has(textOfTest(test))),
    ),
  );
}

/** Whether a test survives in `among`. It is recognised by its literals, or by its identifiers if it has none. */
function survives(tokens: readonly Token[], among: readonly Token[]): boolean {
  const literals = tokens.filter(({ kind }) => kind === 'literal');
  return literals.length > 0 ? share(literals, among) > 0.6 : share(tokens, among) > 0.8;
}

/** The fraction of the names and literals in `some` that also occur in `others`. */
function share(some: readonly Token[], others: readonly Token[]): number {
  const [words, known] = [some, others].map(
    (tokens) => new Set(tokens.flatMap(({ kind, text }) => (kind === 'mark' ? [] : text))),
  );
  return words?.size ? [...words].filter((word) => known?.has(word)).length / words.size : 0;
}
