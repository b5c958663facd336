/** Finds the programs that the cases run, and makes them work under a scratch HOME. */

import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const output = (file: string, ...args: string[]) => {
  const { status, stdout } = spawnSync(file, args, { encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
};

const runners = process.env.TRUTH_RUNNERS;
if (!runners) throw new Error('The JavaScript test runners are not set up. Start these tests with: npm run truth');

// The interpreter itself, because a version manager's shim is slow and may need the real HOME.
const [python, pythonUserBase] =
  output('python3', '-c', 'import site, sys; print(sys.executable); print(site.getuserbase())')?.split('\n') ?? [];
const goCache = output('go', 'env', 'GOCACHE');

const NEEDS = [
  { what: 'python3', stacks: ['pytest', 'unittest', 'doctest', 'python'], found: python },
  { what: 'a python3 that has pytest', stacks: ['pytest'], found: output('python3', '-m', 'pytest', '--version') },
  { what: 'cargo', stacks: ['rust'], found: output('cargo', '--version') },
  { what: 'go', stacks: ['go'], found: goCache },
  { what: 'make', stacks: ['shell'], found: output('make', '--version') },
];

export function requireTools(stack: string) {
  const missing = NEEDS.find(({ stacks, found }) => stacks.includes(stack) && !found);
  if (missing) throw new Error(`This case needs ${missing.what} on the PATH.`);
}

export const toolEnv = {
  PATH: [join(runners, 'node_modules', '.bin'), dirname(python ?? process.execPath), process.env.PATH].join(delimiter),
  LANG: 'C.UTF-8',
  PYTHONUSERBASE: pythonUserBase,
  PYTHONDONTWRITEBYTECODE: '1',
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  CARGO_NET_OFFLINE: 'true',
  GOCACHE: goCache,
  GOPROXY: 'off',
  GOTOOLCHAIN: 'local',
  npm_config_offline: 'true',
  npm_config_update_notifier: 'false',
};
