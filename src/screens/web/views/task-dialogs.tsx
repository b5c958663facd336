/** The dialogs that add, change and overrule tasks. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Command } from '../../../machine/protocol.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import { retryWarning } from '../../../state/model/views/status.ts';
import { FORM_FIELDS, readForm, textsOf, workerChoices } from '../../task-form.ts';
import { runAlone, runQuickTask } from '../actions.ts';
import { useApp } from '../app-context.ts';
import { Field, type FieldText, Modal, required, type Submit } from './modal.tsx';

/**
 * Uses the same fields and rules as the workbench. Only changed fields are sent, and the host refuses them if someone
 * else edited first.
 */
export function TaskForm({ task, version }: { task?: Task; version?: number }): VNode {
  const original = textsOf(task);
  const command = (field: FieldText): Command => {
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
    <Modal
      title={task ? `Edit task ${task.id}` : 'Add a task'}
      task={task}
      submit={{ label: task ? 'Save' : 'Add', command }}
    >
      {FORM_FIELDS.map(({ label, example, multiline, listsWorkers }, index) =>
        listsWorkers ? (
          <WorkerField key={label} name={`field-${index}`} {...{ label, example }} current={original[index] ?? ''} />
        ) : (
          <Field
            key={label}
            name={`field-${index}`}
            {...{ label, example, multiline }}
            text={original[index]}
            short={!multiline && index > 0}
          />
        ),
      )}
    </Modal>
  );
}

interface WorkerFieldProps {
  name: string;
  label: string;
  example: string;
  current: string;
}

const WORKER_GROUPS = { unknown: 'Not in the config', profile: 'Profiles', backend: 'Backends' };

function WorkerField({ name, label, example, current }: WorkerFieldProps): VNode {
  const [chosen, setChosen] = useState(current);
  const workers = workerChoices(useApp().view, chosen);
  return (
    <div class="field short">
      <label for={name}>{label}</label>
      <select id={name} name={name} value={chosen} onChange={({ currentTarget }) => setChosen(currentTarget.value)}>
        <option value="">{example}</option>
        {Object.entries(WORKER_GROUPS).map(([group, title]) => {
          const names = workers.filter(({ kind }) => kind === group).map((worker) => worker.name);
          return (
            names.length > 0 && (
              <optgroup key={group} label={title}>
                {names.map((each) => (
                  <option key={each} value={each}>
                    {each}
                  </option>
                ))}
              </optgroup>
            )
          );
        })}
      </select>
    </div>
  );
}

export function DoTask(): VNode {
  const app = useApp();
  const submit: Submit = {
    label: 'Do it',
    command: (field) => ({
      type: 'task.do',
      text: required(field('text'), 'Say what to do.'),
      checks: [field('check').trim()].filter(Boolean),
    }),
    after: (result) => 'task_id' in result && runQuickTask(app, result.task_id),
  };
  return (
    <Modal title="Do one task" submit={submit}>
      <p class="quiet">
        Nothing is clarified or planned. {app.view.run ? 'It goes next in this run.' : 'It starts at once, alone.'}
      </p>
      <Field name="text" label="What to do" example="Fix the typo in --help" multiline />
      <Field name="check" label="A command that checks it, if any" example="npm test" />
    </Modal>
  );
}

export function Retry({ task }: { task: Task }): VNode {
  const warning = retryWarning(task);
  const command = (field: FieldText): Command => ({ type: 'task.retry', task_id: task.id, note: field('note') });
  return (
    <Modal title={`Retry task ${task.id}`} task={task} submit={{ label: 'Retry', command }}>
      {warning && <p class="warning">{warning}</p>}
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

export function Tell({ task }: { task: Task }): VNode {
  const command = (field: FieldText): Command => ({
    type: 'task.tell',
    task_id: task.id,
    text: required(field('text'), 'Say what the worker should know.'),
  });
  return (
    <Modal title={`Tell task ${task.id}`} task={task} submit={{ label: 'Send', command }}>
      <p class="quiet">Its worker stops, and goes on from its files with your words. That spends no retry.</p>
      <Field name="text" label="What to tell the worker" example="Use metres, not feet" multiline />
    </Modal>
  );
}

export function Accept({ task }: { task: Task }): VNode {
  return (
    <Modal title={`Accept task ${task.id}`} task={task} submit={useLandSubmit('Land it', 'task.accept', task)}>
      <p>
        Only a judge refused its change. Its checks run again, it lands, and its proof says who overruled the judge.
      </p>
    </Modal>
  );
}

export function MarkDone({ task, unlanded }: { task: Task; unlanded: boolean }): VNode {
  const land = useLandSubmit('Land it', 'task.land', task);
  const mark: Submit = {
    label: unlanded ? 'Mark done without it' : 'Mark done',
    command: () => ({ type: 'task.done', task_id: task.id }),
  };
  return (
    <Modal
      title={`Mark task ${task.id} done`}
      task={task}
      {...(unlanded ? { submit: land, secondary: mark } : { submit: mark })}
    >
      <p>
        {unlanded
          ? 'Its work is in no commit. Land it as it is, unverified?'
          : 'It will count as done and unverified, and no worker will go on with it.'}
      </p>
    </Modal>
  );
}

/** A submit button that lands a task. Either command only marks the change as ready, so a run is started afterwards. */
function useLandSubmit(label: string, type: 'task.accept' | 'task.land', { id }: Task): Submit {
  const app = useApp();
  return { label, command: () => ({ type, task_id: id }), after: () => runAlone(app, id, { heal: false }) };
}
