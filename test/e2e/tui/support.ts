import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { scratchDir, writeFiles } from '../../support/scratch.ts';
import { startTerminal } from '../../support/terminal.ts';
import { waitFor } from '../../support/wait.ts';

/** A worker that does its task once someone types a line to it. */
export const ATTENTIVE = `echo "working on $CLOOP_TASK_ID"; read line; echo "$line" >> "$CLOOP_TASK_ID.txt"`;

const TASKS = ['First', 'Second', 'Third'].map((title, index) => ({ title, checks: [`test -f ${index + 1}.txt`] }));

export function command(...args: string[]) {
  return [process.execPath, inject('cloop'), ...args];
}

/** A folder with no project yet, and a home whose config names a scripted supervisor and worker. */
export function folder({
  git: isRepository = true,
  worker = ATTENTIVE,
  questions = [],
  tasks = TASKS,
  config = {},
} = {}) {
  const [dir, home] = [scratchDir(), scratchDir()];
  const env = { HOME: home, PATH: process.env.PATH };
  const scripts = { worker: join(home, 'worker'), model: join(home, 'model') };
  writeFiles(home, {
    worker: `#!/bin/sh\n${worker}\n`,
    model: '#!/bin/sh\ncat > /dev/null; cat "$HOME/$CLOOP_PURPOSE.json"\n',
    'clarify.json': JSON.stringify({ questions }),
    'plan.json': JSON.stringify({ tasks }),
    '.cloop/config.yaml': JSON.stringify({ provider: 'command', command: scripts, ...config }),
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n',
  });
  const run = ([file, ...args]: string[]) =>
    execFileSync(file, args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' });
  const cloop = (...args: string[]) => run(command(...args));
  const git = (...args: string[]) => run(['git', ...args]);
  const status = () => JSON.parse(cloop('status', '--json'));
  if (isRepository) run(['sh', '-c', 'git init -q && git commit -q --allow-empty -m Start']);
  onTestFinished(() => endHost(dir, env));
  const reader = (root: string) => (path: string) =>
    existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : '';
  return { dir, home, env, cloop, git, status, read: reader(dir), readHome: reader(home) };
}

/** A project whose plan is made. */
export function planned(options = {}) {
  const project = folder(options);
  project.cloop('init', 'Build the thing');
  project.cloop('plan', 'import', join(project.home, 'plan.json'));
  return project;
}

export function open(project, { args = [], env = {}, ...size } = {}) {
  return startTerminal(command('tui', ...args), { cwd: project.dir, env: { ...project.env, ...env }, ...size });
}

/** Types a line to the attentive worker of the selected task, and waits until that task is over. */
export async function tell(app, id: number) {
  await app.waitFor(new RegExp(`▸● ${id} [\\s\\S]*working on ${id}`));
  app.type('\rgo\r');
  await app.waitFor(`✓ ${id} `);
  await app.waitForGone('take the keyboard back');
}

export function titles(project) {
  return JSON.parse(project.read('.cloop/project.json')).plan.tasks.map(({ title }) => title);
}

/** Without what differs from run to run: the folder, commits and times. Every row keeps its width. */
export function masked(screen: string, project) {
  return screen
    .replace(new RegExp(`${project.dir} *`), (path) => '/project'.padEnd(path.length))
    .replace(/\b[0-9a-f]{7}\b/g, 'abcdef0')
    .replace(/(?<=\d steps, )\S+,(.*?)( +)(?=[│┃])/, (all, rest) => `0s,${rest}`.padEnd(all.length))
    .replace(/(?<=passed in )\d+m?s +/g, (all) => '0ms'.padEnd(all.length))
    .replace(/(?<=· )\d+m?s ─+/g, (all) => '0s '.padEnd(all.length, '─'))
    .replace(/( {2,})((?:\S+ {1,3})+?)\d+s(?=$| [│┃])/gm, (all, _, words) => `${words}0s`.padStart(all.length));
}

async function endHost(cwd: string, env) {
  const [file, ...args] = command('status', '--json');
  const { status, stdout } = spawnSync(file, args, { cwd, env, encoding: 'utf8' });
  const pid = status === 0 && JSON.parse(stdout).host_pid;
  const signal = (name) => {
    try {
      return process.kill(pid, name);
    } catch {
      return false;
    }
  };
  if (pid && signal('SIGTERM')) await waitFor(() => !signal(0), 'the host to end');
}
