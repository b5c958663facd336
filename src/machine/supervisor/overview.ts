import { checkName, type ProjectCheck } from '../../state/model/plan/check.ts';
import type { Ports } from '../ports.ts';
import type { MapPorts, RepositoryMap } from './map/index.ts';

/** A first look at the repository, and the only one for a supervisor that has no tools to read with. */
export interface Overview extends RepositoryMap {
  projectChecks: string[];
}

export function lookAround(ports: Ports): Promise<Overview> {
  const { store, repository, projectChecks } = ports;
  return overviewOf(ports, store.project().goal, projectChecks(repository.userCheckout().files.dir));
}

export async function overviewOf(
  ports: MapPorts,
  goal: string,
  projectChecks: readonly ProjectCheck[],
): Promise<Overview> {
  // Loaded here, so that a run which asks no model does not pay for its parsers.
  const { mapRepository } = await import('./map/index.ts');
  const shown = projectChecks.filter(({ hidden, unless }) => !hidden && unless === undefined);
  return { ...(await mapRepository(ports, goal)), projectChecks: shown.map(checkName) };
}
