import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../support/project.ts';

test.each([
  ['node_modules/runner', `node -e 'require("runner")'`, true],
  ['node_modules/runner', 'node node_modules/runner/index.js', true],
  ['.venv/lib/python3.12/site-packages/runner', `echo "No module named 'runner'"; exit 1`, true],
  ['node_modules/runner', `node -e 'require("never-installed")'`, false],
  ['node_modules/runner', `node -e 'require("./unwritten")'`, false],
])('with %s left out of a worktree, a red `%s` is put down to that: %s', (folder, command, lacks) => {
  const config = { verify: { commands: [command] }, worktree: { setup: '' } };
  const project = planned([task(1)], { files: { '.gitignore': 'node_modules\n.venv\n' }, config });
  project.write({ [`${folder}/index.js`]: '' });
  expect(project.exits(4, 'run', '--isolate').stdout.includes('which lacks your')).toBe(lacks);
  expect(project.attempts()).toEqual(lacks ? [] : ['1.1']);
});

test('a check that cannot run for want of packages stops the run before any work, until they are copied', () => {
  const files = { '.gitignore': 'node_modules\n' };
  const verify = { commands: ['node_modules/runner/run'] };
  const project = planned([task(1)], { files, worker: `touch ~/worked; ${HONEST}` });
  project.sh('mkdir -p node_modules/runner; cd node_modules/runner; echo "test ! -f 1.txt" > run; chmod +x run');
  project.configure({ verify, worktree: { setup: 'mkdir node_modules; exit 1' } });
  project.exits(1, 'run', '--isolate');

  project.configure({ verify, worktree: { setup: '' } });
  expect(project.exits(4, 'run', '--isolate').stdout).toContain('which lacks your node_modules');
  project.sh('test ! -f ~/worked');

  project.configure({ verify, worktree: { setup: '', copy: ['node_modules'] } });
  expect(project.exits(1, 'run', '--isolate', '--no-heal').stdout).toContain('It passed before this change, but now');
  expect(project.commits()).toEqual([]);
});

test('a copied folder that a failed setup has emptied is copied again', () => {
  const project = planned([task(1)], { files: { '.gitignore': 'data\n' }, worker: `cp data/a ~/saw; ${HONEST}` });
  project.write({ 'data/a': 'mine' });
  project.configure({ worktree: { copy: ['data'], setup: 'rm data/a; exit 1' } });
  project.exits(1, 'run', '--isolate');
  project.configure({ worktree: { copy: ['data'], setup: '' } });
  project.ok('run', '--isolate');
  expect(project.readHome('saw')).toBe('mine');
});

test('a check that was red for a reason outside the tree excuses no regression once that is mended', () => {
  const project = planned([task(1)], { config: { verify: { commands: ['test -f ~/mended && test ! -f 1.txt'] } } });
  project.exits(4, 'run', '--isolate');
  project.ok('approve', 'q1');
  project.ok('run', '--isolate');
  expect(project.ok('status').stdout).toContain('Never passed, so it guarded nothing');
  expect(project.ok('report').stdout).toContain('Never passed, and so guarded nothing');

  project.sh('touch ~/mended');
  project.exits(1, 'verify');
  const report = project.ok('report').stdout;
  expect(report).toContain('Some checks have failed since');
  expect(report).not.toContain('Never passed');
  expect(project.exits(1, 'run', '--no-heal').stdout).toContain('failing on the final tree');
});

test("a worktree that cannot be made stops the run, and nothing happens in the user's checkout", () => {
  const project = planned([task(1)], { config: { worktree: { setup: 'echo no disk; exit 1' } } });
  const { stdout, stderr } = project.exits(1, 'run', '-j', '2');
  expect(stdout).toContain('no disk');
  expect(stderr).toContain('Setting up workspace 1: echo no disk');
  expect(stderr).toMatch(/#1 is pending again: .*\(exit code 1\)\.\n/);
  project.configure({});
  project.ok('worktrees', 'clean');
  project.sh('rm -rf .git/worktrees; touch .git/worktrees');
  project.exits(1, 'run', '-j', '2');
  expect([project.attempts(), project.dirty(), project.tasks()[0].status]).toEqual([[], '', 'pending']);
});
