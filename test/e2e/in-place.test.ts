import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, HONEST, planned, task } from '../support/project.ts';

const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
const changed = (project, commit = 'HEAD') => project.sh(`git show --name-only --format= ${commit}`);

test("the user's changes are neither committed nor lost, whatever git commands the worker runs", () => {
  const project = planned([task(1), task(2), task(3)], {
    files: { 'shared.txt': LINES, 'staged.txt': 'old\n' },
    worker: `case $id in
      1) ${HONEST}; git add -A; git commit -qm 'By the worker' ;;
      2) git checkout -q .; git clean -fdq; ${HONEST} ;;
      3) sed -i.bak s/seven/SEVEN/ shared.txt; rm *.bak; ${HONEST} ;;
    esac`,
  });
  project.write({ 'shared.txt': LINES.replace('one', 'mine'), 'staged.txt': 'new\n', 'untracked.txt': 'mine\n' });
  project.sh('git add staged.txt');
  const dirty = project.dirty();
  project.ok('run', '--in-place');

  expect(project.commits()).toEqual(['Task 1', 'Task 2', 'Task 3']);
  expect(['HEAD~2', 'HEAD~', 'HEAD'].map((commit) => changed(project, commit))).toEqual([
    '1.txt',
    '2.txt',
    '3.txt\nshared.txt',
  ]);
  expect(project.sh('git show HEAD:shared.txt')).toMatch(/^one[\s\S]*SEVEN$/);
  expect(project.read('shared.txt')).toMatch(/^mine[\s\S]*SEVEN\n$/);
  expect(project.dirty()).toBe(dirty);
  expect(project.ok('task', 'show', '1').stdout).toContain('uncommitted files present');
});

test("edits and commits during a pause are the user's", async () => {
  const project = planned([task(1)], { worker: `echo half > half.txt; hold 1; ${HONEST}` });
  const run = project.start('run', '--in-place');
  await project.held('1');
  run.signal('SIGTERM');
  expect(await run.exited).toBe(143);

  project.write({ 'mine.txt': 'uncommitted\n', 'README.md': 'committed\n' });
  project.sh('git commit -qm Mine README.md');
  project.release('1');
  project.ok('run', '--in-place');
  expect([project.commits(), changed(project), project.dirty()]).toEqual([
    ['Mine', 'Task 1'],
    '1.txt\nhalf.txt',
    '?? mine.txt',
  ]);
});

test("a change that conflicts with the user's is shelved, and lands once they have committed", () => {
  const project = planned([task(1)], { files: { 'shared.txt': LINES }, worker: `echo task > shared.txt; ${HONEST}` });
  project.write({ 'shared.txt': 'mine\n' });
  expect(project.exits(4, 'run', '--in-place').stdout).toContain(
    'conflicts with your uncommitted changes in shared.txt',
  );
  expect([project.read('shared.txt'), project.read('1.txt')]).toEqual(['mine\n', null]);

  project.sh('git commit -qam Mine');
  project.ok('run', '--in-place');
  expect(project.commits()).toEqual(['Mine', 'Task 1']);
});

test("a hook's rejection is a failed check, and --no-commit leaves the change in the files", () => {
  const project = planned([task(1), task(2)], { worker: `${HONEST}; [ $attempt = 1 ] || echo tidy > $id.txt` });
  project.write({ '.git/hooks/pre-commit': '#!/bin/sh\ngrep -q tidy 1.txt || { echo "1.txt is untidy"; exit 1; }' });
  project.exits(3, 'run', '--in-place', '--steps', '2');
  expect(project.prompt(1)).toContain('1.txt is untidy');

  project.ok('run', '--in-place', '--no-commit');
  expect([project.commits(), project.dirty()]).toEqual([['Task 1'], '?? 2.txt']);
});

const ODD_REPOSITORIES = {
  'has no commit yet and no git identity': { options: { git: 'empty', files: {} }, prepare: 'rm ~/.gitconfig' },
  'has a detached HEAD, and spaces and accents in its path': {
    options: { name: 'mon café' },
    prepare: 'git checkout -q --detach',
  },
};

test.for(Object.entries(ODD_REPOSITORIES))(
  'in place and in worktrees, in a repository that %s',
  ([, { options, prepare }]) => {
    const project = planned([task(1), task(2), task(3)], options);
    project.sh(prepare);
    project.exits(3, 'run', '--in-place', '--steps', '1');
    project.ok('run', '-j', '2');
    expect([project.commits().sort(), project.dirty()]).toEqual([['Task 1', 'Task 2', 'Task 3'], '']);
  },
);

test('a project in a subfolder of its repository is found from below, and works there', () => {
  const project = folder({
    files: { 'app/src/a.txt': '', 'other.txt': '' },
    replies: { plan: { tasks: [task(1), task(2)] } },
  });
  project.ok('-C', 'app', 'init', 'Build the thing');
  project.exits(3, '-C', join(project.dir, 'app/src'), 'run', '--in-place', '--steps', '1');
  project.ok('-C', 'app/src', 'run', '--isolate');
  expect([changed(project, 'HEAD~'), changed(project)]).toEqual(['app/1.txt', 'app/2.txt']);
  expect(project.exits(2, 'status').stderr).toContain('There is no cloop project');
});

test('an empty folder that is no repository gets the same gates, and its test command once it has one', () => {
  const project = planned([task(1), task(2)], {
    git: false,
    files: {},
    worker: `${HONEST}; printf 'test:\\n\\t! test -f broken\\n' > Makefile
      if [ $id.$attempt = 2.1 ]; then touch broken; else rm -f broken; fi`,
  });
  expect(project.ok('run', '--in-place').stderr).toContain('but now `make test` fails');
  expect(project.ok('task', 'diff', '2').stdout).toContain('+task 2');
  expect(project.sh('ls -A').split('\n').sort()).toEqual(['.cloop', '1.txt', '2.txt', 'Makefile']);
});
