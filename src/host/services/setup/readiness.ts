import { type ApiKey, keysFromEnvironment } from '../../../providers/agents/api/endpoint.ts';
import { missingAgent } from '../../../providers/agents/availability.ts';
import { agentOf, type Config } from '../../../state/model/config/config.ts';
import { resolveAgent } from '../../../state/model/config/profiles.ts';
import { loadConfig, loadLayers, sourceOf } from '../../../state/store/config.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { storedIn } from './keys.ts';

export interface Setup {
  config: Config;
  warnings: string[];
  /** Why the configured worker cannot run, and how to get one. */
  missing_agent: string | null;
}

export function readSetup(layout: Layout, overrides?: Record<string, unknown>): Setup {
  const { config, warnings } = loadConfig(layout, overrides);
  // Only check that a key is stored, since opening the keychain is slow.
  const agent = resolveAgent(config, 'worker', agentOf(config, 'worker'), process.env);
  const anyKey: ApiKey = (api) => keysFromEnvironment(agent.config)(api) ?? storedIn(layout.home, api) ?? undefined;
  return { config, warnings, missing_agent: missingAgent(agent, layout.root, anyKey) };
}

/** Whether some config layer names a backend, as opposed to relying on the default. */
export function choosesBackend(layout: Layout): boolean {
  const layers = loadLayers(layout);
  return [['provider'], ['worker', 'backend']].some((path) => sourceOf(layers, path));
}

export async function repositoryAbove({ root }: Layout): Promise<string | null> {
  return (await import('../../../providers/git/plumbing/init.ts')).repositoryAbove(root);
}

export async function isRepository({ root }: Layout): Promise<boolean> {
  return (await import('../../../providers/git/plumbing/init.ts')).isRepository(root);
}
