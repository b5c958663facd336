/** One attempt, from the worker's start to its end. The journal and the stored counters call an attempt a step. */

import type { Project } from '../project.ts';
import { findSavedWork, findTask, patchSavedWork, patchTask } from '../project.ts';
import type { Change } from '../proof/change.ts';
import type { JournalEvent } from '../run/journal.ts';
import type { Lane, Mark, SavedWork } from '../run/saved-work.ts';
import { rebased } from '../run/saved-work.ts';
import type { Placement } from '../run/schedule.ts';
import { isCurrent } from '../run/schedule.ts';
import { NO_USAGE } from '../run/usage.ts';
import type { Update } from './update.ts';
import { notice } from './update.ts';

export type AttemptStarted = Extract<JournalEvent, { type: 'step.started' }>;
export type AttemptEnded = Extract<JournalEvent, { type: 'step.ended' }>;

/** `work` is what has changed in the lane's saved work since its last attempt. */
export function startAttempt(
  before: Project,
  lane: Lane,
  started: AttemptStarted,
  { work, mark, now }: { work: Partial<SavedWork>; mark: Mark; now: Date },
): Update {
  const { step, worker } = started;
  const project = {
    ...patchTask(before, lane.task_id, (task) => ({ steps: [...task.steps, step] })),
    counters: { ...before.counters, step },
    totals: { ...before.totals, steps: before.totals.steps + 1 },
  };
  const attempt = { step, worker, started_at: now.toISOString(), mark };
  return {
    project: patchSavedWork(project, lane, { ...work, attempt, claim: null, waiver: undefined }),
    events: [started],
  };
}

/** The worker's prompt holds this many of the task's annotations. The task does not land while it has more. */
export function recordRemarksHeard(project: Project, lane: Lane, remarks_heard: number): Update {
  return { project: patchSavedWork(project, lane, { remarks_heard }), deferred: true };
}

/** Whether the worker waits for the user, for those who read the project without its host. */
export function recordWorkerWaiting(project: Project, lane: Lane, needs_you: boolean): Update {
  const attempt = findSavedWork(project, lane)?.attempt;
  if (!attempt) return { project };
  return { project: patchSavedWork(project, lane, { attempt: { ...attempt, needs_you } }), deferred: true };
}

/**
 * An attempt that was stopped, refused by its provider or outdated by an edit does not count against its task. A refused
 * one does not count towards the project's limit either.
 */
export function endAttempt(
  before: Project,
  placement: Placement,
  ended: AttemptEnded,
  { work, warnings }: { work: Partial<SavedWork>; warnings: readonly string[] },
): Update {
  const { outcome, duration_ms } = ended;
  const current = isCurrent(before, placement);
  const spent = current && outcome !== 'stopped' && outcome !== 'refused';
  const totals = { ...before.totals, steps: before.totals.steps - Number(outcome === 'refused') };
  const project = patchTask({ ...before, totals }, placement.task_id, (task) =>
    task.serial === placement.serial
      ? { attempts: task.attempts + Number(spent), duration_ms: task.duration_ms + duration_ms }
      : {},
  );
  const worked_ms = (findSavedWork(before, placement)?.worked_ms ?? 0) + (current ? duration_ms : 0);
  return {
    project: patchSavedWork(project, placement, {
      ...work,
      ...(!current && { claim: null }),
      attempt: null,
      worked_ms,
    }),
    events: [ended, ...warnings.map((text) => notice('warning', `#${placement.task_id} ${text}`))],
  };
}

/** Ends an attempt whose host died, with the change that was found in its files. It does not count against its task. */
export function salvageAttempt(project: Project, lane: Lane, change: Change, warnings: readonly string[]): Update {
  const saved = findSavedWork(project, lane);
  if (!saved?.attempt) return { project };
  const { step, worker, started_at, ended_at = started_at, spent } = saved.attempt;
  const task = findTask(project, lane.task_id);
  const ended: AttemptEnded = {
    type: 'step.ended',
    task_id: lane.task_id,
    title: task?.title ?? '',
    step,
    attempt: (task?.attempts ?? 0) + 1,
    worker,
    outcome: 'stopped',
    output: "This attempt was cut short by a crash or an error of cloop's.",
    exit_code: null,
    duration_ms: Math.max(0, Date.parse(ended_at) - Date.parse(started_at)),
    usage: NO_USAGE,
    ...spent,
  };
  return {
    project: patchSavedWork(project, lane, { ...rebased(saved, change), attempt: null }),
    events: [ended, ...warnings.map((text) => notice('warning', text))],
  };
}
