import type { Billing, Ports, SupervisorChoice, Worker } from '../machine/ports.ts';
import { createSupervisor } from '../providers/models/index.ts';
import type { SupervisorOptions } from '../providers/models/options.ts';
import { createWorkers, type WorkersOptions } from '../providers/workers/index.ts';
import { backendOf, backendSchema, type Config, modelOf } from '../state/model/config.ts';
import { CloopError } from '../state/model/errors.ts';

const UNKNOWN: Billing = { route: 'unknown', text: 'an account that cloop cannot tell' };

/** The ports that reach models. `env` is what the project adds to a worker's environment. */
export function agentPorts(
  options: SupervisorOptions & WorkersOptions,
  env: Record<string, string>,
): Pick<Ports, 'supervisor' | 'workers' | 'billing' | 'isPriced'> {
  const { config } = options;
  const workers = createWorkers(options);
  const billings = new Map<string, Promise<Billing>>();
  const ifSetUp = (backend: string): Worker | null => {
    try {
      return workers.get(backend);
    } catch (error) {
      if (error instanceof CloopError) return null;
      throw error;
    }
  };
  return {
    supervisor: (choice) => createSupervisor({ ...options, config: withSupervisor(config, choice) }),
    workers,
    billing(backend) {
      const billing = billings.get(backend) ?? ifSetUp(backend)?.billing(env) ?? Promise.resolve(UNKNOWN);
      billings.set(backend, billing);
      return billing;
    },
    isPriced(backend) {
      const models = (['worker', 'supervisor'] as const).map((side) =>
        modelOf(config, side, backendSchema.parse(backend)),
      );
      const known = (name: string): boolean => Object.hasOwn(config.prices, name);
      return known(backend) || models.every(known) || (ifSetUp(backend)?.reportsCost ?? false);
    },
  };
}

function withSupervisor(config: Config, choice: SupervisorChoice): Config {
  const backend = backendSchema.parse(choice.backend);
  const model = choice.model ?? (backend === backendOf(config, 'supervisor') ? config.supervisor.model : '');
  return { ...config, supervisor: { ...config.supervisor, backend, model } };
}
