/** Connects to the host: at start-up, in a folder with no project, and after the host has died. */

import type { Client } from '../../../machine/protocol.ts';
import { CloopError, invalid } from '../../../state/model/common/errors.ts';
import { hasFailed } from '../../../state/model/plan/task.ts';
import { atRest } from '../../../state/model/views/status.ts';
import { STILL_CONNECTING } from '../keys/availability.ts';
import { hasPlan, hasTasks, inboxQuestions, waitingLanes } from '../selectors.ts';
import { hasPlanToReview } from '../views/plan-review.ts';
import type { App } from './app.ts';
import { onJournal, onRunEnded, onView } from './events.ts';
import { openFirstAlert } from './inbox.ts';
import { select } from './navigate.ts';
import { projectChoices, watchProjects } from './projects.ts';
import { startRun } from './run.ts';

const JOURNAL_BACKLOG = 300;

export async function begin(app: App): Promise<void> {
  const { missing_agent, warnings, preview } = app.options;
  if (warnings.length > 0) app.say(warnings.join('\n'), 'warning');
  if (preview) {
    onView(app, { ...app.view, project: preview });
    chooseFirstTab(app);
    app.renderer.draw();
  }
  if (!missing_agent) return enter(app);
  app.link = 'none';
  const quit = (): void => app.finish({ code: 1, farewell: missing_agent });
  app.menu({
    title: 'No agent can run yet',
    // Put a command on its own line, so that wrapping does not break it for copying.
    text: missing_agent.replace(/(?<= with:) /g, '\n'),
    choices: [
      { key: 'd', label: 'Watch the demo, which needs no account', pick: () => app.finish({ exit: 'demo' }) },
      { key: 'c', label: 'Continue without an agent, to read or edit a plan', pick: () => enter(app) },
      { key: 'q', label: 'Quit', pick: quit },
    ],
    cancel: quit,
  });
}

/** Starts a new host after the last one died. With `run`, also resumes the run unless the goal is complete. */
export async function resume(app: App, run: boolean): Promise<void> {
  try {
    if (!(await connect(app))) return askForFirstGoal(app);
  } catch (error) {
    app.link = 'lost';
    throw error;
  }
  if (run && !app.view.run && app.view.project.status !== 'complete') await startRun(app);
}

async function enter(app: App): Promise<void> {
  try {
    if (!(await connect(app))) return offerProjects(app);
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    return app.finish({ code: error.kind === 'invalid' ? 2 : 1, farewell: error.message });
  }
  const { view, options } = app;
  const { loop, status } = view.project;
  chooseFirstTab(app);
  watchProjects(app);
  const needsUser = inboxQuestions(view.project).length + waitingLanes(view).length > 0;
  if (options.arrival?.at === 'inbox' && needsUser && app.ui.dialogs.length === 0) openFirstAlert(app);
  if (view.run || options.arrival || options.missing_agent || status === 'complete') return;
  if (options.start || !(loop || hasPlan(app.model) || hasTasks(app.model))) await startRun(app, !options.start);
}

function chooseFirstTab(app: App): void {
  const { run, project } = app.view;
  if (project.loop || hasPlanToReview(app.model)) app.ui.tab = 'plan';
  const hasEnded = project.last_end !== null && project.last_end.kind !== 'planned' && project.totals.steps > 0;
  const hasSummary = hasEnded || project.status === 'complete' || Boolean(project.goals_before?.length);
  if (run || !hasSummary) return;
  app.ui.tab = 'summary';
  // Select a failed task, so the footer offers the keys for dealing with it.
  const failure = project.plan.tasks.find(hasFailed);
  if (failure) select(app, failure.id);
}

/** Returns false if the folder has no project. */
async function connect(app: App): Promise<boolean> {
  app.link = 'connecting';
  app.invalidate();
  const { client = null, warnings = [] } = (await app.inputQueue.holdDuring(app.options.connect())) ?? {};
  if (app.closed) {
    client?.close();
    return true;
  }
  app.link = client ? 'online' : 'none';
  if (app.ui.message?.text === STILL_CONNECTING) app.ui.message = null;
  if (client) await attach(app, client);
  if (warnings.length > 0) showRepairs(app, warnings);
  return client !== null;
}

async function attach(app: App, client: Client): Promise<void> {
  // When the user switches to a project with a run in progress, leave its number of workers alone.
  const asked = app.options.arrival && client.view().run ? undefined : app.options.run.max_parallel;
  // A host that replaces a dead one keeps the dead host's number of workers.
  const max_parallel = app.view.host_pid ? app.view.max_parallel : asked;
  app.client = client;
  app.fetcher.forget();
  client.subscribe((event) => {
    if (app.closed) return;
    if (event.type === 'view') onView(app, event.view);
    else if (event.type === 'journal') onJournal(app, event.entry);
    else if (event.type === 'run.ended') onRunEnded(app, event.end);
    else onLost(app);
    app.invalidate();
  });
  onView(app, client.view());
  app.invalidate();
  app.journal = [];
  const backlog = await app.send({ type: 'journal.tail', limit: JOURNAL_BACKLOG });
  const known = new Set(backlog.map((entry) => JSON.stringify(entry)));
  app.journal = [...backlog, ...app.journal.filter((entry) => !known.has(JSON.stringify(entry)))];
  if (max_parallel && max_parallel !== app.view.max_parallel)
    await app.send({ type: 'run.set_parallel', max_parallel });
}

/** Uses a dialog, because a status message would disappear at the next key or event. */
function showRepairs(app: App, warnings: string[]): void {
  app.menu({
    title: 'The project had to be repaired',
    text: warnings.join('\n\n'),
    choices: [{ key: 'c', label: 'Continue' }],
  });
}

function onLost(app: App): void {
  const wasRunning = app.view.run !== null;
  app.client = null;
  app.link = 'lost';
  app.ui.message = null;
  app.ui.changeShells.clear();
  app.watches.forget();
  onView(app, { ...app.view, project: atRest(app.view.project), run: null, panes: [] });
  if (app.ui.leaving) app.finish();
  app.inputQueue.dropRestOfLine();
  app.menu({
    title: 'The host has stopped',
    text: wasRunning
      ? 'The process that ran the workers is gone. All finished work is saved, and the interrupted tasks keep their files.'
      : 'The process that serves this project is gone. No run was going, and everything is saved.',
    choices: [
      { key: 'p', label: wasRunning ? 'Resume the run' : 'Start it again', pick: () => resume(app, wasRunning) },
      { key: 'q', label: 'Quit', pick: () => app.finish() },
    ],
  });
}

/** In a folder with no project, offers the user's other projects as well as a new goal. */
function offerProjects(app: App): void {
  const all = app.options.projects?.all() ?? [];
  if (all.length === 0) {
    askForFirstGoal(app);
    return;
  }
  const here = {
    key: 'n',
    label: 'Start a new goal in this folder',
    pick: () => askForFirstGoal(app, () => offerProjects(app)),
  };
  app.menu({
    title: 'Projects',
    text: `There is no project in ${app.options.folder.path}`,
    choices: [here, ...projectChoices(app, all)],
    wide: true,
    cancel: () => app.finish(),
  });
}

function askForFirstGoal(app: App, cancel: () => void = () => app.finish()): void {
  const { folder } = app.options;
  const create = async (goal: string, git_init: boolean): Promise<void> => {
    await app.inputQueue.holdDuring(app.options.create(goal, { git_init }));
    app.runAction(() => enter(app));
  };
  app.prompt({
    title: 'What do you want built?',
    text: `State a goal for ${folder.path}\ncloop asks what is unclear, and shows you a plan before any work starts.`,
    example: 'Rate-limit the public API',
    cancel,
    async submit(goal) {
      if (goal === '') throw invalid('Type a goal first.');
      await create(goal, !(await app.inputQueue.holdDuring(folder.isRepository())) && (await offerGit(app)));
    },
  });
}

function offerGit(app: App): Promise<boolean> {
  return new Promise((resolve, reject) => {
    app.menu({
      title: 'This folder is not a git repository',
      text: 'In a repository, each finished task becomes a commit that you can read and revert.',
      choices: [
        { key: 'y', label: 'Run git init here', pick: () => resolve(true) },
        { key: 'n', label: 'Go on without one', pick: () => resolve(false) },
      ],
      cancel: () => reject(invalid('')),
    });
  });
}
