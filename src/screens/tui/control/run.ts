import type { RunOptions } from '../../../machine/protocol.ts';
import { listSome, plural } from '../../../state/model/common/text.ts';
import { hasFailed } from '../../../state/model/plan/task.ts';
import { hasWorkToLand, taskStates } from '../../../state/model/views/status.ts';
import { readSlots, SLOTS_HELP, stepSlots } from '../../slots.ts';
import { newField } from '../draw/field.ts';
import { unsentComments } from '../review.ts';
import { hasPlan } from '../selectors.ts';
import type { App } from './app.ts';
import { sendAndShow } from './send.ts';
import { withTrust } from './trust.ts';

/** The options for every run that this workbench starts. */
export function runOptions(app: App): Partial<RunOptions> {
  return { clarify: true, wait: true, interactive: true, ...app.options.run };
}

/** Starts a run. With `review` and no plan yet, the run stops once the plan is made, except in supervisor mode. */
export async function startRun(app: App, review = true): Promise<void> {
  const { project } = app.view;
  const failed = project.plan.tasks.filter(hasFailed).length;
  const canGoOn = [...taskStates(project).values()].some(({ display }) => display === 'ready' || display === 'asks');
  if (failed === 0 || runOptions(app).retry_failed || canGoOn || hasWorkToLand(project) || app.model.supervised)
    return start(app, { ...runOptions(app), plan_only: review && !hasPlan(app.model) && !app.model.supervised });
  app.confirm(`Retry ${plural(failed, 'failed task')}?`, 'Nothing else is left to run.', 'Try again', () =>
    start(app, { ...runOptions(app), retry_failed: true }),
  );
}

/** Starts a run for one task. Does nothing during a run, which picks the task up by itself. */
export async function runOneTask(app: App, only: number, options: Partial<RunOptions>): Promise<void> {
  if (!app.view.run) await start(app, { ...runOptions(app), ...options, only });
}

async function start(app: App, options: Partial<RunOptions>): Promise<void> {
  await withTrust(app, async () => {
    app.ui.starting = true;
    try {
      await app.send({ type: 'run.start', options });
    } finally {
      app.ui.starting = false;
    }
  });
}

export async function pause(app: App, when: 'now' | 'after_tasks'): Promise<void> {
  await app.send({ type: 'run.pause', when });
}

export function changeWorkers(app: App, direction: 1 | -1): Promise<void> {
  return setWorkers(app, stepSlots(app.view.max_parallel, direction));
}

export function askForWorkers(app: App): void {
  app.prompt({
    title: 'Workers at once',
    text: SLOTS_HELP,
    example: `Now ${app.view.max_parallel}`,
    field: newField(),
    anyGoal: true,
    submit: (text) => setWorkers(app, readSlots(text)),
  });
}

async function setWorkers(app: App, max_parallel: number): Promise<void> {
  const { message } = await app.send({ type: 'run.set_parallel', max_parallel });
  app.say(`${message}.`);
}

export function reset(app: App): void {
  const kept = app.view.project.loop ? 'The supervisor starts over on the same goal' : 'Every task is pending again';
  const text = `The project is archived as it stands. ${kept}. Commits and your own files stay.`;
  app.confirm('Reset the project?', text, 'Reset it', () => sendAndShow(app, { type: 'project.reset' }, 'run'));
}

export function verifyAgain(app: App): Promise<void> {
  return withTrust(app, () => runChecks(app));
}

async function runChecks(app: App): Promise<void> {
  app.say('Running the checks…');
  const { ok, tasks, project } = await app.send({ type: 'proof.verify' });
  if (ok) return app.say(`Nothing went stale in ${plural(tasks.length, 'done task')}.`, 'good');
  const stale = tasks.filter(({ failing }) => failing.length > 0).map(({ id }) => `#${id}`);
  const red = project
    .filter(({ status, already_red }) => status !== 'passed' && !already_red)
    .map(({ command }) => command);
  app.say(`Now failing: ${listSome([...stale, ...red])}.`, 'bad');
}

export function quit(app: App): void {
  const unsent = [...app.ui.reviews.values()].flatMap(unsentComments).length;
  if (unsent === 0 || app.ui.leaving) leave(app);
  else app.confirm('Quit?', `That drops ${plural(unsent, 'unsent comment')} of a review.`, 'Quit', () => leave(app));
}

function leave(app: App): void {
  const detach = (): void =>
    app.finish({ farewell: app.view.run ? 'The run goes on. Come back to it with: cloop tui' : null });
  if (!app.view.run || app.ui.leaving) {
    detach();
    return;
  }
  const stop = async (): Promise<void> => {
    if (!app.view.run) return app.finish();
    app.ui.leaving = true;
    if (app.view.run.state !== 'stopping') await pause(app, 'now');
  };
  app.menu({
    title: 'A run is going',
    text: '',
    choices: [
      { key: 'd', label: 'Detach: the run goes on, and cloop tui comes back to it', pick: detach },
      { key: 's', label: 'Stop: the run pauses, and its tasks keep their files', pick: stop },
    ],
  });
}
