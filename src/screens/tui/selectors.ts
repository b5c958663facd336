/** Values derived from the model, used by both views and actions. */

import type { LaneView, PaneInfo, View } from '../../machine/protocol.ts';
import type { Task } from '../../state/model/plan/task.ts';
import { isPlanned, openQuestions, type Project } from '../../state/model/project.ts';
import { VETO } from '../../state/model/proof/score.ts';
import { outcomeOf } from '../../state/model/run/iterations.ts';
import { outageLines } from '../../state/model/run/outage.ts';
import type { Question } from '../../state/model/run/question.ts';
import { hasUnlandedWork, taskStates } from '../../state/model/views/status.ts';
import { STAGES } from '../words.ts';
import { clamp } from './draw/geometry.ts';
import { memo } from './draw/memo.ts';
import type { Model } from './state.ts';

export const taskStatesOf = memo(taskStates);

const filtered = memo((project: Project, filter: string, run: View['run']): Task[] => {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return project.plan.tasks;
  const states = taskStatesOf(project);
  const doing = (id: number): string[] =>
    lanesOfTask({ run }, id).map(({ needs_you, stage }) => (needs_you ? 'needs you' : STAGES[stage]));
  return project.plan.tasks.filter(({ id, title, tags, status }) => {
    const text =
      `#${id} ${title} ${tags.join(' ')} ${status} ${states.get(id)?.word} ${doing(id).join(' ')}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
});

export function listedTasks({ view, ui }: Model): Task[] {
  return filtered(view.project, ui.filter, view.run);
}

const indexOf = memo((tasks: Task[], id: number | null): number => tasks.findIndex((task) => task.id === id));

/** If the selected task has left the list, returns the index of the task that took its place. */
export function selectedIndex(model: Model): number {
  const tasks = listedTasks(model);
  const index = indexOf(tasks, model.ui.selected);
  return index === -1 ? clamp(model.ui.selectedIndex, 0, tasks.length - 1) : index;
}

export function selectedTask(model: Model): Task | undefined {
  return listedTasks(model)[selectedIndex(model)];
}

export function lanesOfTask({ run }: Pick<View, 'run'>, id: number | undefined): LaneView[] {
  return run?.lanes.filter((lane) => lane.task_id === id) ?? [];
}

export function laneInPane({ run }: View, pane: string | undefined): LaneView | undefined {
  return run?.lanes.find((lane) => lane.pane === pane);
}

export function waitingLanes({ run }: View): LaneView[] {
  return run?.lanes.filter((lane) => lane.needs_you) ?? [];
}

/** The waiting lane after the pane last visited, so that repeated calls cycle through all waiting workers. */
export function nextWaitingLane({ view, ui }: Pick<Model, 'view' | 'ui'>): LaneView | undefined {
  const lanes = waitingLanes(view);
  return lanes[(lanes.findIndex(({ pane }) => pane === ui.pane) + 1) % lanes.length];
}

/** Sorted by task, so that panes keep their order while others come and go. Shells come last. */
export function livePanes({ panes }: View): PaneInfo[] {
  const last = Number.MAX_SAFE_INTEGER;
  const rank = ({ kind, task_id }: PaneInfo): number => (kind === 'task' ? (task_id ?? last) : last);
  return panes.filter((pane) => pane.live).sort((a, b) => rank(a) - rank(b));
}

export function hasTasks({ view }: Model): boolean {
  return view.project.plan.tasks.length > 0;
}

export function hasPlan({ view }: Pick<Model, 'view'>): boolean {
  return isPlanMade(view.project);
}

/** In supervisor mode a plan counts only from the first task, because the supervisor may ask questions before that. */
function isPlanMade(project: Project): boolean {
  return isPlanned({ ...project, loop: null });
}

/** True if the goal needed no change, so the project has an answer instead of tasks. */
export function isAnswered({ answer, plan }: Project): boolean {
  return Boolean(answer) && plan.tasks.length === 0;
}

/** The open questions. Until the plan is made, also the answered clarifying ones, which can still be changed. */
export function inboxQuestions(project: Project): Question[] {
  if (isPlanMade(project)) return openQuestions(project);
  return project.questions.filter(({ status, topic }) => status === 'open' || topic === 'clarify');
}

export function questionOfTask({ project }: View, id: number | undefined): Question | undefined {
  return openQuestions(project).find((question) => question.task_id === id);
}

/** The task's open approval, if it was raised because a judge failed to run or was unsure. */
export function judgeApprovalOf({ project }: View, id: number): Question | undefined {
  return openQuestions(project).find(
    ({ task_id, topic }) => task_id === id && (topic === 'judge' || topic === 'doubt'),
  );
}

export function isRefusedByJudge({ project }: View, task: Task): boolean {
  return Boolean(task.result?.startsWith(VETO)) && hasUnlandedWork(project, task.id);
}

/** The supervisor and judge calls in progress. */
export function pendingCalls({ view, link }: Model): NonNullable<Project['requests']> {
  return (link === 'online' && view.project.requests) || [];
}

/** A sentence on who pays for the latest run, or an empty string if that is unknown. */
export function billingOf({ journal }: Model): string {
  const billing = journal.findLast((entry) => entry.type === 'run.started')?.billing;
  return billing ? `Billing: ${billing.replace(/\.$/, '')}.` : '';
}

/** True in supervisor mode when nothing is running or waiting, so the supervisor must be choosing its next action. */
export function isDeciding({ run, project }: View, now: number): boolean {
  if (!project.loop || run?.state !== 'running' || run.lanes.length > 0) return false;
  const last = project.loop.log.at(-1);
  const waits = openQuestions(project).length + outageLines(project, now).length;
  return waits === 0 && (!last || outcomeOf(project, last).status !== 'open');
}

/** Whether the current run works in place or, with no run, whether the next one would. */
export function worksInPlace({ view, inPlaceFlag }: Model): boolean {
  return view.run ? view.in_place : (inPlaceFlag ?? view.in_place);
}
