import { listSome } from '../../../state/model/common/text.ts';
import { type Check, checkName, mention, passed, uniqueChecks } from '../../../state/model/plan/check.ts';
import { readsCodeOnly } from '../../../state/model/proof/check-kinds.ts';
import { type Evidence, turnedGreen, withNotes } from '../../../state/model/proof/evidence.ts';
import { listTests, pairTests, type TestResult } from '../../../state/model/proof/test-results.ts';
import { warn } from '../../effects.ts';
import type { TreeEdit } from '../../ports.ts';
import type { TaskRun } from '../../task/task-run.ts';
import { withApproval } from '../approval.ts';
import { type Outcome, worsened } from '../check-runner.ts';
import { inspect } from '../inspection.ts';
import { type GateResult, PASS } from '../result.ts';
import { wordsIn } from '../source/source.ts';
import type { Finding, Inspection } from './index.ts';
import { type Compared, lostTests } from './lost-tests.ts';

/** Gate 4: asks for approval if a change loses tests, or passes only because it edits tests or their settings. */
export async function tamperGuard(taskRun: TaskRun, evidence: Evidence, signal: AbortSignal): Promise<GateResult> {
  const inspection = await inspect(taskRun, evidence);
  const { tests, loosened } = inspection;
  const runs = await comparedRuns(taskRun, evidence, signal);
  const lost = lostTests(runs, tests, taskRun.task.may_edit);
  const edits = [...tests.edits.filter(({ path }) => !lost.some((each) => each.path === path)), ...loosened];
  // A new test can make an existing one pass, as by changing shared state. Check for that if any failed on the base.
  const mayFixOldTest =
    tests.files.length > 0 && runs.some(({ before }) => before.tests.some(({ status }) => status === 'failed'));
  if (lost.length + edits.length + tests.additions.length === 0 && !mayFixOldTest) return PASS;

  const checks = checksToRerun(taskRun, evidence);
  const doubt = await doubtAbout(taskRun, checks, evidence, inspection, signal);
  const blind = evidence.checks.flatMap(({ after }) => (after.status === 'could_not_run' ? mention(after) : []));
  const unseen =
    edits.length > 0 && blind.length > 0
      ? `Nothing shows that they hide no failure, since ${listSome(blind, 3)} could not run.`
      : null;
  if (lost.length === 0 && !doubt && !unseen) {
    if (edits.length === 0) return PASS;
    const harmless =
      checks.length > 0 ? 'but its checks also pass without those edits' : 'and no passing check rests on them';
    const note = `It edits protected files, ${harmless}: ${listed(edits)}.`;
    warn(taskRun.ports.store, `#${taskRun.task.id} ${note}`);
    return { kind: 'pass', evidence: withNotes(evidence, note) };
  }

  const added = tests.files.map((path) => ({ path, reason: 'adds tests' }));
  const findings =
    [[...lost, ...edits, ...(doubt ? tests.additions : [])], added].find((each) => each.length > 0) ?? [];
  const paths = evidence.files.filter((path) => findings.some((finding) => finding.path === path));
  // If a finding is not in a changed file, its cause could be anywhere in the change, so show the whole diff.
  const isLocated = [...lost, ...edits].every(({ path }) => paths.includes(path));
  const diff = await taskRun.ports.repository.diff(
    evidence.change,
    isLocated ? [...new Set([...paths, ...tests.files])] : undefined,
  );
  return withApproval(taskRun, evidence, {
    topic: 'tamper',
    text: `Task ${taskRun.task.id} changes protected files: ${listed(findings)}. ${doubt ?? unseen ?? ''}`.trim(),
    diff,
    note: `The developer approved edits to protected files: ${listed(findings)}.`,
  });
}

async function comparedRuns(taskRun: TaskRun, evidence: Evidence, signal: AbortSignal): Promise<Compared[]> {
  const runs: Compared[] = [];
  for (const { after: verdict, before: known } of evidence.checks) {
    const check = taskRun.checkNamed(verdict.command);
    if (!check || !(verdict.tests || known?.tests)) continue;
    const [base, change] = [await taskRun.onBase(check, signal), await taskRun.recall(check, verdict, signal)];
    // If the check reported tests on the base and reports none now, treat them all as missing.
    if (base.tests)
      runs.push({ check, before: base.tests, after: change.tests ?? { tests: [], partial: !passed(verdict) } });
  }
  return runs;
}

/**
 * The checks to run again without the edits: those that passed or were compared with the base. Includes final-only
 * checks, because the tamper guard does not run again before them.
 */
function checksToRerun(taskRun: TaskRun, { checks }: Evidence): Check[] {
  const counted = new Set(checks.flatMap(({ after, compared }) => (passed(after) || compared ? after.command : [])));
  return uniqueChecks([...taskRun.task.checks, ...taskRun.projectChecks()]).filter(
    (check) => counted.has(checkName(check)) || check.when === 'final',
  );
}

/** Runs the checks with the suspicious edits reverted. Describes the first that then fails, or returns null. */
async function doubtAbout(
  taskRun: TaskRun,
  checks: readonly Check[],
  evidence: Evidence,
  { withBaseTests, withBaseSettings, tests }: Inspection,
  signal: AbortSignal,
): Promise<string | null> {
  const { tree } = evidence.change;
  const failuresWith = async (edits: readonly TreeEdit[], check: Check): Promise<Failures | null> => {
    const variant = await taskRun.ports.repository.editTree(tree, edits);
    if (variant === tree) return null;
    const without = await taskRun.check(check, variant, 'unedited', signal);
    if (passed(without.verdict)) return null;
    const record = evidence.checks.find(({ after }) => after.command === checkName(check));
    const change = await (record
      ? taskRun.recall(check, record.after, signal)
      : taskRun.check(check, tree, 'change', signal));
    return failuresIn(without, change, without.tests ? await taskRun.onBase(check, signal) : null);
  };

  for (const check of checks) {
    const record = evidence.checks.find(({ after }) => after.command === checkName(check));
    const isAboutNewTests =
      record !== undefined && turnedGreen(record) && operandsOf(check).some((word) => tests.newWords.has(word));
    const runsTests = !readsCodeOnly(check) || record?.after.tests !== undefined;
    const old = runsTests ? await failuresWith(withBaseTests, check) : undefined;
    if (old === null) continue;
    // If no existing test fails, the check may just need the new tests, because it names them or measures coverage.
    // In that case keep the tests and revert only the settings.
    const missesNewTests = !old || (old.tests.length === 0 && (old.reported || isAboutNewTests));
    const found = missesNewTests ? await failuresWith(withBaseSettings, check) : old;
    if (!found || (found.onlyNewTests && missesNewTests)) continue;
    const names = found.tests.length > 0 && !check.hidden ? `: ${listTests(found.tests)}` : '';
    return `Without these edits, ${mention({ command: checkName(check), hidden: check.hidden })} fails${names}.`;
  }
  return null;
}

interface Failures {
  /** The base's tests that fail without the edits, and not with them. */
  tests: TestResult[];
  /** The runner reported test results. */
  reported: boolean;
  /** Only tests that the change added fail. They may legitimately need its new settings. */
  onlyNewTests: boolean;
}

/** Null if the check is no worse without the edits than with them. */
function failuresIn(without: Outcome, change: Outcome, base: Outcome | null): Failures | null {
  const failing = worsened(change, without);
  if (!passed(change.verdict) && failing.length === 0) return null;
  const old = base?.tests?.tests ?? [];
  const onBase = pairTests(failing, old);
  // A file that fails to load, here or on the base, reports no test names, so match it by its path.
  const isOld = (test: TestResult): boolean =>
    onBase.has(test) ||
    old.some(({ file, status }) => [file, ''].includes(test.file) && [status, test.status].includes('broken'));
  const tests = base?.tests && !base.tests.partial ? failing.filter(isOld) : failing;
  return { tests, reported: without.tests !== null, onlyNewTests: failing.length > 0 && tests.length === 0 };
}

/** The words of a command that could name a test. */
function operandsOf({ run }: Check): string[] {
  return wordsIn(run.replace(/(^|&&|\|\|?|;)\s*\S+/g, ' ')).filter(
    (word) => !/^(tests?|specs?|run|.{1,2})$/i.test(word),
  );
}

function listed(findings: readonly Finding[]): string {
  return listSome(findings.map(({ path, reason }) => `${path} (${reason})`));
}
