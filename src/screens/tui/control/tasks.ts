import { invalid } from '../../../state/model/common/errors.ts';
import { listSome } from '../../../state/model/common/text.ts';
import { dependantsOf } from '../../../state/model/plan/graph.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import { retryWarning } from '../../../state/model/views/status.ts';
import { newField } from '../draw/field.ts';
import { lanesOfTask, questionOfTask, selectedTask } from '../selectors.ts';
import { layoutOf } from '../views/layout.ts';
import type { App } from './app.ts';
import { openInbox } from './inbox.ts';
import { showTab } from './navigate.ts';
import { reopenPane, typeTo } from './panes.ts';
import { sendAndShow } from './send.ts';

export function chosenTask(app: App): Task {
  const task = selectedTask(app.model);
  if (!task) throw invalid('No task is selected.');
  return task;
}

/** Opens what is most relevant to the task: its question, its live worker, its last terminal or its details. */
export async function openTask(app: App): Promise<void> {
  const { focus, current } = layoutOf(app.model);
  if (focus === 'terminal' && current) {
    if (!current.live) throw invalid('Nothing runs in this terminal any more.');
    return typeTo(app, current.id);
  }
  const task = chosenTask(app);
  const question = questionOfTask(app.view, task.id);
  if (question) return openInbox(app, question);
  const lanes = lanesOfTask(app.view, task.id);
  const lane = lanes.find((each) => each.needs_you) ?? lanes[0];
  if (lane) return typeTo(app, lane.pane);
  if (task.steps.length > 0) return reopenPane(app, task);
  showTab(app, 'details');
  app.ui.focus = 'tabs';
}

export function retryWithNote(app: App): void {
  const task = chosenTask(app);
  app.prompt({
    title: `Retry task ${task.id} with a note`,
    text: retryWarning(task) ?? "The note goes into the worker's prompt, and the judge reads it too.",
    example: 'What should it do differently?',
    field: newField(task.guidance ?? '', true),
    submit: (note) => sendAndShow(app, { type: 'task.retry', task_id: task.id, note }, 'run'),
  });
}

export function failTask(app: App): void {
  const { id } = chosenTask(app);
  app.prompt({
    title: `Fail task ${id}`,
    text: 'Any work on it stops, and the tasks that depend on it are blocked.',
    example: 'Why, if you like',
    submit: (reason) => sendAndShow(app, { type: 'task.fail', task_id: id, reason }),
  });
}

export function changeTags(app: App, type: 'task.tag' | 'task.untag'): void {
  const task = chosenTask(app);
  app.prompt({
    title: `${type === 'task.tag' ? 'Tag' : 'Untag'} task ${task.id}`,
    text: task.tags.length > 0 ? `It has: ${task.tags.join(', ')}` : 'It has no tags yet.',
    example: 'Tags, with commas or spaces between them',
    field: newField(),
    async submit(text) {
      const tags = text.split(/[\s,]+/).filter(Boolean);
      if (tags.length === 0) throw invalid('Name a tag first.');
      const unknown = tags.find((tag) => !task.tags.includes(tag));
      if (type === 'task.untag' && unknown) throw invalid(`It has no tag "${unknown}". Name one that it has.`);
      if (type === 'task.tag' && !unknown) throw invalid(`It has the tag "${tags[0]}" already. Name a new one.`);
      await sendAndShow(app, { type, task_id: task.id, tags }, 'undo');
    },
  });
}

export function annotate(app: App): void {
  const { id } = chosenTask(app);
  app.prompt({
    title: `Annotate task ${id}`,
    text: 'Its workers read the remark from their next attempt on.',
    example: 'What should they know?',
    async submit(text) {
      if (text === '') throw invalid('Type a remark first.');
      await sendAndShow(app, { type: 'task.annotate', task_id: id, text });
    },
  });
}

/** In a race, takes over the worker whose pane is current. */
export async function takeOver(app: App): Promise<void> {
  const lanes = lanesOfTask(app.view, chosenTask(app).id).filter((lane) => lane.can_take_over);
  const lane = lanes.find(({ pane }) => pane === layoutOf(app.model).current?.id) ?? lanes[0];
  if (!lane) return;
  await sendAndShow(app, { type: 'task.take_over', task_id: lane.task_id, lane: lane.lane });
  typeTo(app, lane.pane);
}

export function revert(app: App): void {
  const { id } = chosenTask(app);
  const { tasks } = app.view.project.plan;
  const dependants = new Set(dependantsOf(tasks, id));
  const stale = tasks.filter((task) => task.status === 'done' && dependants.has(task.id)).map((task) => `#${task.id}`);
  const text = `A new commit takes its change back, and the task is pending again.${stale.length > 0 ? ` The proof of ${listSome(stale)} goes stale.` : ''}`;
  app.confirm(`Revert task ${id}?`, text, 'Revert it', () => sendAndShow(app, { type: 'task.revert', task_id: id }));
}
