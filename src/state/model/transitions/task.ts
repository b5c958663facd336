/** A task's life in a run: starting it, saving its work, sending it back, and giving it up. */

import { trimMiddle } from '../common/text.ts';
import type { Verdict } from '../plan/check.ts';
import { lanesOf, withLesson } from '../plan/task.ts';
import type { Project } from '../project.ts';
import {
  dropSavedWork,
  findSavedWork,
  findTask,
  getTask,
  patchSavedWork,
  patchTask,
  replaceSavedWork,
} from '../project.ts';
import type { Change } from '../proof/change.ts';
import { isEmpty } from '../proof/change.ts';
import type { Lane, SavedWork, Setback } from '../run/saved-work.ts';
import { newSavedWork, rebased, withoutMerge } from '../run/saved-work.ts';
import type { Placement } from '../run/schedule.ts';
import { isCurrent } from '../run/schedule.ts';
import type { Update } from './update.ts';

const LONGEST_FAILURE = 2000;

export function startTask(project: Project, placement: Placement): Update {
  if (!isCurrent(project, placement)) return { project };
  return {
    project: patchTask(project, placement.task_id, () => ({ status: 'in_progress', note: null })),
    deferred: true,
  };
}

/** Sets a task back to pending once its last lane has left it unfinished. `note` says why it was interrupted. */
export function releaseTask(before: Project, task_id: number, note: string | null): Update {
  const task = findTask(before, task_id);
  if (task?.status !== 'in_progress') return { project: before };
  return {
    project: patchTask(before, task_id, () => ({ status: 'pending', note })),
    events: note ? [{ type: 'task.interrupted', task_id, title: task.title, reason: note }] : [],
  };
}

/** Opens the record of a lane that starts afresh, from the empty change on its base. */
export function openSavedWork(
  project: Project,
  lane: Pick<SavedWork, 'task_id' | 'lane' | 'serial'>,
  { change, ...where }: Pick<SavedWork, 'change' | 'place' | 'workspace' | 'isolated' | 'detected'>,
): Update {
  const saved = { ...newSavedWork(lane, change, project.counters.landing), ...where };
  return { project: { ...project, progress: [...project.progress, saved] }, deferred: true };
}

export function saveWork(project: Project, lane: Lane, patch: Partial<SavedWork>): Update {
  return { project: patchSavedWork(project, lane, patch) };
}

/** Adds to the verdicts on a lane's base. */
export function recordBaseline(project: Project, lane: Lane, verdicts: readonly Verdict[]): Update {
  if (verdicts.length === 0) return { project };
  const added = Object.fromEntries(verdicts.map((verdict) => [verdict.command, verdict]));
  const baseline = { ...findSavedWork(project, lane)?.baseline, ...added };
  return { project: patchSavedWork(project, lane, { baseline }), deferred: true };
}

/**
 * Saves why an attempt did not get through, for the next one's prompt. A merge conflict is counted apart from a failure,
 * and teaches no lesson: it depends on the order of landing, not on the worker.
 */
export function recordSetback(
  before: Project,
  lane: Lane,
  setback: Setback,
  { conflicted, learns }: { conflicted: boolean; learns: boolean },
): Update {
  const { task_id } = lane;
  const { failures = 0, clashes = 0 } = findSavedWork(before, lane) ?? {};
  const tally = conflicted ? { clashes: clashes + 1 } : { failures: failures + 1 };
  const lesson = [setback.reason, setback.output].filter(Boolean).join('\n');
  const taught = learns && !conflicted ? patchTask(before, task_id, (task) => withLesson(task, lesson)) : before;
  return {
    project: patchSavedWork(taught, lane, { ...tally, setback, claim: null, conversation: null, carried: [] }),
    events: [{ type: 'task.setback', task_id, title: getTask(before, task_id).title, reason: setback.reason }],
  };
}

/** A lane has failed for good. The task fails with its last lane. */
export function failLane(
  project: Project,
  { task_id, lane }: Lane,
  { reason, output }: Setback,
  status: 'failed' | 'timed_out',
  now: Date,
): Update {
  const task = getTask(project, task_id);
  if (lanesOf(task).length > 1) return { project: patchTask(project, task_id, () => ({ lost: [...task.lost, lane] })) };
  return {
    project: patchTask(project, task_id, () => ({
      status,
      result: reason,
      failure_output: output ? trimMiddle(output.trim(), LONGEST_FAILURE) : null,
      race: [],
      lost: [],
      finished_at: now.toISOString(),
    })),
    events: [{ type: 'task.failed', task_id, title: task.title, reason }],
  };
}

/** Closes the record of abandoned work. A task that has not landed keeps the change, for `cloop task restore`. */
export function closeSavedWork(before: Project, saved: SavedWork): Update {
  const { task_id, serial, change } = withoutMerge(saved);
  const task = findTask(before, task_id);
  const project = dropSavedWork(before, saved);
  const keeps = task?.serial === serial && task.landed === null && !isEmpty(change);
  return { project: keeps ? patchTask(project, task_id, () => ({ change })) : project };
}

/** `cloop task restore` has put a task's shelved change into the user's files. */
export function restoreWork(before: Project, task_id: number, change: Change): Update {
  const lane = { task_id, lane: 0, serial: getTask(before, task_id).serial };
  const earlier = findSavedWork(before, lane) ?? newSavedWork(lane, change, before.counters.landing);
  return { project: replaceSavedWork(before, { ...earlier, ...rebased(earlier, change), place: 'restored' }) };
}

/** A learning has been drawn from the task's lessons. */
export function clearLessons(project: Project, task_id: number): Update {
  return { project: patchTask(project, task_id, () => ({ lessons: [] })) };
}
