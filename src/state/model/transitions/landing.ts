/** A checked change becomes a commit on the run's branch, and that branch is delivered to the user's. */

import { isDeepStrictEqual } from 'node:util';
import { listSome } from '../common/text.ts';
import type { Task } from '../plan/task.ts';
import type { LandingIntent, Project } from '../project.ts';
import { dropSavedWork, findTask, patchTask, withdrawQuestions, withTasks } from '../project.ts';
import { isEmpty } from '../proof/change.ts';
import { landed } from '../views/status.ts';
import type { Update } from './update.ts';
import { notice } from './update.ts';

/** What delivery found. `commits` are those that have arrived, or with an `obstacle`, those that still wait. */
interface DeliveryReport {
  committed: boolean;
  commits: readonly { id: string; task_id: number | null }[];
  obstacle: string | null;
}

export function nameBranch(project: Project, branch: string): Update {
  return { project: { ...project, branch } };
}

/** Saved before git is touched, so that recovery can look for the commit. */
export function beginLanding(project: Project, landing: LandingIntent): Update {
  return { project: { ...project, landing } };
}

export function cancelLanding(project: Project): Update {
  return { project: { ...project, landing: null } };
}

/** The only way in which work makes a task done. */
export function finishLanding(before: Project, landing: LandingIntent, commit: string | null, now: Date): Update {
  const { task_id, change, summary, step } = landing;
  const task = findTask(before, task_id);
  const proof = task?.kind === 'build' ? landing.proof : null;
  const landed = before.counters.landing + 1;
  const fresh = {
    proof,
    earned: proof,
    evidence: landing.evidence ?? null,
    proof_step: step,
    result: summary,
    commit,
    landed,
    change,
    caveats: landing.caveats ?? [],
  };
  // If a done task was tried again and nothing needed doing, it keeps its first landing.
  const earlier = isEmpty(change) ? task?.earlier : null;
  const done = { status: 'done', ...(earlier ? { ...earlier, earned: earlier.proof, earlier: null } : fresh) } as const;
  const cleared = { note: null, failure_output: null, race: [], lost: [], finished_at: now.toISOString() };
  const counted = { ...before, landing: null, counters: { ...before.counters, landing: landed } };
  const project = patchTask(dropSavedWork(counted, landing), task_id, () => ({ ...done, ...cleared }));
  return {
    project: withdrawQuestions(project, (question) => question.task_id === task_id),
    events: [{ type: 'task.done', task_id, title: task?.title ?? '', proof: done.proof, commit: done.commit }],
  };
}

/** Notes which work still waits, and warns when that changes. A commit that was made anew, as by a rebase, replaces the old. */
export function recordDelivery(project: Project, { committed, commits, obstacle }: DeliveryReport): Update {
  const ids = new Map(commits.flatMap(({ id, task_id }) => (task_id === null ? [] : [[task_id, id] as const])));
  const isRemade = ({ id, commit }: Task): boolean =>
    committed && commit !== null && (ids.get(id) ?? commit) !== commit;
  const waiting = obstacle === null ? null : { tasks: [...ids.keys()], reason: obstacle };
  const isNews = !isDeepStrictEqual(waiting, project.waiting ?? null);
  if (!isNews && !project.plan.tasks.some(isRemade)) return { project };
  const tasks = project.plan.tasks.map((task) =>
    isRemade(task) ? { ...task, commit: ids.get(task.id) ?? null } : task,
  );
  const warning = waiting && `The work of task ${listSome(waiting.tasks)} waits to land. ${waiting.reason}`;
  return {
    project: withTasks({ ...project, waiting }, tasks),
    events: warning && isNews && !project.beside ? [notice('warning', warning)] : [],
  };
}

/** After `cloop land`. `asChecked` is false if the work had to be merged with other commits, or left conflicts. */
export function recordManualDelivery(
  before: Project,
  delivered: Omit<DeliveryReport, 'obstacle'>,
  { asChecked, message }: { asChecked: boolean; message: string },
): Update {
  const { project } = recordDelivery(before, { ...delivered, obstacle: null });
  const arrived = delivered.commits.length > 0;
  if (!arrived && project === before && !project.last_end?.once_landed) return { project };
  return { project: landed(project, arrived && asChecked), events: [notice('info', message)] };
}
