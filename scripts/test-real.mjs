// Runs the tests that drive the real agent CLIs, or after `engines` the real Podman and Nomad. Arguments go to vitest.
//
// These programs reach for the network whatever they are told, and would use any sign-in they found. So they run in a
// network namespace that has only loopback, with an empty environment and a scratch HOME.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** `setup` is the package's own install script, which newer versions of npm do not run unasked. */
const CLIS = [
  { name: '@anthropic-ai/claude-code', version: '2.1.358', setup: 'install.cjs' },
  { name: '@openai/codex', version: '0.177.3' },
  { name: '@github/copilot', version: '1.0.102' },
  { name: '@google/gemini-cli', version: '0.72.0' },
  { name: 'opencode-ai', version: '1.19.5', setup: 'postinstall.mjs' },
];

const root = fileURLToPath(new URL('..', import.meta.url));
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cloop-test-clis');
const isEngines = /^engines(-bench)?$/.test(process.argv[2] ?? '');
const systemPath = [process.env.PATH, '/usr/sbin', '/sbin'];

function refuse(message) {
  console.error(message);
  process.exit(1);
}

function sealed(argv, options) {
  const flags = process.getuid?.() === 0 ? '-n' : '-rn';
  // The engines leave processes and mounts behind, which end with these namespaces.
  const own = isEngines ? ['--mount', '--pid', '--fork', '--mount-proc', '--kill-child'] : [];
  return spawnSync(
    'unshare',
    [flags, ...own, 'sh', '-c', 'ip link set lo up && "$@"; exit $?', 'sh', ...argv],
    options,
  );
}

function requireSeal() {
  const { status, stderr, error } = sealed(['true'], { env: { PATH: systemPath.join(delimiter) }, encoding: 'utf8' });
  if (status === 0) return;
  refuse(
    `The real CLIs run only in a network namespace, and none could be made: ${error?.message ?? stderr.trim()}\n` +
      'That takes Linux with unshare and ip (iproute2), and either root or unprivileged user namespaces.',
  );
}

/** Returns the folder that holds its command. */
function install({ name, version, setup }) {
  const prefix = join(cache, `${name.split('/').at(-1)}-${version}`);
  const finished = join(prefix, 'installed');
  const run = (file, ...args) => spawnSync(file, args, { cwd: prefix, stdio: 'inherit' }).status === 0;
  if (!existsSync(finished)) {
    console.error(`Installing ${name}@${version} in ${prefix}`);
    mkdirSync(prefix, { recursive: true });
    const installed =
      run('npm', 'install', '--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund', `${name}@${version}`) &&
      (!setup || run(process.execPath, join('node_modules', name, setup)));
    if (!installed) refuse(`${name}@${version} could not be installed.`);
    writeFileSync(finished, '');
  }
  return join(prefix, 'node_modules', '.bin');
}

if (isEngines && process.getuid?.() !== 0) refuse('The engines need root, for their namespaces and cgroups.');
requireSeal();
const PATH = [...(isEngines ? CLIS.slice(0, 1) : CLIS).map(install), dirname(process.execPath), ...systemPath].join(
  delimiter,
);
const HOME = mkdtempSync(join(tmpdir(), 'cloop-real-'));
const vitest = [
  process.execPath,
  'node_modules/vitest/vitest.mjs',
  'run',
  '--project',
  isEngines ? process.argv[2] : 'real',
];
const { status } = sealed([...vitest, ...process.argv.slice(isEngines ? 3 : 2)], {
  cwd: root,
  env: { PATH, HOME, LANG: 'C.UTF-8', CLOOP_TEST_SEALED: '1' },
  stdio: 'inherit',
});
rmSync(HOME, { recursive: true, force: true });
process.exit(status ?? 1);
