/** What follows from the model, for views and actions alike. */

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

export const statesOf = memo(taskStates);

const filtered = memo((project: Project, filter: string, run: View['run']): Task[] => {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return project.plan.tasks;
  const states = statesOf(project);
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

/** When the selected task has left the list, the one that took its place. */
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

/** The one after the pane last visited, so that a worker which is left waiting does not hide the others. */
export function nextWaitingLane({ view, ui }: Pick<Model, 'view' | 'ui'>): LaneView | undefined {
  const lanes = waitingLanes(view);
  return lanes[(lanes.findIndex(({ pane }) => pane === ui.pane) + 1) % lanes.length];
}

/** By task, so that a pane keeps its place while others come and go. Shells come last. */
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

/** Supervisor mode counts only once it has handed out a task, since it may ask its questions first. */
function isPlanMade(project: Project): boolean {
  return isPlanned({ ...project, loop: null });
}

/** The goal needed no change, so there is an answer in place of tasks. */
export function isAnswered({ answer, plan }: Project): boolean {
  return Boolean(answer) && plan.tasks.length === 0;
}

/** The open questions and, while they can still be answered again, the settled clarifying ones. */
export function inboxOf(project: Project): Question[] {
  if (isPlanMade(project)) return openQuestions(project);
  return project.questions.filter(({ status, topic }) => status === 'open' || topic === 'clarify');
}

export function questionOfTask({ project }: View, id: number | undefined): Question | undefined {
  return openQuestions(project).find((question) => question.task_id === id);
}

/** The approval that waits because a judge could not grade the task, or could not tell. */
export function doubtAbout({ project }: View, id: number): Question | undefined {
  return openQuestions(project).find(
    ({ task_id, topic }) => task_id === id && (topic === 'judge' || topic === 'doubt'),
  );
}

export function isRefusedByJudge({ project }: View, task: Task): boolean {
  return Boolean(task.result?.startsWith(VETO)) && hasUnlandedWork(project, task.id);
}

/** The calls to a supervisor or a judge that are under way. */
export function awaitedCalls({ view, link }: Model): NonNullable<Project['requests']> {
  return (link === 'online' && view.project.requests) || [];
}

/** Who pays for the latest run. Empty if that cannot be told. */
export function billingOf({ journal }: Model): string {
  const billing = journal.findLast((entry) => entry.type === 'run.started')?.billing;
  return billing ? `Billing: ${billing.replace(/\.$/, '')}.` : '';
}

/** In supervisor mode, nothing else is under way or waited for, so it is the supervisor's turn. */
export function isDeciding({ run, project }: View, now: number): boolean {
  if (!project.loop || run?.state !== 'running' || run.lanes.length > 0) return false;
  const last = project.loop.log.at(-1);
  const waits = openQuestions(project).length + outageLines(project, now).length;
  return waits === 0 && (!last || outcomeOf(project, last).status !== 'open');
}

/** The run in progress, or else the one that this workbench would start. */
export function worksInPlace({ view, inPlace }: Model): boolean {
  return view.run ? view.in_place : (inPlace ?? view.in_place);
}
