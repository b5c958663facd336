import type { TestResult } from '../../../state/model/proof/test-results.ts';

/** The results of one run of a test runner. */
export interface Run {
  /** Shared by the records of one invocation, such as the files of one `node --test`. */
  group: number | string;
  /** True if some tests may not have run, as when the runner bails at the first failure or is killed. */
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
  /**
   * Shell code that ends in `capture NAME cat NAME "$@"`: the runner's name in `SHIMS`, a filter for the output that is
   * shown, and the real command. `capture` is defined in `hooks/shim.sh`.
   */
  shim: string;
  parse(output: Captured): Omit<Run, 'group'>;
}
