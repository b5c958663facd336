/** Actions beyond the current plan: a quick task, the next goal, the goal queue, and a goal run beside this one. */

import { invalid } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { isFinished } from '../../../state/model/views/status.ts';
import type { Choice } from '../dialog.ts';
import { digitKey } from '../dialog.ts';
import { newField } from '../draw/field.ts';
import { hasPlan } from '../selectors.ts';
import type { App } from './app.ts';
import { select } from './navigate.ts';
import { refreshProjects } from './projects.ts';
import { runOneTask, runOptions, startRun } from './run.ts';
import { sendAndShow } from './send.ts';
import { withTrust } from './trust.ts';

export function doNow(app: App): void {
  app.prompt({
    title: 'Do one thing now',
    text: `One task, with no questions and no plan. ${app.view.run ? 'It goes next in this run.' : 'It starts at once, and alone.'}`,
    example: 'Fix the typo in the README',
    anyGoal: true,
    async submit(text) {
      if (text === '') throw invalid('Say what to do first.');
      const { task_id } = await app.send({ type: 'task.do', text });
      app.ui.filter = '';
      select(app, task_id);
      if (app.view.run) app.say(`Added task ${task_id}. It goes next.`);
      // A separate action: if starting fails, the prompt must not reopen and add the task a second time.
      app.runAction(() => runOneTask(app, task_id, { config: { ...app.options.run.config, mode: 'plan' } }));
    },
  });
}

export function nextGoal(app: App): void {
  if (app.view.run) offerAnotherGoal(app);
  else setGoal(app);
}

export function showQueue(app: App): void {
  const { queue = [] } = app.view.project;
  const goals = queue.map(
    (goal, index): Choice => ({
      key: digitKey(index),
      label: oneLine(goal),
      pick: () => offerQueued(app, goal),
    }),
  );
  app.menu({
    title: 'Queued goals',
    text: queue.length > 0 ? 'Each starts once the one before it is complete.' : 'No goal is queued.',
    choices: [...goals, { key: 'a', label: 'Add a goal to the queue', pick: () => queueGoal(app) }],
  });
}

function setGoal(app: App): void {
  const { project } = app.view;
  const finished = isFinished(project);
  askForGoal(
    app,
    finished ? 'What is the next goal?' : 'Change the goal',
    finished
      ? 'The finished plan is archived, and a new one is made.'
      : 'The tasks that the plan already has stay as they are.',
    async (goal) => {
      const { message } = await app.send({ type: 'goal.set', goal });
      if (hasPlan(app.model)) app.say(message);
      else app.runAction(() => startRun(app, !app.options.start));
    },
    finished ? '' : project.goal,
  );
}

function offerAnotherGoal(app: App): void {
  const queue = { key: 'n', label: 'Queue it: it runs next, once this goal is complete', pick: () => queueGoal(app) };
  const beside = { key: 'b', label: 'Run it beside this one, now, on a branch of its own', pick: () => runBeside(app) };
  app.menu({
    title: 'Another goal',
    text: 'A run is going, and its goal stays as it is.',
    choices: app.view.project.beside ? [beside] : [queue, beside],
    anyGoal: true,
  });
}

function queueGoal(app: App): void {
  askForGoal(app, 'Queue a goal', 'If nobody is here when its turn comes, it starts without asking.', async (goal) => {
    await app.send({ type: 'goal.queue', goal });
    app.say(`Queued. Press ${app.keymap.label('goal.queue')} to see the queue.`);
  });
}

function runBeside(app: App): void {
  const text = 'It starts now from your last commit, and its work waits on its branch until you land it.';
  askForGoal(app, 'Run a goal beside this one', text, (goal) =>
    withTrust(app, async () => {
      app.say('Starting it…');
      const { name } = await app.send({ type: 'goal.beside', goal, options: runOptions(app) });
      refreshProjects(app);
      const how = app.options.projects
        ? `Press ${app.keymap.label('app.projects')} to switch to it.`
        : `Once it is done: cloop land ${name}`;
      app.say(`Started ${name}. ${how}`);
    }),
  );
}

function offerQueued(app: App, goal: string): void {
  // Look the position up on use, because the run may take the first goal off the queue while the menu is open.
  const place = (): number => {
    const index = app.view.project.queue?.indexOf(goal) ?? -1;
    if (index === -1) throw invalid('That goal is no longer in the queue.');
    return index + 1;
  };
  const requeue = async (text: string): Promise<void> => {
    place();
    await app.send({ type: 'goal.queue', goal: text });
    await app.send({ type: 'goal.unqueue', place: place(), goal });
    showQueue(app);
  };
  const edit = (): void => askForGoal(app, 'Edit a queued goal', 'It goes to the end of the queue.', requeue, goal);
  app.menu({
    title: 'A queued goal',
    text: goal,
    choices: [
      { key: 'e', label: 'Edit it', pick: edit },
      { key: 'l', label: 'Move it to the end', pick: () => requeue(goal) },
      {
        key: 'd',
        label: 'Take it off the queue',
        pick: () => sendAndShow(app, { type: 'goal.unqueue', place: place(), goal }),
      },
    ],
    cancel: () => showQueue(app),
  });
}

function askForGoal(app: App, title: string, text: string, use: (goal: string) => Promise<void>, typed = ''): void {
  app.prompt({
    title,
    text,
    example: 'What do you want built?',
    field: newField(typed, true),
    anyGoal: true,
    async submit(goal) {
      if (goal === '') throw invalid('Type a goal first.');
      await use(goal);
    },
  });
}
