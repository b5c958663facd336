/** Version, sign-in and model queries to the agent CLIs, for set-up commands. None needs a host or calls a model. */

import { execa } from 'execa';
import type { Billing } from '../../../machine/ports.ts';
import { failed } from '../../../state/model/common/errors.ts';
import { oneLine, plainText } from '../../../state/model/common/text.ts';
import type { Env } from '../../../state/model/common/values.ts';
import type { Config } from '../../../state/model/config/config.ts';
import type { Argv } from './executable.ts';
import { CLIS, type CliName, locateCli } from './index.ts';
import type { AccountCommand, AccountStatus, LoginMethod, Query } from './types.ts';

const TIMEOUT_MS = 20_000;
const LAST_OUTPUT_MS = 500;

export interface CliContext {
  config: Config;
  root: string;
  /** Added to cloop's own environment, as the project's secrets are for a worker. */
  env?: Env;
}

export interface CliProbe {
  name: CliName;
  title: string;
  /** Null if the CLI was not found. */
  path: string | null;
  /** The CLI was found on the login shell's PATH, but not on cloop's. */
  from_login_shell: boolean;
  /** Null if the CLI does not run. */
  version: string | null;
  /** Null if the CLI has no way to say. */
  signed_in: boolean | null;
  billing: Billing;
  /** The problem and how to fix it, or null if none was found. */
  fix: string | null;
}

/** To be run in the user's terminal, with `env` added, after showing `hint`. */
export interface CliCommand {
  argv: Argv;
  env: Env;
  hint: string | null;
}

const UNKNOWN: Billing = { route: 'unknown', text: 'an unknown account' };

export async function probeCli(name: CliName, context: CliContext): Promise<CliProbe> {
  const { title, signIn } = CLIS[name];
  const blank = { name, title, path: null, from_login_shell: false, version: null, signed_in: null, billing: UNKNOWN };
  const located = locateCli(context.config, name, context.root);
  if ('problem' in located) return { ...blank, fix: located.problem };

  const found = {
    ...blank,
    path: located.argv[0],
    from_login_shell: located.env?.PATH !== context.config.profile?.env.PATH,
  };
  const { ok, stdout, stderr } = await queryOf(name, context)('--version');
  if (!ok) {
    const cause = oneLine(stderr || stdout, 200) || 'it gave no answer';
    return { ...found, fix: `${found.path} does not run (${cause}). Install it again with: ${CLIS[name].install}` };
  }
  const { signed_in, ...billing } = await accountStatusOf(name, context, false);
  const version = /\d+\.\d+[\w.-]*\w|\d+\.\d+/.exec(stdout)?.[0] ?? oneLine(stdout, 40);
  const fix = signed_in === false ? `${title} is not signed in. ${signIn}.` : null;
  return { ...found, version, signed_in, billing, fix };
}

/** Which account pays for the CLI. Skips slow checks, since the start of a run waits for it. Never rejects. */
export async function cliBilling(name: CliName, context: CliContext): Promise<Billing> {
  const { route, text } = await accountStatusOf(name, context, true).catch(() => UNKNOWN);
  return { route, text };
}

/** Empty if the CLI lists no models. Like `cliLogin` and `cliLogout`, throws if the CLI is not installed. */
export async function listCliModels(name: CliName, context: CliContext): Promise<string[]> {
  return [...new Set(await CLIS[name].account.models(queryOf(name, context)))];
}

export function cliLogin(name: CliName, context: CliContext, method: LoginMethod = 'device'): CliCommand {
  return commandOf(name, context, CLIS[name].account.login(method));
}

export function cliLogout(name: CliName, context: CliContext): CliCommand {
  return commandOf(name, context, CLIS[name].account.logout);
}

async function accountStatusOf(name: CliName, context: CliContext, quick: boolean): Promise<AccountStatus> {
  return CLIS[name].account.status(
    queryOf(name, context),
    { ...process.env, ...context.env, ...context.config.profile?.env },
    quick,
  );
}

/** Builds an account command. Omits the configured `args`, which are meant for a run. */
function commandOf(name: CliName, context: CliContext, { args, env, hint }: AccountCommand): CliCommand {
  const located = locateCli(context.config, name, context.root);
  if ('problem' in located) throw failed(located.problem);
  return { argv: [located.argv[0], ...args], env: { ...context.env, ...located.env, ...env }, hint: hint ?? null };
}

function queryOf(name: CliName, context: CliContext): Query {
  const { argv, env } = commandOf(name, context, { args: [] });
  return async (...args) => {
    const child = execa(argv[0], args, { cwd: context.root, env, stdin: 'ignore', detached: true, reject: false });
    let timer = setTimeout(() => endGroup(child.pid), TIMEOUT_MS);
    // Close the pipes soon after exit: a daemon that the CLI started could hold them open forever.
    child.once('exit', () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
      }, LAST_OUTPUT_MS);
    });
    const { failed, stdout = '', stderr = '' } = await child;
    clearTimeout(timer);
    return { ok: !failed, stdout: plainText(stdout), stderr: plainText(stderr) };
  };
}

/** Kills the whole process group. Most CLIs are launchers, whose child would otherwise keep the pipes open. */
function endGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has already exited.
  }
}
