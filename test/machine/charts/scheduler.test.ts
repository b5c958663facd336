import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NOTHING_FOUND } from '../../../src/machine/run/context.ts';
import { CloopError } from '../../../src/state/model/common/errors.ts';
import { applyEdit } from '../../../src/state/model/plan/apply-edit.ts';
import { blockers } from '../../../src/state/model/plan/graph.ts';
import { isOpen, isSettled } from '../../../src/state/model/plan/task.ts';
import {
  addQuestion,
  findTask,
  openQuestions,
  patchTask,
  withdrawQuestions,
} from '../../../src/state/model/project.ts';
import { filesOverlap } from '../../../src/state/model/run/schedule.ts';
import { projectOf } from '../../support/model.ts';
import { simulate } from './simulation.ts';

const graphs = fc
  .array(
    fc.record({
      needs: fc.array(fc.nat(), { maxLength: 3 }),
      priority: fc.nat(3),
      files: fc.subarray(['a', 'b/**', 'b/c'], { maxLength: 1 }),
    }),
    { minLength: 1, maxLength: 9 },
  )
  .map((tasks) =>
    tasks.map(({ needs, ...rest }, index) => ({
      ...rest,
      depends_on: index > 0 ? needs.map((n) => 1 + (n % index)) : [],
    })),
  );
const moves = fc.array(fc.tuple(fc.nat(99), fc.nat(99), fc.nat(99)), { minLength: 30, maxLength: 250, size: 'max' });

const EDITS = [
  (task_id) => ({ type: 'task.skip', task_id }),
  (task_id) => ({ type: 'task.retry', task_id }),
  (task_id) => ({ type: 'task.remove', task_id }),
  (task_id) => ({ type: 'task.fail', task_id }),
  (task_id, other) => ({ type: 'task.edit', task_id, fields: { depends_on: [other] } }),
  (task_id) => ({ type: 'task.add', task: { title: 'Added', depends_on: [task_id] } }),
];
const OBJECTIONS = ['setback', 'mergeConflict', 'timeout', 'ask'];

/** One run. With no moves left, everything goes well and every question is answered. */
async function play(project, slots: number, script, seen) {
  const holding = new Map();
  const run = simulate(project, { max_parallel: slots, wait: true, max_failures: 99 }, ({ name, placement }) => {
    if (name !== 'prepare' || holding.get(placement.task_id) === placement) return;
    const task = findTask(run.project(), placement.task_id);
    const others = [...holding.values()];
    expect(
      task.depends_on.filter((id) => !isSettled(findTask(run.project(), id))),
      'unlanded dependencies',
    ).toEqual([]);
    expect(holding.has(task.id), 'started while it was still running').toBe(false);
    expect(
      others.filter(({ task_id }) => filesOverlap(task.files, findTask(run.project(), task_id)?.files ?? [])),
    ).toEqual([]);
    expect(others.length).toBeLessThan(run.actor.getSnapshot().context.slots);
    holding.set(task.id, placement);
    seen.together = Math.max(seen.together, holding.size);
  });

  let tries = 0;
  function outputOf({ name, placement, context }, luck: number) {
    const set = (status) =>
      run.isCurrent(placement) && run.save(patchTask(run.project(), placement.task_id, () => ({ status })));
    if (name === 'close') return context.end;
    if (name === 'finalChecks') return NOTHING_FOUND;
    if (name === 'conclude') return { halt: { kind: 'complete' } };
    if (name === 'sendBack') return { failures: ++tries % 4, conflicts: tries % 4 };
    if (name === 'ask')
      run.save(addQuestion(run.project(), { topic: 'worker', text: '?', task_id: placement.task_id }));
    if (name === 'giveUp') set('failed');
    if (name === 'leave') holding.delete(placement.task_id);
    if (name === 'prepare') set('in_progress');
    if (luck < 10 && placement) return { kind: OBJECTIONS[luck % 4] };
    if (name === 'commit') set('done');
    return { kind: 'pass' };
  }

  function interfere(what: number, which: number, other: number) {
    const ids = run.project().plan.tasks.map(({ id }) => id);
    if (what < 2) return run.actor.send({ type: what === 0 ? 'pause' : 'pause.after_tasks' });
    if (what < 4) return run.actor.send({ type: 'resize', slots: 1 + (which % 4) });
    try {
      run.save(
        applyEdit(run.project(), EDITS[what % EDITS.length](ids[which % ids.length], ids[other % ids.length])).project,
      );
    } catch (error) {
      if (!(error instanceof CloopError)) throw error;
    }
  }

  for (let step = 0; run.actor.getSnapshot().status === 'active'; step++) {
    expect(step, 'the run never ends').toBeLessThan(2000);
    const [what, which, luck] = script.shift() ?? [99, 0, 99];
    const effect = run.pending()[which % run.pending().length];
    if (what < 12) interfere(what, which, luck);
    else if (effect) effect.end(outputOf(effect, luck));
    else {
      expect(openQuestions(run.project()), 'the run waits for nothing').not.toEqual([]);
      run.save(withdrawQuestions(run.project(), () => true));
    }
    await tick();
  }
  expect(run.actor.getSnapshot().error).toBeUndefined();
  expect([...holding.keys()], 'lanes outlived the run').toEqual([]);
  return { project: run.project(), end: run.actor.getSnapshot().output };
}

test('on random graphs, with random outcomes, pauses and edits, the scheduler keeps its rules and every run ends', async () => {
  const seen = { together: 0, pauses: 0 };
  const property = fc.asyncProperty(graphs, fc.integer({ min: 1, max: 4 }), moves, async (tasks, slots, given) => {
    const script = [...given];
    let { project, end } = await play(projectOf(...tasks), slots, script, seen);
    for (; end.kind === 'paused'; seen.pauses++) ({ project, end } = await play(project, slots, script, seen));
    if (script.length > 0) return;
    const blocked = blockers(project.plan.tasks);
    expect(project.plan.tasks.filter(({ status }) => status === 'in_progress')).toEqual([]);
    if (given.at(-1)[0] >= 12 && given.at(-2)[0] >= 12)
      expect(
        project.plan.tasks.filter((task) => isOpen(task) && !blocked.has(task.id)),
        'left undone',
      ).toEqual([]);
  });
  await fc.assert(property, { seed: 20261225, numRuns: 70 });
  expect(seen.together).toBe(4);
  expect(seen.pauses).toBeGreaterThan(20);
});
