/** The real charts and scheduler over a project in memory. Every effect waits until the test ends it. */

import { setImmediate as tick } from 'node:timers/promises';
import { createActor, fromPromise } from 'xstate';
import { runOptionsSchema } from '../../../src/machine/protocol.ts';
import { runChart } from '../../../src/machine/run/chart.ts';
import { policyOf } from '../../../src/machine/run/policy.ts';
import { taskChart } from '../../../src/machine/task/chart.ts';
import { configSchema } from '../../../src/state/model/config/config.ts';
import { isCurrent } from '../../../src/state/model/run/schedule.ts';
import { releaseTask } from '../../../src/state/model/transitions/task.ts';

const effectsOf = (chart, ...but: string[]) =>
  Object.keys(chart.implementations.actors).filter((name) => !but.includes(name));

export function simulate(initial, options = {}, onStart = (_effect) => {}) {
  let project = initial;
  const pending = new Set();
  const manual = (name: string) =>
    fromPromise(
      ({ input, signal }) =>
        new Promise((resolve) => {
          const effect = {
            name,
            placement: input.placement,
            context: input,
            end: (output) => pending.delete(effect) && resolve(output),
          };
          pending.add(effect);
          signal.addEventListener('abort', () => pending.delete(effect));
          onStart(effect);
        }),
    );
  const manuals = (names: string[]) => Object.fromEntries(names.map((name) => [name, manual(name)]));

  const task = taskChart.provide({
    actors: manuals(effectsOf(taskChart)),
    guards: { outdated: ({ context }) => !isCurrent(project, context.placement) },
  });
  const logic = runChart.provide({
    actors: { ...manuals(effectsOf(runChart, 'alarm')), task },
    actions: {
      release({ context }, { placement: { task_id } }) {
        const isLast = !context.placements.some((placement) => placement.task_id === task_id);
        if (isLast) save(releaseTask(project, task_id, null).project);
      },
    },
  });
  const policy = policyOf(runOptionsSchema.parse(options), configSchema.parse({}));
  const actor = createActor(logic, {
    input: { policy, project, now: () => 0, spending: { before: project.totals.usage }, reportsAtEnd: () => true },
  }).start();
  function save(next) {
    project = next;
    if (actor.getSnapshot().status === 'active') actor.send({ type: 'project.changed', project });
  }

  return {
    actor,
    save,
    isCurrent: (placement) => isCurrent(project, placement),
    project: () => project,
    pending: () => [...pending],
    /** Ends the effect of this name, and lets the charts move on. */
    async end(name: string, output = {}) {
      const effect = [...pending].find((each) => each.name === name);
      if (!effect) throw new Error(`${name} is not among: ${[...pending].map((each) => each.name)}`);
      effect.end(output);
      await tick();
    },
  };
}
