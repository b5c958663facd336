import { requireLanded } from '../../machine/landing/delivery.ts';
import { clearCheckout } from '../../machine/landing/shelf.ts';
import type { ProjectSettings } from '../../state/model/project.ts';
import { archiveProject } from '../../state/model/transitions/goal.ts';
import type { Host } from '../host.ts';

/**
 * Archives the project and starts a fresh one. Unfinished work is shelved first, or it would pass for the user's own
 * edits.
 */
export async function startOver(host: Host, settings: ProjectSettings): Promise<void> {
  const providers = await host.providers();
  const { ports, git } = await providers.wiring();
  const { branch } = host.store.project();
  await requireLanded(ports);
  if (branch) await git.delivery(branch).forgetIfDelivered();
  await clearCheckout(ports);
  host.store.update(archiveProject, settings, new Date());
}
