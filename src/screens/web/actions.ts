/** One table feeds the buttons, the keys and the help. */

import { outageLines } from '../../state/model/outage.ts';
import { hasWorkToLand } from '../../state/model/status.ts';
import { hasFailed, isOpen, type Task } from '../../state/model/task.ts';
import type { Desk } from './desk.ts';
import { type Page, taskHref } from './route.ts';

export interface Action {
  key: string;
  label: string;
  /** It changes the project, so a viewer who may only read is not offered it. */
  controls?: true;
  /** What it would do just now, or nothing if it does not apply. */
  on(desk: Desk): (() => unknown) | false | undefined;
}

const control = (key: string, label: string, on: Action['on']): Action => ({ key, label, controls: true, on });
const goTo = (key: string, label: string, page: Page): Action => ({
  key,
  label,
  on: () => () => location.assign(`#${page}`),
});
const tasksOf = ({ view }: Desk): Task[] => view.project.plan.tasks;

/** As in the workbench, a new plan waits to be read before any work begins. */
function start({ order }: Desk, options: { plan_only?: true; retry_failed?: true } = {}): () => unknown {
  return () => order({ type: 'run.start', options: { wait: true, clarify: true, ...options } });
}

/** Nothing can start until a failed task is retried or skipped, so a plain run would only fail again. */
function isStuck(desk: Desk): boolean {
  const { run, project } = desk.view;
  const canGoOn = [...desk.states.values()].some(({ standing }) => standing === 'ready' || standing === 'asks');
  return !run && project.loop === null && tasksOf(desk).some(hasFailed) && !canGoOn;
}

function isRunnable(desk: Desk): boolean {
  const { run, project } = desk.view;
  const begun = tasksOf(desk).length > 0 || project.loop !== null;
  return !run && begun && !isStuck(desk) && (project.status !== 'complete' || tasksOf(desk).some(isOpen));
}

/** A run pauses for a limit that is far off, so trying now may mean resuming it. */
async function tryProviders(desk: Desk): Promise<void> {
  if ((await desk.order({ type: 'providers.retry' })) && isRunnable(desk)) start(desk)();
}

function select(by: 1 | -1): Action['on'] {
  return (desk) => {
    const { task, route } = desk;
    const next = tasksOf(desk)[task ? tasksOf(desk).indexOf(task) + by : 0];
    return next && (() => location.replace(taskHref(next.id, route.page === 'task' ? route.tab : undefined)));
  };
}

export const ACTIONS = {
  plan: control(
    'p',
    'Make a plan',
    (desk) =>
      !desk.view.run &&
      !desk.view.project.loop &&
      tasksOf(desk).length === 0 &&
      desk.view.project.goal !== '' &&
      start(desk, { plan_only: true }),
  ),
  start: control('p', 'Start', (desk) => isRunnable(desk) && desk.view.project.totals.steps === 0 && start(desk)),
  resume: control('p', 'Resume', (desk) => isRunnable(desk) && desk.view.project.totals.steps > 0 && start(desk)),
  retryFailed: control('p', 'Retry what failed', (desk) => isStuck(desk) && start(desk, { retry_failed: true })),
  pause: control(
    'p',
    'Pause now',
    ({ view, order }) => !!view.run && view.run.state !== 'stopping' && (() => order({ type: 'run.pause' })),
  ),
  drain: control(
    'P',
    'Stop after these tasks',
    ({ view, order }) =>
      view.run?.state === 'running' &&
      view.run.lanes.length > 0 &&
      (() => order({ type: 'run.pause', when: 'after_tasks' })),
  ),
  land: control(
    'L',
    'Land the work',
    ({ view: { project }, order }) => hasWorkToLand(project) && (() => order({ type: 'branch.land' })),
  ),
  providers: control(
    'w',
    'Try now',
    (desk) => outageLines(desk.view.project, Date.now()).length > 0 && (() => tryProviders(desk)),
  ),
  goal: control('G', 'Set the goal', ({ view, open }) => !view.run && (() => open({ kind: 'goal' }))),
  add: control(
    'a',
    'Add task',
    ({ open }) =>
      () =>
        open({ kind: 'add' }),
  ),
  edit: control(
    'e',
    'Edit',
    ({ task, view, open }) => task && (() => open({ kind: 'edit', task, version: view.project.plan.version })),
  ),
  skip: control(
    's',
    'Skip',
    ({ task, order }) =>
      task &&
      task.status !== 'done' &&
      task.status !== 'skipped' &&
      (() => order({ type: 'task.skip', task_id: task.id })),
  ),
  retry: control(
    'r',
    'Retry',
    ({ task, open }) =>
      task && (task.status !== 'pending' || task.steps.length > 0) && (() => open({ kind: 'retry', task })),
  ),
  undo: control('u', 'Undo', ({ view, order }) => view.project.undo.length > 0 && (() => order({ type: 'plan.undo' }))),
  next: { key: 'j', label: 'Next task', on: select(1) },
  previous: { key: 'k', label: 'Previous task', on: select(-1) },
  inbox: {
    key: 'i',
    label: 'Go to the inbox',
    // The card and not its first button, which a space would press.
    on: () => () => document.querySelector<HTMLElement>('.inbox .call')?.focus(),
  },
  live: goTo('1', 'Overview', 'live'),
  graph: goTo('2', 'Graph', 'graph'),
  cost: goTo('3', 'Cost and time', 'cost'),
  log: goTo('4', 'Log', 'log'),
  help: {
    key: '?',
    label: 'Keys',
    on:
      ({ open }) =>
      () =>
        open({ kind: 'help' }),
  },
} satisfies Record<string, Action>;

export function offered(action: Action, desk: Desk): (() => unknown) | null {
  return ((!action.controls || desk.viewer.scope === 'control') && action.on(desk)) || null;
}
