/** Actions that instruct a task's worker or overrule its judges and checks. */
import { invalid } from '../../../state/model/common/errors.ts';
import { plural } from '../../../state/model/common/text.ts';
import { hasUnlandedWork, retryWarning } from '../../../state/model/views/status.ts';
import { reviewKey, unsentComments } from '../review.ts';
import { judgeApprovalOf, lanesOfTask, questionOfTask } from '../selectors.ts';
import type { App } from './app.ts';
import { runOneTask } from './run.ts';
import { sendAndShow } from './send.ts';
import { chosenTask } from './tasks.ts';

export function tell(app: App): void {
  const { id } = chosenTask(app);
  const when = lanesOfTask(app.view, id).length > 0 ? 'Its worker hears it now' : 'Its next worker hears it';
  const instead = questionOfTask(app.view, id) ? ' It takes the place of an answer to what the task asks.' : '';
  app.prompt({
    title: `Tell task ${id}`,
    text: `${when}, and so does the judge. It outranks the criteria.${instead}`,
    example: 'What should it know?',
    async submit(text) {
      if (text === '') throw invalid('Type something first.');
      await sendAndShow(app, { type: 'task.tell', task_id: id, text }, 'run');
    },
  });
}

export function accept(app: App): void {
  const { id } = chosenTask(app);
  const doubt = judgeApprovalOf(app.view, id);
  const key = reviewKey(app.view.project, doubt?.id ?? '');
  const unsent = unsentComments(app.ui.reviews.get(key)).length;
  const dropped = unsent > 0 ? ` This drops ${plural(unsent, 'unsent comment')}.` : '';
  const text = `The change that the judge saw lands with no further review, and its proof says so.${dropped}`;
  app.confirm(`Accept task ${id} over the judge?`, text, 'Land it', () => {
    app.ui.reviews.delete(key);
    return land(app, 'task.accept', id);
  });
}

export async function markDone(app: App): Promise<void> {
  const { id } = chosenTask(app);
  const mark = (): Promise<void> => sendAndShow(app, { type: 'task.done', task_id: id }, 'undo');
  if (!hasUnlandedWork(app.view.project, id)) return mark();
  app.menu({
    title: `Mark task ${id} done`,
    text: 'Its work is in no commit.',
    choices: [
      { key: 'l', label: 'Land the work as it is, unverified', pick: () => land(app, 'task.land', id) },
      { key: 'm', label: 'Only mark it done, and leave the work out', pick: mark },
    ],
  });
}

export async function retry(app: App): Promise<void> {
  const task = chosenTask(app);
  const again = (): Promise<void> => sendAndShow(app, { type: 'task.retry', task_id: task.id }, 'run');
  const warning = retryWarning(task);
  if (warning) app.confirm(`Retry task ${task.id}?`, warning, 'Try it again', again);
  else await again();
}

async function land(app: App, type: 'task.accept' | 'task.land', task_id: number): Promise<void> {
  await sendAndShow(app, { type, task_id });
  await runOneTask(app, task_id, { heal: false });
}
