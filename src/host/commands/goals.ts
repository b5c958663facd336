import { invalid } from '../../state/model/common/errors.ts';
import { oneLine, plural } from '../../state/model/common/text.ts';
import { applyEdit } from '../../state/model/plan/apply-edit.ts';
import { quickTask } from '../../state/model/plan/task.ts';
import { patchTask } from '../../state/model/project.ts';
import { isFinished } from '../../state/model/views/status.ts';
import { startOver } from '../services/start-over.ts';
import { saveEdit } from './edits.ts';
import type { Handlers } from './index.ts';

export const goalHandlers = {
  async 'goal.set'(host, { goal }) {
    if (host.run)
      throw invalid(
        'A run is in progress, and its goal stays as it is. To run this one next: cloop goal --queue "…". To run it now, on a branch of its own: cloop goal --beside "…"',
      );
    const project = host.store.project();
    if (!isFinished(project)) {
      // Questions about the old goal are of no use to a plan that has yet to be made.
      const afresh = project.plan.tasks.length === 0 ? { clarified: false, questions: [] } : {};
      return saveEdit(host, {
        project: { ...project, ...afresh, goal, direct: false },
        reason: `Changed the goal to: ${oneLine(goal, 80)}`,
      });
    }
    return host.atRest('start the next goal', async () => {
      await startOver(host, { ...project, goal, spec: null });
      return { message: 'Archived the finished plan, and set the next goal' };
    });
  },

  'goal.queue'({ store, layout }, { goal }) {
    if (layout.beside) throw invalid('A goal that runs beside another has no queue. Queue it in the main project.');
    const queue = [...(store.project().queue ?? []), goal];
    const ahead = queue.length > 1 ? ` and ${plural(queue.length - 1, 'queued goal')}` : '';
    const message = `Queued, after the present goal${ahead}: ${oneLine(goal, 80)}`;
    store.save({ ...store.project(), queue }, { type: 'notice', level: 'info', message });
    return { message };
  },

  'goal.unqueue'({ store }, { place, goal: meant }) {
    const { queue = [] } = store.project();
    const goal = queue[place - 1];
    if (goal === undefined) throw invalid(`The queue has ${plural(queue.length, 'goal')}. See it with: cloop goal`);
    if (meant !== undefined && meant !== goal) throw invalid('The queue has changed meanwhile. Look at it again.');
    const message = `Took off the queue: ${oneLine(goal)}`;
    store.save(
      { ...store.project(), queue: queue.toSpliced(place - 1, 1) },
      { type: 'notice', level: 'info', message },
    );
    return { message };
  },

  async 'goal.beside'(host, { goal, options }) {
    await host.settings();
    const { startBeside } = await import('../services/beside.ts');
    const name = await startBeside(host.layout, { ...host.store.project(), goal }, options);
    return { name, message: `Started ${name}, on a branch of its own. Once it is done: cloop land ${name}` };
  },

  async 'task.do'(host, { text, checks }) {
    const before = host.store.project();
    const { project, reason } = applyEdit(before, { type: 'task.add', task: quickTask(text, checks) });
    const task_id = project.counters.task;
    const direct = before.direct || (before.plan.tasks.length === 0 && before.goal === text);
    const marked = patchTask({ ...project, direct }, task_id, () => ({ quick: true }));
    return { ...(await saveEdit(host, { project: marked, reason })), task_id };
  },
} satisfies Handlers;
