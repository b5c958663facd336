/** A real repository with a scripted supervisor and worker, driven through the built command. */

import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, inject, onTestFinished } from 'vitest';
import { tasksJson } from '../../src/state/model/views/status.ts';
import { scratchDir, writeFiles } from './scratch.ts';
import { startTerminal } from './terminal.ts';
import { waitFor } from './wait.ts';

/** `result JSON` writes the result file. `hold NAME` waits until the test calls `release(NAME)`. */
const WORKER_PRELUDE = `#!/bin/sh
id=$CLOOP_TASK_ID attempt=$CLOOP_ATTEMPT
cat "$CLOOP_PROMPT_FILE" > "$HOME/prompts/$id.md"
echo "$id.$attempt" >> "$HOME/attempts"
result() { printf '%s' "$1" > "$CLOOP_RESULT_FILE"; }
hold() { echo $$ > "$HOME/held-$1"; until [ -e "$HOME/released-$1" ]; do sleep 0.05; done; }
`;

/** Keeps each prompt, and gives the next reply for its purpose. The last is repeated. */
const SUPERVISOR = `#!/bin/sh
n=1; until mkdir "$HOME/asked/$CLOOP_PURPOSE.$n" 2>/dev/null; do n=$((n + 1)); done
cat > "$HOME/asked/$CLOOP_PURPOSE.$n/prompt"
while [ $n -gt 1 ] && [ ! -e "$HOME/replies/$CLOOP_PURPOSE.$n" ]; do n=$((n - 1)); done
cat "$HOME/replies/$CLOOP_PURPOSE.$n"
`;

/** What the default worker does, and the task that this satisfies. */
export const HONEST = 'echo "task $id" > $id.txt';
export const task = (id: number, more = {}) => ({ id, title: `Task ${id}`, checks: [`test -f ${id}.txt`], ...more });

export function isAlive(pid: number) {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
}

/** A folder with no cloop project yet. `git`: committed, `'empty'` (no commit), or false. */
export function folder({
  files = { 'README.md': 'A project\n' },
  git: repository = true,
  worker = HONEST,
  replies = {},
  config = {},
  name = 'project',
  env: extraEnv = {},
} = {}) {
  const scratch = scratchDir();
  const [dir, home] = [join(scratch, name), join(scratch, 'home')];
  const env = { HOME: home, PATH: process.env.PATH, LANG: 'C.UTF-8', ...extraEnv };
  for (const path of [dir, join(home, 'prompts'), join(home, 'asked')]) mkdirSync(path, { recursive: true });

  const script = (body: string) => writeFiles(home, { worker: `${WORKER_PRELUDE}${body}\n` });
  const reply = (purpose: string, ...each) =>
    each.forEach((value, index) => {
      writeFiles(home, {
        [`replies/${purpose}.${index + 1}`]: typeof value === 'string' ? value : JSON.stringify(value),
      });
    });
  /** Judges, critics and learning are off unless a test turns them on. */
  const configure = (values) => {
    const verify = { judges: [], ...values.verify };
    const command = { worker: join(home, 'worker'), model: join(home, 'model') };
    writeFiles(home, {
      '.cloop/config.yaml': JSON.stringify({
        provider: 'command',
        command,
        critics: [],
        learnings: { enabled: false },
        ...values,
        verify,
      }),
    });
  };
  script(worker);
  configure(config);
  for (const [purpose, values] of Object.entries(replies)) reply(purpose, ...[values].flat());
  writeFiles(home, {
    model: SUPERVISOR,
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  });
  writeFiles(dir, files);

  const sh = (line: string) =>
    execFileSync('sh', ['-c', line], { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  if (repository)
    sh(repository === 'empty' ? 'git init -q' : 'git init -q && git add -A && git commit -q --allow-empty -m Start');

  const argv = (args: string[]) => [inject('cloop'), ...args];
  const cloopWith = (options, ...args: string[]) => {
    const settings = {
      cwd: dir,
      encoding: 'utf8',
      timeout: 100_000,
      maxBuffer: 2 ** 28,
      ...options,
      env: { ...env, ...options.env },
    };
    const { status, stdout, stderr } = spawnSync(process.execPath, argv(args), settings);
    return { code: status, stdout, stderr, all: stderr + stdout };
  };
  const cloop = (...args: string[]) => cloopWith({}, ...args);
  /** Runs a command that must exit with this code. */
  const exits = (code: number, ...args: string[]) => {
    const result = cloop(...args);
    expect(result.code, `cloop ${args.join(' ')}\n${result.all}`).toBe(code);
    return result;
  };
  const ok = (...args: string[]) => exits(0, ...args);
  const json = (...args: string[]) => JSON.parse(ok(...args, '--json').stdout);
  const reader = (root: string) => (path: string) =>
    existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : null;
  const [read, readHome] = [reader(dir), reader(home)];

  /** Starts a command in a process group of its own, as a shell would. */
  function start(...args: string[]) {
    const child = spawn(process.execPath, argv(args), {
      cwd: dir,
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const exited = once(child, 'close').then(([code]) => code);
    onTestFinished(async () => {
      child.kill('SIGTERM');
      await exited;
    });
    return {
      pid: child.pid,
      exited,
      output: () => output,
      signal: (signal) => process.kill(-child.pid, signal),
      until: (text: string) =>
        waitFor(
          () => output.includes(text),
          () => `"${text}" in:\n${output}`,
        ),
    };
  }

  onTestFinished(() => endHost(join(home, '.cloop')));
  return {
    ...{ dir, home, env, sh, cloop, cloopWith, exits, ok, json, start, read, readHome, script, reply, configure },
    terminal: (args: string[], options = {}) =>
      startTerminal([process.execPath, ...argv(args)], { cwd: dir, env, ...options }),
    write: (more) => writeFiles(dir, more),
    status: () => json('status'),
    /** What `task list --json` prints, without the cost of starting it. */
    tasks: () => tasksJson(JSON.parse(read('.cloop/project.json'))),
    /** Commit subjects, oldest first, after the test's own first one. */
    commits: () =>
      sh('git log --reverse --format=%s')
        .split('\n')
        .filter((subject) => subject !== 'Start'),
    dirty: () => sh('git status --porcelain -- . ":!.cloop"'),
    /** Such as `['1.1', '1.2', '2.1']`: task and attempt, in the order they began. */
    attempts: () => readHome('attempts')?.trim().split('\n') ?? [],
    /** The last prompt of a task's worker. */
    prompt: (id: number) => readHome(`prompts/${id}.md`),
    /** The prompts that the supervisor got for a purpose. */
    asked: (purpose: string) =>
      readdirSync(join(home, 'asked'))
        .filter((each) => each.startsWith(`${purpose}.`))
        .map((_, index) => readHome(`asked/${purpose}.${index + 1}/prompt`)),
    /** Waits until a worker is at `hold NAME`, and gives its pid. */
    held: (hold: string) => waitFor(() => Number(readHome(`held-${hold}`)), `a worker to reach "hold ${hold}"`),
    release: (hold: string) => writeFiles(home, { [`released-${hold}`]: '' }),
  };
}

/** A project with this plan. */
export function planned(tasks, options = {}) {
  const project = folder(options);
  writeFiles(project.home, { 'plan.json': JSON.stringify({ goal: 'Build the thing', tasks }) });
  project.ok('plan', 'import', join(project.home, 'plan.json'));
  return project;
}

/** Ends a detached host that the test started. Its lock names it. */
export async function endHost(cloopHome: string) {
  const projects = join(cloopHome, 'projects');
  const locks = existsSync(projects) ? readdirSync(projects).map((each) => join(projects, each, 'lock')) : [];
  for (const lock of locks.filter(existsSync)) {
    for (const file of readdirSync(lock)) {
      // A host that is leaving by itself may be gone, with its file, at any moment.
      const { pid, socket } = JSON.parse((await readFile(join(lock, file), 'utf8').catch(() => '')) || '{}');
      if (!socket || !isAlive(pid)) continue;
      spawnSync('sh', ['-c', `kill ${pid}`]);
      await waitFor(() => !isAlive(pid), 'the host to end');
    }
  }
}
