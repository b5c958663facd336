/** What came with the repository can change while the workbench is open, as by a `git pull`. */
import { CloopError } from '../../../state/model/common/errors.ts';
import type { Answer } from '../dialog.ts';
import type { App } from './app.ts';

export function isUnconfirmed(error: unknown): boolean {
  return error instanceof CloopError && error.kind === 'unconfirmed';
}

/** Shows what waits to be confirmed. `again` follows a yes. */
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
      // Nothing was confirmed, so `again` is refused once more, and asks about the files as they are now.
      app.say('The files changed while you were reading, so nothing was confirmed.', 'warning');
    }
    app.attempt(again);
  };
  const choices = [
    { key: 'y', label: 'Use all of that', pick: confirm },
    { key: 'n', label: 'Not now' },
  ];
  return { title: 'Do you trust this?', text, choices };
}

/** Does something, and asks first if the host refuses it for want of a confirmation. */
export async function withTrust(app: App, act: () => Promise<unknown>): Promise<void> {
  try {
    await act();
  } catch (error) {
    if (!isUnconfirmed(error)) throw error;
    const question = await trustQuestion(app, () => withTrust(app, act));
    app.gate.swallowBurst();
    app.open({ ...question, kind: 'answer', top: 0 });
  }
}
