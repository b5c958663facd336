import { matcherOf } from '../../state/model/common/globs.ts';
import { listSome } from '../../state/model/common/text.ts';
import {
  type Check,
  type CheckSpec,
  causeIn,
  checkName,
  mention,
  passed,
  uniqueChecks,
  type Verdict,
} from '../../state/model/plan/check.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import { whyUnrunnable } from '../../state/model/proof/check-kinds.ts';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import { type CheckRecord, withNotes } from '../../state/model/proof/evidence.ts';
import { isRed, listTests, type TestResult } from '../../state/model/proof/test-results.ts';
import type { Setback } from '../../state/model/run/saved-work.ts';
import { inform } from '../effects.ts';
import { isForEveryChange } from '../run/base-checks.ts';
import type { TaskRun } from '../task/task-run.ts';
import { isComparable, type Outcome, worsened } from './check-runner.ts';
import { hintAboutOutside } from './outside.ts';
import type { GateResult } from './result.ts';
import { RECHECK } from './result.ts';
import { secrets } from './secrets.ts';

/** A check that still edits files after this many rounds always will, as with a timestamp. */
const MOST_ROUNDS_OF_EDITS = 2;

export interface Findings {
  records: CheckRecord[];
  notes: string[];
  /** The first failure. No check ran after it. */
  setback: Setback | null;
  /** A check has edited files, and its edits are now part of the change. No check ran after it. */
  edited?: boolean;
}

/** The checks that gate a change to these files. */
export function applicable(specs: readonly CheckSpec[], files: readonly string[]): Check[] {
  return uniqueChecks(specs).filter(
    (check) => check.when !== 'final' && (!check.paths || files.some(matcherOf(check.paths))),
  );
}

/** Gate 2: the task's own checks. */
export async function taskChecks(taskRun: TaskRun, signal: AbortSignal): Promise<GateResult> {
  const { change, unmerged, claim, waiver } = taskRun.saved;
  if (waiver?.of === 'checks') return landAsItIs(taskRun, waiver.by);
  const files = (await taskRun.ports.repository.changedFiles(change)).map((file) => file.path);
  const checks = applicable(taskRun.task.checks, files);
  if (!taskRun.isMerged) await taskRun.baseline(checks, signal);
  const found = await mustPass(taskRun, checks, signal);
  const { records } = found;
  const blank: Evidence = { change, unmerged, files, summary: claim?.summary, checks: [], judges: [], notes: [] };
  const result = resultFor(taskRun, blank, found);
  if (result.kind === 'pass' && stillStands(taskRun, blank)) return { ...result, kind: 'exempt' };
  if (result.kind !== 'setback') return result;

  const hopeless = whyHopeless(taskRun, checks[records.length - 1], records.at(-1));
  if (hopeless) return { ...result, kind: 'breach', setback: { reason: hopeless } };
  const idle = isEmpty(change) ? 'The worker changed nothing. ' : '';
  return { ...result, setback: { ...result.setback, reason: idle + result.setback.reason } };
}

/** Gate 3: the project's checks. */
export async function projectChecks(taskRun: TaskRun, evidence: Evidence, signal: AbortSignal): Promise<GateResult> {
  const own = new Set(evidence.checks.map((record) => record.after.command));
  const checks = applicable(taskRun.projectChecks(), evidence.files).filter((check) => !own.has(checkName(check)));
  const result = resultFor(
    taskRun,
    evidence,
    await mustStayGreen(taskRun, 'project', checks, signal, { secondChance: !taskRun.isMerged }),
  );
  if (result.kind !== 'pass' || !result.evidence) return result;
  // A red base may be the fault of a change ahead, which will then drop out.
  await taskRun.ticket?.aheadPassed(signal);
  if (taskRun.ticket?.isStale) return RECHECK;
  taskRun.ticket?.pass();
  return taskRun.isMerged
    ? { kind: 'pass', evidence: await withVerdictsOnBase(taskRun, result.evidence, signal) }
    : result;
}

/**
 * Runs the checks on a base that differs from the worker's. Most have run there already, for the change ahead in the
 * queue.
 */
async function withVerdictsOnBase(taskRun: TaskRun, evidence: Evidence, signal: AbortSignal): Promise<Evidence> {
  const checks = [
    ...applicable(taskRun.task.checks, evidence.files),
    ...taskRun.projectChecks().filter(isForEveryChange),
  ];
  const baseline = await taskRun.baseline(uniqueChecks(checks), signal);
  return {
    ...evidence,
    checks: evidence.checks.map((record) => ({ ...record, before: baseline[record.after.command] ?? null })),
  };
}

export async function mustPass(taskRun: TaskRun, checks: readonly Check[], signal: AbortSignal): Promise<Findings> {
  const records: CheckRecord[] = [];
  for (const check of checks) {
    const { verdict, tests } = await taskRun.check(check, taskRun.saved.change.tree, 'change', signal);
    if (await takeInEdits(taskRun, check, verdict, signal)) return { records, notes: [], setback: null, edited: true };
    const before = taskRun.saved.baseline[verdict.command] ?? null;
    records.push({ scope: 'task', before, after: verdict, flaky: false, tests_only: null });
    if (!passed(verdict))
      return { records, notes: [], setback: setbackFor(verdict, 'The check', tests?.tests.filter(isRed)) };
  }
  return { records, notes: [], setback: null };
}

/** A check that was red on the base fails the task only by a test that did not fail there. Each failure gets a second run. */
export async function mustStayGreen(
  taskRun: TaskRun,
  scope: CheckRecord['scope'],
  checks: readonly Check[],
  signal: AbortSignal,
  { secondChance = true } = {},
): Promise<Findings> {
  const findings: Findings = { records: [], notes: [], setback: null };
  for (const check of checks) {
    const { tree } = taskRun.saved.change;
    const first = await taskRun.check(check, tree, 'change', signal);
    if (await takeInEdits(taskRun, check, first.verdict, signal)) return { ...findings, edited: true };
    const record = { scope, after: first.verdict, flaky: first.flaky !== undefined, tests_only: null };
    if (passed(first.verdict)) {
      if (first.flaky) findings.notes.push(flakyNote(first.verdict, first.flaky));
      findings.records.push({ ...record, before: taskRun.saved.baseline[checkName(check)] ?? null });
      continue;
    }

    const base = await taskRun.onBase(check, signal);
    const isWorse = (outcome: Outcome): boolean =>
      !passed(outcome.verdict) && (passed(base.verdict) || worsened(base, outcome).length > 0);
    const last =
      isWorse(first) && secondChance
        ? await taskRun.run.checks.runTwice(check, taskRun.site(tree, 'change'), signal, first)
        : first;
    const { verdict, flaky } = last;
    const compared = !passed(verdict) && isComparable(base) && isComparable(last);
    findings.records.push({ ...record, before: base.verdict, after: verdict, flaky: flaky !== undefined, compared });
    if (flaky) findings.notes.push(flakyNote(verdict, flaky));
    if (isWorse(last)) {
      const lead = passed(base.verdict)
        ? 'It passed before this change, but now'
        : 'With failures that it did not have before,';
      return { ...findings, setback: setbackFor(verdict, lead, worsened(base, last)) };
    }
    if (!passed(verdict)) findings.notes.push(stillRedNote(base.verdict, verdict, compared));
  }
  return findings;
}

/** Adds the edits of a check, such as a formatter or a generator, to the change. Returns true if there were any. */
async function takeInEdits(taskRun: TaskRun, check: Check, verdict: Verdict, signal: AbortSignal): Promise<boolean> {
  const { change } = taskRun.saved;
  if (!verdict.left || isEmpty(change) || taskRun.roundsOfEdits >= MOST_ROUNDS_OF_EDITS) return false;
  // In place, the edits may be the user's. Only running the check in a spare workspace shows which are its own.
  const { left } = taskRun.run.policy.in_place
    ? (await taskRun.checkAside(check, change.tree, 'change', signal)).verdict
    : verdict;
  if (!left) return false;

  taskRun.roundsOfEdits++;
  const edited = { base: change.base, tree: left };
  await taskRun.workspace.files.takeIn(taskRun.ref, change.tree, edited);
  taskRun.save({ change: edited });
  const files = (await taskRun.ports.repository.changedFiles({ base: change.tree, tree: left })).map(
    ({ path }) => path,
  );
  inform(
    taskRun.ports.store,
    `#${taskRun.task.id} \`${verdict.command}\` edited ${listSome(files)}. That joins the change, which is checked again.`,
  );
  return true;
}

/** Why no worker could make this check pass, if that is so. Such a check is not worth another attempt. */
function whyHopeless({ task }: TaskRun, check: Check | undefined, record: CheckRecord | undefined): string | null {
  const found = check && record?.before && whyUnrunnable(check, record.before, record.after);
  const isToBeWritten =
    found?.program?.includes('/') && `${task.title} ${task.description}`.includes(found.program.replace(/^\.\//, ''));
  if (!found || !record || isToBeWritten) return null;
  const cause = record.after.hidden ? '' : `: ${found.cause}`;
  return `No change can make ${mention(record.after)} pass${cause}. A check is a shell command. Correct it with: cloop task edit ${task.id}`;
}

function flakyNote(verdict: Verdict, tests: readonly TestResult[]): string {
  const what = tests.length > 0 ? `${listTests(tests)} in \`${verdict.command}\`` : `\`${verdict.command}\``;
  return `${what} is flaky: it failed, then passed on the same files.`;
}

function stillRedNote(before: Verdict, after: Verdict, compared: boolean): string {
  if (before.status === 'could_not_run' && after.status === 'could_not_run')
    return `\`${after.command}\` could not run before this task, and still cannot.`;
  return `\`${after.command}\` was already red before this task, and still is${compared ? ', with no new failure' : ''}.`;
}

function setbackFor(verdict: Verdict, lead: string, failing: readonly TestResult[] = []): Setback {
  const { command, status, exit_code, output, hidden } = verdict;
  if (hidden) return { reason: 'A hidden check fails. Go through the task again: something in it is not met yet.' };
  const how =
    status === 'could_not_run'
      ? `could not run (${causeIn({ output })})`
      : exit_code === 0
        ? 'reports failures'
        : `fails with exit code ${exit_code}`;
  const names = failing.length > 0 ? ` Failing: ${listTests(failing, 10)}.` : '';
  return { reason: `${lead} \`${command}\` ${how}.${names}`, command, output };
}

function resultFor(taskRun: TaskRun, before: Evidence, { records, notes, setback, edited }: Findings): GateResult {
  if (edited) return RECHECK;
  const evidence = withNotes({ ...before, checks: [...before.checks, ...records] }, ...notes);
  if (!setback) return { kind: 'pass', evidence };
  return { kind: 'setback', setback: { ...setback, reason: setback.reason + hintAboutOutside(taskRun) }, evidence };
}

/** For a failed task that the user has marked done: its change is committed without the gates. */
async function landAsItIs(taskRun: TaskRun, by: string): Promise<GateResult> {
  const { change } = taskRun.saved;
  const files = (await taskRun.ports.repository.changedFiles(change)).map(({ path }) => path);
  const basis = { proven: false, summary: `landed unchecked, by ${by}`, survivors: [] };
  const evidence: Evidence = { change, files, checks: [], basis, judges: [], notes: [] };
  const result = await secrets(taskRun, evidence);
  return result.kind === 'pass' ? { kind: 'exempt', evidence: result.evidence ?? evidence } : result;
}

/** True if a done task was retried, the worker changed nothing, and its checks still pass. */
function stillStands({ task }: TaskRun, { change }: Evidence): boolean {
  return task.earlier !== null && isEmpty(change);
}
