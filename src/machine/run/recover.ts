import type { SavedWork } from '../../state/model/run/saved-work.ts';
import { salvageAttempt } from '../../state/model/transitions/attempt.ts';
import { pauseAfterCrash, recordCrash } from '../../state/model/transitions/run.ts';
import { closeAbandonedRequests } from '../../state/model/transitions/spending.ts';
import { resolveLanding } from '../landing/record.ts';
import { refOf } from '../landing/shelf.ts';
import type { Ports } from '../ports.ts';

export type RecoveryPorts = Pick<Ports, 'store' | 'repository' | 'sweep' | 'now'>;

/**
 * Reconciles the saved project with git and the running processes after a crash. It can itself be interrupted and
 * repeated.
 */
export async function recover(ports: RecoveryPorts): Promise<void> {
  const { store, repository } = ports;
  const lastSavedAt = new Date(store.project().updated_at);
  // Only the first sweep can tell when the processes ended, so that is saved before anything else can fail.
  store.update(recordCrash, await ports.sweep(), lastSavedAt);
  store.update(closeAbandonedRequests);
  const inPlace = store.project().progress.find(({ attempt, place }) => attempt && place === 'checkout');
  if (inPlace) store.undoSettings(endOf(inPlace));
  await repository.recover();
  await resolveLanding(ports);
  for (const saved of store.project().progress) await salvage(ports, saved);

  store.update(pauseAfterCrash);
}

function endOf({ attempt }: SavedWork): Date | null {
  return attempt?.ended_at ? new Date(attempt.ended_at) : null;
}

async function salvage({ store, repository }: RecoveryPorts, saved: SavedWork): Promise<void> {
  if (!saved.attempt) return;
  const ref = refOf(store.project(), saved);
  const { change, notes, uncommittable } = await repository.salvage(ref, saved.attempt.mark, endOf(saved));
  store.update(salvageAttempt, saved, change, [notes, uncommittable ?? []].flat());
}
