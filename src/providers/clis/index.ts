import type { Backend, Config } from '../../state/model/config.ts';
import { claude } from './claude/index.ts';
import { findExecutable, type Located } from './executable.ts';
import type { AgentCli } from './types.ts';

/** Each agent CLI, under the name of its backend and of its section in the config. */
export const CLIS = {
  claudecode: claude,
} satisfies Partial<Record<Backend, AgentCli>>;

export type CliName = keyof typeof CLIS;

export function isCli(backend: Backend): backend is CliName {
  return backend in CLIS;
}

/** The user's own arguments come first, so that they cannot undo those which cloop relies on. */
export function locateCli(config: Config, name: CliName, root: string): Located {
  const { binary, args } = config[name];
  const path = findExecutable(binary, root);
  if (path) return { argv: [path, ...args] };
  const { title, install } = CLIS[name];
  const elsewhere = `If you have it elsewhere, set ${name}.binary in .cloop/config.yaml.`;
  return { problem: `${title} was not found (looked for ${binary}). Install it with: ${install}\n${elsewhere}` };
}
