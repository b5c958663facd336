import { missingAgent } from '../../providers/workers/availability.ts';
import type { Config } from '../../state/model/config.ts';
import { loadConfig } from '../../state/store/config.ts';
import type { Layout } from '../../state/store/layout.ts';

export interface Setup {
  config: Config;
  warnings: string[];
  /** Why the configured worker cannot run, and how to get one. */
  missing_agent: string | null;
}

export function readSetup(layout: Layout, overrides?: Record<string, unknown>): Setup {
  const { config, warnings } = loadConfig(layout, overrides);
  return { config, warnings, missing_agent: missingAgent(config, layout.root) };
}

export async function isRepository({ root }: Layout): Promise<boolean> {
  return (await import('../../providers/git/init.ts')).isRepository(root);
}
