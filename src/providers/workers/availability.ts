import { type Backend, backendOf, type Config } from '../../state/model/config.ts';
import { type Located, locateCommand } from '../clis/executable.ts';

export function locateWorker(config: Config, backend: Backend, root: string): Located {
  if (backend === 'command') return locateCommand(config, 'worker', root);
  return { problem: `${backend} can supervise but cannot be a worker. Set worker.backend in .cloop/config.yaml.` };
}

/** Why the project's worker cannot run, and how to get one. Null if it can. */
export function missingAgent(config: Config, root: string): string | null {
  const located = locateWorker(config, backendOf(config, 'worker'), root);
  return 'problem' in located ? located.problem : null;
}
