import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { getStateNodes } from 'xstate/graph';
import { runChart } from '../../../src/machine/run/chart.ts';
import { addQuestion } from '../../../src/state/model/project.ts';
import { NEW_LOOP } from '../../../src/state/model/run/loop.ts';
import { projectOf } from '../../support/model.ts';
import { simulate } from './simulation.ts';

const STARTS = [
  [projectOf(), { clarify: true }],
  [addQuestion({ ...projectOf(), clarified: true }, { topic: 'clarify', text: 'Why?' }), { clarify: true }],
  [projectOf({}, {}), { max_parallel: 2 }],
  [projectOf({ state: { status: 'done' } }), {}],
  [{ ...projectOf({ state: { status: 'done' } }), queue: [{ goal: 'Next' }] }, {}],
  [{ ...projectOf(), loop: NEW_LOOP }, {}],
];

/** The run after its first effects have ended well, one after another. */
async function after(steps: number, [project, options]) {
  const run = simulate(project, options);
  for (let step = 0; step < steps && run.pending().length > 0; step++) {
    const { name } = run.pending()[0];
    await run.end(name, name === 'verify' && project.queue?.length ? { halt: { kind: 'complete' } } : { kind: 'pass' });
  }
  return run;
}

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
  const passedThrough = ['run.active.resuming', 'run.active.clarify.starting', 'run.active.planned'];
  const unvisited = getStateNodes(runChart).filter(({ id }) => id.startsWith('run.active') && !visited.has(id));
  expect(unvisited.map(({ id }) => id)).toEqual(passedThrough);
});

test('a provider that is limited holds its tasks, and then lets one worker go first', async () => {
  const outage = (until: number) => ({
    claudecode: { kind: 'limit', message: '', until: new Date(until).toISOString(), refusals: 0 },
  });
  const run = await after(2, [{ ...projectOf({}, {}, {}), outages: outage(1000) }, { max_parallel: 3 }]);
  expect([run.actor.getSnapshot().value, run.pending()]).toEqual([{ active: 'execute' }, []]);
  run.save({ ...run.project(), outages: outage(0) });
  expect(run.pending()).toHaveLength(1);
  run.save({ ...run.project(), outages: {} });
  expect(run.pending()).toHaveLength(3);
});
