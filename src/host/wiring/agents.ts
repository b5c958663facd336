import type { Billing, Ports, PriceList, Supervisor, Worker, Workers } from '../../machine/ports.ts';
import { baseUrl } from '../../providers/agents/api/endpoint.ts';
import { refuse, type SupervisorOptions } from '../../providers/agents/supervisor-options.ts';
import { createSupervisor } from '../../providers/agents/supervisors.ts';
import type { WorkersOptions } from '../../providers/agents/worker-options.ts';
import { createWorker } from '../../providers/agents/workers.ts';
import { CloopError, failed } from '../../state/model/common/errors.ts';
import { agentOf, isApi } from '../../state/model/config/config.ts';
import { type Agent, resolveAgent } from '../../state/model/config/profiles.ts';
import type { Price } from '../../state/model/run/usage.ts';
import { apiKeys } from '../services/setup/keys.ts';

const UNKNOWN: Billing = { route: 'unknown', text: 'an account that cloop cannot tell' };

/** The ports that reach models. `env` is what the project adds to a worker's environment. */
export function agentPorts(
  options: Omit<SupervisorOptions & WorkersOptions, 'apiKey'>,
  home: string,
  env: Record<string, string>,
): Pick<Ports, 'supervisor' | 'workers' | 'billing' | 'prices'> {
  const { config } = options;
  const asAgent = (
    side: 'supervisor' | 'worker',
    name: string,
    model?: string,
  ): Agent & { options: SupervisorOptions & WorkersOptions } => {
    const agent = resolveAgent(config, side, name, { ...process.env, ...env }, model);
    return { ...agent, options: { ...options, config: agent.config, apiKey: apiKeys(home, agent.config) } };
  };
  const workers: Workers = {
    get(written) {
      const agent = asAgent('worker', written ?? agentOf(config, 'worker'));
      if (agent.problem) throw failed(agent.problem);
      const worker = createWorker(agent.backend, agent.options);
      return { ...worker, name: agent.name, label: labelOf(agent, worker) };
    },
  };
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
    supervisor({ backend, model }) {
      const agent = asAgent('supervisor', backend, model);
      const supervisor = createSupervisor(agent.options);
      const { problem } = agent;
      const ask: Supervisor['ask'] = problem ? async () => refuse('setup', problem) : supervisor.ask;
      return { ...supervisor, ask, label: labelOf(agent, supervisor) };
    },
    workers,
    billing(backend) {
      const billing = billings.get(backend) ?? ifSetUp(backend)?.billing(env) ?? Promise.resolve(UNKNOWN);
      billings.set(backend, billing);
      return billing;
    },
    prices: (backend) => priceList(asAgent('worker', backend)),
  };
}

async function priceList({ name: agent, backend, config }: Agent): Promise<PriceList> {
  // List prices do not apply to the `command` provider, which names no model, or to models that Ollama serves locally.
  const list =
    backend === 'command' || backend === 'ollama' ? null : await import('../../providers/agents/api/prices.ts');
  const address = isApi(backend) ? baseUrl(config, backend) : undefined;
  const own = (name = ''): Price | undefined => (Object.hasOwn(config.prices, name) ? config.prices[name] : undefined);
  return (model, input_tokens) =>
    own(model) ?? own(agent) ?? own(backend) ?? (model ? list?.listPrice(model, input_tokens, address) : undefined);
}

function labelOf({ name, backend }: Agent, { label }: { label: string }): string {
  return name === backend ? label : `${name}: ${label}`;
}
