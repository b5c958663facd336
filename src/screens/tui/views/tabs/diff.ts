import type { Command } from '../../../../machine/protocol.ts';
import type { Task } from '../../../../state/model/task.ts';
import { memo } from '../../draw/memo.ts';
import type { Query } from '../../query.ts';
import { lanesOfTask, selectedTask } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { diffRows } from '../diff.ts';
import { note, notRunYet, stampOf, type TabView, withReply, withTask } from './tab.ts';

const REFRESH_MS = 2000;
const rowsOf = memo(diffRows);

export const diff: TabView = {
  queries(model) {
    const task = selectedTask(model);
    return task && task.steps.length > 0 ? [queryFor(model, task)] : [];
  },
  page: (model, { width }) =>
    withTask(model, width, (task) => {
      if (task.steps.length === 0) return notRunYet(model, task, 'diff', width);
      return withReply(model, queryFor(model, task), width, (reply) => {
        if (reply.diff.trim() !== '') return { body: rowsOf(reply.diff, width) };
        return note(
          task.status === 'in_progress' ? 'The worker has changed nothing yet.' : 'This task changed nothing.',
          width,
        );
      });
    }),
};

/** In a race, the diff of the worker whose pane was last focused. */
function queryFor(model: Model, task: Task): Query<Extract<Command, { type: 'task.diff' }>> {
  const lanes = lanesOfTask(model.view, task.id);
  const lane = lanes.find(({ pane }) => pane === model.ui.pane) ?? lanes[0];
  return {
    command: { type: 'task.diff', task_id: task.id, lane: lane?.lane || undefined },
    stamp: `${stampOf(model, task)} ${lane ? Math.floor(model.now / REFRESH_MS) : ''}`,
  };
}
