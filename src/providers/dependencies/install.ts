/** The command that installs a worktree's dependencies, and when it has to run again. */

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../state/model/env.ts';
import { failed } from '../../state/model/errors.ts';
import { trimMiddle } from '../../state/model/text.ts';
import { entryAt } from '../git/plumbing/disk.ts';
import { withoutGitVariables } from '../git/plumbing/git.ts';
import type { RunProgram } from '../process/types.ts';

const SETUP_TIMEOUT_MS = 30 * 60_000;

interface Ecosystem {
  /** Where it installs to, if that is inside the project. */
  folder?: string;
  /** By lock file. The first that exists decides. */
  commands: Record<string, string>;
}

const ECOSYSTEMS: Ecosystem[] = [
  {
    folder: 'node_modules',
    commands: {
      'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
      'yarn.lock': 'yarn install --frozen-lockfile',
      'bun.lock': 'bun install --frozen-lockfile',
      'bun.lockb': 'bun install --frozen-lockfile',
      'package-lock.json': 'npm ci',
      'npm-shrinkwrap.json': 'npm ci',
    },
  },
  {
    folder: '.venv',
    commands: { 'uv.lock': 'uv sync --frozen', 'poetry.lock': 'poetry install', 'Pipfile.lock': 'pipenv sync --dev' },
  },
  { folder: 'vendor', commands: { 'composer.lock': 'composer install' } },
  { commands: { 'Gemfile.lock': 'bundle install' } },
  { commands: { 'Cargo.lock': 'cargo fetch' } },
  { commands: { 'go.sum': 'go mod download' } },
];

export interface SetupStep {
  command: string;
  cwd: string;
}

/** `dirs` are the project's folder and then those above it in the worktree, where a monorepo keeps its lock file. */
export function setupSteps(configured: string | undefined, dirs: readonly string[]): SetupStep[] {
  if (configured === undefined) return ECOSYSTEMS.flatMap((ecosystem) => detect(ecosystem, dirs));
  return configured.trim() === '' ? [] : dirs.slice(0, 1).map((cwd) => ({ command: configured, cwd }));
}

function detect({ folder, commands }: Ecosystem, dirs: readonly string[]): SetupStep[] {
  for (const cwd of dirs) {
    const [, command] = Object.entries(commands).find(([lock]) => existsSync(join(cwd, lock))) ?? [];
    // Installing through a link would rewrite the user's own packages.
    if (command) return folder && entryAt(cwd, folder)?.isSymbolicLink() ? [] : [{ command, cwd }];
  }
  return [];
}

/** Whether a lock file says what is to be installed in this folder. */
export function isLocked(folder: string, dirs: readonly string[]): boolean {
  const locks = ECOSYSTEMS.flatMap((each) => (each.folder === folder ? Object.keys(each.commands) : []));
  return existingIn(dirs, locks).length > 0;
}

/** Changes when the steps or any lock file do. */
export function setupFingerprint(steps: readonly SetupStep[], dirs: readonly string[]): string {
  const hash = createHash('sha256').update(JSON.stringify(steps));
  const locks = ECOSYSTEMS.flatMap(({ commands }) => Object.keys(commands));
  for (const file of existingIn(dirs, [...locks, 'requirements.txt'])) hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

export function installedFolders(dirs: readonly string[]): string[] {
  return existingIn(
    dirs,
    ECOSYSTEMS.flatMap(({ folder }) => folder ?? []),
  );
}

/** A failed install leaves its folder empty, and tools keep their caches there under hidden names. */
export function holdsPackages(folder: string): boolean {
  const isFolder = statSync(folder, { throwIfNoEntry: false })?.isDirectory() === true;
  return isFolder && readdirSync(folder).some((name) => !name.startsWith('.'));
}

function existingIn(dirs: readonly string[], names: readonly string[]): string[] {
  return dirs.flatMap((dir) => names.map((name) => join(dir, name))).filter((path) => existsSync(path));
}

export async function runSetup(
  run: RunProgram,
  { command, cwd }: SetupStep,
  env: Env,
  pane: string,
  signal: AbortSignal,
): Promise<void> {
  const request = {
    argv: ['sh', '-c', command],
    cwd,
    env: { ...withoutGitVariables(), ...env },
    timeout_ms: SETUP_TIMEOUT_MS,
    pane,
  };
  const { exit_code, problem, output } = await run(request, signal);
  if (exit_code === 0) return;
  const lines = [
    `Could not set up a worktree: "${command}" failed (${problem ?? `exit code ${exit_code}`}). It ran in ${cwd}.`,
    trimMiddle(output.trim(), 2000),
    'Fix that, or set worktree.setup in .cloop/config.yaml to another command. To use your own packages, set it to "" and add their folder to worktree.copy.',
  ];
  throw failed(lines.filter(Boolean).join('\n'));
}
