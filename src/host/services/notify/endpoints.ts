import type { Endpoint } from '../../../providers/webhooks/formats.ts';
import { CloopError, invalid } from '../../../state/model/common/errors.ts';
import type { Env } from '../../../state/model/common/values.ts';
import {
  type AddressKey,
  addressKeysInUse,
  NOTIFY_VARIABLES,
  type NotifyConfig,
} from '../../../state/model/config/notify.ts';

export interface Endpoints {
  endpoints: Endpoint[];
  /** One message for each configured endpoint that cannot be used. */
  problems: string[];
  /** Values that must be redacted from all output. */
  secrets: string[];
}

/** Resolves the configured endpoints. A value may refer to `${NAME}`, which keeps secrets out of the config. */
export function endpointsOf(config: NotifyConfig, variables: Env): Endpoints {
  const found: Endpoints = { endpoints: [], problems: [], secrets: [] };
  const fill = (key: string, template: string): string => {
    const filled = braced(template, variables).replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const value = variables[name];
      if (!value)
        throw invalid(`notify.${key} names ${name}, which is not set. Export it, or add it to .cloop/env.yaml.`);
      found.secrets.push(value);
      return value;
    });
    return filled.trim();
  };
  const secretAt = (key: keyof typeof NOTIFY_VARIABLES): string => {
    const value = variables[NOTIFY_VARIABLES[key]]?.trim() || fill(key, config[key]);
    found.secrets.push(value);
    return value;
  };
  const header = ([name, template]: [string, string]): [string, string] => {
    const value = fill(`headers.${name}`, template);
    if (/auth|key|token|secret/i.test(name)) found.secrets.push(value);
    if (/[^ -~]/.test(value)) throw invalid(`notify.headers.${name} has to be one line of ASCII. Correct it.`);
    return [name, value];
  };
  const endpointAt = (key: AddressKey): Endpoint => {
    const url = secretAt(key);
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
      throw invalid(`notify.${key} is no http(s) address. Correct it, or ${NOTIFY_VARIABLES[key]} if that is set.`);
    if (key !== 'custom_webhook') return { key, url, secret: '', headers: {} };
    const headers = Object.fromEntries(Object.entries(config.headers).map(header));
    return { key, url, secret: secretAt('secret'), headers };
  };

  for (const key of addressKeysInUse(config, variables)) {
    try {
      found.endpoints.push(endpointAt(key));
    } catch (error) {
      if (!(error instanceof CloopError)) throw error;
      found.problems.push(error.message);
    }
  }
  return found;
}

/**
 * Rewrites `$NAME` and `Bearer $NAME` to use `${NAME}`. If the name is neither set nor upper case, the value is left
 * alone: it is probably a literal secret that contains `$`.
 */
function braced(template: string, variables: Env): string {
  return template.replace(/^(\w+ )?\$(\w+)$/, (whole, scheme: string | undefined, name: string) =>
    Object.hasOwn(variables, name) || /^[A-Z_][A-Z\d_]*$/.test(name) ? `${scheme ?? ''}\${${name}}` : whole,
  );
}
