/** Editing the plan: one task in a form, and going back in its history. */

import { CloopError, invalid } from '../../../state/model/common/errors.ts';
import { restorePlan } from '../../../state/model/plan/apply-edit.ts';
import type { Edit } from '../../../state/model/plan/edit.ts';
import { editEffects } from '../../../state/model/plan/edit-effects.ts';
import { changedFields } from '../../../state/model/plan/history.ts';
import type { Task, TaskFields, TaskSpec } from '../../../state/model/plan/task.ts';
import { findTask } from '../../../state/model/project.ts';
import { FORM_FIELDS, readForm, textsOf } from '../../task-form.ts';
import type { FormDialog } from '../dialog.ts';
import { type Field, newField } from '../draw/field.ts';
import { describeEffects } from '../views/plan-diff.ts';
import { historySelection } from '../views/tabs/history.ts';
import type { App } from './app.ts';
import { select } from './navigate.ts';
import { sendAndShow } from './send.ts';

export function openForm(app: App, task?: Task): void {
  const base = task ? { task, version: app.view.project.plan.version } : null;
  app.open({ kind: 'form', base, fields: fieldsFor(task), index: 0, error: null });
}

export function cancelForm(app: App, form: FormDialog): void {
  if (!isChanged(form.fields, form.base?.task)) app.close(form);
  else app.confirm('Discard your changes?', '', 'Discard them', () => app.close(form));
}

export function saveForm(app: App, form: FormDialog): Promise<void> {
  return withErrorInForm(app, form, async () => {
    const reading = readForm(
      form.fields.map(({ text }) => text),
      form.base?.task,
    );
    if ('problem' in reading) {
      form.index = reading.index;
      throw invalid(reading.problem);
    }
    const { base } = form;
    const fields = reading.changes;
    if (!base) return submit(app, form, { type: 'task.add', task: { title: '', ...fields } });
    if (Object.keys(fields).length === 0) return app.close(form);
    if (rebaseOnConflict(app, form, base.task, fields)) return;
    const edit: Edit = { type: 'task.edit', task_id: base.task.id, fields, base_version: base.version };
    const effects = effectsOf(app, edit);
    if (effects === '') return submit(app, form, edit);
    app.confirm(`Save task ${base.task.id}?`, effects, 'Save it', () =>
      withErrorInForm(app, form, () => submit(app, form, edit)),
    );
  });
}

/** Asks first only if work would be affected. Otherwise undo is enough to bring the task back. */
export async function deleteTask(app: App, task: Task): Promise<void> {
  const edit: Edit = { type: 'task.remove', task_id: task.id, base_version: app.view.project.plan.version };
  const remove = (): Promise<void> => sendAndShow(app, edit, 'undo');
  const loss = task.landed === null ? effectsOf(app, edit) : 'Its commit stays; only the task leaves the plan.';
  if (loss === '') await remove();
  else app.confirm(`Delete task ${task.id}?`, loss, 'Delete it', remove);
}

export function markSnapshot(app: App): void {
  const { history } = app.ui;
  const version = chosenVersion(app);
  history.mark = history.mark === version ? null : version;
}

export async function restoreSnapshot(app: App): Promise<void> {
  const version = chosenVersion(app);
  const { project } = app.view;
  if (version === project.plan.version) throw invalid('This is the plan as it stands. Choose an older snapshot.');
  const after = restorePlan(project, await app.send({ type: 'plan.snapshot', version }), '').project;
  const was = (task: Task): Task | undefined => findTask(project, task.id);
  const stale = after.plan.tasks
    .filter((task) => task.proof === 'stale' && was(task)?.proof !== 'stale')
    .map(({ id }) => id);
  const running = project.plan.tasks.filter(({ status }) => status === 'in_progress');
  const stopped = running.filter(({ id }) => findTask(after, id)?.status !== 'in_progress').map(({ id }) => id);
  const text = [
    'This adds a snapshot. Finished work stays done.',
    describeEffects({ stale, restarted: [], stopped }),
  ].join('\n');
  app.confirm(`Restore the plan of v${version}?`, text, 'Restore it', async () => {
    await sendAndShow(app, { type: 'plan.restore', version }, 'undo');
    app.ui.history = { version: null, mark: null };
  });
}

/** Describes an edit's side effects, such as stale proofs and stopped tasks. Empty if it has none. */
export function effectsOf(app: App, edit: Edit): string {
  return describeEffects(editEffects(app.view.project, edit));
}

function chosenVersion(app: App): number {
  const { headers, index = 0 } = historySelection(app.model) ?? {};
  const header = headers?.[index];
  if (!header) throw invalid('The plan has no history yet.');
  return header.version;
}

/**
 * Returns true if someone else changed a field that the user also edited. The form is then rebased and shows an error.
 */
function rebaseOnConflict(app: App, form: FormDialog, opened: Task, mine: TaskFields): boolean {
  const { project } = app.view;
  const now = findTask(project, opened.id);
  const changed = now ? changedFields(opened, now).filter((field) => field in mine) : [];
  if (!now || changed.length === 0) return false;
  const [old, theirs] = [fieldsFor(opened), fieldsFor(now)];
  form.fields = form.fields.map((field, index) => (field.text === old[index]?.text ? (theirs[index] ?? field) : field));
  form.base = { task: now, version: project.plan.version };
  form.error = `Not saved: someone else has just changed its ${changed.join(', ')}. Save again to replace that with yours.`;
  return true;
}

async function submit(
  app: App,
  form: FormDialog,
  edit: Extract<Edit, { type: 'task.add' | 'task.edit' }>,
): Promise<void> {
  app.close(form);
  if (edit.type === 'task.edit') return sendAndShow(app, edit, 'undo');
  const { message, task_id } = await app.send(edit);
  app.ui.filter = '';
  select(app, task_id);
  app.say(message);
}

async function withErrorInForm(app: App, form: FormDialog, save: () => Promise<void>): Promise<void> {
  try {
    await save();
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    form.error = error.message;
    app.close(form);
    app.open(form);
  }
}

export function fieldsFor(task: TaskSpec | undefined): Field[] {
  return textsOf(task).map((text, index) => newField(text, FORM_FIELDS[index]?.multiline));
}

function isChanged(fields: Field[], task: TaskSpec | undefined): boolean {
  return textsOf(task).some((text, index) => text !== fields[index]?.text);
}
