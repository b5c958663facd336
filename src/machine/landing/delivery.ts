/** Keeps the record in step with what has, and has not, reached the user. */

import { failed } from '../../state/model/common/errors.ts';
import { recordDelivery } from '../../state/model/transitions/landing.ts';
import { landCommand } from '../../state/model/views/status.ts';
import type { Delivered, Pending, Ports } from '../ports.ts';

type DeliveryPorts = Pick<Ports, 'store' | 'repository'>;

const NOTHING: Delivered = { committed: true, commits: [], obstacle: null };

/** Only a run and `cloop land` do this. Any other command asks what is `pending`. */
export async function deliver({ store, repository }: DeliveryPorts): Promise<Delivered> {
  const { branch, beside } = store.project();
  const delivery = branch === null ? null : repository.delivery(branch);
  const delivered =
    delivery === null ? NOTHING : await (beside ? delivery.pending().then(heldBack) : delivery.deliver());
  store.update(recordDelivery, delivered);
  return delivered;
}

function heldBack(waiting: Pending): Delivered {
  return { ...waiting, obstacle: waiting.commits.length > 0 ? 'This goal has a branch of its own.' : null };
}

export async function pending({ store, repository }: DeliveryPorts): Promise<Pending> {
  const { branch } = store.project();
  return branch === null ? NOTHING : repository.delivery(branch).pending();
}

/** Throws if work waits, or with `like`, if the work that waits is to arrive in the other form. */
export async function requireLanded(ports: DeliveryPorts, like?: Pick<Pending, 'committed'>): Promise<void> {
  const { commits, committed } = await pending(ports);
  if (commits.length === 0 || committed === like?.committed) return;
  const where = committed ? ` on ${ports.store.project().branch}` : '';
  throw failed(`Finished work still waits${where}. Bring it over first: ${landCommand(ports.store.project())}`);
}
