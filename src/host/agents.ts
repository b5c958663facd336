import type { Billing, Ports, PriceList, SupervisorChoice, Worker } from '../machine/ports.ts';
import { baseUrl } from '../providers/models/endpoint.ts';
import { createSupervisor } from '../providers/models/index.ts';
import type { SupervisorOptions } from '../providers/models/options.ts';
import { createWorkers, type WorkersOptions } from '../providers/workers/index.ts';
import { type Backend, backendOf, backendSchema, type Config, isApi } from '../state/model/config.ts';
import { CloopError } from '../state/model/errors.ts';
import type { Price } from '../state/model/usage.ts';

const UNKNOWN: Billing = { route: 'unknown', text: 'an account that cloop cannot tell' };

/** The ports that reach models. `env` is what the project adds to a worker's environment. */
export function agentPorts(
  options: SupervisorOptions & WorkersOptions,
  env: Record<string, string>,
): Pick<Ports, 'supervisor' | 'workers' | 'billing' | 'prices'> {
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
    prices: (backend) => priceList(config, backendSchema.parse(backend)),
  };
}

async function priceList(config: Config, backend: Backend): Promise<PriceList> {
  // A program names no model, and one that Ollama serves does not cost what others ask for it.
  const list = backend === 'command' || backend === 'ollama' ? null : await import('../providers/models/prices.ts');
  const address = isApi(backend) ? baseUrl(config, backend) : undefined;
  const own = (name = ''): Price | undefined => (Object.hasOwn(config.prices, name) ? config.prices[name] : undefined);
  return (model, input_tokens) =>
    own(model) ?? own(backend) ?? (model ? list?.listPrice(model, input_tokens, address) : undefined);
}

function withSupervisor(config: Config, choice: SupervisorChoice): Config {
  const backend = backendSchema.parse(choice.backend);
  const model = choice.model ?? (backend === backendOf(config, 'supervisor') ? config.supervisor.model : '');
  return { ...config, supervisor: { ...config.supervisor, backend, model } };
}
