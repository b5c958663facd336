/** Routes a key or a paste to the pane being typed in, the open dialog or the main screen. */

import type { KeyInput } from '../adapter/input.ts';
import { modeOf } from '../keys/mode.ts';
import { type ActionId, BINDINGS, isMain } from '../keys/table.ts';
import { perform } from './actions.ts';
import type { App } from './app.ts';
import { type DialogAction, performInDialog, pick } from './dialogs.ts';
import { typeInto } from './fields.ts';
import { returnToReview } from './inbox.ts';
import { sendToPane } from './panes.ts';

export function onKey(app: App, key: KeyInput): unknown {
  const { ui, keymap } = app;
  const dialog = ui.dialogs.at(-1);
  const mode = modeOf(app.model);
  ui.message = null;
  const choice = dialog && 'choices' in dialog && dialog.choices.find((each) => each.key === key.name);
  if (choice) return pick(app, dialog, choice);
  const binding = keymap.bindingFor(mode, key.name);
  if (binding) return dispatch(app, binding.id);
  if (mode === 'typing' && ui.typing) return sendToPane(app, ui.typing, key);
  if (dialog && key.text) return typeInto(app, dialog, key.text);
  // Esc and a letter typed in quick succession arrive as Alt with that letter.
  if (/^alt\+.$/.test(key.name) && ['main', 'history', 'menu', 'review'].includes(mode)) {
    onKey(app, { ...key, name: 'escape' });
    return onKey(app, { ...key, name: key.name.slice(-1) });
  }
  return undefined;
}

export function onPaste(app: App, text: string): void {
  const { dialogs, typing } = app.ui;
  const dialog = dialogs.at(-1);
  if (dialog) typeInto(app, dialog, text);
  else if (typing) sendToPane(app, typing, { type: 'paste', text });
  else app.say('Nothing here takes text, so the paste was ignored.', 'warning');
}

/** Performs an action, whether its key was pressed or its name clicked. */
export function dispatch(app: App, id: ActionId): unknown {
  const dialog = app.ui.dialogs.at(-1);
  const main = BINDINGS.filter(isMain).find((binding) => binding.id === id);
  if (id === 'typing.leave') return leaveTyping(app);
  if (main) return !dialog && perform(app, main.id);
  return dialog && performInDialog(app, dialog, id as DialogAction);
}

export function leaveTyping(app: App): void {
  const { ui } = app;
  ui.typing = null;
  if (!ui.zoomed) ui.focus = 'tasks';
  returnToReview(app);
}
