import { expect, test } from 'vitest';
import { HONEST, isAlive, planned, task } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';

const untilDone = (run, id: number) => run.until(`#${id} done`);

test('eight worktrees start at once, each with its own port and all it needs, none of which is committed', async () => {
  const ids = [1, 2, 3, 4, 5, 6, 7, 8];
  const project = planned(
    ids.map((id) => task(id)),
    {
      files: { '.gitignore': '.env\nlocal.json\ncache\n', '.worktreeinclude': 'local.json\n' },
      config: { worktree: { copy: ['.env'], link: ['cache'], setup: 'echo built > built.txt' } },
      worker: `cat .env local.json cache/data built.txt > ~/saw-$id; echo $CLOOP_PORT >> ~/ports; hold $id; ${HONEST}`,
    },
  );
  project.write({ '.env': 'env\n', 'local.json': 'local\n', 'cache/data': 'cache\n', 'mine.txt': 'uncommitted\n' });
  const run = project.start('run', '-j', '8');
  for (const id of ids) await project.held(`${id}`);
  for (const id of ids) project.release(`${id}`);

  expect(await run.exited, run.output()).toBe(0);
  expect(run.output()).toContain('Worktrees do not see your');
  expect(project.readHome('saw-8')).toBe('env\nlocal\ncache\nbuilt\n');
  expect(new Set(project.readHome('ports').trim().split('\n')).size).toBe(8);
  expect(project.sh('git diff --name-only HEAD~8').split('\n')).toEqual(ids.map((id) => `${id}.txt`));
  expect(project.json('worktrees')).toHaveLength(8);
});

test('neither a conflict nor a red merge lands: the later task is redone on the new base', async () => {
  const project = planned([task(1), task(2), task(3)], {
    files: { 'list.txt': 'start\n', 'name.txt': 'old\n' },
    config: { verify: { commands: ['test ! -f uses.txt || cmp uses.txt name.txt'] } },
    worker: `hold $id; ${HONEST}; case $id in
      1) echo one >> list.txt; echo new > name.txt ;;
      2) echo two >> list.txt ;;
      3) cp name.txt uses.txt ;;
    esac`,
  });
  const run = project.start('run', '-j', '3', '--no-heal');
  for (const id of '123') await project.held(id);
  project.release('1');
  await untilDone(run, 1);
  for (const id of '23') project.release(id);

  expect(await run.exited, run.output()).toBe(0);
  expect([project.read('list.txt'), project.read('uses.txt')]).toEqual(['start\none\ntwo\n', 'new\n']);
  expect(project.prompt(2)).toMatch(/conflicts with newer work in list\.txt[\s\S]*\+two/);
  expect(project.prompt(3)).toContain('not together with the work that landed meanwhile');
  expect(project.sh('git log -p')).not.toContain('<<<<<<<');
  project.sh(
    'for commit in $(git rev-list HEAD); do git checkout -q $commit; test ! -f uses.txt || cmp uses.txt name.txt || exit 1; done',
  );
});

test("work waits on the run's branch while the user's is in the way, and `land` finishes the job", async () => {
  const project = planned([task(1), task(2, { depends_on: [1] })], {
    worker: `hold $id; ${HONEST}; [ $id = 1 ] || echo task >> README.md`,
  });
  const run = project.start('run', '--isolate');
  await project.held('1');
  project.sh('echo mine > mine.txt; git add mine.txt; git commit -qm Mine; echo dirty > README.md');
  for (const id of '12') project.release(id);

  expect(await run.exited, run.output()).toBe(4);
  expect(run.output().trimEnd()).toMatch(/Next\s+Bring the finished work to your branch: cloop land$/);
  expect(project.ok('report').stdout).toContain('commits wait on cloop/');
  expect(project.exits(1, 'run', '--no-commit').stderr).toContain('cloop land');
  expect(project.exits(1, 'land').stderr).toContain('README.md');
  expect(project.read('README.md')).toBe('dirty\n');

  project.sh('git checkout -q README.md');
  project.ok('land');
  expect([project.status().status, project.json('report').unlanded_on]).toEqual(['complete', null]);
  expect(project.commits()).toEqual(expect.arrayContaining(['Mine', 'Task 1', 'Task 2']));
  expect([project.read('mine.txt'), project.read('2.txt'), project.dirty()]).toEqual(['mine\n', 'task 2\n', '']);
});

test.each([
  ['nothing', 'Read the proof', () => {}],
  ['a failed verify', 'Run the final checks', (project) => [project.sh('touch ~/broken'), project.exits(1, 'verify')]],
  ['a commit', 'Run the final checks', (project) => project.sh('touch mine; git add mine; git commit -qm Mine')],
])('with %s between the run and `land`, the next step is: %s', async (_, next, meanwhile) => {
  const project = planned([task(1)], {
    config: { verify: { commands: ['test ! -f ~/broken'] } },
    worker: `hold 1; ${HONEST}; echo task >> README.md`,
  });
  const run = project.start('run', '--isolate');
  await project.held('1');
  project.sh('echo dirty > README.md');
  project.release('1');
  expect(await run.exited).toBe(4);
  meanwhile(project);
  project.sh('git checkout -q README.md');
  project.ok('land');
  expect(project.ok('status').stdout).toContain(next);
});

test('work that waits to land is still reported after one of its tasks is reverted', async () => {
  const project = planned([task(1), task(2)], { worker: `hold $id; ${HONEST}; [ $id = 2 ] || echo task >> README.md` });
  const run = project.start('run', '--isolate');
  await project.held('1');
  project.sh('echo dirty > README.md');
  for (const id of '12') project.release(id);
  expect(await run.exited).toBe(4);

  project.ok('task', 'revert', '2');
  expect(project.json('report').unlanded_on).toMatch(/^cloop\//);
  project.sh('git checkout -q README.md');
  project.ok('land');
  expect(project.json('report').unlanded_on).toBeNull();
  expect(project.ok('status').stdout).toContain('Task 2 was reverted');
});

test.each([
  ['kept', ''],
  ['deleted', 'git branch -q -d $branch'],
])('status and report notice a merge by hand, with the branch %s', async (_, after) => {
  const project = planned([task(1)], { worker: `hold 1; ${HONEST}; echo task >> README.md` });
  const run = project.start('run', '--isolate');
  await project.held('1');
  project.sh('echo dirty > README.md');
  project.release('1');
  expect(await run.exited).toBe(4);

  project.sh(`branch=${project.json('report').unlanded_on}; git checkout -q README.md; git merge -q $branch; ${after}`);
  expect(project.ok('status').stdout).toMatch(/The work has landed[\s\S]*Run the final checks: cloop run/);
  expect(project.ok('report').stdout).toContain('The goal is not complete');
  expect(project.json('report').unlanded_on).toBeNull();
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
  project.ok('run', '--isolate');
  expect(project.ok('status').stdout).toContain('Never passed, so it guarded nothing');
  expect(project.ok('report').stdout).toContain('Never passed, and so guarded nothing');

  project.sh('touch ~/mended');
  project.exits(1, 'verify');
  expect(project.exits(1, 'run', '--no-heal').stdout).toContain('failing on the final tree');
});

test("a worktree that cannot be made stops the run, and nothing happens in the user's checkout", () => {
  const project = planned([task(1)], { config: { worktree: { setup: 'echo no disk; exit 1' } } });
  const { stdout, stderr } = project.exits(1, 'run', '-j', '2');
  expect(stdout).toContain('no disk');
  expect(stderr).toContain('Setting up worktree 1: echo no disk');
  expect(stderr).toMatch(/#1 is pending again: .*\(exit code 1\)\.\n/);
  project.configure({});
  project.ok('worktrees', 'clean');
  project.sh('rm -rf .git/worktrees; touch .git/worktrees');
  project.exits(1, 'run', '-j', '2');
  expect([project.attempts(), project.dirty(), project.tasks()[0].status]).toEqual([[], '', 'pending']);
});

test('work that a crash left in a worktree outlives the removal of that worktree', async () => {
  const project = planned([task(1)], { worker: `[ -f ~/held-1 ] || { echo half > half.txt; hold 1; }; ${HONEST}` });
  const run = project.start('run', '--isolate');
  const pid = await project.held('1');
  run.signal('SIGKILL');
  await waitFor(() => !isAlive(pid), 'the worker to end');

  expect(project.json('worktrees')).toHaveLength(1);
  project.ok('worktrees', 'clean');
  expect(project.sh('git worktree list').split('\n')).toHaveLength(1);
  expect(project.ok('resume').stderr).toContain('Working in worktrees');
  expect(project.sh('git show --name-only --format= HEAD')).toBe('1.txt\nhalf.txt');
});

test('in a race the first to pass every gate lands, and the others are stopped and shelved', async () => {
  const project = planned([task(1), task(2)], {
    worker: `if mkdir ~/liar; then exit 0
      elif mkdir ~/slow; then echo slow > 1.txt; hold slow
      elif mkdir ~/winner; then hold winner; echo winner > 1.txt
      fi`,
  });
  expect(project.exits(2, 'task', 'race', '1', '--workers', 'command,nobody').stderr).toContain('"nobody"');
  const race = project.start('task', 'race', '1', '--workers', 'command,command,command');
  const slow = await project.held('slow');
  await race.until('not done');
  project.release('winner');

  expect(await race.exited, race.output()).toBe(0);
  expect([isAlive(slow), project.read('1.txt'), project.commits()]).toEqual([false, 'winner\n', ['Task 1']]);
  const [, ref] = /shelved 1 file under (\S+):/.exec(race.output());
  expect(project.sh(`git show ${ref}:1.txt`)).toBe('slow');
  expect(project.tasks().map(({ status }) => status)).toEqual(['done', 'pending']);
});
