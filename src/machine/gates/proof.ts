import { isEmpty } from '../../state/model/change.ts';
import { checkName, passed, uniqueChecks } from '../../state/model/check.ts';
import { type CheckRecord, type Evidence, turnedGreen } from '../../state/model/evidence.ts';
import { listSome } from '../../state/model/text.ts';
import type { Assignment } from '../task/assignment.ts';
import type { Ruling } from '../task/ruling.ts';
import { inspect } from './inspection.ts';

export const CHANGED_NOTHING = 'The worker said it was done, but changed nothing.';

export function achievedNothing({ change, checks }: Evidence): boolean {
  return isEmpty(change) && !checks.some(turnedGreen);
}

/** Weighs what the passing checks are worth. Only the acceptance judge can find that nothing needed doing. */
export async function proof(job: Assignment, evidence: Evidence, signal: AbortSignal): Promise<Ruling> {
  if (achievedNothing(evidence) && !job.run.judges.some(({ name }) => name === 'acceptance')) {
    return { kind: 'setback', setback: { reason: CHANGED_NOTHING } };
  }
  const checks = await withTestsAlone(job, evidence, signal);
  const toothless = checks.filter((record) => passed(record.tests_only)).map((record) => `\`${record.after.command}\``);
  const uncommitted = await job.workspace.files.uncommitted(evidence.change.base);
  const notes = [
    ...evidence.notes,
    ...(await rewrites(job, evidence)),
    ...(toothless.length > 0
      ? [`With only the task's own tests and none of its other changes, ${listSome(toothless)} passes too.`]
      : []),
    ...(uncommitted.length > 0 ? [`The checks ran with uncommitted files present: ${listSome(uncommitted, 20)}.`] : []),
  ];
  return { kind: 'pass', evidence: { ...evidence, checks, notes } };
}

async function rewrites({ ports }: Assignment, { checks }: Evidence): Promise<string[]> {
  const first = checks.find(({ after }) => after.left)?.after;
  if (!first?.left) return [];
  const files = await ports.repository.changedFiles({ base: first.tree, tree: first.left });
  return [
    `\`${first.command}\` left ${listSome(files.map(({ path }) => path))} changed, which the commit does not hold.`,
  ];
}

/** A check that was red only because its test did not exist yet has proven nothing, so the tests run without the rest. */
async function withTestsAlone(job: Assignment, evidence: Evidence, signal: AbortSignal): Promise<CheckRecord[]> {
  const proving = evidence.checks.filter((record) => record.scope === 'task' && turnedGreen(record));
  if (proving.length === 0) return evidence.checks;
  const { testsOnly, onlyTests } = await inspect(job, evidence);
  if (testsOnly.length === 0 && !onlyTests) return evidence.checks;

  const names = new Set(proving.map((record) => record.after.command));
  const checks = uniqueChecks(job.task.checks).filter((check) => names.has(checkName(check)));
  const { base, tree } = evidence.change;
  // Without the script that runs them, the tests would fail for a reason that says nothing about them.
  const scripted = checks.some((check) => /\b(npm|pnpm|yarn)\b/.test(check.run));
  const manifests = scripted ? evidence.files.filter((path) => /(^|\/)package\.json$/.test(path)) : [];
  const edits = [...testsOnly, ...manifests.map((path) => ({ path, from: tree }))];
  const variant = onlyTests ? tree : await job.ports.repository.editTree(base, edits);
  const verdicts = new Map(
    (await job.check(checks, variant, 'tests_only', signal)).map((verdict) => [verdict.command, verdict]),
  );
  return evidence.checks.map((record) =>
    proving.includes(record) ? { ...record, tests_only: verdicts.get(record.after.command) ?? null } : record,
  );
}
