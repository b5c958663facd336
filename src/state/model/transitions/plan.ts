/** Edits of the plan, by the user, the supervisor or cloop itself. Each makes a new version that can be undone. */

import { invalid } from '../common/errors.ts';
import { listSome } from '../common/text.ts';
import type { Edited, Editor } from '../plan/apply-edit.ts';
import { addTask, applyEdit, restorePlan } from '../plan/apply-edit.ts';
import type { Check } from '../plan/check.ts';
import type { Edit } from '../plan/edit.ts';
import type { Snapshot } from '../plan/history.ts';
import { marked, retryTask, revertTask } from '../plan/revise.ts';
import type { Criterion, Spec } from '../plan/spec.ts';
import type { TaskSpec } from '../plan/task.ts';
import { hasFailed, isOpen, quickTask } from '../plan/task.ts';
import type { Project } from '../project.ts';
import { getTask, patchTask, withdrawQuestions, withTasks } from '../project.ts';
import type { PlanUpdate, Update } from './update.ts';
import { nextPlanVersion } from './update.ts';

export function editPlan(project: Project, by: Editor, edit: Edit): PlanUpdate {
  return asVersion(project, by, applyEdit(project, edit, by));
}

/** The same, with a `reason` for the history in place of the edit's own. */
export function editPlanBecause(project: Project, by: Editor, edit: Edit, reason: string): PlanUpdate {
  return asVersion(project, by, { ...applyEdit(project, edit, by), reason });
}

export function restoreVersion(project: Project, by: Editor, snapshot: Snapshot): PlanUpdate {
  return asVersion(project, by, restorePlan(project, snapshot, `Restored the plan of v${snapshot.version}`));
}

/** `snapshot` is the version on top of the undo stack, and `what` the edit that is undone. */
export function undoEdit(project: Project, by: Editor, snapshot: Snapshot, what: string): PlanUpdate {
  const stacks = { undo: project.undo.slice(0, -1), redo: [...project.redo, project.plan.version] };
  return asVersion(project, by, restorePlan(project, snapshot, `Undid: ${what}`), stacks);
}

export function redoEdit(project: Project, by: Editor, snapshot: Snapshot, what: string): PlanUpdate {
  const stacks = { undo: [...project.undo, project.plan.version], redo: project.redo.slice(0, -1) };
  return asVersion(project, by, restorePlan(project, snapshot, `Redid: ${what}`), stacks);
}

/** The task of `cloop do`. If its text is the goal of an empty plan, the goal needs no planning. */
export function addQuickTask(before: Project, by: Editor, text: string, checks: TaskSpec['checks']): PlanUpdate {
  const { project, reason } = addTask(before, quickTask(text, checks), { quick: true });
  const direct = before.direct || (before.plan.tasks.length === 0 && before.goal === text);
  return asVersion(before, by, { project: { ...project, direct }, reason });
}

/** An annotation that also answers whatever the task was asking, except whose edits some lines are. */
export function tellTask(before: Project, by: Editor, task_id: number, text: string): PlanUpdate {
  if (!isOpen(getTask(before, task_id)))
    throw invalid(`Task ${task_id} has no worker to tell. To give it another: cloop task retry ${task_id} --note "…"`);
  const { project } = applyEdit(before, { type: 'task.annotate', task_id, text }, by);
  const told = withdrawQuestions(project, (question) => question.task_id === task_id && question.topic !== 'adopt');
  return asVersion(before, by, { project: told, reason: `Told task ${task_id} something` });
}

/** The task's commit has been reverted, by `commit` if the project makes commits. `stale` are the proofs built on it. */
export function recordRevert(
  before: Project,
  by: Editor,
  task_id: number,
  commit: string | null,
): PlanUpdate & { stale: number[] } {
  const { project, stale } = revertTask(before, task_id);
  const reason = `Reverted task ${task_id}${commit ? ` in ${commit.slice(0, 7)}` : ''}`;
  const waiting = project.waiting && {
    ...project.waiting,
    tasks: project.waiting.tasks.filter((id) => id !== task_id),
  };
  return { ...asVersion(before, by, { project: { ...project, waiting }, reason }), stale };
}

/** For `run --retry-failed`, which also gives the final checks their repair rounds back. */
export function retryFailedTasks(before: Project): Update {
  const ids = before.plan.tasks.filter(hasFailed).map((task) => task.id);
  if (ids.length === 0) return { project: before };
  const project = { ...ids.reduce((each, id) => retryTask(each, id), before), repair_rounds: 0 };
  return nextPlanVersion(before, project, {
    author: 'user',
    reason: `Set the failed tasks back to pending: ${listSome(ids)}`,
  });
}

/** The `pre_task` hook has refused the task. */
export function skipByHook(before: Project, task_id: number, note: string): PlanUpdate {
  const project = patchTask(before, task_id, (task) => ({ ...marked(task, 'skipped'), note }));
  return nextPlanVersion(before, project, { author: 'hook', reason: `Skipped task ${task_id}. ${note}` });
}

/** Starts a repair round: one more task, which has to make `checks` pass again. `outputs` is what they printed. */
export function addRepairTask(before: Project, checks: readonly Check[], outputs: readonly string[]): PlanUpdate {
  const broken = before.plan.tasks.filter((task) => task.proof === 'stale');
  const ids = listSome(broken.map((task) => task.id));
  const task = {
    title: broken.length > 0 ? `Repair the regression in task ${ids}` : "Repair the project's failing checks",
    description: [
      'These checks fail on the finished project. Later work may have broken them. Make them pass, without undoing what any task was for.',
      ...broken.map(({ id, title, description }) => `Task ${id} was: ${title}\n${description}`.trim()),
      ...outputs,
    ].join('\n\n'),
    acceptance: [...new Set(broken.flatMap((task) => task.acceptance))],
    checks: checks.map(({ paths: _, when: __, ...check }) => (Object.keys(check).length > 1 ? check : check.run)),
  };
  const { project, reason } = addTask(before, task, { repair: true });
  return nextPlanVersion(before, { ...project, repair_rounds: project.repair_rounds + 1 }, { author: 'cloop', reason });
}

/** Takes in a changed spec. A reworded criterion counts as a new one, so no task covers it yet. */
export function replaceSpec(before: Project, spec: Spec): PlanUpdate {
  const [old, now] = [before.spec?.criteria ?? [], spec.criteria];
  const [gone, fresh] = [missingFrom(now, old), missingFrom(old, now)];
  const tasks = before.plan.tasks.map((task) => {
    const covers = task.covers.filter((id) => !gone.includes(id.toUpperCase()));
    return covers.length === task.covers.length ? task : { ...task, covers };
  });
  const what = [
    fresh.length > 0 && `new or reworded: ${listSome(fresh)}`,
    gone.length > 0 && `no longer there: ${listSome(gone)}`,
  ];
  const reason = `The spec ${spec.path} has changed (${what.filter(Boolean).join('; ') || 'its criteria are the same'})`;
  return nextPlanVersion(before, withTasks({ ...before, spec }, tasks), { author: 'cloop', reason });
}

/** The ids of the `wanted` criteria that `criteria` lacks, or words differently. */
function missingFrom(criteria: readonly Criterion[], wanted: readonly Criterion[]): string[] {
  return wanted.filter((a) => !criteria.some((b) => a.id === b.id && a.text === b.text)).map(({ id }) => id);
}

function asVersion(
  before: Project,
  { author }: Editor,
  { project, reason }: Edited,
  stacks?: Pick<Project, 'undo' | 'redo'>,
): PlanUpdate {
  return nextPlanVersion(before, project, { author, reason }, stacks);
}
