import { invalid } from '../../../state/model/common/errors.ts';
import { plural } from '../../../state/model/common/text.ts';
import { openQuestions, type Project } from '../../../state/model/project.ts';
import { optionsOf, type Question } from '../../../state/model/run/question.ts';
import type { CommentDialog, InboxDialog } from '../dialog.ts';
import { newField } from '../draw/field.ts';
import { hasDiff, lineComments, reviewKey, unsentComments } from '../review.ts';
import { inboxQuestions, nextWaitingLane } from '../selectors.ts';
import { alertsElsewhere } from '../views/inbox.ts';
import type { App } from './app.ts';
import { typeTo } from './panes.ts';
import { showAlertsElsewhere } from './projects.ts';
import { openReview } from './review.ts';
import type { MessageCommand } from './send.ts';

/** Goes to the first thing that needs the user: a question, a worker waiting in its pane, or another project. */
export function openFirstAlert(app: App): void {
  const [open] = openQuestions(app.view.project);
  const lane = nextWaitingLane(app);
  if (!open && lane) typeTo(app, lane.pane);
  else if (!open && alertsElsewhere(app).length > 0) showAlertsElsewhere(app);
  else openInbox(app, open ?? inboxQuestions(app.view.project)[0]);
}

/** Opens a question with its earlier answer selected, or else the recommended one. */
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
  const inbox = inboxQuestions(app.view.project);
  const next = inbox[inbox.findIndex(({ id }) => id === dialog.id) + by];
  if (!next && by === 1 && alertsElsewhere(app).length > 0) {
    showAlertsElsewhere(app);
    return;
  }
  if (!next) throw invalid(`This is the ${by === 1 ? 'last' : 'first'} question.`);
  app.close(dialog);
  openInbox(app, next);
}

/** Sends `text`, or by default the selected or typed answer. An empty answer skips the question. */
export function answer(app: App, dialog: InboxDialog, text?: string): Promise<void> {
  const chosen = optionsOf(shownQuestion(app, dialog))[dialog.index] ?? dialog.field.text.trim();
  return settle(app, dialog, { type: 'question.answer', id: dialog.id, text: text ?? chosen });
}

export async function approve(app: App, dialog: InboxDialog): Promise<void> {
  const send = (): Promise<void> => settle(app, dialog, { type: 'question.approve', id: dialog.id });
  const unsent = unsentComments(app.ui.reviews.get(reviewKey(app.view.project, dialog.id))).length;
  if (unsent === 0) return send();
  // Order and keys are chosen so that neither Enter nor a repeated approve key drops the comments.
  app.menu({
    title: `Approve, and drop ${plural(unsent, 'unsent comment')}?`,
    text: 'Comments reach the worker only when you reject the change.',
    choices: [
      { key: 'b', label: 'Back to the review' },
      { key: 'n', label: 'Reject it, and send them', pick: () => reject(app, dialog) },
      { key: 'a', label: 'Approve it without them', pick: send },
    ],
  });
}

/** Asks for a comment, then rejects. A tool is rejected at once, since no worker would read the comment. */
export async function reject(app: App, dialog: InboxDialog): Promise<void> {
  if (shownQuestion(app, dialog).topic === 'tool')
    return settle(app, dialog, { type: 'question.reject', id: dialog.id });
  if (hasDiff(shownQuestion(app, dialog))) {
    const field = newField(openReview(app).review.drafts.get(null) ?? '', true);
    return app.open({ kind: 'comment', line: null, field });
  }
  app.prompt({
    title: 'Reject the change',
    text: 'Your comment goes to the worker as the reason for its next attempt.',
    example: 'What should be different?',
    submit: (comment) => settle(app, dialog, { type: 'question.reject', id: dialog.id, comment }),
  });
}

/** Sends the overall comment and the line comments together. All are kept if the host refuses. */
export async function sendRejection(app: App, editor: CommentDialog): Promise<void> {
  const { review, diff } = openReview(app);
  const dialog = app.ui.dialogs.find((each) => each.kind === 'inbox');
  const comment = editor.field.text.trim();
  app.close(editor);
  if (comment) review.drafts.set(null, comment);
  else review.drafts.delete(null);
  const draft = [...review.drafts.keys()].find((line) => line !== null);
  if (draft !== undefined) {
    review.line = draft;
    const [edit, drop] = [app.keymap.label('review.comment'), app.keymap.label('review.delete')];
    throw invalid(`Not sent: this line has a draft. Press ${edit} to finish it, or ${drop} to delete it.`);
  }
  const comments = lineComments(diff, review);
  if (dialog) await settle(app, dialog, { type: 'question.reject', id: dialog.id, comment, comments });
}

/** Closes a question that was withdrawn or settled by another client, and shows the user their unsent comments. */
export function followInbox(app: App, before: Project): void {
  const typed = app.ui.dialogs.flatMap((each) => (each.kind === 'comment' && each.field.text.trim()) || []);
  closeIfSettled(app, before);
  const unsent = app.ui.dialogs.some(({ kind }) => kind === 'comment') ? [] : typed;
  const { project } = app.view;
  const open = new Set(openQuestions(project).map(({ id }) => reviewKey(project, id)));
  for (const [key, review] of app.ui.reviews) {
    if (open.has(key) || ![before, project].some((each) => key.startsWith(reviewKey(each, '')))) continue;
    unsent.push(...unsentComments(review));
    app.ui.reviews.delete(key);
  }
  if (unsent.length === 0) return;
  // Use a dialog, so that the user can still read and copy what they wrote.
  app.inputQueue.dropRestOfLine();
  app.menu({
    title: 'Your comments were not sent',
    text: ['The change that they are about no longer waits for approval.', ...unsent].join('\n\n'),
    choices: [{ key: 'c', label: 'Continue' }],
    anyGoal: true,
  });
}

function closeIfSettled(app: App, before: Project): void {
  const dialog = app.ui.dialogs.find((each) => each.kind === 'inbox');
  if (!dialog) return;
  const [was, is] = [before, app.view.project].map((project) =>
    inboxQuestions(project).find(({ id }) => id === dialog.id),
  );
  if (is && (is.status === 'open' || was?.status !== 'open')) return;
  app.ui.dialogs.length = app.ui.dialogs.indexOf(dialog);
  app.inputQueue.dropRestOfLine();
  app.say('That question no longer needs an answer.');
}

async function settle(app: App, dialog: InboxDialog, command: MessageCommand): Promise<void> {
  const inbox = inboxQuestions(app.view.project);
  const index = inbox.findIndex(({ id }) => id === dialog.id);
  const next = [...inbox.slice(index + 1), ...inbox.slice(0, index)].find(({ status }) => status === 'open');
  app.close(dialog);
  openInbox(app, next);
  const following = app.ui.dialogs.at(-1);
  // Check before sending: the answer may finish the run, and then its end should be shown instead of "Saved".
  const hadNoRun = !app.view.run;
  const key = reviewKey(app.view.project, dialog.id);
  const review = app.ui.reviews.get(key);
  app.ui.reviews.delete(key);
  try {
    await app.send(command);
    if (hadNoRun) app.say(`Saved. Press ${app.keymap.label('run.toggle')} to run.`);
  } catch (error) {
    if (review) app.ui.reviews.set(key, review);
    if (next && following) app.close(following);
    if (inboxQuestions(app.view.project).some(({ id }) => id === dialog.id)) app.open(dialog);
    throw error;
  }
}

/** Reopens the review that a shell was opened from. Returns false if there is none, or it has since been settled. */
export function returnToReview(app: App): boolean {
  const { ui } = app;
  if (!ui.reviewToResume) return false;
  const { question: id, tab, zoomed } = ui.reviewToResume;
  Object.assign(ui, { reviewToResume: null, tab, zoomed, focus: 'tasks' });
  const question = openQuestions(app.view.project).find((each) => each.id === id);
  openInbox(app, question);
  return question !== undefined;
}
