import pLimit, { type LimitFunction } from 'p-limit';
import { formatDuration, oneLine } from '../../state/model/common/text.ts';
import { type Check, checkName, passed, type Verdict } from '../../state/model/plan/check.ts';
import {
  countsOf,
  isRed,
  listTests,
  newFailures,
  type TestResult,
  type TestRun,
} from '../../state/model/proof/test-results.ts';
import type { JournalEvent } from '../../state/model/run/journal.ts';
import { inform, unlessAborted, warn } from '../effects.ts';
import type { Ports, Workspace } from '../ports.ts';

type CheckRan = Extract<JournalEvent, { type: 'check.ran' }>;

/** Where a check runs, and on whose behalf. */
export interface CheckSite extends Pick<CheckRan, 'task_id'> {
  on: CheckRan['on'] | 'narrowed' | 'mutant';
  workspace: Workspace;
  pane: string | null;
  tree: string;
  /** The tree that the workspace holds now. It is switched to `tree` while the check runs. */
  present: string;
  /**
   * A failed run that began before this `moment()` is not reused, since a worker may have fixed its cause outside the
   * tree.
   */
  redSince: number;
}

/** A verdict with its per-test results, which are too many to store. */
export interface Outcome {
  verdict: Verdict;
  /** Null if no runner that cloop understands has run. */
  tests: TestRun | null;
  /** Set if the check failed and then passed on the same files. It lists the flaky tests, where they are known. */
  flaky?: TestResult[];
}

/** One run of one command on one tree. */
interface CheckRun {
  began: number;
  workspace: Workspace;
  /** It ran with the ignored files and packages of another tree. */
  isSwapped: boolean;
  result: Promise<Outcome>;
  outcome?: Outcome;
}

const HEADINGS: Record<CheckSite['on'], string> = {
  base: 'Check, before the work',
  change: 'Check',
  narrowed: "Check with only the change's test files",
  tests_only: 'Check with only the new tests, which must fail',
  unedited: 'Check with the tests and settings as they were',
  emptied: 'Check with the new code emptied, which must fail',
  mutant: 'Check with a mutant, which must fail',
  final: 'Final check',
};
const REMEMBERED = { runs: 5000, with_results: 200 };

/** The tests that fail in one outcome and did not in an earlier one. */
export function worsened(before: Outcome, after: Outcome): TestResult[] {
  if (!after.tests) return [];
  if (before.tests) return newFailures(before.tests, after.tests);
  // Where the check could not even start before, as with a project's first tests, every failure is new.
  const wasAbsent = passed(before.verdict) || /missing script|no test specified/i.test(before.verdict.output);
  return wasAbsent ? after.tests.tests.filter(isRed) : [];
}

/** Whether a failed check can be compared test by test: all its tests ran, and failing tests explain its exit code. */
export function isComparable(outcome: Outcome | undefined): boolean {
  const { tests = [], partial } = outcome?.tests ?? {};
  return !partial && tests.some(isRed) && tests.some(({ status }) => status === 'passed' || status === 'failed');
}

/**
 * Runs checks a few at a time. Callers that want the same command on the same tree share one run, running or finished.
 */
export class CheckRunner {
  readonly #ports: Ports;
  readonly #limit: LimitFunction;
  /** Keyed by tree and command, oldest first. */
  readonly #runs = new Map<string, CheckRun>();
  #moment = 0;

  constructor(ports: Ports, concurrency: number) {
    this.#ports = ports;
    this.#limit = pLimit(concurrency);
  }

  /** A logical time that is later than the start of every run so far. */
  moment(): number {
    return ++this.#moment;
  }

  /** Drops the cached result, so that the check runs again on this tree. */
  forget(check: Check, tree: string): void {
    this.#runs.delete(keyOf(tree, checkName(check)));
  }

  /** The results behind a stored verdict. Undefined if it had some that are no longer known, as after a restart. */
  recall(verdict: Verdict): Outcome | undefined {
    const tests = verdict.tests ? this.#runs.get(keyOf(verdict.tree, verdict.command))?.outcome?.tests : null;
    return verdict.tests && !tests ? undefined : { verdict, tests: tests ?? null };
  }

  async run(check: Check, site: CheckSite, signal: AbortSignal): Promise<Outcome> {
    const key = keyOf(site.tree, checkName(check));
    for (;;) {
      signal.throwIfAborted();
      const earlier = this.#runs.get(key);
      if (earlier && !earlier.outcome) await unlessAborted(Promise.allSettled([earlier.result]), signal);
      if (earlier?.outcome && standsFor(earlier, site)) return earlier.outcome;
      // Another caller that was waiting may have restarted it already.
      if ([earlier, undefined].includes(this.#runs.get(key))) return this.#start(key, check, site, signal);
    }
  }

  /** A later check may need what an earlier one builds, so unless all results are cached, all run in this workspace. */
  async runInOrder(checks: readonly Check[], site: CheckSite, signal: AbortSignal): Promise<Verdict[]> {
    const runOf = (check: Check): CheckRun | undefined => this.#runs.get(keyOf(site.tree, checkName(check)));
    const lastUnknown = checks.findLastIndex((check) => !standsFor(runOf(check), site));
    const verdicts: Verdict[] = [];
    for (const [index, check] of checks.entries()) {
      if (index < lastUnknown && runOf(check)?.workspace !== site.workspace) this.forget(check, site.tree);
      verdicts.push((await this.run(check, site, signal)).verdict);
    }
    return verdicts;
  }

  /** Gives a failing check a second chance. A test counts as failing only if it does both times. */
  async runTwice(check: Check, site: CheckSite, signal: AbortSignal, earlier?: Outcome): Promise<Outcome> {
    const first = earlier ?? (await this.run(check, site, signal));
    if (passed(first.verdict)) return first;
    const { store } = this.#ports;
    inform(store, `Running \`${first.verdict.command}\` once more, in case it is flaky.`);
    const second = await this.run(check, { ...site, redSince: this.moment() }, signal);
    const mended = first.tests && second.tests ? newFailures(second.tests, first.tests) : [];
    if (!passed(second.verdict) && mended.length === 0) return second;
    const which = mended.length > 0 ? `${listTests(mended)} in ` : '';
    warn(store, `Flaky: ${which}\`${second.verdict.command}\` failed, then passed on the same files.`);
    second.flaky = mended.filter(isRed);
    return second;
  }

  #start(key: string, check: Check, site: CheckSite, signal: AbortSignal): Promise<Outcome> {
    const { workspace, present, tree } = site;
    const isSwapped = present !== tree;
    const execute = (): Promise<Outcome> => this.#limit(() => this.#execute(check, site, signal));
    const result = isSwapped ? workspace.files.withTree(present, tree, execute) : execute();
    if (site.on === 'mutant') return result;
    const keep = (outcome: Outcome): Outcome => {
      run.outcome = outcome;
      this.#forgetOld();
      return outcome;
    };
    const run: CheckRun = { began: this.moment(), workspace, isSwapped, result: result.then(keep) };
    this.#runs.delete(key);
    this.#runs.set(key, run);
    return run.result;
  }

  async #execute(check: Check, site: CheckSite, signal: AbortSignal): Promise<Outcome> {
    const { workspace, tree, task_id, on } = site;
    const { panes, store } = this.#ports;
    const say = (text: string): void => void (site.pane !== null && panes.say(site.pane, text));
    signal.throwIfAborted();
    const heading = `${HEADINGS[on]}: ${checkName(check)}`;
    // A task's pane belongs to its worker, so a check prints only one line there. Its output goes into the proof.
    const isBrief = task_id !== null;
    if (!isBrief) say(heading);
    const shownIn = (!isBrief && site.pane) || undefined;
    const { tests, ...result } = await this.#ports.runCheck(workspace.exec, check, shownIn, signal);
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
    say(isBrief ? `${oneLine(heading, 120)} (${outcome})` : outcome);
    if (on !== 'mutant' && on !== 'narrowed')
      store.note({ type: 'check.ran', task_id, on, command, status, duration_ms });
    return { verdict, tests };
  }

  #forgetOld(): void {
    const runs = [...this.#runs];
    const large = runs.filter(([, { outcome }]) => outcome?.tests);
    for (const [key] of [...runs.slice(0, -REMEMBERED.runs), ...large.slice(0, -REMEMBERED.with_results)])
      this.#runs.delete(key);
  }
}

function keyOf(tree: string, command: string): string {
  return `${tree} ${command}`;
}

function standsFor(run: CheckRun | undefined, { on, redSince }: CheckSite): boolean {
  if (!run?.outcome || (run.isSwapped && (on === 'change' || on === 'final'))) return false;
  return passed(run.outcome.verdict) || run.began > redSince;
}
