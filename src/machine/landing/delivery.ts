/** Delivers landed work to the user's branch, and records in the project what is still waiting. */

import { failed } from '../../state/model/common/errors.ts';
import { recordDelivery } from '../../state/model/transitions/landing.ts';
import { landCommand } from '../../state/model/views/status.ts';
import type { Delivered, Pending, Ports } from '../ports.ts';

type DeliveryPorts = Pick<Ports, 'store' | 'repository'>;

const NOTHING: Delivered = { committed: true, commits: [], obstacle: null };

/**
 * This is where a run's commits reach the user's branch. Work that is left waiting goes there with `cloop land`, through
 * `Delivery.land` in the git provider.
 */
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

/**
 * Throws if work is waiting. With `like`, only if that work is delivered the other way (as commits, or uncommitted).
 */
export async function requireLanded(ports: DeliveryPorts, like?: Pick<Pending, 'committed'>): Promise<void> {
  const { commits, committed } = await pending(ports);
  if (commits.length === 0 || committed === like?.committed) return;
  const where = committed ? ` on ${ports.store.project().branch}` : '';
  throw failed(`Finished work still waits${where}. Bring it over first: ${landCommand(ports.store.project())}`);
}
