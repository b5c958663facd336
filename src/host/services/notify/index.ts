import { addressKeysInUse } from '../../../state/model/config/notify.ts';
import type { Host } from '../../host.ts';
import type { Notifier } from './notifier.ts';

/**
 * Sends notifications from the host's journal, and loads the code for that only once a run has somewhere to send them.
 * Returns the way to stop, which takes a second at most.
 */
export function notifyFrom(host: Host): () => Promise<void> {
  const notifiers: Promise<Notifier | null>[] = [];
  let current: Promise<Notifier | null> | null = null;

  const unsubscribe = host.store.onJournal((entry) => {
    // The settings are read as a run starts, before a worker could have touched them.
    if (entry.type === 'run.started' || (entry.type === 'run.ended' && !current)) {
      current = notifierFor(host);
      notifiers.push(current);
    }
    void current?.then((notifier) => notifier?.hear(entry));
    if (entry.type === 'run.ended') current = null;
  });

  return async () => {
    unsubscribe();
    await Promise.all(notifiers.map(async (notifier) => (await notifier)?.close()));
  };
}

async function notifierFor(host: Host): Promise<Notifier | null> {
  const { config, secrets } = await host.settingsAnyway();
  const variables = { ...process.env, ...secrets };
  if (addressKeysInUse(config.notify, variables).length === 0) return null;
  const { Notifier } = await import('./notifier.ts');
  return new Notifier(host, config.notify, variables);
}
