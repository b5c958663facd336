/** What the set-up wizard asks for, and the config keys that this comes to. */
import type { ApiBackend, Backend, Config } from './config.ts';

export type Side = 'worker' | 'supervisor';

/** An ACP agent, under the name of the profile that it has or would get. */
export interface AcpChoice {
  name: string;
  title: string;
  command: string[];
}

export interface SideChoice {
  backend: Backend;
  /** Empty leaves the choice to the backend. */
  model: string;
  /** The profile that names the agent, for the `acp` backend. */
  profile?: string;
}

export interface Choices {
  scope: 'global' | 'project';
  worker: SideChoice;
  supervisor: SideChoice;
  /** Only those that the user changed. Empty is the vendor's own server. */
  addresses: Partial<Record<ApiBackend, string>>;
  /** Newly typed, and not yet stored. */
  keys: Partial<Record<ApiBackend, string>>;
  /** For the `command` provider. Only those that the user changed. */
  programs: Partial<Record<Side, string[]>>;
  /** The command of each ACP agent that has no profile yet, by the name that it gets. */
  profiles: Record<string, string[]>;
}

/** The backend or profile, as the config names it. */
export function nameOf({ backend, profile }: SideChoice): string {
  return profile ?? backend;
}

/**
 * The config values by dotted key, where null removes a key. An override is written only where `below`, the layer
 * underneath, needs one.
 */
export function valuesOf(choices: Choices, below: Config): Record<string, unknown> {
  const { worker, supervisor, addresses, programs } = choices;
  const text = (wanted: string, under: string): string | null => wanted || (under ? '' : null);
  const backend = (side: Side): string | null =>
    nameOf(choices[side]) === (below[side].backend ?? nameOf(worker)) ? null : nameOf(choices[side]);
  const profiles = Object.entries(choices.profiles).flatMap(([name, command]) => [
    [`profiles.${name}.backend`, 'acp'],
    [`profiles.${name}.command`, command],
  ]);
  const urls = Object.entries(addresses).map(([api, url]) => [
    `${api}.base_url`,
    text(url, below[api as ApiBackend].base_url),
  ]);
  return {
    provider: nameOf(worker),
    model: text('', below.model),
    'worker.backend': backend('worker'),
    'worker.model': text(worker.model, below.worker.model),
    'supervisor.backend': backend('supervisor'),
    'supervisor.model': text(supervisor.model, below.supervisor.model),
    ...Object.fromEntries([...urls, ...profiles]),
    ...(programs.worker && { 'command.worker': programs.worker }),
    ...(programs.supervisor && { 'command.model': programs.supervisor }),
  };
}
