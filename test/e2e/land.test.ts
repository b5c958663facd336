import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../support/project.ts';

/** One finished task, kept from the user's branch by their uncommitted edit of README.md. */
async function waitingToLand(config = {}) {
  const project = planned([task(1)], { config, worker: `hold 1; ${HONEST}; echo task >> README.md` });
  const run = project.start('run', '--isolate');
  await project.held('1');
  project.sh('echo dirty > README.md');
  project.release('1');
  expect(await run.exited).toBe(4);
  return project;
}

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
  const project = await waitingToLand({ verify: { commands: ['test ! -f ~/broken'] } });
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
  const project = await waitingToLand();

  project.sh(`branch=${project.json('report').unlanded_on}; git checkout -q README.md; git merge -q $branch; ${after}`);
  expect(project.ok('status').stdout).toMatch(/The work has landed[\s\S]*Run the final checks: cloop run/);
  expect(project.ok('report').stdout).toContain('The goal is not complete');
  expect(project.json('report').unlanded_on).toBeNull();
});

test.each([
  ['merged', 'git merge -q $branch'],
  ['squashed', 'git merge -q --squash $branch; git commit -qm Squash'],
  ['unmerged', 'true'],
])('land knows what to do once the branch is deleted %s', async (how, before) => {
  const project = await waitingToLand();
  const branch = project.json('report').unlanded_on;
  project.sh(`branch=${branch}; git checkout -q README.md; ${before}; git branch -q -D $branch`);

  const { stderr } = project.exits(how === 'merged' ? 0 : 1, 'land');
  if (how === 'unmerged') project.sh(/git branch .*/.exec(stderr)[0]);
  project.ok(how === 'unmerged' ? 'land' : 'run');
  expect(project.status().status).toBe('complete');
  expect(project.sh('git show HEAD:README.md')).toContain('task');
});

test.each(['run', 'verify'])(
  'a config that went with `git stash -u` still decides what `%s` checks',
  async (command) => {
    const project = await waitingToLand({ verify: { commands: ['test ! -f forbidden'] } });
    project.sh('touch forbidden; git add forbidden; git commit -qm Mine; git stash -qu; test ! -f .cloop/config.yaml');
    project.ok('land');

    const { stdout, stderr } = project.exits(1, ...(command === 'run' ? ['run', '--no-heal'] : ['verify']));
    expect(stdout).toContain('test ! -f forbidden');
    expect(stdout + stderr).toContain('are back as the last attempt saw them');
  },
);
