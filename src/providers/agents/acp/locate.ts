import { basename, delimiter } from 'node:path';
import type { Env } from '../../../state/model/common/values.ts';
import type { Config } from '../../../state/model/config/config.ts';
import { type Argv, findExecutable, loginShellPath } from '../clis/executable.ts';
import type { CliIdentity } from '../clis/types.ts';
import { KNOWN_AGENTS } from './known.ts';

/** An ACP agent as this project has set it up. */
export interface AcpAgent extends CliIdentity {
  argv: Argv;
  env?: Env;
  /** The config key that holds its command, for messages. */
  key: string;
}

export function locateAcp(
  { acp, profile, executor }: Config,
  root: string,
  { isWorker = false } = {},
): AcpAgent | { problem: string } {
  const key = profile ? `profiles.${profile.name}.command` : 'acp.command';
  const [name, ...args] = acp.command;
  if (name === undefined)
    return { problem: `${key} is not set. Name the agent, as in: cloop config set ${key} -- qwen --acp` };

  const program = basename(name);
  const title = KNOWN_AGENTS.find(({ command }) => command[0] === program)?.title ?? profile?.name ?? program;
  const agent = { key, title, signIn: `Sign in with ${title}'s own command, or give it a key` };
  if (isWorker && executor.kind !== 'local') return { ...agent, argv: [name, ...args], env: profile?.env };
  const path = findExecutable(name, root, profile?.env.PATH);
  if (path) return { ...agent, argv: [path, ...args], env: profile?.env };

  const inShell = !name.includes('/') && findExecutable(name, root, loginShellPath());
  if (inShell) {
    // The agent's interpreter and helper programs are probably on the login shell's PATH too.
    const PATH = `${process.env.PATH}${delimiter}${loginShellPath()}`;
    return { ...agent, argv: [inShell, ...args], env: { PATH, ...profile?.env } };
  }
  const next = /\s/.test(name)
    ? `Give arguments as a list: ${JSON.stringify(name.split(/\s+/))}`
    : "Install it, or give its path from the project's root.";
  return { problem: `${key} names "${name}", which was not found. ${next}` };
}
