import { type ApiBackend, type Backend, type Config, isApi } from '../../state/model/config/config.ts';
import type { Agent } from '../../state/model/config/profiles.ts';
import { locateAcp } from './acp/locate.ts';
import { type ApiKey, missingKey } from './api/endpoint.ts';
import { type Located, locateCommand } from './clis/executable.ts';
import { locateCli } from './clis/index.ts';
import { cliInBox, programInBox } from './in-box.ts';

export function locateWorker(config: Config, backend: Exclude<Backend, ApiBackend>, root: string): Located {
  if (backend === 'acp') return locateAcp(config, root, { isWorker: true });
  if (config.executor.kind !== 'local') {
    if (backend !== 'command') return cliInBox(config, backend);
    const [name, ...args] = config.command.worker;
    if (name) return programInBox([name, ...args], config, root);
  }
  return backend === 'command' ? locateCommand(config, 'worker', root) : locateCli(config, backend, root);
}

/** Why the project's worker cannot run and how to fix that, or null if it can run. */
export function missingAgent({ backend, config }: Agent, root: string, apiKey: ApiKey): string | null {
  if (isApi(backend)) return missingKey(config, backend, apiKey);
  const located = locateWorker(config, backend, root);
  return 'problem' in located ? located.problem : null;
}
