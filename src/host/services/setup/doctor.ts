/** Looks at all that a run depends on. It calls no model and changes nothing in the project. */

import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { criticsOf, gatingJudges } from '../../../machine/gates/judging/panel.ts';
import { runOptionsSchema } from '../../../machine/protocol.ts';
import { policyOf } from '../../../machine/run/policy.ts';
import { installedAgents } from '../../../providers/agents/acp/known.ts';
import { Git } from '../../../providers/git/plumbing/git.ts';
import { openSandbox } from '../../../providers/sandbox/index.ts';
import { CloopError, messageOf } from '../../../state/model/common/errors.ts';
import { listSome, oneLine, plural } from '../../../state/model/common/text.ts';
import { agentOf, agentsIn, backendBehind, type Config, isApi } from '../../../state/model/config/config.ts';
import { agentNames } from '../../../state/model/config/profiles.ts';
import { loadConfig } from '../../../state/store/config.ts';
import { credentialsPath, loadCredentials } from '../../../state/store/credentials.ts';
import { loadEnv } from '../../../state/store/env.ts';
import { ENV_FILE, type Layout, PROJECT_FILE } from '../../../state/store/layout.ts';
import { describeRecovery, loadProject } from '../../../state/store/project-file.ts';
import { lockHolder } from '../../transport/lock.ts';
import { libraryOf } from '../../wiring/library.ts';
import { confirmedSettings, unconfirmed } from '../trust/index.ts';
import { accountOf } from './accounts.ts';
import { withPrograms } from './programs.ts';
import { isRepository } from './readiness.ts';
import { placeOf } from './settings.ts';

const OLDEST = { node: [20, 17], git: [2, 30] } as const;

export interface Finding {
  name: string;
  /** `unused` is a backend that is not ready, and that the config does not ask for. */
  status: 'ok' | 'unused' | 'warning' | 'fault';
  detail: string;
  fix: string | null;
}

type Result = Omit<Finding, 'name'>;

const ok = (detail: string): Result => ({ status: 'ok', detail, fix: null });
const warning = (detail: string, fix: string): Result => ({ status: 'warning', detail, fix });
const fault = (detail: string, fix: string): Result => ({ status: 'fault', detail, fix });

/** Validates key bindings. It is passed in, since only the TUI knows its actions. */
export type KeysCheck = (keys: Config['keys']) => { actions: string[]; problem: string } | undefined;

export async function diagnose(layout: Layout, checkKeys: KeysCheck): Promise<Finding[]> {
  const basics = await Promise.all([
    look('node', node),
    look('git', () => git(layout)),
    look('terminal', terminal),
    look('home', () => home(layout)),
    look('config', () => settings(layout)),
    look('trust', () => trust(layout)),
    look('secrets', () => secrets(layout)),
    look('project', () => project(layout)),
  ]);
  const confirmed = await confirmedSettings(layout).catch((error: unknown) => {
    if (error instanceof CloopError) return null;
    throw error;
  });
  if (!confirmed) return [...basics, { name: 'backends', ...warning('not looked at', 'Mend the faults above first.') }];
  const { config } = confirmed;
  const used = agentsIn(config);
  const backends = agentNames(config)
    .filter((backend) => (backend !== 'command' && backend !== 'acp') || used.includes(backend))
    .map((backend) =>
      look(backend, async () => {
        const { detail, fix } = await accountOf(layout, config, backend);
        if (isOnlyInBox(config, backend)) return ok('looked for where the work runs, once a task starts');
        if (used.includes(backend)) return fix ? fault(detail, fix) : ok(detail);
        // Ollama needs no key, so having none missing does not show that it is installed.
        return fix || backend === 'ollama' ? { status: 'unused', detail, fix } : ok(detail);
      }),
    );
  const boxed = config.executor.kind === 'local' ? [] : [look('executor', () => executor(layout, config))];
  const confined = config.sandbox ? [look('sandbox', () => sandbox(layout, config))] : [];
  const keys = look('keys', () => bindings(layout, config, checkKeys));
  return [
    ...basics,
    ...(await Promise.all([keys, ...confined, ...boxed, ...backends])),
    ...unusedAgents(layout, config),
  ];
}

/** The well-known ACP agents that are installed, and that the config does not know of. */
function unusedAgents({ root }: Layout, { acp, profiles }: Config): Finding[] {
  const programs = [acp, ...Object.values(profiles)].map(({ command }) => basename(command?.[0] ?? ''));
  return installedAgents(root)
    .filter(({ name, command: [program = ''] }) => !programs.includes(program) && !Object.hasOwn(profiles, name))
    .map(({ name, title }) => ({
      name,
      status: 'unused',
      detail: `${title} is on the PATH. To use it over ACP, run: cloop configure`,
      fix: null,
    }));
}

async function look(name: string, check: () => Result | Promise<Result>): Promise<Finding> {
  try {
    return { name, ...(await check()) };
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    return { name, ...fault('cannot be used', error.message) };
  }
}

function node(): Result {
  const version = process.versions.node;
  return atLeast(OLDEST.node, version)
    ? ok(version)
    : fault(version, `Install Node ${OLDEST.node.join('.')} or later.`);
}

function atLeast(oldest: readonly [number, number], version: string): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major > oldest[0] || (major === oldest[0] && minor >= oldest[1]);
}

async function git(layout: Layout): Promise<Result> {
  const version = /\d+\.\d+\S*/.exec(await new Git(layout.root).run(['--version']))?.[0] ?? 'an unknown version';
  if (!atLeast(OLDEST.git, version)) return fault(version, `Install git ${OLDEST.git.join('.')} or later.`);
  if (await isRepository(layout)) return ok(version);
  return warning(`${version}, but this folder is no repository`, 'For commits and parallel workers, run: git init');
}

async function terminal(): Promise<Result> {
  try {
    await (await import('../../../providers/terminal/pty.ts')).probeTerminal();
    return ok('a shell runs in a PTY');
  } catch (error) {
    return fault(`no PTY (${oneLine(messageOf(error), 200)})`, 'Install cloop again, with the Node that runs it.');
  }
}

function home({ home }: Layout): Result {
  let nearest = home;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  return isWritable(nearest) ? ok(home) : fault(`${home} cannot be written`, 'Set CLOOP_HOME to a folder of your own.');
}

function settings(layout: Layout): Result {
  const { config, warnings } = loadConfig(layout);
  const panel = { policy: policyOf(runOptionsSchema.parse({}), config), ports: { library: libraryOf(layout, config) } };
  gatingJudges(panel);
  criticsOf(panel);
  return warnings.length > 0 ? warning('valid, with parts ignored', warnings.join('\n')) : ok('valid');
}

async function trust(layout: Layout): Promise<Result> {
  const waiting = await unconfirmed(layout).catch((error: unknown) => {
    if (error instanceof CloopError) return null;
    throw error;
  });
  if (!waiting) return warning('not looked at', 'Mend the other faults first.');
  const names = listSome([...new Set(waiting.map(({ file, key, path }) => oneLine(path ? key : file)))]);
  return names
    ? fault(`${names} in the repository's own files`, 'Look it over, and confirm it with: cloop trust')
    : ok('nothing waits to be confirmed');
}

function bindings(layout: Layout, { keys }: Config, check: KeysCheck): Result {
  const [wrong, count] = [check(keys), Object.keys(keys).length];
  if (!wrong) return ok(count > 0 ? `${plural(count, 'action')} rebound` : 'the default bindings');
  const place = placeOf(
    layout,
    wrong.actions.map((action) => ['keys', action]),
  );
  return fault('the workbench will not start', `${place ?? 'Under keys'}: ${wrong.problem}`);
}

function secrets(layout: Layout): Result {
  const [keys, variables] = [loadCredentials(layout.home), loadEnv(layout)].map((each) => Object.keys(each).length);
  const exposed = [credentialsPath(layout.home), join(layout.dir, ENV_FILE)].find(
    (path) => ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077) !== 0,
  );
  if (exposed) return warning(`others can read ${exposed}`, `Run: chmod 600 '${exposed}'`);
  return ok(`${plural(keys ?? 0, 'stored key')}, ${plural(variables ?? 0, 'variable')} in ${ENV_FILE}`);
}

function project(layout: Layout): Result {
  const loaded = loadProject(layout);
  if (!loaded) return ok('none here yet');
  if (loaded.recovered)
    return warning(
      describeRecovery(loaded.recovered),
      `The next command that changes it writes ${PROJECT_FILE} again.`,
    );
  if (!isWritable(layout.dir))
    return fault(`${layout.dir} cannot be written`, 'Make it your own, with chown or chmod.');
  const host = lockHolder(layout);
  return ok(`${plural(loaded.project.plan.tasks.length, 'task')}${host ? `, hosted by pid ${host.pid}` : ''}`);
}

async function sandbox(layout: Layout, config: Config): Promise<Result> {
  const confined = await openSandbox(layout, config.sandbox_writable);
  await withPrograms(layout, ({ run }) => confined.probe(run, new AbortController().signal));
  return ok('a program runs in it');
}

async function executor({ root, key }: Layout, { executor: settings }: Config): Promise<Result> {
  const { ENGINES } = await import('../../../providers/executors/remote/boxes.ts');
  const made = settings.kind === 'local' ? 'this machine' : await ENGINES[settings.kind](settings, root, key).probe();
  return ok(`${settings.kind}, with ${made}`);
}

/**
 * True for a backend that is only used as a worker in containers or on a cluster, and so need not be installed here.
 */
function isOnlyInBox(config: Config, name: string): boolean {
  const { executor, judge, verify, router } = config;
  const here = [
    agentOf(config, 'supervisor'),
    ...router.fallback,
    ...[judge, ...verify.judges].map(({ backend }) => backend),
  ];
  return (
    executor.kind !== 'local' &&
    !isApi(backendBehind(config, name)) &&
    agentsIn(config).includes(name) &&
    !here.includes(name)
  );
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return statSync(folder).isDirectory();
  } catch {
    return false;
  }
}
