/** What the user says to a task, or over its gates. */
import { acceptOverJudges, landUnchecked } from '../../machine/steering/overruling.ts';
import { settleQuestion } from '../../machine/steering/questions.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { applyEdit } from '../../state/model/plan/apply-edit.ts';
import { isOpen } from '../../state/model/plan/task.ts';
import { getTask, openQuestions, withdrawQuestions } from '../../state/model/project.ts';
import { saveEdit } from './edits.ts';
import type { Handlers } from './index.ts';

export const steeringHandlers = {
  async 'task.tell'(host, { task_id, text }) {
    const task = getTask(host.store.project(), task_id);
    if (!isOpen(task))
      throw invalid(
        `Task ${task_id} has no worker to tell. To give it another: cloop task retry ${task_id} --note "…"`,
      );
    const { project } = applyEdit(host.store.project(), { type: 'task.annotate', task_id, text }, host.author);
    // What it was waiting to hear, it now hears this way.
    const told = withdrawQuestions(project, (question) => question.task_id === task_id && question.topic !== 'adopt');
    await saveEdit(host, { project: told, reason: `Told task ${task_id} something` });
    const reached = host.run?.interrupt(task_id);
    return {
      message: reached
        ? `Told the worker of task ${task_id}`
        : `Task ${task_id} will not land before a worker has heard that`,
    };
  },

  async 'task.accept'(host, { task_id }) {
    const { store, author } = host;
    const doubt = openQuestions(store.project()).find(
      (question) => question.task_id === task_id && (question.topic === 'judge' || question.topic === 'doubt'),
    );
    const reason = `Accepted task ${task_id} over its judges`;
    if (!doubt) return saveEdit(host, { project: acceptOverJudges(store, task_id, author), reason });
    settleQuestion(store, doubt.id, { status: 'approved', text: '' });
    return { message: reason };
  },

  'task.land': (host, { task_id }) =>
    saveEdit(host, {
      project: landUnchecked(host.store.project(), task_id, host.author),
      reason: `Marked task ${task_id} done, to land as it is`,
    }),
} satisfies Handlers;
