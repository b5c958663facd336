import { invalid } from '../../../state/model/errors.ts';
import { openQuestions, type Project } from '../../../state/model/project.ts';
import { optionsOf, type Question } from '../../../state/model/question.ts';
import type { InboxDialog } from '../dialog.ts';
import { newField } from '../draw/field.ts';
import { inboxOf, waitingLanes } from '../selectors.ts';
import type { App } from './app.ts';
import { typeTo } from './panes.ts';
import type { Order } from './report.ts';

/** At the first thing that waits, which may be a worker at a dialog of its own. */
export function openFirstCall(app: App): void {
  const [open] = openQuestions(app.view.project);
  const [lane] = waitingLanes(app.view);
  if (!open && lane) typeTo(app, lane.pane);
  else openInbox(app, open ?? inboxOf(app.view.project)[0]);
}

/** With the earlier answer chosen, or else the recommended one. */
export function openInbox(app: App, question: Question | undefined): void {
  if (!question) return;
  const options = optionsOf(question);
  const given = question.status === 'open' ? (question.recommended ?? options[0] ?? '') : question.answer;
  const index = options.includes(given) ? options.indexOf(given) : options.length;
  app.open({
    kind: 'inbox',
    id: question.id,
    index,
    field: newField(index < options.length ? '' : given, true),
    top: 0,
  });
}

export function shownQuestion(app: App, dialog: InboxDialog): Question {
  const question = app.view.project.questions.find(({ id }) => id === dialog.id);
  if (!question) throw invalid('That question no longer needs an answer.');
  return question;
}

export function stepInbox(app: App, dialog: InboxDialog, by: 1 | -1): void {
  const inbox = inboxOf(app.view.project);
  const next = inbox[inbox.findIndex(({ id }) => id === dialog.id) + by];
  if (!next) throw invalid(`This is the ${by === 1 ? 'last' : 'first'} question.`);
  app.close(dialog);
  openInbox(app, next);
}

/** An empty text skips. */
export function answer(app: App, dialog: InboxDialog, text?: string): Promise<void> {
  const chosen = optionsOf(shownQuestion(app, dialog))[dialog.index] ?? dialog.field.text.trim();
  return settle(app, dialog, { type: 'question.answer', id: dialog.id, text: text ?? chosen });
}

export function approve(app: App, dialog: InboxDialog): Promise<void> {
  return settle(app, dialog, { type: 'question.approve', id: dialog.id });
}

/** A tool has no worker waiting to hear why. */
export async function reject(app: App, dialog: InboxDialog): Promise<void> {
  if (shownQuestion(app, dialog).topic === 'tool')
    return settle(app, dialog, { type: 'question.reject', id: dialog.id });
  app.prompt({
    title: 'Reject the change',
    text: 'Your comment goes to the worker as the reason for its next attempt.',
    example: 'What should be different?',
    submit: (comment) => settle(app, dialog, { type: 'question.reject', id: dialog.id, comment }),
  });
}

/** Closes a question that another client settled, or that was withdrawn. */
export function followInbox(app: App, before: Project): void {
  const dialog = app.ui.dialogs.find((each) => each.kind === 'inbox');
  if (!dialog) return;
  const [was, is] = [before, app.view.project].map((project) => inboxOf(project).find(({ id }) => id === dialog.id));
  if (is && (is.status === 'open' || was?.status !== 'open')) return;
  app.ui.dialogs.length = app.ui.dialogs.indexOf(dialog);
  app.gate.swallowBurst();
  app.say('That question no longer needs an answer.');
}

async function settle(app: App, dialog: InboxDialog, order: Order): Promise<void> {
  const inbox = inboxOf(app.view.project);
  const index = inbox.findIndex(({ id }) => id === dialog.id);
  const next = [...inbox.slice(index + 1), ...inbox.slice(0, index)].find(({ status }) => status === 'open');
  app.close(dialog);
  openInbox(app, next);
  const following = app.ui.dialogs.at(-1);
  // The answer may be all that a run still needed, and then its end is the news.
  const atRest = !app.view.run;
  try {
    await app.send(order);
    if (atRest) app.say(`Saved. Press ${app.keymap.label('run.toggle')} to run.`);
  } catch (error) {
    if (next && following) app.close(following);
    if (inboxOf(app.view.project).some(({ id }) => id === dialog.id)) app.open(dialog);
    throw error;
  }
}
