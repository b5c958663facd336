/** Creates the supervisor for a backend: a model API, an ACP agent, an agent CLI or a command. */

import type { Supervisor } from '../../machine/ports.ts';
import { backendOf, modelOf } from '../../state/model/config/config.ts';
import { acpSupervisor } from './acp/index.ts';
import { apiModel } from './api/endpoint.ts';
import { askApi } from './api/supervisor.ts';
import { CLIS, isCli } from './clis/index.ts';
import { askCli } from './clis/supervisor.ts';
import { askCommand } from './command/supervisor.ts';
import type { SupervisorOptions } from './supervisor-options.ts';

export { listApiModels } from './api/model-list.ts';

/** Creates the configured supervisor. Never throws or starts anything: `ask` returns set-up problems as refusals. */
export function createSupervisor(options: SupervisorOptions): Supervisor {
  const { config } = options;
  const name = backendOf(config, 'supervisor');
  if (name === 'command')
    return { label: name, reportsCost: false, ask: (request, signal) => askCommand(options, request, signal) };
  if (name === 'acp') return acpSupervisor(options);
  if (isCli(name)) {
    const model = modelOf(config, 'supervisor', name);
    return {
      label: model ? `${name} (${model})` : name,
      reportsCost: CLIS[name].reportsCost,
      ask: (request, signal) => askCli(name, options, request, signal),
    };
  }
  return {
    label: `${name} (${apiModel(config, 'supervisor', name)})`,
    reportsCost: false,
    ask: (request, signal) => askApi(name, options, request, signal),
  };
}
