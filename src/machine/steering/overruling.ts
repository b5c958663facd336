/** The user's word over the gates. Each puts a failed task's change back in hand, for the next run to land with no worker. */

import { invalid } from '../../state/model/common/errors.ts';
import { retryTask } from '../../state/model/plan/revise.ts';
import type { Task } from '../../state/model/plan/task.ts';
import { dropSavedWork, findSavedWork, getTask, type Project, patchTask } from '../../state/model/project.ts';
import { type Change, isEmpty } from '../../state/model/proof/change.ts';
import { FAILED } from '../../state/model/proof/score.ts';
import { newSavedWork, type SavedWork } from '../../state/model/run/saved-work.ts';
import { changeOf } from '../../state/model/views/status.ts';
import type { Store } from '../ports.ts';

const EARLIER_ATTEMPTS = 6;

/** For a change that passed every check, and that only a judge refused. */
export function acceptOverJudges(store: Pick<Store, 'project' | 'attempts'>, task_id: number, by: string): Project {
  const project = store.project();
  const { task, change: latest } = unlanded(project, task_id);
  // A later attempt may have been stopped before it came to the gates. What that did stays in the history of its ref.
  const last = store
    .attempts(task.steps.slice(-EARLIER_ATTEMPTS))
    .findLast(({ evidence, setback }) => evidence || setback);
  const change = last?.evidence?.unmerged ?? last?.evidence?.change ?? latest;
  const isInFiles = project.progress.some(({ serial, place }) => serial === task.serial && place !== 'shelf');
  const scores = isInFiles && change.tree !== latest.tree ? [] : (last?.evidence?.judges ?? []);
  if (!last || !scores.some(({ final_status }) => final_status === FAILED))
    throw invalid(
      `No judge refused the latest change of task ${task_id}. See why it is not done: cloop task show ${task_id}\nTo land it all the same, unverified: cloop task done ${task_id} --land`,
    );
  const claim = { step: last.step, summary: last.evidence?.summary ?? '' };
  return inHand(project, task, { change, claim, waiver: { by, of: 'judges' }, judged: { subject: '', scores } });
}

export function landUnchecked(project: Project, task_id: number, by: string): Project {
  const { task, change } = unlanded(project, task_id);
  const claim = { step: task.steps.at(-1) ?? 0, summary: '' };
  return inHand(project, task, { change, claim, waiver: { by, of: 'checks' } });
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

function inHand(
  before: Project,
  task: Task,
  patch: Pick<SavedWork, 'change' | 'claim' | 'waiver'> & Partial<SavedWork>,
): Project {
  const lane = { task_id: task.id, lane: 0, serial: task.serial };
  // What the gates held against the work is no lesson, now that the user has overruled them.
  const project = patchTask(retryTask(before, task.id), task.id, () => ({
    attempts: task.attempts,
    race: [],
    lessons: [],
  }));
  const earlier = findSavedWork(project, lane) ?? newSavedWork(lane, patch.change, project.counters.landing);
  const progress = { ...earlier, unmerged: undefined, ...patch, remarks_heard: task.annotations.length };
  return { ...project, progress: [...dropSavedWork(project, lane).progress, progress] };
}
