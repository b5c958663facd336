/** What a check's runner said, test by test. */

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
