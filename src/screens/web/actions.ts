/** The dashboard's actions. This one table feeds the buttons, the keys and the help. */

import type { RunOptions } from '../../machine/protocol.ts';
import { hasFailed, isOpen, type Task } from '../../state/model/plan/task.ts';
import { isPlanned } from '../../state/model/project.ts';
import { VETO } from '../../state/model/proof/score.ts';
import { outageLines } from '../../state/model/run/outage.ts';
import { hasUnlandedWork, hasWorkToLand } from '../../state/model/views/status.ts';
import type { AppContext } from './app-context.ts';
import { type Page, taskHref } from './route.ts';

export interface Action {
  key: string;
  label: string;
  /** True if it changes the project. Read-only viewers are not offered such actions. */
  controls?: true;
  /** Returns the function that performs the action, or a falsy value if it does not apply just now. */
  on(app: AppContext): (() => unknown) | false | undefined;
}

const control = (key: string, label: string, on: Action['on']): Action => ({ key, label, controls: true, on });
const goTo = (key: string, label: string, page: Page): Action => ({
  key,
  label,
  on: () => () => location.assign(`#${page}`),
});
const tasksOf = ({ view }: AppContext): Task[] => view.project.plan.tasks;

/**
 * Starts a run. As in the workbench, "Make a plan" passes `plan_only`, so the user reads a new plan before work begins.
 */
function start(
  { sendCommand, view }: AppContext,
  options: { plan_only?: true; retry_failed?: true } = {},
): () => unknown {
  // Keep review on if it was in use, or the attempt that follows a rejection would land unreviewed.
  const review = view.project.questions.some(({ topic }) => topic === 'review');
  return () => sendCommand({ type: 'run.start', options: { wait: true, clarify: true, review, ...options } });
}

/** Starts a run for one task, unless a run is in progress, which will pick the task up. */
export async function runAlone(
  { connection, sendCommand }: AppContext,
  only: number,
  options: Partial<RunOptions>,
): Promise<void> {
  // Read the view from the connection: the one in the context predates the command that readied the task.
  if (!connection.state.view?.run) await sendCommand({ type: 'run.start', options: { ...options, only, wait: true } });
}

/** Forces plan mode, so that even in supervisor mode no model is asked what to do next. */
export function runQuickTask(app: AppContext, id: number): Promise<void> {
  return runAlone(app, id, { config: { mode: 'plan' } });
}

/** Whether nothing can start until a failed task is retried or skipped. A plain run would then only fail again. */
function isStuck(app: AppContext): boolean {
  const { run, project } = app.view;
  const canGoOn = [...app.states.values()].some(({ display }) => display === 'ready' || display === 'asks');
  return !run && project.loop === null && isPlanned(project) && tasksOf(app).some(hasFailed) && !canGoOn;
}

function isRunnable(app: AppContext): boolean {
  const { run, project } = app.view;
  return !run && isPlanned(project) && !isStuck(app) && (project.status !== 'complete' || tasksOf(app).some(isOpen));
}

/** Also resumes the run, which pauses when a provider's limit resets far in the future. */
async function tryProviders(app: AppContext): Promise<void> {
  if ((await app.sendCommand({ type: 'providers.retry' })) && isRunnable(app)) start(app)();
}

function select(by: 1 | -1): Action['on'] {
  return (app) => {
    const { task, route } = app;
    const next = tasksOf(app)[task ? tasksOf(app).indexOf(task) + by : 0];
    return next && (() => location.replace(taskHref(next.id, route.page === 'task' ? route.tab : undefined)));
  };
}

export const ACTIONS = {
  plan: control(
    'p',
    'Make a plan',
    (app) =>
      !app.view.run && !isPlanned(app.view.project) && app.view.project.goal !== '' && start(app, { plan_only: true }),
  ),
  start: control('p', 'Start', (app) => isRunnable(app) && app.view.project.totals.steps === 0 && start(app)),
  resume: control('p', 'Resume', (app) => isRunnable(app) && app.view.project.totals.steps > 0 && start(app)),
  retryFailed: control('p', 'Retry what failed', (app) => isStuck(app) && start(app, { retry_failed: true })),
  startQueue: control('p', 'Start the queued goal', (app) => {
    const { run, project } = app.view;
    const waits = project.status === 'complete' && Boolean(project.queue?.length);
    return !run && waits && !isRunnable(app) && !isStuck(app) && start(app);
  }),
  pause: control(
    'p',
    'Pause now',
    ({ view, sendCommand }) =>
      !!view.run && view.run.state !== 'stopping' && (() => sendCommand({ type: 'run.pause' })),
  ),
  drain: control(
    'P',
    'Stop after these tasks',
    ({ view, sendCommand }) =>
      view.run?.state === 'running' &&
      view.run.lanes.length > 0 &&
      (() => sendCommand({ type: 'run.pause', when: 'after_tasks' })),
  ),
  land: control(
    'L',
    'Land the work',
    ({ view: { project }, sendCommand }) => hasWorkToLand(project) && (() => sendCommand({ type: 'branch.land' })),
  ),
  providers: control(
    'w',
    'Try now',
    (app) => outageLines(app.view.project, Date.now()).length > 0 && (() => tryProviders(app)),
  ),
  goal: control('G', 'Set the goal', ({ view, open }) => !view.run && (() => open({ kind: 'goal' }))),
  anotherGoal: control(
    'G',
    'Another goal',
    ({ view, open }) => !!view.run && !view.project.beside && (() => open({ kind: 'another goal' })),
  ),
  cancel: control(
    'X',
    'Cancel the call',
    // During a run, pausing is the way to cancel the supervisor's calls.
    ({ view, sendCommand }) =>
      !view.run && !!view.project.requests?.length && (() => sendCommand({ type: 'supervisor.cancel' })),
  ),
  do: control(
    'd',
    'Do one task',
    ({ open }) =>
      () =>
        open({ kind: 'do' }),
  ),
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
    ({ task, sendCommand }) =>
      task &&
      task.status !== 'done' &&
      task.status !== 'skipped' &&
      (() => sendCommand({ type: 'task.skip', task_id: task.id })),
  ),
  retry: control(
    'r',
    'Retry',
    ({ task, open }) =>
      task && (task.status !== 'pending' || task.steps.length > 0) && (() => open({ kind: 'retry', task })),
  ),
  tell: control(
    't',
    'Tell',
    ({ task, open }) => task?.status === 'in_progress' && (() => open({ kind: 'tell', task })),
  ),
  accept: control(
    'A',
    'Accept',
    ({ task, view, open }) =>
      task &&
      hasFailed(task) &&
      task.result?.startsWith(VETO) &&
      hasUnlandedWork(view.project, task.id) &&
      (() => open({ kind: 'accept', task })),
  ),
  done: control('m', 'Mark done', ({ task, view, open }) => {
    if (!task || task.status === 'in_progress') return false;
    const unlanded = hasUnlandedWork(view.project, task.id);
    return (unlanded || task.status !== 'done') && (() => open({ kind: 'done', task, unlanded }));
  }),
  runTask: control('R', 'Run this task', (app) => {
    const { task, view } = app;
    return !view.run && task?.quick && isOpen(task) && (() => runQuickTask(app, task.id));
  }),
  undo: control(
    'u',
    'Undo',
    ({ view, sendCommand }) => view.project.undo.length > 0 && (() => sendCommand({ type: 'plan.undo' })),
  ),
  next: { key: 'j', label: 'Next task', on: select(1) },
  previous: { key: 'k', label: 'Previous task', on: select(-1) },
  inbox: {
    key: 'i',
    label: 'Go to the inbox',
    // Focus the card, not its first button, which a stray space would press.
    on: () => () => document.querySelector<HTMLElement>('.inbox .call')?.focus(),
  },
  live: goTo('1', 'Overview', 'live'),
  graph: goTo('2', 'Graph', 'graph'),
  cost: goTo('3', 'Cost and time', 'cost'),
  log: goTo('4', 'Log', 'log'),
  changes: goTo('5', "The goal's change", 'changes'),
  help: {
    key: '?',
    label: 'Keys',
    on:
      ({ open }) =>
      () =>
        open({ kind: 'help' }),
  },
} satisfies Record<string, Action>;

export function handlerOf(action: Action, app: AppContext): (() => unknown) | null {
  return ((!action.controls || app.viewer.scope === 'control') && action.on(app)) || null;
}
