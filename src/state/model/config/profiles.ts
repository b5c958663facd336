/** An agent is named by a backend, or by a profile: a backend with its own model, arguments and environment. */

import { invalid } from '../common/errors.ts';
import { oneLine } from '../common/text.ts';
import type { Env } from '../common/values.ts';
import { BACKENDS, type Backend, type Config, canonicalName, isApi, isBackend, modelOf } from './config.ts';

type Side = 'supervisor' | 'worker';

export function agentNames({ profiles }: Pick<Config, 'profiles'>): string[] {
  return [...BACKENDS, ...Object.keys(profiles)];
}

/** The canonical name of a backend or profile. `what` starts the error if there is no such agent. */
export function agentNamed(config: Pick<Config, 'profiles'>, written: string, what = 'There is no backend'): string {
  const name = canonicalName(written);
  if (agentNames(config).includes(name)) return name;
  throw invalid(`${what} called "${oneLine(written, 60)}". Use one of: ${agentNames(config).join(', ')}.`);
}

export interface Agent {
  name: string;
  backend: Backend;
  /** The config as if it named that backend for this side, with the profile's settings in the backend's section. */
  config: Config;
  /** Why it cannot be used. With an empty key, a CLI would fall back on another account. */
  problem?: string;
}

/** `inherited` gives the variables that a profile's values refer to. */
export function resolveAgent(config: Config, side: Side, written: string, inherited: Env, model?: string): Agent {
  const name = agentNamed(config, written, `There is no ${side === 'worker' ? 'worker' : 'backend'}`);
  const profile = isBackend(name) ? undefined : config.profiles[name];
  const backend = profile?.backend ?? (name as Backend);
  const chosen = { backend, model: model || modelOf(config, side, name) };
  const plain = { ...config, provider: backend, model: '', [side]: { ...config[side], ...chosen } };
  if (!profile) return { name, backend, config: plain };

  const env = Object.fromEntries(Object.entries(profile.env).map(([key, value]) => [key, expand(value, inherited)]));
  const { command, args } = profile;
  const section = (): object => {
    if (isApi(backend)) {
      const { base_url = env[`${backend.toUpperCase()}_BASE_URL`], api_key_env } = profile;
      return { ...(base_url !== undefined && { base_url }), ...(api_key_env && { api_key_env }) };
    }
    const argv = (own: readonly string[]): string[] => [...(command ?? own), ...(args ?? [])];
    if (backend === 'command') return { worker: argv(config.command.worker), model: argv(config.command.model) };
    if (backend === 'acp') return { command: argv(config.acp.command) };
    const [binary = config[backend].binary, ...first] = command ?? [];
    return { binary, args: [...first, ...(args ?? (command ? [] : config[backend].args))] };
  };
  const own = { name, env, has_own_key: profile.api_key_env !== undefined };
  const [unset] = Object.values(profile.env).flatMap((value) =>
    [...value.matchAll(/\$\{(\w+)\}/g)].flatMap(([, each = '']) => (inherited[each] ? [] : each)),
  );
  const problem =
    unset &&
    `The profile ${name} needs the variable ${unset}, which is not set. Set it, or add it with: cloop env set ${unset}`;
  return {
    name,
    backend,
    problem,
    config: { ...plain, [backend]: { ...config[backend], ...section() }, profile: own },
  };
}

/** As a shell would, for a leading `~` and for `${NAME}`. A key can so stay out of the config. */
function expand(value: string, env: Env): string {
  return value.replace(/^~(?=\/|$)|\$\{(\w+)\}/g, (_, name: string | undefined) => env[name ?? 'HOME'] ?? '');
}
