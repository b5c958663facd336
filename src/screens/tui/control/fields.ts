/** Editing the text field of the open dialog. */

import { optionsOf } from '../../../state/model/run/question.ts';
import type { Dialog } from '../dialog.ts';
import { erase, type Field, insert, MOTION, move, moveRow } from '../draw/field.ts';
import { modeOf } from '../keys/mode.ts';
import type { ActionIn } from '../keys/table.ts';
import { dialogWidth, GUTTER } from '../views/dialogs/box.ts';
import { LABEL_WIDTH } from '../views/dialogs/form.ts';
import type { App } from './app.ts';
import { shownQuestion } from './inbox.ts';
import { openReview } from './review.ts';

export const FIELD_ACTIONS: Record<ActionIn<'field'>, (field: Field) => Field> = {
  'field.left': (field) => move(field, MOTION.left),
  'field.right': (field) => move(field, MOTION.right),
  'field.word_left': (field) => move(field, MOTION.wordLeft),
  'field.word_right': (field) => move(field, MOTION.wordRight),
  'field.start': (field) => move(field, MOTION.lineStart),
  'field.end': (field) => move(field, MOTION.lineEnd),
  'field.erase_left': (field) => erase(field, MOTION.left),
  'field.erase_right': (field) => erase(field, MOTION.right),
  'field.erase_word_left': (field) => erase(field, MOTION.wordLeft),
  'field.erase_word_right': (field) => erase(field, MOTION.wordRight),
  'field.erase_start': (field) => erase(field, MOTION.lineStart),
  'field.erase_end': (field) => erase(field, MOTION.lineEnd),
  'field.newline': (field) => insert(field, '\n'),
};

export function typeInto(app: App, dialog: Dialog, text: string): void {
  editField(app, dialog, (field) => insert(field, text));
}

export function editField(app: App, dialog: Dialog, edit: (field: Field) => Field): void {
  const before = fieldOf(app, dialog);
  if (!before) return;
  const field = edit(before);
  if (dialog.kind === 'form') dialog.fields[dialog.index] = field;
  else if ('field' in dialog) dialog.field = field;
  if (field.text === before.text) return;
  if ('error' in dialog) dialog.error = null;
  if (dialog.kind === 'find') dialog.changed?.(field.text);
  if (dialog.kind === 'palette') dialog.index = 0;
  if (dialog.kind === 'inbox') dialog.index = optionsOf(shownQuestion(app, dialog)).length;
}

/** Moves the cursor one row. Returns false if no field has the cursor, or it is already on the first or last row. */
export function moveInField(app: App, dialog: Dialog, by: 1 | -1): boolean {
  const field = fieldOf(app, dialog);
  if (!field || dialog.kind === 'palette' || dialog.kind === 'find') return false;
  if (dialog.kind === 'inbox' && dialog.index < optionsOf(shownQuestion(app, dialog)).length) return false;
  const width =
    dialog.kind === 'comment'
      ? openReview(app).fieldWidth
      : dialogWidth(app.tty.size) - (dialog.kind === 'form' ? LABEL_WIDTH : GUTTER);
  const moved = moveRow(field, by, width);
  if (moved) editField(app, dialog, () => moved);
  return moved !== null;
}

function fieldOf(app: App, dialog: Dialog): Field | undefined {
  if (dialog.kind === 'form') return dialog.fields[dialog.index];
  return 'field' in dialog && !['approval', 'review'].includes(modeOf(app.model)) ? dialog.field : undefined;
}
