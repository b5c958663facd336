import type { LandingIntent } from '../../state/model/project.ts';
import { cancelLanding, finishLanding } from '../../state/model/transitions/landing.ts';
import type { Ports } from '../ports.ts';

const trailerOf = (landing: LandingIntent): string => `Cloop-Landing: ${landing.id}`;

export function trailersOf(landing: LandingIntent): string[] {
  return [`Cloop-Task: ${landing.task_id}`, `Cloop-Proof: ${landing.proof}`, trailerOf(landing)];
}

/** Finishes an interrupted landing. It took place exactly if git holds a commit with its trailer. */
export async function resolveLanding(ports: Pick<Ports, 'store' | 'now' | 'repository'>): Promise<void> {
  const { landing, branch } = ports.store.project();
  if (!landing) return;
  const found = await ports.repository.findLanding(trailerOf(landing), branch);
  if (found) ports.store.update(finishLanding, landing, found.commit, ports.now());
  else ports.store.update(cancelLanding);
}
