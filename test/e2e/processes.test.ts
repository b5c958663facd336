import { appendFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HONEST, isAlive, planned, task } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';

/** On task 2 it ignores the polite signals, starts a tool in a session of its own, and leaves half its work. */
const STUBBORN = `if [ $id = 2 ] && [ ! -f half.txt ]; then
  trap '' HUP TERM INT; echo half > half.txt
  perl -e 'use POSIX; setsid(); sleep 300' & echo $! > ~/tool
  hold 2
fi; ${HONEST}`;

async function stuckAtTaskTwo() {
  const project = planned([task(1), task(2), task(3)], { worker: STUBBORN });
  const run = project.start('run');
  const pids = [await project.held('2'), Number(project.readHome('tool'))];
  expect(pids.map(isAlive)).toEqual([true, true]);
  return { project, run, pids };
}

function expectToCarryOn(project) {
  expect(project.status()).toMatchObject({
    status: 'paused',
    host_pid: null,
    plan: { tasks: [{ status: 'done' }, { status: 'pending', attempts: 0 }, { status: 'pending' }] },
  });
  project.ok('run');
  expect(project.attempts()).toEqual(['1.1', '2.1', '2.1', '3.1']);
  expect(project.sh('git show --name-only --format= HEAD~')).toBe('2.txt\nhalf.txt');
}

test('Ctrl+C pauses: no process is left, and the next run carries on with the task', async () => {
  const { project, run, pids } = await stuckAtTaskTwo();
  run.signal('SIGINT');
  expect(await run.exited, run.output()).toBe(130);
  expect(pids.map(isAlive)).toEqual([false, false]);
  expectToCarryOn(project);
});

test('after kill -9 the workers end, and done work is neither redone nor lost', async () => {
  const { project, run, pids } = await stuckAtTaskTwo();
  run.signal('SIGKILL');
  await waitFor(() => !pids.some(isAlive), 'the guard to end the workers');
  expectToCarryOn(project);
});

test('a worker that repeats itself for ever is ended at the time limit of an attempt, with its tools', () => {
  const project = planned([task(1)], {
    config: { worker: { timeout: '2s' } },
    worker: `trap '' HUP TERM INT; perl -e 'use POSIX; setsid(); sleep 300' & echo $$ $! > ~/pids
      while :; do echo 'Let me try again'; sleep 0.1; done`,
  });
  expect(project.exits(1, 'run', '--no-heal').all).toContain('ran past worker.timeout');
  expect(project.readHome('pids').split(' ').map(Number).map(isAlive)).toEqual([false, false]);
});

test.for(['--no-in-place', '--in-place'])(
  'a crash in the middle of a commit makes the task done once, %s',
  async (way) => {
    const project = planned([task(1), task(2)]);
    project.write({
      '.git/hooks/post-commit': '#!/bin/sh\n[ -e ~/held-commit ] || { echo $$ > ~/held-commit; sleep 300; }',
    });
    const run = project.start('run', way);
    await project.held('commit');
    run.signal('SIGKILL');
    await run.exited;

    project.ok('run');
    expect([project.attempts(), project.commits(), project.dirty()]).toEqual([
      ['1.1', '2.1'],
      ['Task 1', 'Task 2'],
      '',
    ]);
  },
);

test('a run is steered from other processes', async () => {
  const { project, run, pids } = await stuckAtTaskTwo();
  expect(project.exits(1, 'run').stderr).toContain(`already in progress (pid ${run.pid}`);
  expect(project.status()).toMatchObject({ status: 'running', phase: 'execute', host_pid: run.pid });
  expect(project.ok('task', 'diff', '2').stdout).toContain('+half');
  expect(project.exits(1, 'task', 'revert', '1').stderr).toContain('cloop pause');

  project.script(`hold $id; ${HONEST}`);
  project.ok('task', 'skip', '2');
  const third = await project.held('3');
  expect(pids.map(isAlive)).toEqual([false, false]);
  expect(project.read('half.txt')).toBeNull();

  project.ok('pause');
  expect(isAlive(third)).toBe(false);
  expect(await run.exited).toBe(3);
});

test('a detached run goes on alone, waits for an answer, and its host then leaves', async () => {
  const project = planned([task(1)], {
    worker: `if [ $attempt = 1 ]; then result '{"status":"question","question":"Sure?"}'; else ${HONEST}; fi`,
  });
  project.ok('run', '--detach');
  const { host_pid } = project.status();
  await waitFor(() => project.read('.cloop/events.jsonl').includes('question.asked'), 'the question');
  project.ok('answer', 'q1', 'Yes');
  await waitFor(() => !isAlive(host_pid), 'the host to leave');
  expect(project.status()).toMatchObject({ status: 'complete', host_pid: null });
});

test('every acknowledged add is kept, however many come at once', async () => {
  const project = planned([task(1)]);
  const titles = ['a', 'b', 'c', 'd', 'e', 'f'];
  const adds = titles.map((title) => project.start('task', 'add', '--no-ai', title));
  expect(await Promise.all(adds.map((add) => add.exited))).toEqual(titles.map(() => 0));
  expect(
    project
      .tasks()
      .map(({ title }) => title)
      .sort(),
  ).toEqual(['Task 1', ...titles]);
  expect(readdirSync(join(project.dir, '.cloop/plan-history'))).toHaveLength(7);
});

test('a torn journal and a damaged snapshot are recovered aloud, and what cannot be read is kept', () => {
  const project = planned([task(1), task(2)]);
  project.exits(3, 'run', '--steps', '1');
  appendFileSync(join(project.dir, '.cloop/events.jsonl'), '{"format":1,"type":"step.en');
  project.write({ '.cloop/project.json': '{"format": 1, "goal": "Bui' });

  const status = project.ok('status');
  expect(status.stderr).toContain('project.json is damaged');
  expect(status.stdout).toContain('1/2 tasks complete');
  expect(project.ok('run', '--steps', '1').stderr).toMatch(/is damaged[\s\S]*torn/);
  expect(project.sh('cat .cloop/project.json.*.damaged')).toBe('{"format": 1, "goal": "Bui');
  expect(project.json('log')).toHaveLength(2);

  const newer = project.read('.cloop/project.json').replace('"format": 1', '"format": 99');
  project.write({ '.cloop/project.json': newer });
  for (const args of [['run'], ['init', 'Again', '--force']])
    expect(project.exits(1, ...args).stderr).toContain('from a newer cloop');
  expect(project.read('.cloop/project.json')).toBe(newer);
});

test('a huge prompt arrives whole, a flood is bounded, a server left behind is ended, and secrets are hidden', () => {
  const description = 'A long brief. '.repeat(22_000);
  const project = planned([task(1, { description })], {
    worker: `sleep 300 & echo $! > ~/server
      yes 'a line of output that goes on and on and on and on and on and on' | head -c 5000000
      printf 'the key is hunter2-'; sleep 0.1; printf 'very-secret\\n'; echo "last $TOKEN"; ${HONEST}`,
  });
  project.write({ '.cloop/env.yaml': 'TOKEN: hunter2-very-secret\n' });
  project.ok('run');

  expect(project.prompt(1)).toContain(description);
  expect(isAlive(Number(project.readHome('server')))).toBe(false);
  expect(project.json('log')[0].output).toMatch(/the key is \[redacted\]\nlast \[redacted\]$/);
  expect(statSync(join(project.dir, '.cloop/attempts/00001/terminal.log')).size).toBeLessThan(2_000_000);
  expect(project.sh('grep -rl very-secret .cloop ~/.cloop | grep -v env.yaml || true')).toBe('');
});

test("a worker's edit of the config does not outlast a crash, and the user's edit after it does", async () => {
  const project = planned([task(1)], {
    worker: `[ -f ~/held-1 ] || { echo 'max_parallel: 7' >> .cloop/config.yaml; hold 1; }; ${HONEST}`,
  });
  const config = project.read('.cloop/config.yaml');
  const run = project.start('run');
  const pid = await project.held('1');
  run.signal('SIGKILL');
  await waitFor(() => !isAlive(pid), 'the worker to end');
  await waitFor(
    () => project.sh(`ps -eo args | grep -c '[g]uard.*${project.home}' || true`) === '0',
    'the guard to finish',
  );
  project.write({ '.cloop/env.yaml': 'MINE: yes\n' });

  project.ok('run');
  expect([project.read('.cloop/config.yaml'), project.read('.cloop/env.yaml')]).toEqual([config, 'MINE: yes\n']);
});
