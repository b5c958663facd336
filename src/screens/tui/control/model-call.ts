/**
 * Model calls that the user asks for. They take minutes, so the workbench stays usable and the answer is kept until the
 * user deals with it.
 */

import type { Client } from '../../../machine/protocol.ts';
import { CloopError, failed } from '../../../state/model/common/errors.ts';
import type { Answer, AnswerDialog, Choice } from '../dialog.ts';
import type { App } from './app.ts';
import { pause } from './run.ts';
import { sendAndShow } from './send.ts';
import { isUnconfirmed, trustQuestion } from './trust.ts';

export interface ModelCall {
  /** Such as `splitting task 2`. */
  doing: string;
  ask(client: Client): Promise<Answer>;
  /** The retry offered if the call fails. It restores what the user typed. */
  again?(): unknown;
}

export function callModel(app: App, call: ModelCall): void {
  const { ui, client } = app;
  if (!client) throw failed('The host has stopped, so nothing was asked.');
  const { doing, ask, again = () => callModel(app, call) } = call;
  ui.modelCall = { doing, since: new Date().toISOString() };
  app.runAction(async () => {
    const answer = await ask(client).catch((error): Answer | Promise<Answer> => {
      if (isUnconfirmed(error)) return trustQuestion(app, () => callModel(app, call));
      if (!(error instanceof CloopError)) throw error;
      const choices = [{ key: 'r', label: 'Try again', pick: again }];
      if (ui.modelCall?.cancelled) return { title: `Cancelled while ${doing}`, text: 'Nothing was changed.', choices };
      return { title: `Failed while ${doing}`, text: error.message, failed: true, choices };
    });
    const cancelled = ui.modelCall?.cancelled;
    ui.modelCall = null;
    if (app.closed) return;
    ui.answer = { ...answer, kind: 'answer', top: 0, choices: choicesFor(app, answer) };
    if (!cancelled) app.announce(answer.title);
    if (ui.dialogs.length > 0 || ui.typing || ui.search) return;
    app.inputQueue.dropRestOfLine();
    app.open(ui.answer);
  });
}

/**
 * Cancels the model call in progress. A run cannot continue without its own call, so cancelling that pauses the run.
 */
export async function cancelCall(app: App): Promise<void> {
  const { modelCall } = app.ui;
  if (modelCall) {
    modelCall.cancelled = true;
    await app.send({ type: 'supervisor.cancel' });
  } else if (app.view.run) {
    const text = 'The run is waiting for it, so ending it pauses the run. Tasks keep their files.';
    const end = { key: 'y', label: 'End it, and pause', pick: () => pause(app, 'now') };
    app.menu({ title: 'End the call?', text, choices: [end, { key: 'n', label: 'Keep waiting' }] });
  } else await sendAndShow(app, { type: 'supervisor.cancel' });
}

/** Closes the answer. An offer that was neither applied nor discarded is kept, so the user can reopen it. */
export function dismissAnswer(app: App, dialog: AnswerDialog): void {
  app.close(dialog);
  if (!dialog.offer) app.ui.answer = null;
}

export async function choose(app: App, dialog: AnswerDialog, choice: Choice | undefined): Promise<void> {
  app.close(dialog);
  app.ui.answer = null;
  try {
    await choice?.pick?.();
  } catch (error) {
    app.ui.answer = dialog;
    throw error;
  }
}

function choicesFor(app: App, { offer, choices = [] }: Answer): Choice[] {
  if (!offer) return choices;
  const apply = (): Promise<void> => sendAndShow(app, { type: 'plan.change', ...offer }, 'undo');
  return [{ key: 'y', label: 'Apply', pick: apply }, { key: 'n', label: 'Discard' }, ...choices];
}
