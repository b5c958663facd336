import { addressKeysInUse } from '../../../state/model/config/notify.ts';
import type { Host } from '../../host.ts';
import type { Notifier } from './notifier.ts';

/**
 * Sends notifications for the host's journal entries. The sending code loads only when a run has an endpoint. Returns a
 * function that stops it, within a second.
 */
export function notifyFrom(host: Host): () => Promise<void> {
  const notifiers: Promise<Notifier | null>[] = [];
  let current: Promise<Notifier | null> | null = null;

  const unsubscribe = host.store.onJournal((entry) => {
    // Read the settings when a run starts, before a worker can edit them.
    if (entry.type === 'run.started' || (entry.type === 'run.ended' && !current)) {
      current = notifierFor(host);
      notifiers.push(current);
    }
    void current?.then((notifier) => notifier?.onEntry(entry));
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
