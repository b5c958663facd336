/** Finds the witnesses of a change: the checks that fail without it and pass with it. */
import { type Check, passed } from '../../../state/model/plan/check.ts';
import { failsForWantOf, failsToLoad, matchesTextOnly, readsCodeOnly } from '../../../state/model/proof/check-kinds.ts';
import { type CheckRecord, type Evidence, turnedGreen } from '../../../state/model/proof/evidence.ts';
import { isGreen, isRed, pairTests, type TestResult } from '../../../state/model/proof/test-results.ts';
import type { TreeEdit } from '../../ports.ts';
import type { TaskRun } from '../../task/task-run.ts';
import { type Outcome, worsened } from '../check-runner.ts';
import type { Inspection } from '../tamper/index.ts';
import { narrow } from './narrowing.ts';

export interface Witness {
  check: Check;
  /** Its outcome with the change. */
  outcome: Outcome;
  /** `tests`: they are expected to notice mutants. `command`: a check that runs the code. `reading`: one that does not. */
  kind: 'tests' | 'command' | 'reading';
  /** Its tests that ran and failed without the change. */
  failed: TestResult[];
  /** Its tests that could not even load without the change, which proves nothing yet. */
  unloaded: TestResult[];
  /** Without the change it ran and failed, as opposed to failing to load. */
  ran: boolean;
  /**
   * Set if `outcome` covers only the change's own test files: the edits that remove the others, and the full suite's
   * outcome.
   */
  narrowed?: { edits: TreeEdit[]; whole: Outcome };
}

export interface Found {
  witnesses: Witness[];
  /** The check records, each with its result on the base's code with the change's tests. */
  records: CheckRecord[];
}

export async function findWitnesses(
  taskRun: TaskRun,
  evidence: Evidence,
  inspection: Inspection,
  signal: AbortSignal,
): Promise<Found> {
  const { testsOnly, onlyTests, tests } = inspection;
  const withTests =
    testsOnly.length > 0 ? await taskRun.ports.repository.editTree(evidence.change.base, testsOnly) : null;
  const found: Found = { witnesses: [], records: [] };
  for (const record of evidence.checks) {
    const { scope, after, compared } = record;
    const check = taskRun.checkNamed(after.command);
    const onlyReads = check !== undefined && !after.tests && (matchesTextOnly(check) || readsCodeOnly(check));
    const mayTurn = turnedGreen(record) ? scope === 'task' || !onlyReads : compared === true;
    const runsNewTests = tests.saysMore && !onlyReads && (passed(after) || compared === true);
    if (!check || after.tests?.passed === 0 || !(mayTurn || runsNewTests) || onlyTests) {
      found.records.push(onlyTests && turnedGreen(record) ? { ...record, tests_only: after } : record);
      continue;
    }

    const [base, outcome] = [await taskRun.onBase(check, signal), await taskRun.recall(check, after, signal)];
    // Do not narrow if old tests have turned green, since they may be the proof.
    const mayNarrow = runsNewTests && withTests && worsened(outcome, base).length === 0;
    const narrowing = mayNarrow && (await narrow(taskRun, evidence, check, outcome, signal));
    if (narrowing) {
      const { edits } = narrowing;
      const without = await taskRun.check(
        check,
        await taskRun.ports.repository.editTree(withTests, edits),
        'tests_only',
        signal,
      );
      const runs = {
        check,
        outcome: narrowing.outcome,
        base,
        without,
        fresh: inspection.fresh,
        isOwn: true,
        onlyReads,
        scope,
      };
      const witness = witnessIn(runs);
      if (witness) {
        found.records.push({ ...record, tests_only: without.verdict });
        found.witnesses.push({ ...witness, narrowed: { edits, whole: outcome } });
        continue;
      }
    }
    const prior = withTests ? await taskRun.check(check, withTests, 'tests_only', signal) : base;
    found.records.push({ ...record, tests_only: withTests ? prior.verdict : null });
    // A check that names a new test file fails on the base only because that file is missing.
    const isOwn = runsNewTests && (passed(base.verdict) || prior.verdict.output !== base.verdict.output);
    const weigh = (without: Outcome): Witness | null =>
      witnessIn({ check, outcome, base, without, fresh: inspection.fresh, isOwn, onlyReads, scope });
    const witness = weigh(prior);
    // A project check was not chosen for this task, so its earlier failure may have been flaky.
    const mayBeChance = witness && scope !== 'task' && !isOwn;
    if (mayBeChance) taskRun.run.checks.forget(check, prior.verdict.tree);
    const confirmed = mayBeChance ? weigh(await taskRun.check(check, prior.verdict.tree, 'base', signal)) : witness;
    if (confirmed) found.witnesses.push(confirmed);
  }
  return found;
}

interface Runs extends Pick<Witness, 'check' | 'outcome'>, Pick<CheckRecord, 'scope'> {
  base: Outcome;
  /** The outcome on the base, with the change's tests if it has any. */
  without: Outcome;
  fresh: ReadonlySet<string>;
  /** It runs tests that the change wrote. */
  isOwn: boolean;
  onlyReads: boolean;
}

function witnessIn(runs: Runs): Witness | null {
  const { check, outcome, without, fresh, isOwn, onlyReads, scope } = runs;
  const { failed, unloaded } = turnedTests(runs);
  if (failed.length + unloaded.length > 0)
    return { check, outcome, kind: 'tests', failed, unloaded, ran: failed.length > 0 };

  // A run that never came to an exit, as after a timeout, has shown nothing.
  const { output, exit_code } = without.verdict;
  const isExplained = without.tests?.tests.some(isRed) || (outcome.tests && (isOwn || scope !== 'task'));
  if (passed(without.verdict) || !passed(outcome.verdict) || exit_code === null || isExplained) return null;
  if (scope !== 'task' && !isOwn && without.verdict.status !== 'failed') return null;
  const ran = onlyReads || !(failsForWantOf(fresh, output) || (isOwn && failsToLoad(output)));
  return { check, outcome, kind: onlyReads ? 'reading' : isOwn ? 'tests' : 'command', failed, unloaded, ran };
}

function turnedTests({ outcome, base, without, fresh, isOwn, scope }: Runs): Pick<Witness, 'failed' | 'unloaded'> {
  const green = outcome.tests?.tests.filter(isGreen) ?? [];
  const earlier = without.tests?.tests ?? [];
  const [priors, onBase] = [pairTests(green, earlier), pairTests(green, base.tests?.tests ?? [])];
  const broken = earlier.filter(({ status }) => status === 'broken');
  const complaintAbout = (test: TestResult): string =>
    priors.get(test)?.message ?? broken.find(({ file }) => file === test.file)?.message ?? without.verdict.output;

  const failed: TestResult[] = [];
  const unloaded: TestResult[] = [];
  for (const test of green) {
    const prior = priors.get(test);
    if (prior && !isRed(prior)) continue;
    const lacksNewCode = failsForWantOf(fresh, complaintAbout(test));
    // If old tests failed to load for another reason, that load error is the fault that the change fixed.
    const wasTheFault = !isOwn && broken.some(({ file }) => [test.file, ''].includes(file));
    if ((prior?.status === 'failed' || wasTheFault) && !lacksNewCode) failed.push(test);
    else if (isOwn || lacksNewCode || (scope === 'task' && prior)) unloaded.push(test);
  }
  const brought = unloaded.filter((test) => onBase.get(test)?.status !== 'passed');
  return { failed, unloaded: brought.length > 0 ? brought : isOwn ? unloaded : [] };
}
