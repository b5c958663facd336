import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';
import { localExecutor } from '../../../src/providers/executors/local.ts';
import { openRepository } from '../../../src/providers/git/index.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

export const REF = 'refs/cloop/test/task-1';
export const BRANCH = 'cloop/goal';
export const PANE = 'task-1';
export const signal = new AbortController().signal;

/** Twelve numbered lines, far enough apart to merge. `lines({ 2: 'x' })` replaces the second. */
export function lines(replaced = {}) {
  return Array.from({ length: 12 }, (_, index) => `${replaced[index + 1] ?? `line ${index + 1}`}\n`).join('');
}

const USER_CONFIG =
  '[user]\nname = User\nemail = user@example.test\nuseConfigOnly = true\n[init]\ndefaultBranch = main\n';
let userEnv: NodeJS.ProcessEnv | null = null;

/** The user's environment. The first call in a test gives it a home of its own. */
function cleanEnv() {
  if (userEnv) return userEnv;
  const home = scratchDir();
  writeFiles(home, { '.gitconfig': USER_CONFIG });
  for (const name of Object.keys(process.env)) if (/^(GIT_|EMAIL$|XDG_)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home);
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  userEnv = { ...process.env };
  onTestFinished(() => {
    userEnv = null;
    vi.unstubAllEnvs();
  });
  return userEnv;
}

export function shell(cwd, script, env = {}) {
  const options = { cwd, env: { ...cleanEnv(), ...env }, encoding: 'utf8', stdio: 'pipe' } as const;
  return execFileSync('sh', ['-ec', script], options).trimEnd();
}

/** Runs real programs, with less machinery than the host has. */
export async function run({ argv: [file, ...args], cwd, env, input }, cancelSignal) {
  const child = execa(file, args, { cwd, env, input: input ?? '', all: true, reject: false, detached: true });
  const stop = () => process.kill(-child.pid, 'SIGTERM');
  cancelSignal.addEventListener('abort', stop);
  const { exitCode, stdout, all, durationMs } = await child;
  cancelSignal.removeEventListener('abort', stop);
  cancelSignal.throwIfAborted();
  return { exit_code: exitCode ?? null, problem: null, stdout, output: all, duration_ms: durationMs };
}

const COMMIT_ALL = 'git init -q && git add -A && git commit -qm First';

/** A project whose path has a space and an accent. `init` is run at `top`; the project is at `folder` below it. */
export async function project(files = { 'a.txt': lines() }, { init = COMMIT_ALL, folder = '', ...more } = {}) {
  cleanEnv();
  const scratch = scratchDir();
  const top = join(scratch, 'mon dépôt');
  const root = join(top, folder);
  const home = join(scratch, 'cloop home');
  mkdirSync(root, { recursive: true });
  writeFiles(top, files);
  if (init) shell(top, init);
  const reopen = () =>
    openRepository({
      root,
      home,
      executorAt: (where) => localExecutor({ run: more.run ?? run, secrets: {}, sandbox: null }, where),
      warn: more.warn,
      worktree: { copy: [], link: [], ...more.worktree },
    });
  const repository = await reopen();
  return { ...place(root), top, home, repository, checkout: repository.userCheckout().files, reopen };
}

/** Begins a run in workspaces, and gives the files of each slot. */
export async function beginRun(repository, request = {}) {
  await repository.delivery(BRANCH).aimAtHead();
  const workspaces = await repository.workspaces({ branch: BRANCH, isolated: true, commit: true, ...request }, signal);
  return (slot = 0) => workspaces.get(slot).files;
}

export function place(root) {
  return {
    root,
    sh: (script) => shell(root, script),
    write: (files) => writeFiles(root, files),
    read: (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : null),
    status: () => shell(root, 'git -c core.quotepath=false status --porcelain -uall').split('\n').filter(Boolean),
    log: (ref = 'HEAD') => shell(root, `git log --format=%s ${ref}`).split('\n'),
  };
}

/** What a worker does: each step is files to write, a script to run in its environment, or a function. */
export async function work(checkout, steps) {
  for (const step of steps) {
    if (typeof step === 'string') shell(checkout.dir, step, checkout.workerEnv);
    else if (typeof step === 'function') await step();
    else writeFiles(checkout.dir, step);
  }
}

export async function open(checkout, earlier = null, ref = REF) {
  return (await checkout.open(ref, earlier, PANE, signal)).change;
}

export async function attempt(checkout, change, ...steps) {
  const { mark } = await checkout.begin(REF, change);
  await work(checkout, steps);
  return checkout.collect(REF, mark);
}

/** Opens a new task and makes one attempt at it. */
export async function task(checkout, ...steps) {
  return attempt(checkout, await open(checkout), ...steps);
}

export function commit(checkout, change, message = 'Task') {
  return checkout.commit(REF, change, message, PANE, signal);
}

/** Takes a whole task through to its commit. */
export async function finish(checkout, message, ...steps) {
  const merged = await checkout.merge(REF, (await task(checkout, ...steps)).change, PANE, signal);
  return (await commit(checkout, merged.change, message)).commit;
}

export async function summary(repository, change) {
  return (await repository.changedFiles(change)).map(({ status, path }) => `${status} ${path}`);
}
