/** What the user does between a run that was cut short and the next one. */
import { expect, test } from 'vitest';
import { HONEST, isAlive, planned, task } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';

async function crash(project, hold: string, ...flags: string[]) {
  const run = project.start('run', ...flags);
  const worker = await project.held(hold);
  run.signal('SIGKILL');
  await waitFor(
    () => !isAlive(worker) && project.sh('ls ~/.cloop/projects/*/processes/*').includes('ended'),
    'the guard to end the worker',
  );
}

/** File times are coarser than the clock, so what is meant to come later has to wait for the next tick. */
const later = (project, line: string) => project.sh(`sleep 0.05; ${line}`);

test('a check that the user made pass after a crash does not verify the task', async () => {
  const project = planned([task(1)], { worker: 'hold 1' });
  await crash(project, '1');
  later(project, 'echo mine > 1.txt');
  project.script('true');
  expect(project.exits(1, 'run', '--no-heal').all).toContain('changed nothing');
  expect([project.tasks()[0].proof, project.dirty()]).toEqual([null, '?? 1.txt']);
});

test("after an error in mid-attempt, the user's later edits stay their own", () => {
  // With a file in the way of the objects' folders, git cannot save the worker's change.
  const project = planned([task(1)], { worker: `${HONEST}; mv .git/objects ~/objects; touch .git/objects` });
  project.exits(1, 'run', '--in-place');
  later(
    project,
    'rm .git/objects; mv ~/objects .git/objects; echo mine > mine.txt; echo "model: m" >> .cloop/config.yaml',
  );
  project.script(HONEST);
  project.ok('run');
  expect([project.sh('git show --name-only --format='), project.dirty()]).toEqual(['1.txt', '?? mine.txt']);
  expect(project.read('.cloop/config.yaml')).toContain('model: m');
});

test('a run carries on from the recovery copy after a crash and the loss of .cloop', async () => {
  const project = planned([task(1)], { worker: 'hold 1' });
  await crash(project, '1');
  project.sh('rm -rf .cloop');
  project.script(HONEST);
  project.ok('run');
  expect(project.commits()).toEqual(['Task 1']);
});

test('init archives a project that only the recovery copy holds, and leaves the files alone', async () => {
  const project = planned([task(1)], { worker: 'echo half > half.txt; hold 1' });
  await crash(project, '1', '--in-place');
  project.sh('rm -rf .cloop .git; git init -q');
  project.ok('init', 'Another goal');
  expect([project.status().goal, project.tasks(), project.read('half.txt')]).toEqual(['Another goal', [], 'half\n']);
  expect(project.sh('cat .cloop/archive/*.json')).toContain('Build the thing');
});

test("the final checks do not run over a paused task's half-made files", async () => {
  const project = planned([task(1), task(2, { checks: ['false'] }), task(3)], {
    worker: `if [ $id = 3 ]; then rm 1.txt; hold 3; fi; ${HONEST}`,
  });
  const run = project.start('run', '--no-heal');
  await project.held('3');
  run.signal('SIGINT');
  await run.exited;
  project.ok('task', 'edit', '3', '--depends-on', '2');
  project.exits(1, 'run');
  expect(project.tasks().map(({ status, proof }) => proof ?? status)).toEqual(['verified', 'failed', 'pending']);
});

test('a command says so if the host is suspended, instead of waiting for it', async () => {
  const project = planned([task(1)], { worker: `hold 1; ${HONEST}` });
  const run = project.start('run');
  await project.held('1');
  process.kill(run.pid, 'SIGSTOP');
  const refused = project.cloop('task', 'skip', '1');
  process.kill(run.pid, 'SIGCONT');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(`(pid ${run.pid}) is suspended`) });
  project.release('1');
  expect([await run.exited, project.commits()]).toEqual([0, ['Task 1']]);
});

test('the time of a run that was killed still counts, and the time until the next does not', async () => {
  const project = planned([task(1)], { worker: 'hold 1' });
  const started = Date.now();
  await crash(project, '1');
  const ended = Date.now();
  project.ok('task', 'skip', '1');
  const { duration_ms } = project.json('report').totals;
  expect(duration_ms).toBeGreaterThan(0);
  expect(duration_ms).toBeLessThanOrEqual(ended - started);
});

const mended = { files: { state: 'bad\n' }, config: { verify: { commands: ['test "$(cat state)" = good'] } } };
const MEND = 'echo good > state; git commit -qm Mend state';

test('a check that the user mended before restoring a task binds that task', async () => {
  const project = planned([task(1)], { ...mended, worker: 'echo half > half.txt; hold 1' });
  const run = project.start('run', '--isolate');
  await project.held('1');
  run.signal('SIGINT');
  await run.exited;
  project.sh(MEND);
  project.ok('task', 'restore', '1');
  project.script(`${HONEST}; echo worse >> state`);
  expect(project.exits(1, 'run', '--no-heal').all).toContain('It passed before this change');
});

test.each([
  ['while its worker runs', 'test -f 1.txt', `hold 1; ${HONEST}; echo worse >> state`],
  [
    'between its attempts',
    'test ! -f half.txt || { echo $$ > ~/held-1; until test -f ~/released-1; do sleep 0.05; done; }; test -f 1.txt',
    `touch half.txt; [ $attempt = 1 ] || { ${HONEST}; echo worse >> state; }`,
  ],
])('a check that the user mends %s binds the task', async (_, check, worker) => {
  const project = planned([task(1, { checks: [check] })], { ...mended, worker });
  const run = project.start('run');
  await project.held('1');
  project.sh(MEND);
  project.release('1');
  await run.exited;
  // On the task's own base the check was red. Leave to land over that does not cover the mended branch.
  project.ok('approve', 'q1');
  expect(project.exits(1, 'run').all).toContain('It passed before this change');
  expect(project.commits()).toEqual(['Mend']);
});
