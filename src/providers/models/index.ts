import type { Supervisor } from '../../machine/ports.ts';
import { backendOf } from '../../state/model/config.ts';
import { askCommand } from './command.ts';
import { refuse, type SupervisorOptions } from './options.ts';

/** Never throws and calls nothing: what is wrong with the set-up comes back from `ask`, as a refusal. */
export function createSupervisor(options: SupervisorOptions): Supervisor {
  const backend = backendOf(options.config, 'supervisor');
  if (backend === 'command') return { label: backend, ask: (request, signal) => askCommand(options, request, signal) };
  return { label: backend, ask: async () => refuse('setup', `${backend} cannot supervise. Set supervisor.backend.`) };
}
