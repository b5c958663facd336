import type { Env } from '../../state/model/common/values.ts';
import type { Config } from '../../state/model/config/config.ts';
import { Redactor } from '../../state/model/config/redact.ts';
import type { Secret } from '../../state/model/config/secrets.ts';
import { loadConfig } from '../../state/store/config.ts';
import { loadEnv } from '../../state/store/env.ts';
import type { Layout } from '../../state/store/layout.ts';
import { endpointsOf } from './notify/endpoints.ts';
import { allSecrets } from './setup/keys.ts';

export interface OutboundSettings {
  config: Config;
  warnings: string[];
  /** The variables of `env.yaml`, over those of the environment. */
  variables: Env;
  redactor: Redactor;
  secrets: Secret[];
}

/** For a command that sends text off this machine without a host. Its redactor knows the same secrets as a host's. */
export async function outboundSettings(layout: Layout): Promise<OutboundSettings> {
  const { config, warnings } = loadConfig(layout);
  const env = loadEnv(layout);
  const variables = { ...process.env, ...env };
  const redactor = new Redactor();
  const secrets = await allSecrets(layout, config, env, redactor);
  redactor.learn(endpointsOf(config.notify, variables).secrets);
  return { config, warnings, variables, redactor, secrets };
}
