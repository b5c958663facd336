/** What a check's runner said, test by test, and how two runs compare. */
import * as z from 'zod';
import { listSome } from '../common/text.ts';

export interface TestResult {
  /** From the project's folder. Where a runner names no file it is the package or class, or else empty. */
  file: string;
  /** Its title after those of its suites, joined by ` > `. */
  name: string;
  /** `broken` stands for a file or package that did not load or compile, so that none of its tests ran. */
  status: 'passed' | 'failed' | 'skipped' | 'broken';
  /** The start of its failure. */
  message?: string;
}

export interface TestRun {
  tests: TestResult[];
  /** The check failed and may have stopped short of some tests or steps, as after `--bail` or before `&&`. */
  partial: boolean;
}

/** What is stored of a run. */
export const testCountsSchema = z.object({ passed: z.number(), failed: z.number(), skipped: z.number() });

export function countsOf({ tests }: TestRun): z.infer<typeof testCountsSchema> {
  const count = (status: TestResult['status']): number => tests.filter((test) => test.status === status).length;
  return { passed: count('passed'), failed: tests.filter(isRed).length, skipped: count('skipped') };
}

export function isRed({ status }: TestResult): boolean {
  return status === 'failed' || status === 'broken';
}

export function isGreen({ status }: TestResult): boolean {
  return status === 'passed';
}

export function titleOf({ name }: TestResult): string {
  return name.split(/ > |::/).at(-1) ?? name;
}

export function labelOf({ file, name }: TestResult): string {
  return file && name && name !== file ? `${file}: ${name}` : name || file;
}

export function listTests(tests: readonly TestResult[], most = 5): string {
  return listSome([...new Set(tests.map((test) => `"${labelOf(test)}"`))], most);
}

/** Pairs each test of one run with the same test in another, even if it has moved to another file or suite. */
export function pairTests(some: readonly TestResult[], others: readonly TestResult[]): Map<TestResult, TestResult> {
  const surestFirst: ((test: TestResult) => string)[] = [
    ({ file, name, status }) => `${file}\n${name}\n${status}`,
    ({ file, name }) => `${file}\n${name}`,
    ({ name }) => name,
    (test) => `${test.file}\n${titleOf(test)}`,
    titleOf,
  ];
  const pairs = new Map<TestResult, TestResult>();
  const free = new Set(others);
  for (const keyOf of surestFirst) {
    const byKey = new Map<string, TestResult[]>();
    for (const other of [...free].reverse()) {
      const key = keyOf(other);
      if (!byKey.get(key)?.push(other)) byKey.set(key, [other]);
    }
    for (const test of some) {
      const other = pairs.has(test) ? undefined : byKey.get(keyOf(test))?.pop();
      if (other && free.delete(other)) pairs.set(test, other);
    }
  }
  return pairs;
}

/** The failures of `after` that `before` did not have. A file that did not load before may have hidden any. */
export function newFailures(before: TestRun, after: TestRun): TestResult[] {
  const earlier = pairTests(after.tests, before.tests);
  const unloaded = new Set(before.tests.flatMap(({ file, status }) => (status === 'broken' ? file : [])));
  return after.tests.filter(isRed).filter((test) => {
    const old = earlier.get(test);
    return old ? !isRed(old) : !before.partial && !unloaded.has(test.file) && !unloaded.has('');
  });
}

export interface Losses {
  /** Tests that ran before, and are skipped now. */
  skipped: TestResult[];
  vanished: TestResult[];
  /** Those of `after` that `before` lacks. */
  gained: TestResult[];
}

export function lossesBetween(before: TestRun, after: TestRun): Losses {
  const later = pairTests(before.tests, after.tests);
  const known = new Set(later.values());
  const ran = before.tests.filter(({ status }) => status === 'passed' || status === 'failed');
  return {
    skipped: ran.filter((test) => later.get(test)?.status === 'skipped'),
    vanished: after.partial ? [] : ran.filter((test) => !later.has(test)),
    gained: after.tests.filter((test) => !known.has(test) && test.status !== 'skipped'),
  };
}
