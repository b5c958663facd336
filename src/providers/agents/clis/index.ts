/** The table of supported agent CLIs, and how their executables are found. */

import { delimiter } from 'node:path';
import type { Backend, Config } from '../../../state/model/config/config.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot/index.ts';
import { cursor } from './cursor.ts';
import { findExecutable, type Located, loginShellPath } from './executable.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode/index.ts';
import type { AgentCli } from './types.ts';

/** Each agent CLI, under the name of its backend and of its section in the config. */
export const CLIS = {
  claudecode: claude,
  codex,
  copilot,
  cursor,
  gemini,
  opencode,
} satisfies Partial<Record<Backend, AgentCli>>;

export type CliName = keyof typeof CLIS;

export function isCli(backend: Backend): backend is CliName {
  return backend in CLIS;
}

/** Finds a CLI's executable. The user's `args` come first, so that they cannot override those that cloop adds. */
export function locateCli(config: Config, name: CliName, root: string): Located {
  const { binary, args } = config[name];
  const path = findExecutable(binary, root);
  const env = config.profile?.env;
  if (path) return { argv: [path, ...args], env };

  const inShell = !binary.includes('/') && findExecutable(binary, root, loginShellPath());
  // The CLI's interpreter and helper programs are probably on the login shell's PATH too.
  if (inShell)
    return { argv: [inShell, ...args], env: { PATH: `${process.env.PATH}${delimiter}${loginShellPath()}`, ...env } };

  const { title, install } = CLIS[name];
  const elsewhere = `If you have it elsewhere, set ${name}.binary in .cloop/config.yaml.`;
  return { problem: `${title} was not found (looked for ${binary}). Install it with: ${install}\n${elsewhere}` };
}
