/** What the set-up wizard asks for, and the config keys that this comes to. */
import type { ApiBackend, Backend, Config } from './config.ts';

export type Side = 'worker' | 'supervisor';

export interface Choices {
  scope: 'global' | 'project';
  /** An empty model leaves the choice to the backend. */
  worker: { backend: Backend; model: string };
  supervisor: { backend: Backend; model: string };
  /** Only those that the user changed. Empty is the vendor's own server. */
  addresses: Partial<Record<ApiBackend, string>>;
  /** Newly typed, and not yet stored. */
  keys: Partial<Record<ApiBackend, string>>;
  /** For the `command` provider. Only those that the user changed. */
  programs: Partial<Record<Side, string[]>>;
}

/** By dotted key, null removing one. An override is written only where `below`, the layer underneath, calls for it. */
export function valuesOf({ worker, supervisor, addresses, programs }: Choices, below: Config): Record<string, unknown> {
  const text = (wanted: string, under: string): string | null => wanted || (under ? '' : null);
  const backend = (wanted: Backend, side: Side): Backend | null =>
    wanted === (below[side].backend ?? worker.backend) ? null : wanted;
  const urls = Object.entries(addresses).map(([api, url]) => [
    `${api}.base_url`,
    text(url, below[api as ApiBackend].base_url),
  ]);
  return {
    provider: worker.backend,
    model: text('', below.model),
    'worker.backend': backend(worker.backend, 'worker'),
    'worker.model': text(worker.model, below.worker.model),
    'supervisor.backend': backend(supervisor.backend, 'supervisor'),
    'supervisor.model': text(supervisor.model, below.supervisor.model),
    ...Object.fromEntries(urls),
    ...(programs.worker && { 'command.worker': programs.worker }),
    ...(programs.supervisor && { 'command.model': programs.supervisor }),
  };
}
