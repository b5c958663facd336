import type { Billing, Ports, SupervisorChoice, Worker } from '../machine/ports.ts';
import { apiModel } from '../providers/models/endpoint.ts';
import { createSupervisor } from '../providers/models/index.ts';
import type { SupervisorOptions } from '../providers/models/options.ts';
import { createWorkers, type WorkersOptions } from '../providers/workers/index.ts';
import { type Backend, backendOf, backendSchema, type Config, isApi, modelOf } from '../state/model/config.ts';
import { CloopError } from '../state/model/errors.ts';

const SIDES = ['worker', 'supervisor'] as const;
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
      const known = (name: string): boolean => Object.hasOwn(config.prices, name);
      return (
        known(backend) ||
        modelsOf(config, backendSchema.parse(backend)).every(known) ||
        (ifSetUp(backend)?.reportsCost ?? false)
      );
    },
  };
}

/** The models that a backend is asked for. One on neither side is a route or a fallback, which may serve both. */
function modelsOf(config: Config, backend: Backend): string[] {
  const own = SIDES.filter((side) => backendOf(config, side) === backend);
  return (own.length > 0 ? own : SIDES).map((side) =>
    isApi(backend) ? apiModel(config, side, backend) : modelOf(config, side, backend),
  );
}

function withSupervisor(config: Config, choice: SupervisorChoice): Config {
  const backend = backendSchema.parse(choice.backend);
  const model = choice.model ?? (backend === backendOf(config, 'supervisor') ? config.supervisor.model : '');
  return { ...config, supervisor: { ...config.supervisor, backend, model } };
}
