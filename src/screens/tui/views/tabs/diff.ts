/** The Diff tab shows one task's change. The Goal tab shows the combined change of all landed tasks. */
import type { Command } from '../../../../machine/protocol.ts';
import type { Task } from '../../../../state/model/plan/task.ts';
import { readDiff } from '../../diff/read.ts';
import { memo } from '../../draw/memo.ts';
import { clickable, type Row, rowText, space } from '../../draw/row.ts';
import type { Query } from '../../query.ts';
import { lanesOfTask, selectedTask } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { diffRows, fileRow, totalRow } from '../diff.ts';
import { note, notRunYet, type Page, stampOf, type TabView, withReply, withTask } from './tab.ts';

const REFRESH_MS = 2000;
/** Any wider, and a file's counts would be too far from its name. */
const MAX_LIST_WIDTH = 64;

const diffPage = memo((text: string, width: number): Page => {
  const diff = readDiff(text);
  const rows = diffRows(diff, width);
  const listed = diff.files.length > 1 ? diff.files : [];
  const lead = listed.length > 0 ? listed.length + 2 : 0;
  const leadRow = (row: number): Row => {
    const file = listed[row - 1];
    if (!file) return row === 0 ? totalRow(diff) : [];
    return clickable(fileRow([space(2)], file, [], Math.min(width, MAX_LIST_WIDTH)), { kind: 'file', index: row - 1 });
  };
  const rowsOf = (lines: number[]): number[] => lines.map((line) => lead + rows.rowOf(line));
  return {
    body: {
      length: lead + rows.length,
      at: (row) => (row < lead ? leadRow(row) : rows.at(row - lead)),
      textAt: (row) => (row < lead ? rowText(leadRow(row)) : rows.textAt(row - lead)),
    },
    starts: { file: rowsOf(diff.starts.file), hunk: rowsOf(diff.starts.hunk) },
  };
});

export const diff: TabView = {
  queries(model) {
    const task = selectedTask(model);
    return task && task.steps.length > 0 ? [queryFor(model, task)] : [];
  },
  page: (model, { width }) =>
    withTask(model, width, (task) => {
      if (task.steps.length === 0) return notRunYet(model, task, 'diff', width);
      return withReply(model, queryFor(model, task), width, (reply) => {
        if (reply.diff.trim() !== '') return diffPage(reply.diff, width);
        return note(
          task.status === 'in_progress' ? 'The worker has changed nothing yet.' : 'This task changed nothing.',
          width,
        );
      });
    }),
};

export const goal: TabView = {
  queries: (model) => [goalQuery(model)],
  page: (model, { width }) =>
    withReply(model, goalQuery(model), width, (reply) =>
      reply.diff.trim() === '' ? note('No work has landed for this goal yet.', width) : diffPage(reply.diff, width),
    ),
};

/** In a race, asks for the diff of the worker whose pane was focused last. */
function queryFor(model: Model, task: Task): Query<Extract<Command, { type: 'task.diff' }>> {
  const lanes = lanesOfTask(model.view, task.id);
  const lane = lanes.find(({ pane }) => pane === model.ui.pane) ?? lanes[0];
  return {
    command: { type: 'task.diff', task_id: task.id, lane: lane?.lane || undefined },
    stamp: `${stampOf(model, task)} ${lane ? Math.floor(model.now / REFRESH_MS) : ''}`,
  };
}

function goalQuery({ view: { project } }: Model): Query<{ type: 'goal.diff' }> {
  return { command: { type: 'goal.diff' }, stamp: project.plan.tasks.flatMap(({ landed }) => landed ?? []).join() };
}
