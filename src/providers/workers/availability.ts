import { BACKENDS, type Backend, backendOf, type Config } from '../../state/model/config.ts';
import { type Located, locateCommand } from '../clis/executable.ts';
import { isCli, locateCli } from '../clis/index.ts';

export const WORKER_NAMES = BACKENDS.filter((backend) => isCli(backend) || backend === 'command').join(', ');

export function locateWorker(config: Config, backend: Backend, root: string): Located {
  if (backend === 'command') return locateCommand(config, 'worker', root);
  if (isCli(backend)) return locateCli(config, backend, root);
  const fix = `Set worker.backend in .cloop/config.yaml, or the task's worker, to one of: ${WORKER_NAMES}.`;
  return { problem: `${backend} can supervise but cannot be a worker. ${fix}` };
}

/** Why the project's worker cannot run, and how to get one. Null if it can. */
export function missingAgent(config: Config, root: string): string | null {
  const located = locateWorker(config, backendOf(config, 'worker'), root);
  return 'problem' in located ? located.problem : null;
}
