import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Command } from '../../../machine/protocol.ts';
import { messageOf } from '../../../state/model/errors.ts';
import { isFinished } from '../../../state/model/status.ts';
import type { Task } from '../../../state/model/task.ts';
import { FORM_FIELDS, readForm, textsOf } from '../../task-form.ts';
import { ACTIONS, type Action } from '../actions.ts';
import { type Dialog, useDesk } from '../desk.ts';
import { send } from '../http.ts';

export function Dialogs({ dialog }: { dialog: Dialog }): VNode {
  switch (dialog.kind) {
    case 'add':
      return <TaskForm />;
    case 'edit':
      return <TaskForm task={dialog.task} version={dialog.version} />;
    case 'retry':
      return <Retry task={dialog.task} />;
    case 'goal':
      return <Goal />;
    case 'help':
      return <Help />;
  }
}

interface ModalProps {
  title: string;
  /** `command` gets the text of each field by name. If it throws or is refused, the dialog stays, with all that was typed. */
  submit?: { label: string; command(field: (name: string) => string): Command };
  children: ComponentChildren;
}

function Modal({ title, submit, children }: ModalProps): VNode {
  const { open } = useDesk();
  const dialog = useRef<HTMLDialogElement>(null);
  const [problem, setProblem] = useState('');
  const [busy, setBusy] = useState(false);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // Left to itself, a browser focuses the box around the fields once that has to scroll.
    const field = dialog.current?.querySelector<HTMLInputElement | HTMLTextAreaElement>('input, textarea');
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }, []);

  const save = async (form: HTMLFormElement): Promise<void> => {
    if (!submit || busy) return;
    const data = new FormData(form);
    setBusy(true);
    try {
      await send(submit.command((name) => String(data.get(name) ?? '')));
      dialog.current?.close();
    } catch (error) {
      setProblem(messageOf(error));
      setBusy(false);
    }
  };

  return (
    <dialog ref={dialog} aria-label={title} onClose={() => open(null)}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void save(event.currentTarget);
        }}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
          key === 'Enter' && (ctrlKey || metaKey) && currentTarget.requestSubmit()
        }
      >
        <h2>{title}</h2>
        <div class="fields">{children}</div>
        <p class="bad" role="alert">
          {problem}
        </p>
        <div class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            {submit ? 'Cancel' : 'Close'}
          </button>
          {submit && (
            <button type="submit" class="primary" disabled={busy}>
              {submit.label}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

/** The workbench's own fields and rules. Only what was changed is sent, and the host refuses it if another got there first. */
function TaskForm({ task, version }: { task?: Task; version?: number }): VNode {
  const original = textsOf(task);
  const command = (field: (name: string) => string): Command => {
    const reading = readForm(
      original.map((_, index) => field(`field-${index}`)),
      task,
    );
    if ('problem' in reading) throw new Error(reading.problem);
    const { changes } = reading;
    return task
      ? { type: 'task.edit', task_id: task.id, fields: changes, base_version: version }
      : { type: 'task.add', task: { title: '', ...changes } };
  };
  return (
    <Modal title={task ? `Edit task ${task.id}` : 'Add a task'} submit={{ label: task ? 'Save' : 'Add', command }}>
      {FORM_FIELDS.map(({ label, example, multiline }, index) => (
        <Field
          key={label}
          name={`field-${index}`}
          {...{ label, example, multiline }}
          text={original[index]}
          short={!multiline && index > 0}
        />
      ))}
    </Modal>
  );
}

function Retry({ task }: { task: Task }): VNode {
  const command = (field: (name: string) => string): Command => ({
    type: 'task.retry',
    task_id: task.id,
    note: field('note'),
  });
  return (
    <Modal title={`Retry task ${task.id}`} submit={{ label: 'Retry', command }}>
      <Field
        name="note"
        label="A note for the worker, if any"
        example="What should it do differently?"
        text={task.guidance ?? ''}
        multiline
      />
    </Modal>
  );
}

function Goal(): VNode {
  const { project } = useDesk().view;
  const finished = isFinished(project);
  const command = (field: (name: string) => string): Command => ({ type: 'goal.set', goal: field('goal') });
  return (
    <Modal title={finished ? 'The next goal' : 'Change the goal'} submit={{ label: 'Save', command }}>
      <p class="quiet">
        {finished ? 'The finished plan is archived.' : 'The tasks that the plan already has stay as they are.'}
      </p>
      <Field name="goal" label="Goal" example="What do you want built?" text={finished ? '' : project.goal} multiline />
    </Modal>
  );
}

interface FieldProps {
  name: string;
  label: string;
  example: string;
  text: string | undefined;
  multiline?: boolean;
  short?: boolean;
}

function Field({ name, label, example, text, multiline, short }: FieldProps): VNode {
  const shared = { id: name, name, placeholder: example, defaultValue: text };
  return (
    <div class={short ? 'field short' : 'field'}>
      <label for={name}>{label}</label>
      {multiline ? <textarea rows={2} {...shared} /> : <input autocomplete="off" {...shared} />}
    </div>
  );
}

function Help(): VNode {
  const { viewer } = useDesk();
  const labels = new Map<string, string[]>();
  for (const { key, label, controls } of Object.values<Action>(ACTIONS)) {
    if (!controls || viewer.scope === 'control') labels.set(key, [...(labels.get(key) ?? []), label]);
  }
  return (
    <Modal title="Keys">
      <dl class="help">
        {[...labels].map(([key, each]) => (
          <div key={key}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{each.join(' / ')}</dd>
          </div>
        ))}
      </dl>
    </Modal>
  );
}
