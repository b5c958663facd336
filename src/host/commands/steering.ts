const LATEST_ATTEMPTS = 6;

import { getTask, openQuestions } from '../../state/model/project.ts';
import { acceptOverJudges, landUnchecked } from '../../state/model/transitions/overrule.ts';
import { tellTask } from '../../state/model/transitions/plan.ts';
/** Commands that tell a task something, or overrule its gates. */
import { settleQuestion } from '../../state/model/transitions/questions.ts';
import { saveEdit } from './edits.ts';
import type { Handlers } from './handlers.ts';

export const steeringHandlers = {
  async 'task.tell'(host, { task_id, text }) {
    await saveEdit(host, tellTask, task_id, text);
    const reached = host.run?.interrupt(task_id);
    return {
      message: reached
        ? `Told the worker of task ${task_id}`
        : `Task ${task_id} will not land before a worker has heard that`,
    };
  },

  async 'task.accept'(host, { task_id }) {
    const { store } = host;
    const doubt = openQuestions(store.project()).find(
      (question) => question.task_id === task_id && (question.topic === 'judge' || question.topic === 'doubt'),
    );
    const attempts = store.attempts(getTask(store.project(), task_id).steps.slice(-LATEST_ATTEMPTS));
    if (!doubt) return saveEdit(host, acceptOverJudges, task_id, attempts);
    store.update(settleQuestion, doubt.id, { status: 'approved', text: '' }, new Date());
    return { message: `Accepted task ${task_id} over its judges` };
  },

  'task.land': (host, { task_id }) => saveEdit(host, landUnchecked, task_id),
} satisfies Handlers;
