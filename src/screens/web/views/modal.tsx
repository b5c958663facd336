/** The frame and the fields that every dialog is made of. */
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Command, ResultOf } from '../../../machine/protocol.ts';
import { messageOf } from '../../../state/model/common/errors.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import { findTask } from '../../../state/model/project.ts';
import { useApp } from '../app-context.ts';
import { send } from '../http.ts';

export type FieldText = (name: string) => string;

export interface Submit {
  label: string;
  /** If it throws or is refused, the dialog stays, with all that was typed. */
  command(field: FieldText): Command;
  /** Called once the command has succeeded and the dialog has closed. */
  after?(result: ResultOf<Command['type']>): unknown;
}

interface ModalProps {
  title: string;
  submit?: Submit;
  /** A second submit button. Enter triggers `submit`. */
  secondary?: Submit;
  /**
   * The task that the dialog is about. Nothing is sent if its id has come to mean another task, as in the next goal.
   */
  task?: Task;
  onClose?(): void;
  children: ComponentChildren;
}

export function Modal({ title, submit, secondary, task, onClose, children }: ModalProps): VNode {
  const { open, showMessage, view } = useApp();
  const dialog = useRef<HTMLDialogElement>(null);
  const form = useRef<HTMLFormElement>(null);
  const [problem, setProblem] = useState('');
  const [busy, setBusy] = useState(false);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // By default a browser focuses the box around the fields, or a button that a stray space would press.
    const field = dialog.current?.querySelector<HTMLInputElement | HTMLTextAreaElement>('input, textarea');
    (field ?? form.current)?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }, []);

  const save = async (way: Submit | undefined): Promise<void> => {
    if (!way || busy || !form.current) return;
    const data = new FormData(form.current);
    setBusy(true);
    try {
      if (task && findTask(view.project, task.id)?.serial !== task.serial)
        throw new Error(`Task ${task.id} has left the plan since this was opened. Nothing was sent.`);
      const result = await send(way.command((name) => String(data.get(name) ?? '')));
      dialog.current?.close();
      if ('message' in result) showMessage(result.message);
      way.after?.(result);
    } catch (error) {
      setProblem(messageOf(error));
      setBusy(false);
    }
  };

  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose ?? (() => open(null))}>
      <form
        ref={form}
        tabIndex={-1}
        onSubmit={(event) => {
          event.preventDefault();
          void save(submit);
        }}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
          key === 'Enter' && (ctrlKey || metaKey) && currentTarget.requestSubmit()
        }
      >
        <h2>{title}</h2>
        <div class="fields">{children}</div>
        <p class="bad prose" role="alert">
          {problem}
        </p>
        <div class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            {submit ? 'Cancel' : 'Close'}
          </button>
          {secondary && (
            <button type="button" disabled={busy} onClick={() => save(secondary)}>
              {secondary.label}
            </button>
          )}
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

interface FieldProps {
  name: string;
  label: string;
  example: string;
  text?: string;
  multiline?: boolean;
  short?: boolean;
}

export function Field({ name, label, example, text, multiline, short }: FieldProps): VNode {
  const shared = { id: name, name, placeholder: example, defaultValue: text };
  return (
    <div class={short ? 'field short' : 'field'}>
      <label for={name}>{label}</label>
      {multiline ? <textarea rows={2} {...shared} /> : <input autocomplete="off" {...shared} />}
    </div>
  );
}

/** Throws `problem` if the field is blank. */
export function required(text: string, problem: string): string {
  if (!text.trim()) throw new Error(problem);
  return text;
}
