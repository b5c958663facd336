/** Asks the user to trust the repository's settings, which can change while the workbench is open, as on `git pull`. */
import { CloopError } from '../../../state/model/common/errors.ts';
import type { Answer } from '../dialog.ts';
import type { App } from './app.ts';

export function isUnconfirmed(error: unknown): boolean {
  return error instanceof CloopError && error.kind === 'unconfirmed';
}

/** Builds the question that lists what needs confirming. `again` is called after a yes. */
export async function trustQuestion(
  app: App,
  again: () => unknown,
): Promise<Required<Pick<Answer, 'title' | 'text' | 'choices'>>> {
  const { text, digest } = await app.send({ type: 'trust.pending' });
  const confirm = async (): Promise<void> => {
    try {
      await app.send({ type: 'trust.confirm', digest });
    } catch (error) {
      if (!(error instanceof CloopError) || (await app.send({ type: 'trust.pending' })).digest === digest) throw error;
      // Nothing was confirmed, so the host refuses `again` too, and the user is asked about the changed files.
      app.say('The files changed while you were reading, so nothing was confirmed.', 'warning');
    }
    app.runAction(again);
  };
  const choices = [
    { key: 'y', label: 'Use all of that', pick: confirm },
    { key: 'n', label: 'Not now' },
  ];
  return { title: 'Do you trust this?', text, choices };
}

/** Runs `act`. If the host refuses because of unconfirmed settings, asks the user and retries after a yes. */
export async function withTrust(app: App, act: () => Promise<unknown>): Promise<void> {
  try {
    await act();
  } catch (error) {
    if (!isUnconfirmed(error)) throw error;
    const question = await trustQuestion(app, () => withTrust(app, act));
    app.inputQueue.dropRestOfLine();
    app.open({ ...question, kind: 'answer', top: 0 });
  }
}
