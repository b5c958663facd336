/**
 * Runs that the format 1 release (297ac67) left paused, killed or finished. Each archive holds the project and its
 * folder under CLOOP_HOME as that build wrote them in /tmp/released-run with a scripted worker, less git's sample hooks
 * and the records that name pids. The fixtures are never made anew.
 */
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, HONEST } from '../support/project.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures', 'format-1-runs');

/** The user has staged the first, edited the second, never added the third and ignores the last. */
const USERS_FILES = {
  'staged.txt': 'start\nstaged by the user\n',
  'unstaged.txt': 'start\nedited by the user\n',
  'untracked.txt': "the user's notes\n",
  '.env': 'COLOUR=green\n',
};

/** What a task's worker had written when it was stopped. */
const half = (id: number, more = '') => ({
  [`half-${id}.txt`]: `half of ${id}\n${more}`,
  [`tracked-${id}.txt`]: `start\nedited by ${id}\n`,
});
/** This worker had also committed all it saw, written one more line, stashed that and applied the stash. */
const halfCommitted = (id: number) => half(id, `more of ${id}\n`);

/** Each task's unfinished work, in the order of their ids. The first is done and the last is not yet begun. */
const UNFINISHED = {
  'in-place-paused': [{}, half(2), {}],
  'in-place-killed': [{}, halfCommitted(2), {}],
  'isolated-paused': [{}, half(2), {}],
  // The worker of task 3 had first made a branch of its own.
  'parallel-killed': [{}, half(2), halfCommitted(3), {}],
  'no-git-killed': [{}, half(2), {}],
};

/** Unpacks a fixture with its file times, and aims what depends on the project's path at the new place. */
function unpacked(fixture: string) {
  const project = folder({ files: {}, git: false, worker: 'exit 1' });
  project.sh(`tar -xzof '${join(FIXTURES, `${fixture}.tar.gz`)}' -C ..`);

  // Spelled out, since it is under this name that the release left its folder.
  const projects = join(project.home, '.cloop', 'projects');
  const privateDir = join(projects, `project-${createHash('sha256').update(project.dir).digest('hex').slice(0, 12)}`);
  renameSync(join(projects, readdirSync(projects)[0]), privateDir);

  const worktrees = join(privateDir, 'worktrees');
  for (const slot of existsSync(worktrees) ? readdirSync(worktrees) : []) {
    const [pointer, gitDir] = [join(worktrees, slot, '.git'), join(project.dir, '.git', 'worktrees', slot)];
    writeFileSync(pointer, `gitdir: ${gitDir}\n`);
    writeFileSync(join(gitDir, 'gitdir'), `${pointer}\n`);
  }
  return project;
}

/** Carries on with a worker that fails unless its folder holds all of its task's earlier work. */
function resume(fixture: string, ...args: string[]) {
  const project = unpacked(fixture);
  const work = UNFINISHED[fixture];
  const demands = work.flatMap((files, index) =>
    Object.entries(files).map(
      ([path, text]) => `[ $id != ${index + 1} ] || printf '${text}' | cmp - ${path} || exit 1`,
    ),
  );
  project.script([...demands, HONEST].join('\n'));
  project.ok(...args);

  expectAllDone(project, work.length);
  // Task 1 is not done again, and no other needs a second try.
  expect(project.attempts().sort()).toEqual(work.map((_, index) => `${index + 1}.1`).slice(1));
  return project;
}

function expectAllDone(project, count: number) {
  const tasks = project.json('task', 'list').map(({ status, proof }) => `${status} ${proof}`);
  expect(tasks).toEqual(Array(count).fill('done verified'));
  expect(project.status().status).toBe('complete');
}

const filesOfTask = (id: number, earlier) => ({ ...earlier, [`${id}.txt`]: `task ${id}\n` });

function expectFiles(project, files) {
  expect(Object.fromEntries(Object.keys(files).map((path) => [path, project.read(path)]))).toEqual(files);
}

/** The user's branch has one commit for each task, with that task's whole change and nothing else. */
function expectCommits(project, work) {
  expect(project.commits().sort()).toEqual(work.map((_, index) => `Task ${index + 1}`));
  work.forEach((earlier, index) => {
    const files = filesOfTask(index + 1, earlier);
    const commit = project.sh(`git log --format=%H --grep='^Task ${index + 1}$'`);
    expect(project.sh(`git show --name-only --format= ${commit}`).split('\n')).toEqual(Object.keys(files).sort());
    for (const [path, text] of Object.entries(files))
      expect(`${project.sh(`git show ${commit}:${path}`)}\n`, path).toBe(text);
    expectFiles(project, files);
  });
}

function expectCheckoutAsTheUserLeftIt(project) {
  expectFiles(project, USERS_FILES);
  expect(project.sh('git status --porcelain --branch --ignored -- . ":!.cloop"').split('\n')).toEqual([
    '## main',
    'M  staged.txt',
    ' M unstaged.txt',
    '?? untracked.txt',
    '!! .env',
  ]);
  expect(`${project.sh('git show :staged.txt')}\n`).toBe(USERS_FILES['staged.txt']);
  // On any branch, only the user's own first commit touches their files.
  expect(project.sh(`git log --branches --format=%s -- ${Object.keys(USERS_FILES).join(' ')}`)).toBe('Start');
  const branches = project.sh('git branch --format="%(refname:short)"').split('\n');
  expect(branches.filter((name) => !name.startsWith('cloop/'))).toEqual(['main']);
  expect(project.sh('git stash list')).toBe('');
}

test.each([
  ['in-place-paused', 'run'],
  ['in-place-paused', 'run --in-place'],
  ['in-place-killed', 'run'],
  ['in-place-killed', 'run --in-place'],
  ['isolated-paused', 'run'],
  ['isolated-paused', 'run --in-place'],
  ['parallel-killed', 'run'],
])('%s: `%s` carries on with all the work, and keeps the uncommitted files', (fixture, command) => {
  const project = resume(fixture, ...command.split(' '));
  expectCommits(project, UNFINISHED[fixture]);
  expectCheckoutAsTheUserLeftIt(project);
});

test('no-git-killed: `run` carries on with all the work, and the folder is still no repository', () => {
  const project = resume('no-git-killed', 'run');
  const work = UNFINISHED['no-git-killed'].map((earlier, index) => filesOfTask(index + 1, earlier));
  const files = Object.assign({ '.gitignore': '.env\n', 'tracked-3.txt': 'start\n' }, USERS_FILES, ...work);
  expectFiles(project, files);
  expect(readdirSync(project.dir).sort()).toEqual(['.cloop', ...Object.keys(files)].sort());
});

test('isolated-waiting: `land` brings the waiting commits once the user drops the edit that was in their way', () => {
  const project = unpacked('isolated-waiting');
  expect(project.exits(1, 'land').stderr).toContain('tracked-2.txt');
  expect([project.commits(), project.read('tracked-2.txt')]).toEqual([['Task 1'], 'start\nin the way\n']);

  project.sh('git checkout -q tracked-2.txt');
  project.ok('land');
  expectAllDone(project, 3);
  expectCommits(project, [{}, half(2), {}]);
  expectCheckoutAsTheUserLeftIt(project);
});

// All three tasks had reached the user's branch. The user ran `git reset --hard HEAD~1`, then made their edits again.
test.each(['verify', 'land', 'reset --yes'])(
  'isolated-discarded: `%s` does not bring back the commit that the user threw away',
  (command) => {
    const project = unpacked('isolated-discarded');
    const head = project.sh('git rev-parse HEAD');
    // `verify` may find the proof stale, and `land` may have nothing to do.
    const { code, all } = project.cloop(...command.split(' '));
    expect(command === 'reset --yes' ? [0] : [0, 1], all).toContain(code);

    expect([project.sh('git rev-parse HEAD'), project.read('3.txt')], all).toEqual([head, null]);
    expectCommits(project, [{}, half(2)]);
    expectCheckoutAsTheUserLeftIt(project);
  },
);
