/** Updates the workbench on events from the host. */

import type { View } from '../../../machine/protocol.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { openQuestions, type RunEnd } from '../../../state/model/project.ts';
import type { JournalEntry } from '../../../state/model/run/journal.ts';
import { withoutCommand } from '../../words.ts';
import type { Dialog } from '../dialog.ts';
import { billingOf, hasPlan, isAnswered, selectedIndex, selectedTask } from '../selectors.ts';
import { alertsOf } from '../views/inbox.ts';
import { hasPlanToReview } from '../views/plan-review.ts';
import type { App } from './app.ts';
import { followInbox, openInbox, returnToReview } from './inbox.ts';
import { select, showTab } from './navigate.ts';

const JOURNAL_LIMIT = 1000;

export function onView(app: App, view: View): void {
  const { ui, view: before } = app;
  app.view = view;
  ui.selectedIndex = selectedIndex(app.model);
  ui.selected = selectedTask(app.model)?.id ?? null;
  const isNewGoal = view.project.id !== before.project.id;
  if (isNewGoal) resetForNewGoal(app);
  if (isNewGoal && before.run) followQueue(app);
  if (isWorking(view) && (isNewGoal || !isWorking(before)) && ['details', 'summary', 'plan'].includes(ui.tab))
    showTab(app, view.project.loop ? 'plan' : 'terminal');
  followLoop(app, before);
  followShells(app, before);
  followPanes(app, before);
  followInbox(app, before.project);

  const known = new Set(alertsOf({ view: before }).map(({ id }) => id));
  const alert = alertsOf({ view }).find(({ id }) => !known.has(id));
  if (!alert) return;
  app.announce(`${alert.who}: ${alert.text}`);
  // Open a clarifying question at once: before there is a plan, nothing else on screen needs the keyboard.
  const clarifying = openQuestions(view.project).find(({ topic }) => topic === 'clarify');
  if (clarifying && !hasPlan({ view }) && ui.dialogs.length === 0 && !ui.typing) openInbox(app, clarifying);
}

export function onJournal(app: App, entry: JournalEntry): void {
  app.journal = [...app.journal.slice(1 - JOURNAL_LIMIT), entry];
  if (entry.type === 'notice' && entry.level === 'warning') app.say(entry.message, 'warning');
  if (entry.type === 'run.started' && entry.billing && !app.ui.message) app.say(billingOf(app.model));
}

export function onRunEnded(app: App, end: RunEnd): void {
  const { ui } = app;
  if (ui.leaving) {
    app.finish({ farewell: end.kind === 'paused' ? 'The run is paused. Pick it up with: cloop tui' : end.message });
    return;
  }
  app.announce(withoutCommand(end.message));
  if (isAnswered(app.view.project)) showTab(app, 'summary');
  if (end.kind === 'planned' && hasPlanToReview(app.model)) showTab(app, 'plan');
  const live = ui.tab === 'terminal' || (ui.tab === 'plan' && end.kind === 'complete' && app.model.supervised);
  const watching = live && !ui.typing && !ui.search && ui.paneTops.size === 0;
  if (!watching || end.kind === 'paused' || end.kind === 'planned') return;
  Object.assign(ui, { focus: 'tasks', zoomed: false });
  showTab(app, 'summary');
}

function isWorking({ run, project }: View): boolean {
  return run !== null && (project.phase === 'execute' || project.phase === 'verify');
}

/** Clears all state about tasks, because the new goal reuses their ids. */
function resetForNewGoal(app: App): void {
  const selected = app.view.project.plan.tasks[0]?.id ?? null;
  const { ui } = app;
  Object.assign(ui, { selected, selectedIndex: 0, listTop: 0, filter: '', search: null, tabTop: null, reopened: null });
  ui.history = { version: null, mark: null };
  app.fetcher.forget();
  // A shell belongs to no goal, so do not interrupt a user who is typing in one.
  if (app.view.panes.some(({ id, kind }) => kind === 'shell' && id === ui.typing)) return;
  if (ui.typing) app.inputQueue.dropRestOfLine();
  Object.assign(ui, { focus: 'tasks', zoomed: false, pane: null, typing: null });
  ui.paneTops.clear();
  showTab(app, 'details');
}

/** Closes task dialogs when the run moves on to a queued goal: their ids would now refer to other tasks. */
function followQueue(app: App): void {
  const { ui } = app;
  const stays = (dialog: Dialog): boolean => dialog.kind === 'help' || 'anyGoal' in dialog;
  if (!ui.dialogs.every(stays)) app.inputQueue.dropRestOfLine();
  ui.dialogs = ui.dialogs.filter(stays);
  ui.answer = null;
  app.say(`That goal is complete. Next: ${oneLine(app.view.project.goal, 200)}`, 'good');
}

/** In supervisor mode, moves the selection to each new task if the previous newest task was selected. */
function followLoop(app: App, before: View): void {
  const [was, is] = [before, app.view].map(({ project }) => project.plan.tasks.at(-1)?.id);
  const watching = app.ui.selected === was && !app.ui.typing && app.ui.dialogs.length === 0;
  if (app.view.project.loop && is !== undefined && watching) select(app, is);
}

/**
 * Warns when the workspace of an open shell passes to another task. Workspaces are reused, and the shell stays in it.
 */
function followShells(app: App, before: View): void {
  for (const { id, kind, task_id } of app.view.panes) {
    const was = kind === 'shell' && before.panes.find((pane) => pane.id === id);
    if (!was || was.task_id === task_id) continue;
    const news =
      task_id === null
        ? `#${was.task_id} has left your shell's workspace`
        : `#${task_id} now works in your shell's workspace`;
    app.say(`${news}.${task_id === null ? ' The next task there resets it.' : ''}`, 'warning');
  }
}

/** Takes the keyboard back when the pane being typed in ends, and makes a restarted pane follow its output again. */
function followPanes(app: App, before: View): void {
  const { ui, view } = app;
  const isLive = ({ panes }: View, id: string): boolean => panes.some((pane) => pane.id === id && pane.live);
  for (const id of ui.paneTops.keys()) if (isLive(view, id) && !isLive(before, id)) ui.paneTops.delete(id);
  if (!ui.typing || isLive(view, ui.typing)) return;
  Object.assign(ui, { typing: null, focus: 'tasks' });
  app.inputQueue.dropRestOfLine();
  if (!returnToReview(app)) app.say('That terminal has ended, so the keyboard is back.');
}
