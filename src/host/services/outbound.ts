import type { Config } from '../../state/model/config.ts';
import type { Env } from '../../state/model/env.ts';
import type { Redactor } from '../../state/model/redact.ts';
import { loadConfig } from '../../state/store/config.ts';
import { loadEnv } from '../../state/store/env.ts';
import type { Layout } from '../../state/store/layout.ts';
import { endpointsOf } from '../notify/endpoints.ts';
import { projectRedactor } from '../setup/keys.ts';

export interface OutboundSettings {
  config: Config;
  warnings: string[];
  /** The environment, under `env.yaml`. */
  variables: Env;
  redactor: Redactor;
}

/** For a command that sends text off this machine without a host. Its redactor knows what a host's would. */
export function outboundSettings(layout: Layout): OutboundSettings {
  const { config, warnings } = loadConfig(layout);
  const variables = { ...process.env, ...loadEnv(layout) };
  const redactor = projectRedactor(layout);
  redactor.learn(endpointsOf(config.notify, variables).secrets);
  return { config, warnings, variables, redactor };
}
