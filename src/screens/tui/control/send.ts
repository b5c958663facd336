import type { Command, Done, ResultOf } from '../../../machine/protocol.ts';
import type { App } from './app.ts';

/** The commands whose result is a message for the user. */
export type MessageCommand = {
  [Type in Command['type']]: ResultOf<Type> extends Done ? Extract<Command, { type: Type }> : never;
}[Command['type']];

/** Sends a command and shows its message. `next` adds a hint for the key that undoes it or starts the run. */
export async function sendAndShow(app: App, command: MessageCommand, next?: 'undo' | 'run'): Promise<void> {
  const { message } = await app.send(command);
  const sentence = /[.!?]$/.test(message) ? message : `${message}.`;
  const { keymap, view } = app;
  if (next === 'undo') app.say(`${sentence} Press ${keymap.label('plan.undo')} to undo.`);
  else app.say(next === 'run' && !view.run ? `${sentence} Press ${keymap.label('run.toggle')} to run.` : sentence);
}
