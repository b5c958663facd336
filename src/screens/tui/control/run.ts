import { invalid } from '../../../state/model/errors.ts';
import { isFinished } from '../../../state/model/status.ts';
import { listSome, plural } from '../../../state/model/text.ts';
import { newField } from '../draw/field.ts';
import { hasPlan } from '../selectors.ts';
import type { App } from './app.ts';
import { report } from './report.ts';
import { withTrust } from './trust.ts';

/** With no plan yet it stops at the plan, unless told not to `review` it. Supervisor mode has none to stop at. */
export async function startRun(app: App, review = true): Promise<void> {
  const plan_only = review && !hasPlan(app.model) && !app.model.supervised;
  const options = { clarify: true, wait: true, interactive: true, ...app.options.run, plan_only };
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

export async function changeWorkers(app: App, by: 1 | -1): Promise<void> {
  const { message } = await app.send({ type: 'run.set_parallel', max_parallel: app.view.max_parallel + by });
  app.say(`${message}.`);
}

export function askForNextGoal(app: App): void {
  const { goal } = app.view.project;
  const finished = isFinished(app.view.project);
  app.prompt({
    title: finished ? 'What is the next goal?' : 'Change the goal',
    text: finished
      ? 'The finished plan is archived, and a new one is made.'
      : 'The tasks that the plan already has stay as they are.',
    example: 'What do you want built?',
    field: newField(finished ? '' : goal, true),
    async submit(text) {
      if (text === '') throw invalid('Type a goal first.');
      const { message } = await app.send({ type: 'goal.set', goal: text });
      if (hasPlan(app.model)) app.say(message);
      else app.attempt(() => startRun(app, !app.options.start));
    },
  });
}

export function reset(app: App): void {
  const kept = app.view.project.loop ? 'The supervisor starts over on the same goal' : 'Every task is pending again';
  const text = `The project is archived as it stands. ${kept}. Commits and your own files stay.`;
  app.confirm('Reset the project?', text, 'Reset it', () => report(app, { type: 'project.reset' }, 'run'));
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
