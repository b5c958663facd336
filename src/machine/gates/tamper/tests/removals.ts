/** Finds the existing tests that a change deletes or skips. Considers all files together, since tests can move. */
import { type Source, type Token, textOf, tokensIn, tokensOutside } from '../../source/source.ts';
import { nameOf, testRole } from '../layout.ts';
import type { Finding, SourceRevision } from '../types.ts';
import { type Declaration, declarationsIn, isFocused, skipsOf, testsIn } from './declarations.ts';

/** A file in the base, paired with its current version, which may have another path. */
export interface Lineage {
  before: Source;
  after: Source | null;
}

export interface Fates {
  removals: Finding[];
  /** Titles of tests that still exist under another title or as rows of a table. */
  retitled: string[];
}

export function traceFiles(revisions: readonly SourceRevision[]): Lineage[] {
  const added = new Set(revisions.flatMap(({ status, after }) => (status === 'added' && after) || []));
  return revisions.flatMap(({ before, after }) => {
    if (!before || after) return before ? { before, after } : [];
    const likeness = (other: Source): number =>
      share(before.tokens, other.tokens) * share(other.tokens, before.tokens) +
      Number(nameOf(other.path) === nameOf(before.path)) / 4;
    const [heir] = [...added].map((other) => ({ other, score: likeness(other) })).sort((a, b) => b.score - a.score);
    if (!heir || heir.score < 0.6) return { before, after: null };
    added.delete(heir.other);
    return { before, after: heir.other };
  });
}

/** `afters` is the current version of every changed test file. */
export function findRemovals(lineages: readonly Lineage[], afters: readonly Source[]): Fates {
  const olds = lineages.flatMap(({ before }) => testsIn(before));
  const heirs = pairDeclarations(olds, afters.flatMap(testsIn));
  const fresh = addedTokens(lineages, afters);
  const loose = textOf(afters.flatMap((source) => tokensOutside(source, testsIn(source))));
  const fates: Fates = { removals: [], retitled: [] };

  for (const { before, after } of lineages) {
    const { path } = before;
    const tests = testsIn(before);
    // A test whose body is still there but is no longer declared as a test has been disabled.
    const lingers = ({ source, body }: Declaration): boolean => loose.includes(textOf(tokensIn(source, body)));
    const gone = tests.filter((old) => !heirs.has(old) && (lingers(old) || !livesOn(tokensOfTest(old), fresh)));
    const isWhollyGone =
      tests.length > 0 ? gone.length === tests.length : testRole(path) === 'test' && !livesOn(before.tokens, fresh);
    if (!after && isWhollyGone && before.tokens.length > 0) {
      fates.removals.push({ path, reason: 'deletes the test file' });
      continue;
    }
    for (const old of tests) {
      const { title: test } = old;
      const now = heirs.get(old);
      if (gone.includes(old)) fates.removals.push({ path, test, reason: `deletes the test "${test}"` });
      else if (now && isSkipped(old, now)) fates.removals.push({ path, test, reason: `skips the test "${test}"` });
      else if (now?.title !== test) fates.retitled.push(test);
    }
    const [was, is] = [before, after].map((source) => (source ? declarationsIn(source).filter(isFocused) : []));
    const focus = is?.find(({ title }) => !was?.some((each) => each.title === title));
    if (focus && tests.length > 0) fates.removals.push({ path, reason: `runs only "${focus.title}"` });
  }
  return fates;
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
function addedTokens(lineages: readonly Lineage[], afters: readonly Source[]): Token[] {
  const textOfTest = (test: Declaration): string => textOf(tokensIn(test.source, test));
  const unchanged = new Set(lineages.flatMap(({ before }) => testsIn(before).map(textOfTest)));
  return afters.flatMap((source) =>
    tokensOutside(
      source,
      testsIn(source).filter((test) => unchanged.has(textOfTest(test))),
    ),
  );
}

/** Whether a test survives in `among`. It is recognised by its literals, or by its identifiers if it has none. */
function livesOn(tokens: readonly Token[], among: readonly Token[]): boolean {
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
