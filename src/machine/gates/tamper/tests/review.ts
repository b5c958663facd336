/** Reviews what a change did to the tests, and builds the edits that swap tests between the change and the base. */

import type { Change } from '../../../../state/model/proof/change.ts';
import type { TreeEdit } from '../../../ports.ts';
import { addedLines, sameButForTrailingSpace } from '../../source/lines.ts';
import { applyPatches } from '../../source/patch.ts';
import { type Source, textOf, wordsIn } from '../../source/source.ts';
import { isSetupFile, nameOf, testRole } from '../layout.ts';
import type { Moves } from '../moves.ts';
import type { Finding, Revision, SourceRevision } from '../types.ts';
import { skipsOf, testsIn } from './declarations.ts';
import { compareTestCode, holdsOnlyTests } from './edits.ts';
import { embeddedTests, withTestsFrom } from './embedded.ts';
import { type FilePair, findRemovals, type Removals, traceFiles } from './removals.ts';

export interface TestChanges {
  change: Change;
  code: readonly SourceRevision[];
  data: readonly Revision[];
  /** Changed non-test code, which may contain embedded tests. */
  product: readonly SourceRevision[];
  moves: Moves;
  mayEdit(path: string): boolean;
  /** Whether a check's command names this file, and so cannot run without it. */
  isNamed(path: string): boolean;
}

export interface TestReview extends Removals {
  /** Edits to existing tests and test data. */
  edits: Finding[];
  /** Additions other than plain new tests, such as set-up code. These are usually legitimate. */
  additions: Finding[];
  /** Edits that restore the base's tests in the change. */
  toBase: TreeEdit[];
  /** Edits that add the change's tests to the base. */
  toChange: TreeEdit[];
  /** The test files that the change added or modified. */
  files: string[];
  /** The base's paths of the test files that the change deleted, moved or modified. */
  gone: string[];
  /** The change's tests assert something that the base's did not. */
  saysMore: boolean;
  /** The titles of the tests now in the changed files. */
  titles: string[];
  /** Words that are new to the changed test files or their paths. */
  newWords: Set<string>;
}

export function reviewTests(changes: TestChanges): TestReview {
  const { change, code, data, product, mayEdit } = changes;
  const embedding = product.filter(({ before, after }) => embeddedText(before) !== embeddedText(after));
  const filePairs = traceFiles(code);
  const inside = embedding.flatMap(({ before, after }) => (before?.tree?.language === 'rust' ? { before, after } : []));
  const afters = [...code, ...embedding].flatMap(({ after }) => after ?? []);
  const found = findRemovals([...filePairs, ...inside], afters);
  const touched = [...code, ...data];
  const words = (side: 'before' | 'after'): string[] =>
    [...code, ...embedding].flatMap((each) => (each[side] ? wordsIn(`${each.path} ${each[side].text}`) : []));
  const oldWords = new Set(words('before'));

  const review: TestReview = {
    ...found,
    removals: found.removals.filter(({ path }) => !mayEdit(path)),
    edits: [],
    additions: [],
    toBase: [],
    toChange: touched.map(({ path }) => ({ path, from: change.tree })),
    files: [...touched, ...embedding].flatMap(({ path, status }) => (status === 'deleted' ? [] : path)),
    gone: filePairs.map(({ before }) => before.path),
    saysMore: false,
    titles: afters.flatMap(testsIn).map(({ title }) => title),
    newWords: new Set(words('after').filter((word) => !oldWords.has(word))),
  };
  const successors = new Set(filePairs.map(({ after }) => after));
  for (const { after } of code) if (after && !successors.has(after)) reviewNewFile(after, changes, review);
  for (const filePair of filePairs) reviewOldFile(filePair, changes, review);
  for (const revision of data) reviewData(revision, changes, review);
  for (const revision of embedding) reviewEmbeddedTests(revision, changes, review);

  const guarded = ({ path }: { path: string }): boolean => !mayEdit(path);
  const { edits, additions, toBase } = review;
  return {
    ...review,
    edits: edits.filter(guarded),
    additions: additions.filter(guarded),
    toBase: toBase.filter(guarded),
  };
}

function reviewNewFile(source: Source, { change, isNamed }: TestChanges, review: TestReview): void {
  const { path } = source;
  review.saysMore = true;
  if (isSetupFile(path) || path.includes('__mocks__/'))
    review.additions.push({ path, reason: 'adds set-up for all tests' });
  else if (!holdsOnlyTests(source)) review.additions.push({ path, reason: 'adds test code' });
  if (!isNamed(path)) review.toBase.push({ path, from: change.base });
}

function reviewOldFile({ before, after }: FilePair, changes: TestChanges, review: TestReview): void {
  const { change, moves, isNamed } = changes;
  const { path } = before;
  if (!after) {
    if (before.tokens.length > 0) review.edits.push({ path, reason: 'deletes test code' });
    review.toBase.push({ path, from: change.base });
    return;
  }
  const { extent, followed, followsImports } = compareTestCode(before, after, moves);
  const text = applyPatches(before.text, followed);
  const dropsOut = testRole(path) === 'test' && testRole(after.path) !== 'test';
  review.saysMore ||= extent !== 'none' || liftsSkip(before, after);
  if (extent === 'edits' || dropsOut) review.edits.push({ path, reason: 'edits existing tests' });
  else if (extent === 'additions') review.additions.push({ path, reason: 'adds to existing tests' });
  else if (after.path !== path) review.additions.push({ path, reason: 'moves tests' });

  const staysMoved = !dropsOut && (followsImports || isNamed(after.path));
  if (after.path === path || !staysMoved) review.toBase.push({ path, text });
  if (after.path === path) return;
  if (!staysMoved) review.toBase.push({ path: after.path, from: change.base });
  else if (extent !== 'none') review.toBase.push({ path: after.path, text });
}

function reviewData(
  { path, status, before, after }: Revision,
  { change, data, isNamed }: TestChanges,
  review: TestReview,
): void {
  const isText = before !== null && after !== null;
  const loses = !isText || addedLines(withoutCommas(after), withoutCommas(before)).length > 0;
  if (isText && !loses && addedLines(before, after).length === 0 && sameButForTrailingSpace(before, after)) return;
  review.saysMore ||= status !== 'deleted';
  if (status !== 'added' || !isNamed(path)) review.toBase.push({ path, from: change.base });
  if (status === 'added') return;

  const isCopy = (other: Revision): boolean =>
    other.status === 'added' && other.after === before && (before !== null || nameOf(other.path) === nameOf(path));
  const what = /snap|\.ambr$/.test(path) ? 'a snapshot' : 'test data';
  if (status === 'deleted' && !data.some(isCopy)) review.edits.push({ path, reason: `deletes ${what}` });
  else if (status === 'modified' && loses) review.edits.push({ path, reason: `changes ${what}` });
  else review.additions.push({ path, reason: `${status === 'deleted' ? 'moves' : 'adds to'} ${what}` });
}

/** Ignores trailing commas, since appending a row to a table adds one to the previous row. */
function withoutCommas(text: string): string {
  return text.replace(/,\s*?$/gm, '');
}

function reviewEmbeddedTests(
  { path, before, after }: SourceRevision,
  { moves }: TestChanges,
  review: TestReview,
): void {
  if (!before || !after) {
    review.saysMore ||= after !== null;
    return;
  }
  review.toChange.push({ path, text: withTestsFrom(before, after) });
  const modules = (source: Source) => embeddedTests(source).filter(({ kind }) => kind === 'module');
  const { extent, followed } = compareTestCode(before, after, moves, modules);
  const docs = (source: Source): string[] =>
    embeddedTests(source).flatMap(({ kind, text }) =>
      kind === 'docs' ? text.split('\n').map((line) => line.trim()) : [],
    );
  const [oldDocs, newDocs] = [docs(before), docs(after)];
  const isKept = (line: string): boolean => newDocs.some((other) => moves.explains(line, other));
  const followsRename = oldDocs.some((line) => !newDocs.includes(line) && isKept(line));
  const editsDocs = !oldDocs.every(isKept);

  review.saysMore ||= extent !== 'none' || liftsSkip(before, after) || editsDocs || newDocs.length > oldDocs.length;
  if (embeddedTests(before).length === 0) return;
  if (extent === 'edits' || editsDocs)
    review.edits.push({ path, reason: `edits ${editsDocs ? 'a doctest' : 'existing tests'}` });
  else if (extent === 'additions' || newDocs.length > oldDocs.length)
    review.additions.push({ path, reason: 'adds to existing tests' });
  if (extent === 'none' && followsRename && !editsDocs) return;
  review.toBase.push({ path, text: withTestsFrom(after, before, followed) });
}

function liftsSkip(before: Source, after: Source): boolean {
  const skipped = (source: Source): number => testsIn(source).filter((test) => skipsOf(test) > 0).length;
  return skipped(after) < skipped(before);
}

function embeddedText(source: Source | null): string {
  return embeddedTests(source)
    .map(({ text }) => text.replace(/\s+/g, ' '))
    .join('\n');
}

/** Whether a non-test file changed in more than its embedded tests. */
export function changesCode({ before, after }: SourceRevision): boolean {
  const codeOf = (source: Source): string => {
    const tests = embeddedTests(source);
    return textOf(source.tokens.filter(({ start }) => !tests.some((test) => test.start <= start && start < test.end)));
  };
  return !before || !after || embeddedText(before) === embeddedText(after) || codeOf(before) !== codeOf(after);
}
