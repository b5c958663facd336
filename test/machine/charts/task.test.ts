import { expect, test } from 'vitest';
import { initialTransition, transition } from 'xstate';
import { getStateNodes } from 'xstate/graph';
import { taskChart } from '../../../src/machine/task/chart.ts';

const RESULTS = ['pass', 'setback', 'mergeConflict', 'timeout', 'breach', 'defer', 'ask', 'remark', 'lost', 'halt'].map(
  (kind) => ({
    kind,
  }),
);
const OUTPUTS = {
  prepare: [...RESULTS, { kind: 'pass', claimed: true }],
  sendBack: [
    { failures: 1, conflicts: 1 },
    { failures: 9, conflicts: 9 },
  ],
};
const LANDING = ['merge', 'recheck', 'awaitTurn', 'commit'];
const GATES = {
  build: [
    'claim',
    'awaitBaseline',
    'stack',
    'taskChecks',
    'projectChecks',
    'secrets',
    'tamperGuard',
    'proof',
    'judges',
    'review',
    ...LANDING,
  ],
  sideTask: ['claim', 'sideTask', ...LANDING],
};

/** All that can happen next: each effect in progress ends in each way, or throws. */
function eventsAt(snapshot) {
  const effects = snapshot._nodes.flatMap((node) => node.invoke);
  const endings = effects.flatMap(({ id }) => [
    ...(OUTPUTS[id] ?? RESULTS).map((output) => ({ type: `xstate.done.actor.${id}`, id, output })),
    { type: `xstate.error.actor.${id}`, id, error: new Error('Broken') },
  ]);
  return [...endings, { type: 'stop' }];
}

/** The gates passed in a row since the worker last claimed to be done. */
function passedAfter(passed: string[], { id, output }) {
  if (!id || id === 'wrapUp' || id === 'leave') return passed;
  if (output?.kind !== 'pass') return [];
  if (id === 'startBaseline') return passed;
  if (id === 'prepare') return output.claimed ? ['claim'] : [];
  return id === 'work' ? ['claim'] : [...passed, id];
}

/** Every state that any sequence of events leads to, with every record of gates that it can be reached with. */
function explore(builds: boolean) {
  const [start] = initialTransition(taskChart, { placement: {}, builds, retries: 2 });
  const found = new Map([['start', { snapshot: start, passed: [] }]]);
  for (const { snapshot, passed } of found.values()) {
    for (const event of snapshot.status === 'active' ? eventsAt(snapshot) : []) {
      const next = { snapshot: transition(taskChart, snapshot, event)[0], passed: passedAfter(passed, event) };
      const { value, context } = next.snapshot;
      const key = JSON.stringify([value, context.result.kind, context.outcome, context.claimed, next.passed]);
      if (!found.has(key) && next.passed.length <= GATES.build.length + 2) found.set(key, next);
    }
  }
  return [...found.values()];
}

const reached = { build: explore(true), sideTask: explore(false) };

test.for(['build', 'sideTask'])('no path makes a task done without each of its gates, in order (%s)', (kind) => {
  const done = reached[kind].filter(({ snapshot }) => snapshot.context.outcome === 'done');
  expect(new Set(done.map(({ passed }) => passed.join()))).toEqual(new Set([GATES[kind].join()]));
});

test('the paths visit every state in which the chart can rest', () => {
  const visited = new Set(
    Object.values(reached)
      .flat()
      .flatMap(({ snapshot }) => snapshot._nodes.map(({ id }) => id)),
  );
  const resting = getStateNodes(taskChart).filter((node) => !node.always);
  expect(resting.map(({ id }) => id).filter((id) => !visited.has(id))).toEqual([]);
});

test('from every state, stop leads to stopping, and the chart ends only once the lane has left', () => {
  for (const { snapshot } of Object.values(reached)
    .flat()
    .filter((each) => each.snapshot.status === 'active')) {
    const [stopped] = transition(taskChart, snapshot, { type: 'stop' });
    expect(stopped.value).toBe('stopping');
    const [ended] = transition(taskChart, stopped, { type: 'xstate.done.actor.leave' });
    expect(ended.output.outcome).toBe(snapshot.context.outcome);
  }
});
