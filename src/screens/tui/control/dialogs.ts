/** What each key does while a dialog is open. */

import { CloopError } from '../../../state/model/common/errors.ts';
import { optionsOf } from '../../../state/model/run/question.ts';
import { FORM_FIELDS } from '../../task-form.ts';
import type { AnswerDialog, Choice, Dialog, MenuDialog, PromptDialog } from '../dialog.ts';
import { clamp } from '../draw/geometry.ts';
import { modeOf } from '../keys/mode.ts';
import type { ActionId, ActionIn, MainAction } from '../keys/table.ts';
import { dialogPanel } from '../views/dialogs/index.ts';
import { paletteMatches } from '../views/dialogs/palette.ts';
import { layoutOf } from '../views/layout.ts';
import { perform } from './actions.ts';
import type { App } from './app.ts';
import { editField, FIELD_ACTIONS, moveInField, typeInto } from './fields.ts';
import { answer, approve, reject, sendRejection, shownQuestion, stepInbox } from './inbox.ts';
import { choose, dismissAnswer } from './model-call.ts';
import { cancelForm, saveForm } from './plan.ts';
import { dismissComment, moveCursor, pageReview, REVIEW_ACTIONS, saveComment, scrollReview } from './review.ts';
import { pickWorkerInForm } from './workers.ts';

export type DialogAction = Exclude<ActionId, MainAction | 'typing.leave'>;

const PAGE = 10;

export function performInDialog(app: App, dialog: Dialog, id: DialogAction): unknown {
  if (isReviewAction(id)) return REVIEW_ACTIONS[id](app);
  switch (id) {
    case 'dialog.accept':
      return accept(app, dialog);
    case 'dialog.cancel':
    case 'pager.close':
      return cancel(app, dialog);
    case 'dialog.interrupt':
      cancel(app, dialog);
      return dialog.kind === 'inbox' && app.view.run && perform(app, 'run.toggle');
    case 'dialog.down':
    case 'pager.down':
      return moveInField(app, dialog, 1) || moveInDialog(app, dialog, 1);
    case 'dialog.up':
    case 'pager.up':
      return moveInField(app, dialog, -1) || moveInDialog(app, dialog, -1);
    case 'dialog.page_down':
      return page(app, dialog, 1);
    case 'dialog.page_up':
      return page(app, dialog, -1);
    case 'step.next':
      return step(app, dialog, 1);
    case 'step.previous':
      return step(app, dialog, -1);
    case 'question.skip':
      return dialog.kind === 'inbox' && answer(app, dialog, '');
    case 'approval.approve':
      return dialog.kind === 'inbox' && approve(app, dialog);
    case 'approval.reject':
      return dialog.kind === 'inbox' && reject(app, dialog);
    case 'form.save':
      return dialog.kind === 'form' && saveForm(app, dialog);
    default:
      return editField(app, dialog, FIELD_ACTIONS[id]);
  }
}

function isReviewAction(id: DialogAction): id is ActionIn<'review'> {
  return id in REVIEW_ACTIONS;
}

export function pick(app: App, menu: MenuDialog | AnswerDialog, choice: Choice | undefined): unknown {
  if (menu.kind === 'answer') return choose(app, menu, choice);
  app.close(menu);
  return choice?.pick?.();
}

/**
 * One click picks a menu or palette item, and an inbox option takes two. A form field is only focused, unless it has a
 * list.
 */
export function clickItem(app: App, dialog: Dialog, index: number): unknown {
  if (dialog.kind === 'answer') return pick(app, dialog, dialog.choices[index]);
  if (!('index' in dialog)) return undefined;
  const again = dialog.index === index;
  dialog.index = index;
  if (dialog.kind === 'inbox') return again && index < lastIndex(app, dialog) && accept(app, dialog);
  return (dialog.kind !== 'form' || FORM_FIELDS[index]?.listsWorkers) && accept(app, dialog);
}

/** Scrolls a dialog that shows text, or moves the selection in one that shows a list. */
export function scrollDialog(app: App, dialog: Dialog, by: number): void {
  if (modeOf(app.model) === 'review' || (dialog.kind === 'comment' && dialog.line === null)) {
    scrollReview(app, by);
    return;
  }
  if (!('top' in dialog)) {
    moveInDialog(app, dialog, by);
    return;
  }
  const { top = 0, shown = 0, total = 0 } = dialogPanel(app.model, layoutOf(app.model).body)?.frame?.scroll ?? {};
  dialog.top = clamp(top + by, 0, total - shown);
}

export function cancel(app: App, dialog: Dialog): void {
  if (dialog.kind === 'form') {
    cancelForm(app, dialog);
    return;
  }
  if (dialog.kind === 'answer') dismissAnswer(app, dialog);
  else if (dialog.kind === 'comment') dismissComment(app, dialog);
  else app.close(dialog);
  if (dialog.kind === 'find') dialog.changed?.('');
  if ('cancel' in dialog) dialog.cancel?.();
}

function accept(app: App, dialog: Dialog): unknown {
  switch (dialog.kind) {
    case 'menu':
      return pick(app, dialog, dialog.choices[dialog.index]);
    case 'prompt':
      return submit(app, dialog);
    case 'find':
      app.close(dialog);
      return dialog.submit?.(dialog.field.text);
    case 'palette': {
      const command = paletteMatches(app.model, dialog.field.text)[dialog.index];
      if (command) app.close(dialog);
      return command && perform(app, command.id);
    }
    case 'answer':
      return dialog.offer ? app.say('Press y to apply it or n to discard it.') : dismissAnswer(app, dialog);
    case 'help':
    case 'evidence':
      return app.close(dialog);
    case 'comment':
      return dialog.line === null ? sendRejection(app, dialog) : saveComment(app, dialog, dialog.line);
    case 'form':
      if (FORM_FIELDS[dialog.index]?.listsWorkers) return pickWorkerInForm(app, dialog);
      return FORM_FIELDS[dialog.index]?.multiline ? typeInto(app, dialog, '\n') : saveForm(app, dialog);
    case 'inbox': {
      if (modeOf(app.model) === 'question') return answer(app, dialog);
      const { keymap } = app;
      const comment =
        modeOf(app.model) === 'review' ? `, or ${keymap.label('review.comment')} to comment on the line` : '';
      return app.say(
        `Press ${keymap.label('approval.approve')} to approve or ${keymap.label('approval.reject')} to reject${comment}.`,
      );
    }
  }
}

async function submit(app: App, prompt: PromptDialog): Promise<void> {
  app.close(prompt);
  try {
    await prompt.submit(prompt.field.text.trim());
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    app.open({ ...prompt, error: error.message });
  }
}

function page(app: App, dialog: Dialog, direction: 1 | -1): void {
  if (modeOf(app.model) === 'review') pageReview(app, direction);
  else scrollDialog(app, dialog, direction * PAGE);
}

function step(app: App, dialog: Dialog, by: 1 | -1): void {
  if (dialog.kind === 'inbox') stepInbox(app, dialog, by);
  if (dialog.kind === 'form') dialog.index = (dialog.index + by + FORM_FIELDS.length) % FORM_FIELDS.length;
}

function moveInDialog(app: App, dialog: Dialog, by: number): void {
  const mode = modeOf(app.model);
  if (mode === 'review') moveCursor(app, by > 0 ? 1 : -1);
  else if ('top' in dialog && mode !== 'question') scrollDialog(app, dialog, by);
  else if ('index' in dialog) dialog.index = clamp(dialog.index + by, 0, lastIndex(app, dialog));
}

function lastIndex(app: App, dialog: Extract<Dialog, { index: number }>): number {
  switch (dialog.kind) {
    case 'menu':
      return dialog.choices.length - 1;
    case 'palette':
      return paletteMatches(app.model, dialog.field.text).length - 1;
    case 'form':
      return FORM_FIELDS.length - 1;
    case 'inbox':
      return optionsOf(shownQuestion(app, dialog)).length;
  }
}
