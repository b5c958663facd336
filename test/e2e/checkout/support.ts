/** Repositories of the kinds that people have, and ways to act in one while a run goes on. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isAlive, planned } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';
import { waitFor } from '../../support/wait.ts';

export const lines = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');
export const FILES = {
  'mine.txt': lines(20),
  'app.txt': lines(40),
  '.gitignore': '.env\n*.sqlite\nnode_modules/\n',
};

/** The two starting points of a workspace, for `test.for`. */
export const MODES = [
  ['by default', []],
  ['with --isolate', ['--isolate']],
];

/** A shell line that edits a file with sed, and keeps its mode. */
export const sed = (script: string, file: string) =>
  `sed '${script}' ${file} > ~/edit.$$ && cat ~/edit.$$ > ${file} && rm ~/edit.$$`;
export const setLine = (line: number, text: string, file = 'app.txt') => sed(`${line}s/.*/${text}/`, file);

/** What `hold 1` is to a worker, for a check or a hook. */
export const HOLD = '{ echo $$ > ~/held-1; until [ -e ~/released-1 ]; do sleep 0.05; done; }';

export const changed = (project, commit = 'HEAD') => project.sh(`git show --name-only --format= ${commit}`);
export const tracked = (project, commit = 'HEAD') => project.sh(`git ls-tree -r --name-only ${commit}`).split('\n');
export const tip = (project, name = 'HEAD') => project.sh(`git rev-parse ${name}`);
export const statuses = (project) => project.tasks().map(({ status }) => status);
export const mode = (project, path: string) => project.sh(`ls -ld ${path}`).slice(0, 10);
export const hook = (project, name: string, body: string) =>
  project.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${body}\n` });

/** Puts a program first on the PATH. */
export function program(project, name: string, body: string) {
  writeFiles(project.home, { [`bin/${name}`]: `#!/bin/sh\n${body}\n` });
  project.env.PATH = `${join(project.home, 'bin')}:${project.env.PATH}`;
}

/** Waits until something stands at a hold, and gives its pid. Fails at once if the run ends first. */
export async function reaches(project, run, hold = '1') {
  let ended = false;
  run.exited.then(() => {
    ended = true;
  });
  const pid = () => Number(project.readHome(`held-${hold}`));
  await waitFor(
    () => pid() || ended,
    () => `hold ${hold} in:\n${run.output()}`,
  );
  expect(pid(), `the run ended before hold ${hold}:\n${run.output()}`).toBeTruthy();
  return pid();
}

/** Runs to the end, and does `act`, a function or a shell line, while something stands at hold 1. */
export async function during(project, act, ...flags: string[]) {
  const run = project.start('run', ...flags);
  try {
    await reaches(project, run);
    await (typeof act === 'string' ? project.sh(act) : act());
  } finally {
    project.release('1');
  }
  return { code: await run.exited, all: run.output() };
}

export const expectExit = (run, code: number) => expect(run.code, run.all).toBe(code);

/** Cuts a run short while its worker stands at hold 1, and waits for the worker to go. */
export async function interrupt(project, signal: string, ...flags: string[]) {
  const run = project.start('run', ...flags);
  const worker = await reaches(project, run);
  run.signal(signal);
  await run.exited;
  project.release('1');
  await waitFor(() => !isAlive(worker), 'the worker to end');
}

/** What git keeps for the user, apart from the branch that commits arrive on and the files that tasks add. */
export function gitState(project) {
  const without = (unwanted: RegExp, command: string) =>
    project
      .sh(command)
      .split('\n')
      .filter((line) => !unwanted.test(line));
  return {
    branch: project.sh('git symbolic-ref HEAD'),
    status: project.dirty(),
    index: without(/\t\d+\.txt$/, 'git ls-files -s -v'),
    unstaged: project.sh('git diff'),
    stash: project.sh('git stash list --format="%H %gs" -p'),
    refs: without(/refs\/(cloop\/|heads\/cloop\/|heads\/main$)/, 'git for-each-ref'),
    config: without(/^extensions\.worktreeconfig=/, 'git config --local --list').sort(),
    exclude: project.read('.git/info/exclude'),
    hooks: fingerprint(project, '.git/hooks'),
  };
}

/** The names and contents of all files in a folder. */
export const fingerprint = (project, dir: string) => project.sh(`find ${dir} -type f -exec cksum {} + | sort -k 3`);

/** The folder that `cloop clean` says it has put things in. */
export function trashOf(project, output: string) {
  const dir = /\S*\.cloop\/trash\/[^\s/]*[^\s/.,:;]/.exec(output)?.[0].replace(/^~/, project.home);
  expect(dir && existsSync(dir), output).toBe(true);
  return dir;
}

const TIDES = {
  '.gitignore': '.venv/\n__pycache__/\n',
  'pyproject.toml': '[project]\nname = "tides"\nversion = "1"\n',
  'src/tides/__init__.py': 'def high():\n    return 6\n',
  'tests/test_high.py': `import unittest, tides
class T(unittest.TestCase):
    def test_high(self):
        self.assertEqual(tides.high(), 6)
`,
};

/** What `pip install -e .` leaves. `$site` is the virtualenv's site-packages. */
export const PTH = 'echo "$PWD/src" > "$site/tides.pth"';

/** A package in a src layout, installed editable into a virtualenv. */
export function python(
  tasks,
  {
    venv = '.venv',
    install = PTH,
    activated = true,
    check = 'python -m unittest discover -s tests',
    config = {},
    ...options
  } = {},
) {
  const project = planned(tasks, { ...options, files: TIDES, config: { verify: { commands: [check] }, ...config } });
  const root = join(project.dir, venv);
  project.sh(`python3 -m venv --without-pip ${root} && site=$(echo ${root}/lib/python*/site-packages) && ${install}`);
  project.env.PYTHONDONTWRITEBYTECODE = '1';
  if (activated) Object.assign(project.env, { VIRTUAL_ENV: root, PATH: `${root}/bin:${project.env.PATH}` });
  return project;
}

/** Makes a repository beside the project, with one committed file. */
export const sibling = (name: string, file: string, text: string) =>
  `git config --global protocol.file.allow always && git init -q ../${name} &&
  (cd ../${name} && echo ${text} > ${file} && git add . && git commit -qm ${name})`;

/** A submodule at vendor/moon, whose days.txt says 29. Nested, it has one of its own at `phases`. */
export function withSubmodule(tasks, { nested = false, ...options } = {}) {
  const project = planned(tasks, options);
  project.sh(sibling('moon', 'days.txt', '29'));
  if (nested)
    project.sh(`${sibling('phases', 'count.txt', '8')} &&
      cd ../moon && git submodule -q add "$(dirname "$PWD")/phases" phases && git commit -qm Phases`);
  project.sh(`git submodule -q add "$(dirname "$PWD")/moon" vendor/moon &&
    git submodule -q update --init --recursive && git commit -qm 'Add moon'`);
  return project;
}
