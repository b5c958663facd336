/** Whether the user is signed in to each backend, and signing in and out through a CLI's own command. */
import { execa } from 'execa';
import { locateAcp } from '../../../providers/agents/acp/locate.ts';
import type { AcpProbe } from '../../../providers/agents/acp/probe.ts';
import { baseUrl, keysFromEnvironment, missingKey } from '../../../providers/agents/api/endpoint.ts';
import { type CliCommand, cliLogin, cliLogout, probeCli } from '../../../providers/agents/clis/accounts.ts';
import { locateCommand } from '../../../providers/agents/clis/executable.ts';
import { type CliName, isCli } from '../../../providers/agents/clis/index.ts';
import type { LoginMethod } from '../../../providers/agents/clis/types.ts';
import { failed } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import {
  type ApiBackend,
  agentOf,
  type Backend,
  type Config,
  isApi,
  isBackend,
} from '../../../state/model/config/config.ts';
import { resolveAgent } from '../../../state/model/config/profiles.ts';
import { secretsIn } from '../../../state/model/config/redact.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { confirmedSettings } from '../trust/index.ts';
import { apiKeys, storedIn } from './keys.ts';
import { withPrograms } from './programs.ts';

export { isCli };

export interface Account {
  /** The name of a backend or a profile. */
  backend: string;
  /** False for a program that is missing or does not run. */
  installed: boolean;
  version: string | null;
  /** Null if it cannot be known, or the backend needs no sign-in. */
  signed_in: boolean | null;
  /** Its status, in one line. */
  detail: string;
  /** Null if nothing is known to be wrong. */
  fix: string | null;
}

export async function accountOf(layout: Layout, config: Config, name: string): Promise<Account> {
  if (isBackend(name)) return backendAccount(layout, config, name);
  if (!config.profiles[name]) {
    const fix = 'Confirm its settings with: cloop trust';
    return { backend: name, installed: false, version: null, signed_in: null, detail: 'not confirmed', fix };
  }
  const agent = resolveAgent(config, 'worker', name, { ...process.env, ...(await confirmedSettings(layout)).secrets });
  if (agent.problem)
    return {
      backend: name,
      installed: true,
      version: null,
      signed_in: false,
      detail: 'lacks a variable',
      fix: agent.problem,
    };
  return { ...(await backendAccount(layout, agent.config, agent.backend)), backend: name };
}

async function backendAccount(layout: Layout, config: Config, backend: Backend): Promise<Account> {
  if (isApi(backend)) return apiAccount(layout, config, backend);
  if (backend === 'acp') return acpAccount(layout, config);
  if (!isCli(backend)) return commandAccount(layout, config);
  const probe = await probeCli(backend, { config, root: layout.root, env: (await confirmedSettings(layout)).secrets });
  const { version, signed_in, fix } = probe;
  const status = signed_in === false ? 'not signed in' : `uses ${probe.billing.text}`;
  const where = probe.from_login_shell ? " (found in your login shell's PATH)" : '';
  const detail = version ? `${version}${where}, ${status}` : probe.path ? 'does not run' : 'not installed';
  return { backend, installed: version !== null, version, signed_in, detail, fix };
}

/** Runs the CLI's own sign-in, or with no method its sign-out, in the user's terminal. */
export async function runAccountCommand(
  layout: Layout,
  config: Config,
  name: CliName,
  method: LoginMethod | null,
  say: (hint: string) => void,
): Promise<void> {
  const context = { config, root: layout.root, env: (await confirmedSettings(layout)).secrets };
  const { argv, env, hint }: CliCommand = method ? cliLogin(name, context, method) : cliLogout(name, context);
  if (hint && !process.stdin.isTTY) throw failed(`${name} does this only in its own UI, which needs a terminal.`);
  if (hint) say(hint);
  const result = await execa(argv[0], argv.slice(1), { cwd: layout.root, env, stdio: 'inherit', reject: false });
  if (!result.failed) return;
  const cause = result.exitCode === undefined ? (result.signal ?? result.code) : `exit code ${result.exitCode}`;
  throw failed(`${argv.join(' ')} did not finish (${cause}). See what it printed, and try again.`);
}

function apiAccount({ home }: Layout, config: Config, backend: ApiBackend): Account {
  const account = { backend, installed: true, version: null };
  const [apiKey, url] = [apiKeys(home, config), baseUrl(config, backend)];
  const stored = config.profile?.has_own_key ? null : storedIn(home, backend);
  const at = url ? `, at ${new URL(url).origin}` : '';
  if (keysFromEnvironment(config)(backend)) {
    const detail = `key from ${config[backend].api_key_env}${stored ? ', which wins over the stored one' : ''}${at}`;
    return { ...account, signed_in: true, detail, fix: null };
  }
  if (apiKey(backend)) return { ...account, signed_in: true, detail: `key in ${stored}${at}`, fix: null };
  if (stored) {
    const fix = `Unlock the keychain, or store the key again with: cloop login ${backend}`;
    return { ...account, signed_in: false, detail: 'the keychain does not give its key', fix };
  }
  const fix = missingKey(config, backend, apiKey);
  return { ...account, signed_in: fix ? false : null, detail: `no key${at}`, fix };
}

/** Starts the configured ACP agent as a worker would, and asks whether it is signed in. */
export async function probeAgent(layout: Layout, config: Config): Promise<AcpProbe> {
  const { root } = layout;
  const agent = locateAcp(config, root);
  if ('problem' in agent) return { speaks: false, version: null, signed_in: null, models: [], fix: agent.problem };
  const [{ probeAcp }, { secrets }] = await Promise.all([
    import('../../../providers/agents/acp/probe.ts'),
    confirmedSettings(layout),
  ]);
  return withPrograms(layout, async (means) => {
    means.redactor.learn(secretsIn({ ...secrets, ...agent.env }));
    const probe = await probeAcp({ ...agent, env: { ...secrets, ...agent.env } }, { ...means, root });
    return { ...probe, fix: probe.fix && means.redactor.text(probe.fix) };
  });
}

async function acpAccount(layout: Layout, config: Config): Promise<Account> {
  const agent = locateAcp(config, layout.root);
  const absent = { backend: 'acp', installed: false, version: null, signed_in: null };
  if ('problem' in agent) return { ...absent, detail: 'no program', fix: agent.problem };
  const { speaks, signed_in, fix, ...probe } = await probeAgent(layout, config);
  if (!speaks && signed_in === null) return { ...absent, detail: 'does not answer as an ACP agent', fix };
  const version = probe.version && oneLine(probe.version, 40);
  const status = signed_in === false ? 'not signed in' : fix ? 'opens no session' : 'answers over ACP';
  const detail = `${[agent.title, version].filter(Boolean).join(' ')}, ${status}`;
  return { backend: 'acp', installed: true, version, signed_in, detail, fix };
}

function commandAccount({ root }: Layout, config: Config): Account {
  const serves = (side: 'worker' | 'supervisor'): boolean => !config.profile && agentOf(config, side) === 'command';
  const keys = [
    ...(serves('worker') || !serves('supervisor') ? ['worker' as const] : []),
    ...(serves('supervisor') ? ['model' as const] : []),
  ];
  const found = keys.map((key) => locateCommand(config, key, root));
  const fix = found.flatMap((each) => ('problem' in each ? each.problem : [])).join('\n') || null;
  const missing = keys.filter((_, index) => 'problem' in (found[index] ?? {})).map((key) => `command.${key}`);
  const detail = fix
    ? `no program for ${missing.join(' or ')}`
    : found.flatMap((each) => ('argv' in each ? each.argv[0] : [])).join(', ');
  return { backend: 'command', installed: !fix, version: null, signed_in: null, detail, fix };
}
