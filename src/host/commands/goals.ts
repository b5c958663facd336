import { invalid } from '../../state/model/common/errors.ts';
import { changeGoal, queueGoal, unqueueGoal } from '../../state/model/transitions/goal.ts';
import { addQuickTask } from '../../state/model/transitions/plan.ts';
import { isFinished } from '../../state/model/views/status.ts';
import { saveEdit } from './edits.ts';
import type { Handlers } from './handlers.ts';
import { startOver } from './start-over.ts';

export const goalHandlers = {
  async 'goal.set'(host, { goal }) {
    if (host.run)
      throw invalid(
        'A run is in progress, and its goal stays as it is. To run this one next: cloop goal --queue "…". To run it now, on a branch of its own: cloop goal --beside "…"',
      );
    const project = host.store.project();
    if (!isFinished(project)) return saveEdit(host, changeGoal, goal);
    return host.atRest('start the next goal', async () => {
      await startOver(host, { ...project, goal, spec: null });
      return { message: 'Archived the finished plan, and set the next goal' };
    });
  },

  'goal.queue'({ store, layout }, { goal }) {
    if (layout.beside) throw invalid('A goal that runs beside another has no queue. Queue it in the main project.');
    return { message: store.update(queueGoal, goal).message };
  },

  'goal.unqueue': ({ store }, { place, goal }) => ({ message: store.update(unqueueGoal, place, goal).message }),

  async 'goal.beside'(host, { goal, options }) {
    await host.settings();
    const { startBeside } = await import('../services/beside.ts');
    const name = await startBeside(host.layout, { ...host.store.project(), goal }, options);
    return { name, message: `Started ${name}, on a branch of its own. Once it is done: cloop land ${name}` };
  },

  async 'task.do'(host, { text, checks }) {
    const task_id = host.store.project().counters.task + 1;
    return { ...(await saveEdit(host, addQuickTask, text, checks)), task_id };
  },
} satisfies Handlers;
