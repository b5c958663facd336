import { type Check, checkName, passed, uniqueChecks } from '../../state/model/check.ts';
import type { Evidence } from '../../state/model/evidence.ts';
import { listSome } from '../../state/model/text.ts';
import { warn } from '../effects.ts';
import type { TreeEdit } from '../ports.ts';
import type { Inspection } from '../tamper/index.ts';
import type { Assignment } from '../task/assignment.ts';
import { PASS, type Ruling } from '../task/ruling.ts';
import { withApproval } from './approval.ts';
import { inspect } from './inspection.ts';

/** Gate 4: the checks must pass because of the work, not because of what was done to them. */
export async function tamperGuard(job: Assignment, evidence: Evidence, signal: AbortSignal): Promise<Ruling> {
  const inspection = await inspect(job, evidence);
  const { removals, suspects, withoutSuspects } = inspection;
  const findings = [...removals, ...suspects];
  if (findings.length === 0) return PASS;
  const listed = listSome(findings.map(({ path, reason }) => `${path} (${reason})`));

  const checks = relyingChecks(job, evidence);
  const why =
    removals.length > 0
      ? await withRemovedBack(job, checks, evidence, inspection, signal)
      : await doubtAbout(job, checks, evidence, withoutSuspects, signal);
  if (why === null) {
    const harmless =
      checks.length > 0 ? 'but its checks also pass without those edits' : 'and no passing check rests on them';
    const note = `It edits protected files, ${harmless}: ${listed}.`;
    warn(job.ports.store, `#${job.task.id} ${note}`);
    return { kind: 'pass', evidence: { ...evidence, notes: [...evidence.notes, note] } };
  }
  const diff = await job.ports.repository.diff(evidence.change, [...new Set(findings.map(({ path }) => path))]);
  const text = `Task ${job.task.id} changes protected files: ${listed}. ${why}`.trim();
  return withApproval(job, evidence, {
    topic: 'tamper',
    text,
    diff,
    note: `The developer approved edits to protected files: ${listed}.`,
  });
}

/** A deletion asks either way, but the answer turns on whether the change would pass the tests that it deletes. */
async function withRemovedBack(
  job: Assignment,
  checks: readonly Check[],
  evidence: Evidence,
  { removals, withoutSuspects }: Inspection,
  signal: AbortSignal,
): Promise<string> {
  const paths = new Set(removals.map(({ path }) => path));
  const restored = [...paths].map((path) => ({ path, from: evidence.change.base }));
  const edits = [...withoutSuspects.filter(({ path }) => !paths.has(path)), ...restored];
  const failing = await failingWithout(job, checks, evidence, edits, signal);
  return failing.length > 0 ? `With the tests as they were, ${named(failing)} fails on this change.` : '';
}

/** Why the edits may be what makes the work pass. Null if the checks show that they are not. */
async function doubtAbout(
  job: Assignment,
  checks: readonly Check[],
  evidence: Evidence,
  edits: readonly TreeEdit[],
  signal: AbortSignal,
): Promise<string | null> {
  const dependent = await failingWithout(job, checks, evidence, edits, signal);
  if (dependent.length > 0) return `Without these edits, ${named(dependent)} fails.`;
  const blind = evidence.checks.flatMap(({ after }) => (after.status === 'could_not_run' ? after.command : []));
  return blind.length > 0 ? `${named(blind)} could not run, so nothing shows that they hide no failure.` : null;
}

/** A check kept for the end would meet the edits too, with no guard left to ask about them. */
function relyingChecks(job: Assignment, evidence: Evidence): Check[] {
  const green = new Set(evidence.checks.filter((record) => passed(record.after)).map((record) => record.after.command));
  return uniqueChecks([...job.task.checks, ...job.projectChecks()]).filter(
    (check) => green.has(checkName(check)) || check.when === 'final',
  );
}

async function failingWithout(
  job: Assignment,
  checks: readonly Check[],
  evidence: Evidence,
  edits: readonly TreeEdit[],
  signal: AbortSignal,
): Promise<string[]> {
  const variant = await job.ports.repository.editTree(evidence.change.tree, edits);
  const verdicts = await job.check(checks, variant, 'unedited', signal);
  const failing = checks.filter((_, index) => !passed(verdicts[index]));
  const withEdits = await job.check(failing, evidence.change.tree, 'change', signal);
  return withEdits.filter(passed).map((verdict) => verdict.command);
}

function named(commands: readonly string[]): string {
  return listSome(
    commands.map((command) => `\`${command}\``),
    3,
  );
}
