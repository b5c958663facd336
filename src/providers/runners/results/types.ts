import type { TestResult } from '../../../state/model/proof/test-results.ts';

/** The results of one run of a test runner. */
export interface Run {
  /** Shared by the records of one invocation, such as the files of one `node --test`. */
  group: number | string;
  /** True if the runner may have stopped early, as when it bails at the first failure. */
  stopped: boolean;
  /** A `file` may be absolute, and an empty `name` stands for the whole file. */
  tests: TestResult[];
}

/** What a shimmed runner printed. */
export interface Captured {
  cwd: string;
  command: string;
  stdout: string;
  stderr: string;
  /** Null if it was killed. */
  code: number | null;
}

/** A test runner that cannot load a hook, so a script of the same name is put before it on PATH. */
export interface ShimmedRunner {
  /** Shell code that runs the real program through `capture <program name>`, defined in `hooks/shim.sh`. */
  shim: string;
  parse(output: Captured): Omit<Run, 'group'>;
}
