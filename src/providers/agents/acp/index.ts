/** The worker and supervisor for any Agent Client Protocol (ACP) agent. The SDK is large, so it loads on first use. */
import type { Supervisor, Worker } from '../../../machine/ports.ts';
import { failed } from '../../../state/model/common/errors.ts';
import { modelOf } from '../../../state/model/config/config.ts';
import { refuse, type SupervisorOptions } from '../supervisor-options.ts';
import type { WorkersOptions } from '../worker-options.ts';
import { isAttended } from '../worker-options.ts';
import { locateAcp } from './locate.ts';

/** Throws if the agent is not configured or not installed. */
export function acpWorker(options: WorkersOptions): Worker {
  const { config, root, terminals } = options;
  const agent = locateAcp(config, root, { isWorker: true });
  if ('problem' in agent) throw failed(agent.problem);
  const attended = isAttended(options);
  const asking = attended
    ? 'its requests for permission come to you'
    : 'only what it does not ask for, as nobody is there';
  return {
    name: 'acp',
    label: `acp (${[agent.title, modelOf(config, 'worker', 'acp')].filter(Boolean).join(', ')})`,
    permissions: config.worker.permissions === 'ask' ? asking : 'whatever it asks for is approved',
    canTakeOver: false,
    // The protocol makes both optional, so neither can be promised.
    reportsCost: false,
    reportsAsItGoes: false,
    billing: async () => ({ route: 'unknown', text: `whichever account ${agent.title} is signed in to` }),
    async run(request, exec, signal) {
      const { work } = await import('./worker.ts');
      return work({ agent, config, attended }, { request, exec, signal, terminal: terminals.terminal(request.pane) });
    },
  };
}

export function acpSupervisor(options: SupervisorOptions): Supervisor {
  const model = modelOf(options.config, 'supervisor', 'acp');
  return {
    label: model ? `acp (${model})` : 'acp',
    reportsCost: false,
    async ask(request, signal) {
      const agent = locateAcp(options.config, options.root);
      if ('problem' in agent) return refuse('setup', agent.problem);
      const { ask } = await import('./supervisor.ts');
      return ask(agent, options, request, signal);
    },
  };
}
