import { expect, test } from 'vitest';
import { folder, HONEST, planned, task } from '../../support/project.ts';
import { waitFor } from '../../support/wait.ts';

const PASS = { metrics: [{ metric_name: 'met', score: 1, justification: 'Fine' }] };
const part = (name: string) => ({ tasks: [{ title: name, checks: [`test -f ${name}`] }] });
const BY_TITLE = `echo ok > "$CLOOP_TASK_TITLE"; [ "$CLOOP_TASK_TITLE" != first ] || hold 1
result '{"status":"done","usage":{"input_tokens":1,"output_tokens":1,"cost_usd":1}}'`;
const purposes = (project) => project.sh('ls ~/asked');

async function running(...flags: string[]) {
  const replies = {
    plan: [part('first'), part('second'), part('third')],
    clarify: { questions: [{ question: 'Why?' }] },
  };
  const project = folder({ worker: BY_TITLE, replies, config: { prices: { command: { input: 0, output: 0 } } } });
  const run = project.start('run', '--goal', 'Tides', ...flags);
  await project.held('1');
  return { project, run };
}

test('cloop do calls a worker and a judge and nothing else, however many attempts it takes', () => {
  const project = folder({
    config: { verify: { judges: ['acceptance'] }, learnings: { enabled: true }, critics: null, mode: 'supervise' },
    replies: { judge: PASS },
    worker: `[ $attempt = 1 ] || ${HONEST}`,
  });
  project.ok('do', 'Write the file', '--check', 'test -f 1.txt');
  expect([purposes(project), project.commits(), project.status().status]).toEqual([
    'judge.1',
    ['Write the file'],
    'complete',
  ]);
  project.exits(1, 'do', 'Something that fails', '--check', 'false');
  project.ok('do', 'Write another\n\nWith care.', '--check', 'test -f 3.txt');
  expect(project.tasks()[2]).toMatchObject({
    title: 'Write another',
    description: expect.stringContaining('With care.'),
  });
});

test('cloop do is no plan for a goal that has none yet, and leaves other tasks alone', () => {
  const project = folder({ replies: { plan: { tasks: [task(2)] } } });
  project.ok('init', 'Tides', '--skip-clarify');
  project.ok('do', 'A typo');
  expect([purposes(project), project.status().status]).toEqual(['', 'paused']);
  project.ok('run', '--plan-only');
  project.ok('do', 'Another typo');
  expect(project.tasks().map(({ status }) => status)).toEqual(['done', 'pending', 'done']);
});

test('during a run, cloop do joins it, and a new goal is refused with the two other ways', async () => {
  const { project, run } = await running();
  project.ok('do', 'extra');
  expect(project.exits(2, 'goal', 'A cart').stderr).toMatch(/--queue[\s\S]*--beside/);
  project.release('1');
  expect(await run.exited, run.output()).toBe(0);
  expect([project.status().goal, project.commits()]).toEqual(['Tides', ['first', 'extra']]);
});

test('a goal that needs no change gets its answer, and no task', () => {
  const project = folder({ replies: { plan: { tasks: [], answer: 'It is sorted already.' } } });
  expect(project.ok('run', '--goal', 'Sort it').stdout).toContain('It is sorted already.');
  expect(project.ok('run').stdout).toContain('It is sorted already.');
  expect([purposes(project), project.status()]).toMatchObject(['plan.1', { status: 'complete', plan: { tasks: [] } }]);
});

test('queued goals run in turn, under the limits of the one run, and are reported with the rest', async () => {
  const { project, run } = await running('--cost-limit', '2');
  for (const goal of ['Curve', 'Dropped', 'Cart']) project.ok('goal', '--queue', goal);
  project.ok('goal', '--unqueue', '2');
  expect(project.json('goal').queue).toEqual(['Curve', 'Cart']);
  project.release('1');
  expect(await run.exited, run.output()).toBe(3);
  expect(run.output()).toMatch(
    /Reached the --cost-limit[\s\S]*Before this goal\n +Tides: Complete.*\n +Curve: Complete/,
  );

  project.ok('run');
  expect([project.commits(), purposes(project)]).toEqual([['first', 'second', 'third'], 'plan.1\nplan.2\nplan.3']);
  expect(project.json('report', '--all').map(({ goal, status }) => `${goal} ${status}`)).toEqual([
    'Tides complete',
    'Curve complete',
    'Cart complete',
  ]);
  expect(project.json('cost', '--all')).toMatchObject({
    total: { cost_usd: 3 },
    by_task: [{ goal: 'Tides' }, {}, {}],
    by_goal: [{ cost_usd: 1 }, {}, {}],
  });
});

test('a goal that fails keeps the queue waiting', () => {
  const project = planned([task(1, { checks: ['false'] })]);
  project.ok('goal', '--queue', 'Curve');
  expect(project.exits(1, 'run', '--no-heal').stdout).toContain('Queued\n  1. Curve');
});

test('a goal beside the running one has its own branch and host, and is landed by its name', async () => {
  const { project, run } = await running();
  project.ok('config', 'set', 'hooks.post_task', 'touch ~/hooked');
  expect(project.ok('goal', '--beside', 'Draw the curve').stdout).toBe('draw-the-curve\n');
  const listed = () =>
    project
      .json('projects')
      .map(({ name, done, needs_you }) => `${name} ${done} ${needs_you}`)
      .sort();
  await waitFor(() => listed()[0] === 'draw-the-curve 1 1', 'the goal beside to finish');
  expect([listed()[1], project.read('second'), project.readHome('hooked')]).toEqual(['project 0 0', null, '']);
  expect(project.ok('--project', 'draw-the-curve', 'diff', '--stat').stdout).toContain('1 file changed, +1 -0');
  project.release('1');
  expect(await run.exited, run.output()).toBe(0);

  expect(project.exits(2, 'land', 'curve').stderr).toContain('draw-the-curve');
  project.ok('land', 'draw-the-curve');
  project.ok('--project', 'draw-the-curve', 'run');
  expect([project.read('first'), project.read('second'), project.dirty()]).toEqual(['ok\n', 'ok\n', '']);
  expect(listed()).toEqual(['draw-the-curve 1 0', 'project 1 0']);
});

test('a goal beside another spends from the same daily budget', async () => {
  const project = planned([task(1)], {
    worker: `${HONEST}; result '{"status":"done","usage":{"input_tokens":30}}'`,
    config: { budget: { daily_token_limit: 25 } },
  });
  project.cloop('run');
  project.ok('goal', '--beside', 'Another');
  await waitFor(() => project.json('--project', 'another', 'status').status === 'paused', 'the goal beside to stop');
  expect(project.exits(3, '--project', 'another', 'run').stdout).toContain('daily_token_limit of 25 tokens, with 30');
  expect(project.asked('plan')).toEqual([]);
});

test("cloop diff has the goal's files, and not the user's commits between its tasks", () => {
  const project = planned([task(1), task(2)]);
  project.exits(3, 'run', '--steps', '1');
  project.sh('echo mine > mine; git add mine; git commit -qm Mine');
  project.ok('run');
  expect(project.ok('diff').stdout.match(/^\+\+\+ .*/gm)).toEqual(['+++ b/1.txt', '+++ b/2.txt']);
});
