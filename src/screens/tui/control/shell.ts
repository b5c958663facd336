/** Opens the user's shell, from the task list or from a review. */
import { invalid } from '../../../state/model/common/errors.ts';
import type { Question } from '../../../state/model/run/question.ts';
import { changeOf, hasUnlandedWork } from '../../../state/model/views/status.ts';
import { takesLineComments } from '../review.ts';
import { selectedTask } from '../selectors.ts';
import type { App } from './app.ts';
import { typeTo } from './panes.ts';
import { withTrust } from './trust.ts';

export function openShell(app: App): Promise<void> {
  return withShell(app, selectedTask(app.model)?.id, (pane) => typeTo(app, pane));
}

/** Opens a shell on a copy of the change. It replaces the review until the user takes the keyboard back. */
export function tryChange(app: App, question: Question): Promise<void> {
  if (!takesLineComments(question)) throw invalid("This is not a worker's change, so there is no copy of it to try.");
  const { ui } = app;
  return withShell(app, question.task_id ?? undefined, (pane) => {
    const { tab, zoomed } = ui;
    Object.assign(ui, { dialogs: [], zoomed: true, reviewToResume: { question: question.id, tab, zoomed } });
    typeTo(app, pane);
  });
}

/**
 * Opens a shell and calls `enter`. A copy of a waiting change can take minutes to set up, so its shell is reused, and
 * `enter` is skipped if the user has moved on to something else.
 */
async function withShell(app: App, task_id: number | undefined, enter: (pane: string) => void): Promise<void> {
  const { ui, view } = app;
  const change = task_id !== undefined && hasUnlandedWork(view.project, task_id) && changeOf(view.project, task_id);
  const key = change ? `${task_id} ${change.tree}` : null;
  const open = view.panes.find(({ id, live }) => live && key !== null && id === ui.changeShells.get(key));
  if (open) return enter(open.id);
  if (ui.preparing) throw invalid(`A copy of the change of task ${ui.preparing.task_id} is still being set up.`);
  const dialog = ui.dialogs.at(-1);
  await withTrust(app, async () => {
    if (key && task_id) ui.preparing = { task_id, since: new Date().toISOString() };
    app.invalidate();
    const { pane, notice } = await app.send({ type: 'pane.shell', task_id }).finally(() => {
      ui.preparing = null;
    });
    if (app.closed) return;
    if (key) ui.changeShells.set(key, pane);
    if (ui.typing || ui.dialogs.at(-1) !== dialog) {
      app.say(`The shell is ready. Press ${app.keymap.label('pane.shell')} on task ${task_id} to go to it.`);
      return;
    }
    enter(pane);
    if (notice) app.say(notice);
  });
}
