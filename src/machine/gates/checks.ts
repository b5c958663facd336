import { isEmpty } from '../../state/model/change.ts';
import {
  type Check,
  type CheckSpec,
  causeIn,
  checkName,
  passed,
  uniqueChecks,
  type Verdict,
} from '../../state/model/check.ts';
import type { CheckRecord, Evidence } from '../../state/model/evidence.ts';
import { matcherOf } from '../../state/model/globs.ts';
import type { Setback } from '../../state/model/progress.ts';
import type { Assignment } from '../task/assignment.ts';
import type { Ruling } from '../task/ruling.ts';

export interface Findings {
  records: CheckRecord[];
  notes: string[];
  /** The first failure. No check ran after it. */
  setback: Setback | null;
}

/** The checks that gate a change to these files. */
export function applicable(specs: readonly CheckSpec[], files: readonly string[]): Check[] {
  return uniqueChecks(specs).filter(
    (check) => check.when !== 'final' && (!check.paths || files.some(matcherOf(check.paths))),
  );
}

/** Gate 2: the task's own checks. */
export async function taskChecks(job: Assignment, signal: AbortSignal): Promise<Ruling> {
  const { change } = job.progress;
  const files = (await job.ports.repository.changedFiles(change)).map((file) => file.path);
  const checks = applicable(job.task.checks, files);
  const baseline = await job.baseline(checks, signal);
  const found = await mustPass(job, checks, signal);
  const records = found.records.map((record) => ({ ...record, before: baseline[record.after.command] ?? null }));
  const idle =
    found.setback && isEmpty(change)
      ? { ...found.setback, reason: `The worker changed nothing. ${found.setback.reason}` }
      : null;
  return ruleOn(
    { change, files, checks: [], judges: [], notes: [] },
    { ...found, records, setback: idle ?? found.setback },
  );
}

/** Gate 3: the project's checks. */
export async function projectChecks(job: Assignment, evidence: Evidence, signal: AbortSignal): Promise<Ruling> {
  const own = new Set(evidence.checks.map((record) => record.after.command));
  const checks = applicable(job.projectChecks(), evidence.files).filter((check) => !own.has(checkName(check)));
  return ruleOn(evidence, await mustStayGreen(job, 'project', checks, signal));
}

export async function mustPass(job: Assignment, checks: readonly Check[], signal: AbortSignal): Promise<Findings> {
  const records: CheckRecord[] = [];
  for (const check of checks) {
    const after = await runOnChange(job, check, signal);
    records.push({ scope: 'task', before: null, after, flaky: false, tests_only: null });
    if (!passed(after)) return { records, notes: [], setback: setbackFor(after, 'The check') };
  }
  return { records, notes: [], setback: null };
}

/** A check that was red on the base cannot fail the task. One that turns red gets a second run. */
export async function mustStayGreen(
  job: Assignment,
  scope: CheckRecord['scope'],
  checks: readonly Check[],
  signal: AbortSignal,
): Promise<Findings> {
  const findings: Findings = { records: [], notes: [], setback: null };
  for (const check of checks) {
    const name = checkName(check);
    const first = await runOnChange(job, check, signal);
    const before = (passed(first) ? job.progress.baseline : await job.baseline([check], signal))[name] ?? null;
    const alreadyRed = !passed(first) && !passed(before);
    const site = job.site(job.progress.change.tree, 'change');
    const { verdict, flaky } = alreadyRed
      ? { verdict: first, flaky: false }
      : await job.run.checks.runTwice(check, site, signal, first);

    findings.records.push({ scope, before, after: verdict, flaky, tests_only: null });
    if (flaky) findings.notes.push(`\`${name}\` is flaky: it failed, then passed on the same files.`);
    if (alreadyRed) findings.notes.push(`\`${name}\` ${stillRed(before, first)}.`);
    else if (!passed(verdict))
      return { ...findings, setback: setbackFor(verdict, 'It passed before this change, but now') };
  }
  return findings;
}

function stillRed(before: Verdict | null, after: Verdict): string {
  return before?.status === 'could_not_run' && after.status === 'could_not_run'
    ? 'could not run before this task, and still cannot'
    : 'was already red before this task, and still is';
}

function runOnChange(job: Assignment, check: Check, signal: AbortSignal): Promise<Verdict> {
  job.show({ activity: checkName(check) });
  return job.run.checks.run(check, job.site(job.progress.change.tree, 'change'), signal);
}

function setbackFor({ command, status, exit_code, output }: Verdict, lead: string): Setback {
  const how = status === 'failed' ? `fails with exit code ${exit_code}` : `could not run (${causeIn({ output })})`;
  return { reason: `${lead} \`${command}\` ${how}.`, command, output };
}

function ruleOn(before: Evidence, { records, notes, setback }: Findings): Ruling {
  const evidence = { ...before, checks: [...before.checks, ...records], notes: [...before.notes, ...notes] };
  return setback ? { kind: 'setback', setback, evidence } : { kind: 'pass', evidence };
}
