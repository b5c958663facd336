/** Why an action is unavailable now. The footer hides such an action, and pressing its key shows the reason. */

import { MAX_PARALLEL } from '../../../state/model/common/limits.ts';
import { isOpen, isSettled, type Task } from '../../../state/model/plan/task.ts';
import { outageLines } from '../../../state/model/run/outage.ts';
import { changeOf, hasUnlandedWork, hasWorkToLand } from '../../../state/model/views/status.ts';
import {
  hasTasks,
  inboxQuestions,
  isAnswered,
  judgeApprovalOf,
  lanesOfTask,
  pendingCalls,
  questionOfTask,
  selectedTask,
  waitingLanes,
  worksInPlace,
} from '../selectors.ts';
import type { Model } from '../state.ts';
import { alertsElsewhere } from '../views/inbox.ts';
import { layoutOf } from '../views/layout.ts';
import { mainMode } from './mode.ts';
import type { MainAction } from './table.ts';

type Rule = (model: Model) => string | false | undefined;

/** The actions that work without a connection to the host. */
const OFFLINE_ACTIONS = /^(app|move|focus|find|tab|diff)\.|^plan\.answer$|^run\.(toggle|interrupt)$/;

export const STILL_CONNECTING = 'Still connecting.';

export function whyNot(id: MainAction, model: Model): string | null {
  if (model.link === 'lost' && !OFFLINE_ACTIONS.test(id)) {
    return `The host has stopped. Press ${model.keymap.label('run.toggle')} to start it again.`;
  }
  if (model.link === 'connecting' && !id.startsWith('app.') && id !== 'run.interrupt') return STILL_CONNECTING;
  return RULES[id]?.(model) || null;
}

function needsTask(rule: (task: Task, model: Model) => ReturnType<Rule> = () => false): Rule {
  return (model) => {
    const task = selectedTask(model);
    return task ? rule(task, model) : `No task is selected. Press ${model.keymap.label('plan.add')} to add one.`;
  };
}

const notDone = (task: Task, { keymap }: Model): ReturnType<Rule> =>
  task.status === 'done' && `Task ${task.id} is already done. Press ${keymap.label('task.retry')} to do it again.`;
const notStopping: Rule = ({ view }) => view.run?.state === 'stopping' && 'The run is already stopping.';
const needsPlan: Rule = (model) => !hasTasks(model) && 'There is no plan yet.';
const needsNoRun: Rule = ({ view, keymap }) =>
  view.run !== null && `A run is going. Press ${keymap.label('run.toggle')} to pause it first.`;
const needsSearch: Rule = ({ ui, keymap }) =>
  !ui.search && `Nothing is being searched for. Press ${keymap.label('find.start')} in a terminal or a tab.`;
const needsHistory: Rule = (model) =>
  mainMode(model) !== 'history' &&
  `This works in the History tab. Press ${model.keymap.label('tab.history')} to open it.`;
const needsDiff: Rule = (model) => {
  const { tab, tabs } = layoutOf(model);
  const key = model.keymap.label('tab.diff');
  return !(tabs && (tab === 'diff' || tab === 'goal')) && `This works in a diff. Press ${key} to open the task's.`;
};
const needsTasks: Rule = ({ view }) => isAnswered(view.project) && 'The goal was answered, and needed no task.';
const needsPane: Rule = (model) => !layoutOf(model).current && 'No terminal is on screen.';
const needsPages: Rule = (model) =>
  needsPane(model) || (layoutOf(model).pages.length < 2 && 'All the terminals are on this page.');
const needsWorkspaces: Rule = (model) => worksInPlace(model) && 'An in-place run has only one worker.';
const needsNoCall: Rule = ({ ui, keymap }) => {
  if (ui.modelCall) return `One call at a time. Under way: ${ui.modelCall.doing}.`;
  return ui.answer !== null && `An answer is waiting. Press ${keymap.label('plan.answer')} to read it first.`;
};
const canSplit: Rule = needsTask((task, model) =>
  isSettled(task) ? `Task ${task.id} is ${task.status}.` : needsNoCall(model),
);

function needsOpenTasks(fewest: 1 | 2): Rule {
  const problem = fewest === 1 ? 'No task is left to do.' : 'Fewer than two tasks are left to do.';
  return (model) => (model.view.project.plan.tasks.filter(isOpen).length < fewest ? problem : needsNoCall(model));
}

const needsWorkToLand: Rule = ({ view }) => !hasWorkToLand(view.project) && 'Nothing waits to land.';

const RULES: Partial<Record<MainAction, Rule>> = {
  'run.toggle': notStopping,
  'run.drain': (model) => {
    if (!model.view.run) return 'No run is going.';
    return notStopping(model) || (model.view.run.state === 'draining' && 'The run already pauses after these tasks.');
  },
  'run.more': (model) =>
    needsWorkspaces(model) ||
    (model.view.max_parallel >= MAX_PARALLEL && `${MAX_PARALLEL} workers is the most there can be.`),
  'run.workers': needsWorkspaces,
  'pane.next_page': needsPages,
  'pane.previous_page': needsPages,
  'run.fewer': ({ view }) => view.max_parallel <= 1 && 'One worker is the fewest there can be.',
  'run.inbox': (model) =>
    inboxQuestions(model.view.project).length + waitingLanes(model.view).length + alertsElsewhere(model).length === 0 &&
    'The inbox is empty.',
  'goal.queue': ({ view }) => Boolean(view.project.beside) && 'A goal that runs beside another has no queue.',
  'run.providers': ({ view, now }) => outageLines(view.project, now).length === 0 && 'No provider is being waited for.',
  'run.reset': (model) => needsPlan(model) || needsNoRun(model),
  'run.verify': (model) => needsPlan(model) || needsNoRun(model),
  'run.land': needsWorkToLand,
  'run.land_merge': needsWorkToLand,
  'task.open': (model) => layoutOf(model).focus !== 'terminal' && needsTask()(model),
  'task.tell': needsTask(
    (task, { keymap }) =>
      !isOpen(task) &&
      `Task ${task.id} has no worker to tell. Press ${keymap.label('task.note')} to retry it with a note.`,
  ),
  'task.accept': needsTask(({ id }, { view, keymap }) => {
    if (judgeApprovalOf(view, id)) return false;
    if (questionOfTask(view, id)) return `Task ${id} waits for you. Press ${keymap.label('task.open')} to see why.`;
    if (lanesOfTask(view, id).length > 0)
      return `A worker is at task ${id}. Press ${keymap.label('run.toggle')} to pause, and then accept what a judge refused.`;
    return !hasUnlandedWork(view.project, id) && `Task ${id} has no change that a judge refused.`;
  }),
  'task.skip': needsTask(
    (task, model) => notDone(task, model) || (task.status === 'skipped' && `Task ${task.id} is already skipped.`),
  ),
  'task.retry': needsTask(
    (task) => task.status === 'pending' && task.steps.length === 0 && `Task ${task.id} has not been tried yet.`,
  ),
  'task.note': needsTask(),
  'task.done': needsTask((task, model) => !hasUnlandedWork(model.view.project, task.id) && notDone(task, model)),
  'task.fail': needsTask(
    (task, model) => notDone(task, model) || (task.status === 'failed' && `Task ${task.id} has already failed.`),
  ),
  'task.take_over': needsTask((task, { view }) => {
    const lanes = lanesOfTask(view, task.id).filter(({ stage }) => stage === 'work');
    if (lanes.length === 0) return `No worker is at work on task ${task.id}.`;
    return !lanes.some((lane) => lane.can_take_over) && 'This worker has no other UI to reopen in.';
  }),
  'task.tag': needsTask(),
  'task.untag': needsTask((task) => task.tags.length === 0 && `Task ${task.id} has no tags.`),
  'task.annotate': needsTask(),
  'task.worker': needsTask(),
  'task.race': needsTask(notDone),
  'task.revert': needsTask((task, model) =>
    task.status === 'done' && task.commit ? needsNoRun(model) : `Task ${task.id} has no commit to revert.`,
  ),
  'task.restore': needsTask((task, model) =>
    task.status === 'done' || task.steps.length === 0 ? `Task ${task.id} has no shelved files.` : needsNoRun(model),
  ),
  'plan.edit': needsTask(),
  'plan.delete': needsTask(),
  'plan.down': needsTask(
    (task, { view }) => view.project.plan.tasks.at(-1) === task && `Task ${task.id} is already last.`,
  ),
  'plan.up': needsTask((task, { view }) => view.project.plan.tasks[0] === task && `Task ${task.id} is already first.`),
  'plan.undo': ({ view }) => view.project.undo.length === 0 && 'There is no edit to undo.',
  'plan.redo': ({ view }) => view.project.redo.length === 0 && 'There is no edit to redo.',
  'plan.amend': (model) => needsPlan(model) || needsNoCall(model),
  'plan.answer': ({ ui }) => !ui.answer && 'No answer is waiting.',
  'plan.cancel': (model) => !model.ui.modelCall && pendingCalls(model).length === 0 && 'No model call is in progress.',
  'plan.draft': needsNoCall,
  'plan.split': canSplit,
  'plan.decompose': canSplit,
  'plan.merge': needsOpenTasks(2),
  'plan.reorder': needsOpenTasks(2),
  'plan.critique': needsOpenTasks(1),
  'plan.debate': needsOpenTasks(1),
  'plan.checks': (model) =>
    model.view.project.plan.tasks.some((task) => isOpen(task) && task.checks.length === 0)
      ? needsNoCall(model)
      : 'Every task that is left has checks.',
  'judge.task': needsTask((task, model) =>
    changeOf(model.view.project, task.id) ? needsNoCall(model) : `Task ${task.id} has no change to judge yet.`,
  ),
  'judge.plan': (model) => needsPlan(model) || needsNoCall(model),
  'judge.spec': (model) => (model.view.project.spec ? needsNoCall(model) : 'The project has no spec.'),
  'pane.reopen': needsTask(
    (task, { view }) =>
      task.steps.length + lanesOfTask(view, task.id).length === 0 && `Task ${task.id} has not run yet.`,
  ),
  'pane.follow': (model) => layoutOf(model).focus !== 'tabs' && needsPane(model),
  'pane.close': (model) => {
    const { current } = layoutOf(model);
    return (
      needsPane(model) ||
      (current?.live && current.kind !== 'shell' && 'This terminal is at work. It closes when that ends.')
    );
  },
  'focus.zoom': (model) => layoutOf(model).welcome !== undefined && needsPlan(model),
  'find.start': (model) => layoutOf(model).welcome !== undefined && needsPlan(model),
  'find.next': needsSearch,
  'find.previous': needsSearch,
  'tab.details': needsTasks,
  'tab.diff': needsTasks,
  'tab.proof': needsTasks,
  'tab.prompt': needsTasks,
  'tab.attempts': needsTasks,
  'diff.next_file': needsDiff,
  'diff.previous_file': needsDiff,
  'diff.next_hunk': needsDiff,
  'diff.previous_hunk': needsDiff,
  'history.mark': needsHistory,
  'history.restore': needsHistory,
};
