/** What the project's checks have shown, before the first task and on the final tree. */

import type { Verdict } from '../plan/check.ts';
import { passed } from '../plan/check.ts';
import { changedFields } from '../plan/history.ts';
import type { Task } from '../plan/task.ts';
import type { Project } from '../project.ts';
import { withTasks } from '../project.ts';
import type { Proof } from '../proof/evidence.ts';
import { isFailingSince } from '../views/status.ts';
import type { Update } from './update.ts';

/** Whether a check that detection only guessed at turned out to work. */
export function recordGuess(project: Project, command: string, works: boolean): Update {
  return { project: { ...project, guesses: { ...project.guesses, [command]: works } } };
}

/** The goal's first base. `comparable` names the red checks that can still be compared test by test. */
export function recordFirstBase(
  project: Project,
  tree: string,
  verdicts: readonly Verdict[],
  comparable: string[],
): Update {
  const green = Object.fromEntries(verdicts.map((verdict) => [verdict.command, passed(verdict)]));
  return { project: { ...project, start: { tree, green, comparable } } };
}

/** Once a check has passed, having been red at the start no longer excuses a failure. */
export function recordGreenChecks(project: Project, checks: readonly { command: string; status: string }[]): Update {
  const { start } = project;
  const turned = checks.filter(({ command, status }) => status === 'passed' && !start?.green[command]);
  if (!start || turned.length === 0) return { project };
  const green = { ...start.green, ...Object.fromEntries(turned.map(({ command }) => [command, true])) };
  return { project: { ...project, start: { ...start, green } } };
}

/** Sets the proofs that a rerun found. A task that was reset, or whose proof was edited, while it ran is left alone. */
export function relabelProofs(project: Project, rerun: readonly { task: Task; proof: Proof | null }[]): Update {
  const bySerial = new Map(rerun.map((each) => [each.task.serial, each]));
  const tasks = project.plan.tasks.map((task) => {
    const found = bySerial.get(task.serial);
    if (!found || task.status !== 'done' || found.proof === task.proof) return task;
    const edited = changedFields(found.task, task).some((field) => field === 'checks' || field === 'acceptance');
    return edited ? task : { ...task, proof: found.proof };
  });
  return { project: withTasks(project, tasks) };
}

/** What `cloop verify` changes about how the last run ended. `whole` is false if it checked one task only. */
export function recordVerification(project: Project, { ok, whole }: { ok: boolean; whole: boolean }): Update {
  const { status, last_end } = project;
  if (ok) return { project: whole && isFailingSince(project) ? { ...project, last_end: null } : project };
  const failure = { kind: 'failed', message: 'Some checks have failed since.' } as const;
  if (last_end?.once_landed?.kind === 'complete')
    return { project: { ...project, last_end: { ...last_end, once_landed: failure } } };
  return { project: status === 'complete' ? { ...project, last_end: failure } : project };
}
