import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { getStateNodes } from 'xstate/graph';
import { runChart } from '../../../src/machine/run/chart.ts';
import { NOTHING_FOUND } from '../../../src/machine/run/context.ts';
import { applyEdit } from '../../../src/state/model/plan/apply-edit.ts';
import { addQuestion, patchTask } from '../../../src/state/model/project.ts';
import { NEW_LOOP } from '../../../src/state/model/run/loop.ts';
import { settleQuestion } from '../../../src/state/model/transitions/questions.ts';
import { projectOf } from '../../support/model.ts';
import { simulate } from './simulation.ts';

const done = () => projectOf({ state: { status: 'done' } });
const REGRESSED = { ...NOTHING_FOUND, regressions: [{ check: { run: 'npm test' } }] };
const limitedUntil = (time: number) => ({
  claudecode: { kind: 'limit', message: '', until: new Date(time).toISOString(), refusals: 0 },
});
const ACTIONS = ['delegate', 'ask_user', 'call_tool', 'checkpoint_only', 'complete'];

/** A project, the run's options, and what some of its effects give. */
const STARTS = [
  [projectOf(), { clarify: true }],
  [addQuestion({ ...projectOf(), clarified: true }, { topic: 'clarify', text: 'Why?' }), { clarify: true }],
  [projectOf({}, {}), { max_parallel: 2 }],
  [done(), {}],
  [done(), {}, { finalChecks: REGRESSED }],
  [{ ...done(), queue: [{ goal: 'Next' }] }, {}, { conclude: { halt: { kind: 'complete' } } }],
  [{ ...projectOf({}), outages: limitedUntil(1000) }, {}],
  [addQuestion(projectOf({}), { topic: 'worker', text: 'Which?', task_id: 1 }), { wait: true }],
  ...ACTIONS.map((action) => [{ ...projectOf(), loop: NEW_LOOP }, {}, { choose: { decision: { action } } }]),
];

/** The run after its first effects have ended, one after another. */
async function after(steps: number, [project, options, outputs]) {
  const run = simulate(project, options);
  for (let step = 0; step < steps && run.pending().length > 0; step++) {
    const { name } = run.pending()[0];
    const output = { finalChecks: NOTHING_FOUND, ...outputs }[name] ?? { kind: 'pass' };
    if (name === 'conclude' && !output.halt) break;
    await run.end(name, output);
  }
  return run;
}
const names = (run) => run.pending().map(({ name }) => name);

test('pause works from every state, and the run closes only once its lanes have left', async () => {
  const visited = new Set();
  for (const start of STARTS) {
    for (let steps = 0; steps < 28; steps++) {
      const run = await after(steps, start);
      for (const { id } of run.actor.getSnapshot()._nodes) visited.add(id);
      run.actor.send({ type: 'pause' });
      await tick();
      while (run.pending().some(({ name }) => name === 'leave')) {
        expect(new Set(run.pending().map(({ name }) => name))).toEqual(new Set(['leave']));
        await run.end('leave');
      }
      expect(run.pending()).toMatchObject([{ name: 'close', context: { placements: [], end: { kind: 'paused' } } }]);
      await run.end('close', { kind: 'paused' });
      expect(run.actor.getSnapshot().output).toEqual({ kind: 'paused' });
    }
  }
  const unvisited = getStateNodes(runChart).filter(({ id }) => id.startsWith('run.active') && !visited.has(id));
  // The chart passes through these without resting.
  expect(unvisited.map(({ id }) => id.replace('run.active.', ''))).toEqual([
    'resuming',
    'clarify.starting',
    'planned',
    'supervise.starting',
    'supervise.chosen',
    'verify.checked',
  ]);
});

test('a regression is repaired twice at most, and never with healing off', async () => {
  const next = async (project, options = {}) => names(await after(3, [project, options, { finalChecks: REGRESSED }]));
  expect(await next({ ...done(), repair_rounds: 1 })).toEqual(['repair']);
  expect(await next({ ...done(), repair_rounds: 2 })).toEqual(['conclude']);
  expect(await next(done(), { heal: false })).toEqual(['conclude']);
});

test('a run waits for an answer only if somebody can give one, and goes on once it has it', async () => {
  const asking = addQuestion(projectOf({}), { topic: 'worker', text: 'Which?', task_id: 1 });
  const alone = await after(2, [asking, { wait: false }]);
  expect(alone.pending()).toMatchObject([{ name: 'close', context: { end: { kind: 'needs_user' } } }]);

  const attended = await after(2, [asking, { wait: true }]);
  expect(attended.actor.getSnapshot().value).toEqual({ active: { execute: 'waitingForUser' } });
  attended.save(settleQuestion(asking, 'q1', { status: 'answered', text: 'That one' }, new Date(0)).project);
  expect(names(attended)).toEqual(['prepare']);
});

test('a claim of the supervisor that the final checks refute gives it another turn', async () => {
  const claiming = (judgeClaim: boolean) => [
    { ...projectOf(), loop: NEW_LOOP },
    {},
    { choose: { decision: { action: 'complete' } }, judgeClaim },
  ];
  expect(names(await after(6, claiming(false)))).toEqual(['choose']);
  expect(names(await after(6, claiming(true)))).toEqual(['conclude']);
});

test('a provider that is limited holds its tasks, and then lets one worker go first', async () => {
  const run = await after(2, [{ ...projectOf({}, {}, {}), outages: limitedUntil(1000) }, { max_parallel: 3 }]);
  expect([run.actor.getSnapshot().value, run.pending()]).toEqual([{ active: { execute: 'waitingForProvider' } }, []]);
  run.save({ ...run.project(), outages: limitedUntil(0) });
  expect(run.pending()).toHaveLength(1);
  run.save({ ...run.project(), outages: {} });
  expect(run.pending()).toHaveLength(3);
});

test.for(['prepare', 'work', 'taskChecks', 'review', 'awaitTurn'])(
  'a task that the user skips during %s starts nothing more, whatever that step finds',
  async (step) => {
    const run = await after(2, [projectOf({}), {}]);
    while (names(run)[0] !== step) await run.end(names(run)[0], { kind: 'pass' });
    const [effect] = run.pending();
    run.save(applyEdit(run.project(), { type: 'task.skip', task_id: 1 }).project);
    effect.end({ kind: 'pass' });
    await tick();
    expect(names(run)).toEqual(['leave']);
  },
);

test('a lane whose task another lane has finished stops after its current step', async () => {
  const run = await after(4, [projectOf({}), {}]);
  run.save(patchTask(run.project(), 1, () => ({ status: 'done' })));
  expect(names(run)).toEqual(['work']);
  await run.end('work', { kind: 'pass' });
  expect(names(run)).toEqual(['leave']);
});
