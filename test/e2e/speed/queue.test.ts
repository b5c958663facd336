import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';
import { waitFor } from '../../support/wait.ts';

/** It notes the tasks' files that it sees. With any, it waits until the test lets it go on. */
const SUITE = `seen=$(ls | grep -x '[0-9].txt' | tr -d '.tx\\n'); echo "on:$seen" >> "$HOME/suite"
until [ -z "$seen" ] || [ -e "$HOME/released-suite" ]; do sleep 0.05; done`;

const suiteRuns = (project) => project.readHome('suite')?.trim().split('\n') ?? [];
const sees = (project, files: string) =>
  waitFor(() => suiteRuns(project).includes(`on:${files}`), `the suite on ${files}`);

/** Three changes in the queue, in order, with the suite under way on each. */
async function threeQueued({ verdict = 'true', worker = HONEST, flags = [] } = {}) {
  const project = planned([task(1), task(2), task(3)], {
    worker: `hold $id; ${worker}`,
    config: { verify: { commands: [`${SUITE}\n${verdict}`] } },
  });
  const run = project.start('run', '-j', '3', ...flags);
  for (const id of '123') await project.held(id);
  for (const files of ['1', '12', '123']) {
    project.release(files.at(-1));
    await sees(project, files);
  }
  return { project, run };
}

test('changes are checked on top of each other at the same time, and the suite runs once for each', async () => {
  const { project, run } = await threeQueued();
  expect(project.commits()).toEqual([]);
  project.release('suite');
  expect(await run.exited, run.output()).toBe(0);
  expect(project.commits()).toEqual(['Task 1', 'Task 2', 'Task 3']);
  expect(suiteRuns(project)).toEqual(['on:', 'on:1', 'on:12', 'on:123']);
  expect(project.tasks().map(({ proof }) => proof)).toEqual(Array(3).fill('verified'));
  expect(project.ok('report').stdout).not.toContain('uncommitted');
});

test('a red change drops out, and those behind it are checked without it and spend nothing', async () => {
  const { project, run } = await threeQueued({ verdict: 'test ! -e 1.txt', flags: ['--no-heal'] });
  project.release('suite');
  expect(await run.exited, run.output()).toBe(1);
  expect(project.tasks()).toMatchObject([{ status: 'failed' }, { proof: 'verified' }, { proof: 'verified' }]);
  expect(project.attempts().sort()).toEqual(['1.1', '2.1', '3.1']);
  expect(project.sh('git ls-tree --name-only HEAD')).toBe('2.txt\n3.txt\nREADME.md');
  expect(suiteRuns(project)).toContain('on:23');
  expect(project.ok('report').stdout).not.toContain('already red');
});

test('a change that fails only with one ahead is redone on top of it, and its worker never sees unlanded work', async () => {
  const { project, run } = await threeQueued({
    verdict: '! { test -e 1.txt && grep -qs first 2.txt; }',
    worker: 'ls >> "$HOME/saw-$id.$attempt"; { [ $attempt = 1 ] && echo first || echo again; } > $id.txt',
    flags: ['--no-heal'],
  });
  project.release('suite');
  expect(await run.exited, run.output()).toBe(0);
  expect(project.prompt(2)).toContain('passed by itself, but not together');
  expect(project.readHome('saw-2.2')).toContain('1.txt');
  expect(project.sh('git show HEAD:2.txt')).toBe('again');
});

test('after a crash with a full queue, each commit holds only its own change', async () => {
  const { project, run } = await threeQueued();
  run.signal('SIGKILL');
  await run.exited;
  project.release('suite');
  project.ok('task', 'skip', '1');
  project.ok('run', '-j', '3');
  expect(project.attempts()).toHaveLength(3);
  expect(project.sh('git log --format= --name-only HEAD~2..').split('\n').sort()).toEqual(['2.txt', '3.txt']);
  expect(project.sh('git ls-tree --name-only HEAD')).not.toContain('1.txt');
});

test('slots share a red run on their base too', () => {
  const project = planned([task(1), task(2), task(3)], {
    config: { verify: { commands: ['ls | grep -q txt || { echo on: >> "$HOME/suite"; exit 1; }'] } },
    worker: `until [ $(wc -l < "$HOME/attempts") = 3 ]; do sleep 0.05; done; ${HONEST}`,
  });
  project.ok('run', '-j', '3');
  // The second is the first task's, which makes sure that the base was not red by chance.
  expect(suiteRuns(project)).toHaveLength(2);
});

test('a worker starts while a slow suite is still on the base, and the suite sees none of its work', async () => {
  const suite = 'until [ -e "$HOME/worked" ]; do sleep 0.05; done; echo "on:$(ls | grep txt)" >> "$HOME/suite"';
  const project = planned([task(1)], {
    worker: `${HONEST}; touch "$HOME/worked"`,
    config: { verify: { commands: [suite] } },
  });
  project.ok('run');
  expect(suiteRuns(project)).toEqual(['on:', 'on:1.txt']);
  expect(project.tasks()).toMatchObject([{ proof: 'verified' }]);
});

test('a check that turns out late to lack something stops the worker, and spends no attempt', () => {
  const suite = 'until [ -e "$HOME/held-work" ]; do sleep 0.05; done; no-such-runner';
  const project = planned([task(1)], { worker: 'hold work', config: { verify: { commands: [suite] } } });
  expect(project.exits(4, 'run').all).toContain('cannot run');
  expect(project.tasks()).toMatchObject([{ status: 'pending', attempts: 0 }]);
});

test('the next workspace is prepared while the first task works', async () => {
  const project = planned([task(1), task(2, { depends_on: [1] }), task(3, { depends_on: [1] })], {
    worker: `hold work; ${HONEST}`,
    config: { worktree: { setup: 'basename "$PWD" >> "$HOME/set-up"' } },
  });
  const run = project.start('run', '-j', '2');
  await waitFor(() => project.readHome('set-up') === 'slot-0\nslot-1\n', 'a second workspace');
  project.release('work');
  expect(await run.exited, run.output()).toBe(0);
  expect(project.readHome('set-up')).toBe('slot-0\nslot-1\n');
});

test.for(['drops out', 'is skipped after a crash'])(
  'an edit that a change shares with one ahead still lands if that one %s',
  async (fate) => {
    const { project, run } = await threeQueued({
      verdict: 'test ! -e 1.txt',
      worker: `${HONEST}; [ $id = 3 ] || echo both > shared`,
      flags: ['--no-heal'],
    });
    if (fate !== 'drops out') run.signal('SIGKILL');
    project.release('suite');
    await run.exited;
    if (fate !== 'drops out') {
      project.ok('task', 'skip', '1');
      project.ok('run', '-j', '3');
    }
    expect(project.sh(`git show --format= --name-only ${project.tasks()[1].commit}`)).toBe('2.txt\nshared');
  },
);

test('a proof that was made on top of a change which a judge then refuses is made again', async () => {
  const project = planned([task(1), task(2, { checks: ['test ! -e 1.txt || test -e 2.txt'] })], {
    worker: `hold $id; ${HONEST}`,
    config: { verify: { judges: ['acceptance'] } },
  });
  writeFiles(project.home, {
    model: `#!/bin/sh
cat > /dev/null; score=1; if [ ! -e 2.txt ]; then touch ~/judging-1; until [ -e ~/judged-2 ]; do sleep 0.05; done; fi
[ -e 2.txt ] && touch ~/judged-2 || score=0
echo '{"metrics":[{"metric_name":"met","score":'$score',"justification":"So"}]}'`,
  });
  const run = project.start('run', '-j', '2', '--no-heal');
  for (const id of '12') await project.held(id);
  project.release('1');
  await waitFor(() => project.readHome('judging-1') !== null, 'the first judge');
  project.release('2');
  expect(await run.exited, run.output()).toBe(1);
  expect(project.tasks()).toMatchObject([{ status: 'failed' }, { status: 'done', proof: 'reviewed' }]);
});
