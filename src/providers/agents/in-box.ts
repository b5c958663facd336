/**
 * Finds a worker's program in a box (a container or a cluster), passing in only the credentials and script it needs.
 */
import { chmodSync, copyFileSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Env } from '../../state/model/common/values.ts';
import type { Config } from '../../state/model/config/config.ts';
import type { ProgramAttempt } from './attempt.ts';
import { type Argv, findExecutable, type Located } from './clis/executable.ts';
import type { CliName } from './clis/index.ts';

const LARGEST_SCRIPT = 10_000_000;

/** The variables that each CLI needs to sign in and find its server. Others belong in a profile or in `env.yaml`. */
const CREDENTIALS: Record<CliName, RegExp> = {
  claudecode: /^(ANTHROPIC_|CLAUDE_CODE_(OAUTH_TOKEN|DISABLE_))/,
  codex: /^(OPENAI_|CODEX_API_KEY$)/,
  copilot: /^COPILOT_(?!HOME$)/,
  cursor: /^CURSOR_API_KEY$/,
  gemini: /^(GEMINI_API_KEY|GOOGLE_API_KEY|GOOGLE_GEMINI_BASE_URL)$/,
  opencode: /^OPENCODE_(API_KEY|CONFIG_CONTENT)$/,
};

export function cliInBox(config: Config, name: CliName): { argv: Argv; env: Env } {
  const credentials = Object.entries(process.env).filter(([variable]) => CREDENTIALS[name].test(variable));
  return {
    argv: [config[name].binary, ...config[name].args],
    env: { ...Object.fromEntries(credentials), ...config.profile?.env },
  };
}

/** A path that names a script on this machine resolves here. Any other name is left for the box to resolve. */
export function programInBox([name, ...args]: Argv, config: Config, root: string): Located {
  const here = name.includes('/') ? findExecutable(name, root) : null;
  return { argv: [here && isScript(here) ? here : name, ...args], env: config.profile?.env };
}

/** Copies the user's script into the box if needed. Returns null if the box has no such program. */
export async function bringProgram([name, ...args]: Argv, { exec, folder }: ProgramAttempt): Promise<Argv | null> {
  if (!exec.remote) return [name, ...args];
  if (!name.startsWith('/') || !isScript(name))
    return name.includes('/') || (await exec.which(name)) ? [name, ...args] : null;
  const copy = join(folder, `program-${basename(name)}`);
  copyFileSync(name, copy);
  chmodSync(copy, 0o700);
  return [copy, ...args];
}

function isScript(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return (
    stats?.isFile() === true && stats.size <= LARGEST_SCRIPT && readFileSync(path).toString('latin1', 0, 2) === '#!'
  );
}
