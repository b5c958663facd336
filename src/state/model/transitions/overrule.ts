/** The user overrules the gates. A failed task gets its change back as saved work, which the next run lands with no worker. */

import { invalid } from '../common/errors.ts';
import type { Editor } from '../plan/apply-edit.ts';
import { retryTask } from '../plan/revise.ts';
import type { Task } from '../plan/task.ts';
import { findSavedWork, getTask, type Project, patchTask, replaceSavedWork } from '../project.ts';
import { type Change, isEmpty } from '../proof/change.ts';
import { FAILED } from '../proof/score.ts';
import type { Attempt } from '../run/journal.ts';
import { newSavedWork, type SavedWork } from '../run/saved-work.ts';
import { changeOf } from '../views/status.ts';
import type { PlanUpdate } from './update.ts';
import { nextPlanVersion } from './update.ts';

/** For a change that passed every check, and that only a judge refused. `attempts` are the task's latest. */
export function acceptOverJudges(
  project: Project,
  { author }: Editor,
  task_id: number,
  attempts: readonly Attempt[],
): PlanUpdate {
  const { task, change: latest } = unlanded(project, task_id);
  // Skip any later attempt that was stopped before the gates. Its work stays in the history of the lane's ref.
  const last = attempts.findLast(({ evidence, setback }) => evidence || setback);
  const change = last?.evidence?.unmerged ?? last?.evidence?.change ?? latest;
  const isInFiles = project.progress.some(({ serial, place }) => serial === task.serial && place !== 'shelf');
  const scores = isInFiles && change.tree !== latest.tree ? [] : (last?.evidence?.judges ?? []);
  if (!last || !scores.some(({ final_status }) => final_status === FAILED))
    throw invalid(
      `No judge refused the latest change of task ${task_id}. See why it is not done: cloop task show ${task_id}\nTo land it all the same, unverified: cloop task done ${task_id} --land`,
    );
  const claim = { step: last.step, summary: last.evidence?.summary ?? '' };
  const work = { change, claim, waiver: { by: author, of: 'judges' }, judged: { subject: '', scores } } as const;
  return nextPlanVersion(project, withWaivedWork(project, task, work), {
    author,
    reason: `Accepted task ${task_id} over its judges`,
  });
}

export function landUnchecked(project: Project, { author }: Editor, task_id: number): PlanUpdate {
  const { task, change } = unlanded(project, task_id);
  const work = {
    change,
    claim: { step: task.steps.at(-1) ?? 0, summary: '' },
    waiver: { by: author, of: 'checks' },
  } as const;
  return nextPlanVersion(project, withWaivedWork(project, task, work), {
    author,
    reason: `Marked task ${task_id} done, to land as it is`,
  });
}

function unlanded(project: Project, task_id: number): { task: Task; change: Change } {
  const task = getTask(project, task_id);
  if (task.landed !== null) throw invalid(`Task ${task_id} has landed already.`);
  if (task.status === 'in_progress')
    throw invalid(`Task ${task_id} is being worked on. Pause the run first: cloop pause`);
  const change = changeOf(project, task_id);
  if (!change || isEmpty(change)) throw invalid(`Task ${task_id} has no work to land.`);
  return { task, change };
}

function withWaivedWork(
  before: Project,
  task: Task,
  patch: Pick<SavedWork, 'change' | 'claim' | 'waiver'> & Partial<SavedWork>,
): Project {
  const lane = { task_id: task.id, lane: 0, serial: task.serial };
  // The lessons go too: the user has overruled the objections that they came from.
  const project = patchTask(retryTask(before, task.id), task.id, () => ({
    attempts: task.attempts,
    race: [],
    lessons: [],
  }));
  const earlier = findSavedWork(project, lane) ?? newSavedWork(lane, patch.change, project.counters.landing);
  return replaceSavedWork(project, {
    ...earlier,
    unmerged: undefined,
    ...patch,
    remarks_heard: task.annotations.length,
  });
}
