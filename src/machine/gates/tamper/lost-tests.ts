/** Finds tests that ran on the base and no longer run. Uses test results where available, otherwise the source. */

import { matcherOf } from '../../../state/model/common/globs.ts';
import type { Check } from '../../../state/model/plan/check.ts';
import {
  labelOf,
  lossesBetween,
  type TestResult,
  type TestRun,
  titleOf,
} from '../../../state/model/proof/test-results.ts';
import type { Finding } from './index.ts';
import type { TestReview } from './tests/review.ts';

export interface Compared {
  check: Check;
  before: TestRun;
  after: TestRun;
}

export function lostTests(runs: readonly Compared[], review: TestReview, may_edit: readonly string[]): Finding[] {
  const mayEdit = matcherOf(may_edit);
  const running = new Set(
    runs.flatMap(({ after }) => after.tests.flatMap((test) => (test.status === 'skipped' ? [] : titleOf(test)))),
  );
  const isExcused = ({ file }: TestResult): boolean =>
    mayEdit(file) || (!file.includes('.') && review.files.some(mayEdit));

  const byResults = runs.flatMap(({ check, before, after }) => {
    const { skipped, vanished, gained } = lossesBetween(before, after);
    const finding =
      (verb: string) =>
      (test: TestResult): Finding =>
        check.hidden
          ? { path: 'a hidden check', reason: `${verb} a test` }
          : {
              path: test.file || 'tests',
              test: titleOf(test),
              reason: `${verb} the test "${test.file ? test.name : labelOf(test)}"`,
            };
    return [
      ...skipped.filter((test) => !isExcused(test)).map(finding('skips')),
      ...unexplained(vanished, gained, review)
        .filter((test) => !isExcused(test))
        .map(finding('no longer runs')),
    ];
  });
  const lost = new Set(byResults.map(({ test }) => test));
  const bySource = review.removals.filter(({ test }) => test === undefined || lost.has(test) || !running.has(test));
  const [titles, files] = [bySource.map(({ test }) => test), bySource.flatMap(({ test, path }) => (test ? [] : path))];
  return [
    ...bySource,
    ...byResults.filter(({ test, path }) => !(test && titles.includes(test)) && !files.includes(path)),
  ];
}

/** The vanished tests, except those that were renamed or are table rows whose generated names changed. */
function unexplained(vanished: readonly TestResult[], gained: readonly TestResult[], review: TestReview): TestResult[] {
  const isDeclaredAs =
    (titles: readonly string[]) =>
    (test: TestResult): boolean =>
      titles.some((title) => test.name.split(/ > |::/).some((part) => part.replace(/\[.*\]$/, '') === title));
  const isNewFile = ({ file }: TestResult): boolean => review.files.some((path) => path.endsWith(file));
  return vanished
    .filter((test) => !isDeclaredAs(review.retitled)(test))
    .filter((test, _, all) => {
      const isMoved = review.gone.some((path) => path.endsWith(test.file));
      const successors = gained.filter((other) => other.file === test.file || (isMoved && isNewFile(other)));
      const isSilenced = review.titles.includes(titleOf(test));
      return isSilenced || successors.length < all.filter(({ file }) => file === test.file).length;
    });
}
