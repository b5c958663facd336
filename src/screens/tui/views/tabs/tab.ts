import type { Command, ResultOf } from '../../../../machine/protocol.ts';
import type { Task } from '../../../../state/model/plan/task.ts';
import type { Attempt } from '../../../../state/model/run/journal.ts';
import type { Unit } from '../../diff/read.ts';
import type { Size } from '../../draw/geometry.ts';
import { prose, type Row, type Rows, seg } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import { type Query, replyTo } from '../../query.ts';
import { lanesOfTask, selectedTask } from '../../selectors.ts';
import type { Model } from '../../state.ts';

export interface Page {
  /** Stays in place while the body scrolls. */
  head?: Row[];
  body: Rows;
  /** The row to keep in view until the user scrolls. */
  anchor?: number;
  /** In a diff, the rows at which its files and hunks start. */
  starts?: Record<Unit, number[]>;
}

export interface TabView {
  /** The host data that the tab needs while it is open. */
  queries?(model: Model): Query[];
  page(model: Model, size: Size): Page;
}

export function note(text: string, width: number): Page {
  return { body: prose(text, width, STYLE.muted) };
}

export function section(title: string, rows: Row[]): Row[] {
  return rows.length === 0 ? [] : [[seg(title, STYLE.strong)], ...rows];
}

export function withTask(model: Model, width: number, page: (task: Task) => Page): Page {
  const task = selectedTask(model);
  return task ? page(task) : note(`No task is selected. Press ${model.keymap.label('plan.add')} to add one.`, width);
}

export function withReply<C extends Command>(
  model: Model,
  query: Query<C>,
  width: number,
  page: (value: ResultOf<C['type']>) => Page,
): Page {
  const reply = replyTo(model.replies, query);
  if (!reply)
    return note(model.link === 'online' ? 'Loading…' : 'The host has stopped, so this cannot be shown.', width);
  return 'error' in reply ? { body: prose(reply.error, width, STYLE.bad) } : page(reply.value);
}

export function notRunYet(model: Model, task: Task, what: string, width: number): Page {
  const start = model.view.run ? '' : ` Press ${model.keymap.label('run.toggle')} to run the plan.`;
  return note(`Task ${task.id} has not run yet, so it has no ${what}.${start}`, width);
}

/** A query stamp that changes whenever the task's diff or attempts may have changed. */
export function stampOf({ view }: Model, task: Task): string {
  const stages = lanesOfTask(view, task.id).map(({ stage, attempt }) => `${stage}${attempt}`);
  return [task.serial, task.status, task.proof, task.steps.length, task.change?.tree, ...stages].join();
}

/** A tab drawn from the selected task's attempts. */
export function attemptsTab(page: (model: Model, task: Task, attempts: Attempt[], width: number) => Page): TabView {
  const queryFor = (model: Model, task: Task): Query<{ type: 'task.attempts'; task_id: number }> => ({
    command: { type: 'task.attempts', task_id: task.id },
    stamp: stampOf(model, task),
  });
  return {
    queries(model) {
      const task = selectedTask(model);
      return task && task.steps.length > 0 ? [queryFor(model, task)] : [];
    },
    page: (model, { width }) =>
      withTask(model, width, (task) => {
        if (task.steps.length === 0) return page(model, task, [], width);
        return withReply(model, queryFor(model, task), width, (attempts) => page(model, task, attempts, width));
      }),
  };
}
