import pLimit, { type LimitFunction } from 'p-limit';
import { type Check, checkName, passed, type Verdict } from '../state/model/check.ts';
import type { Happening } from '../state/model/journal.ts';
import { countsOf, isRed, listTests, newFailures, type TestResult, type TestRun } from '../state/model/test-results.ts';
import { formatDuration, oneLine } from '../state/model/text.ts';
import { inform, warn } from './effects.ts';
import type { Ports, Workspace } from './ports.ts';

type CheckRan = Extract<Happening, { type: 'check.ran' }>;

/** Where a check runs, and on whose behalf. The workspace's files must be at `tree`. */
export interface CheckSite extends Pick<CheckRan, 'task_id'> {
  on: CheckRan['on'] | 'mutant';
  workspace: Workspace;
  pane: string;
  tree: string;
}

/** A verdict, with the results that are too many to store. */
export interface Outcome {
  verdict: Verdict;
  /** Null if no runner that cloop understands has run. */
  tests: TestRun | null;
}

export interface SecondChance extends Outcome {
  /** Set if something failed and then passed on the same files: the tests that did, where they are known. */
  flaky: TestResult[] | null;
}

const HEADINGS: Record<CheckSite['on'], string> = {
  base: 'Check, before the work',
  change: 'Check',
  tests_only: 'Check with only the new tests, which must fail',
  unedited: 'Check with the tests and settings as they were',
  emptied: 'Check with the new code emptied, which must fail',
  mutant: 'Check with a mutant, which must fail',
  final: 'Final check',
};
const REMEMBERED = 200;

/** The tests that fail in one outcome and did not in an earlier one. */
export function worsened(before: Outcome, after: Outcome): TestResult[] {
  if (!after.tests) return [];
  if (before.tests) return newFailures(before.tests, after.tests);
  // Where the check could not even start before, as with a project's first tests, every failure is new.
  const wasAbsent = passed(before.verdict) || /missing script|no test specified/i.test(before.verdict.output);
  return wasAbsent ? after.tests.tests.filter(isRed) : [];
}

/** It is red, all its tests ran, and they account for that. */
export function isComparable(outcome: Outcome | undefined): boolean {
  const { tests = [], partial } = outcome?.tests ?? {};
  return !partial && tests.some(isRed) && tests.some(({ status }) => status === 'passed' || status === 'failed');
}

/** Runs checks a few at a time, and reuses a pass for the same command on the same tree. */
export class CheckRunner {
  readonly #ports: Ports;
  readonly #limit: LimitFunction;
  /** By tree and command, the oldest first. */
  readonly #latest = new Map<string, Outcome>();

  constructor(ports: Ports, concurrency: number) {
    this.#ports = ports;
    this.#limit = pLimit(concurrency);
  }

  knownPass(check: Check, tree: string): Outcome | undefined {
    const outcome = this.#latest.get(`${tree} ${checkName(check)}`);
    return passed(outcome?.verdict) ? outcome : undefined;
  }

  /** Has a check run again, although it passed on this tree. */
  forget(check: Check, tree: string): void {
    this.#latest.delete(`${tree} ${checkName(check)}`);
  }

  /** The results behind a stored verdict. Undefined if it had some that are no longer known, as after a restart. */
  recall(verdict: Verdict): Outcome | undefined {
    const tests = verdict.tests ? this.#latest.get(`${verdict.tree} ${verdict.command}`)?.tests : null;
    return verdict.tests && !tests ? undefined : { verdict, tests: tests ?? null };
  }

  async run(check: Check, site: CheckSite, signal: AbortSignal): Promise<Outcome> {
    signal.throwIfAborted();
    return this.knownPass(check, site.tree) ?? this.#limit(() => this.#execute(check, site, signal));
  }

  /** Gives a failing check a second chance. A test counts as failing only if it does both times. */
  async runTwice(check: Check, site: CheckSite, signal: AbortSignal, earlier?: Outcome): Promise<SecondChance> {
    const first = earlier ?? (await this.run(check, site, signal));
    if (passed(first.verdict)) return { ...first, flaky: null };
    const { store } = this.#ports;
    inform(store, `Running \`${first.verdict.command}\` once more, in case it is flaky.`);
    const second = await this.run(check, site, signal);
    const mended = first.tests && second.tests ? newFailures(second.tests, first.tests) : [];
    if (!passed(second.verdict) && mended.length === 0) return { ...second, flaky: null };
    const which = mended.length > 0 ? `${listTests(mended)} in ` : '';
    warn(store, `Flaky: ${which}\`${second.verdict.command}\` failed, then passed on the same files.`);
    return { ...second, flaky: mended.filter(isRed) };
  }

  async #execute(
    check: Check,
    { workspace, pane, tree, task_id, on }: CheckSite,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { panes, store } = this.#ports;
    signal.throwIfAborted();
    const heading = `${HEADINGS[on]}: ${checkName(check)}`;
    // A task's pane is its worker's, so there a check takes one line. Its output is in the proof.
    const isFolded = task_id !== null;
    if (!isFolded) panes.say(pane, heading);
    const { tests, ...result } = await this.#ports.runCheck(workspace.exec, check, isFolded ? undefined : pane, signal);
    const left = await workspace.files.current(tree);
    if (left !== tree) await workspace.files.putBack(left, tree);
    const verdict: Verdict = {
      ...result,
      tree,
      ...(left !== tree && { left }),
      ...(tests && { tests: countsOf(tests) }),
      ...(check.hidden && { hidden: true }),
    };
    const { command, status, duration_ms } = verdict;
    const expected = HEADINGS[on].endsWith('must fail') && status === 'failed' ? ', as it must' : '';
    const outcome = `${status.replaceAll('_', ' ')} in ${formatDuration(duration_ms)}${expected}`;
    panes.say(pane, isFolded ? `${oneLine(heading, 120)} (${outcome})` : outcome);
    if (on !== 'mutant') {
      store.note({ type: 'check.ran', task_id, on, command, status, duration_ms });
      this.#remember(`${tree} ${command}`, { verdict, tests });
    }
    return { verdict, tests };
  }

  #remember(key: string, outcome: Outcome): void {
    this.#latest.delete(key);
    this.#latest.set(key, outcome);
    for (const old of [...this.#latest.keys()].slice(0, -REMEMBERED)) this.#latest.delete(old);
  }
}
