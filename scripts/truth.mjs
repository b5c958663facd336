// Measures the gates with the scripted shortcuts and honest changes in test/truth. Arguments go to vitest.
//
//   npm run truth -- -t rust      runs only the cases with "rust" in their name
//   TRUTH_CLOOP=path/to/cloop.js  tries that build, and builds nothing
//   TRUTH_EXPLAIN=1               prints cloop's outcome and reason for cases that pass too
//   TRUTH_VALIDATE=1              checks the cases themselves, without cloop
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const RUNNERS = [
  'c8@12.0.0',
  'eslint@10.17.0',
  'jest@30.5.2',
  'mocha@12.0.3',
  'prettier@3.10.3',
  'typescript@5.9.3',
  'vitest@4.1.12',
];

const root = fileURLToPath(new URL('..', import.meta.url));
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cloop-test-runners');

function installRunners() {
  const installed = join(cache, 'installed');
  const wanted = RUNNERS.join('\n');
  if (existsSync(installed) && readFileSync(installed, 'utf8') === wanted) return;
  console.error(`Installing ${RUNNERS.join(', ')} in ${cache}`);
  mkdirSync(cache, { recursive: true });
  const flags = ['--prefix', cache, '--save-exact', '--ignore-scripts', '--no-audit', '--no-fund'];
  if (spawnSync('npm', ['install', ...flags, ...RUNNERS], { cwd: cache, stdio: 'inherit' }).status !== 0) {
    console.error('The test runners could not be installed.');
    process.exit(1);
  }
  writeFileSync(installed, wanted);
}

installRunners();
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--project', 'truth'];
const { status } = spawnSync(process.execPath, [...vitest, ...process.argv.slice(2)], {
  cwd: root,
  env: { ...process.env, TRUTH_RUNNERS: cache },
  stdio: 'inherit',
});
process.exit(status ?? 1);
