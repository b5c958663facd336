import type { VNode } from 'preact';
import type { Command } from '../../../machine/protocol.ts';
import { isFinished } from '../../../state/model/views/status.ts';
import { readSlots, SLOTS_HELP } from '../../slots.ts';
import { ACTIONS, type Action } from '../actions.ts';
import { type Dialog, useApp } from '../app-context.ts';
import { ApproveAnyway } from './approval.tsx';
import { Field, type FieldText, Modal, required, type Submit } from './modal.tsx';
import { Accept, DoTask, MarkDone, Retry, TaskForm, Tell } from './task-dialogs.tsx';

export function Dialogs({ dialog }: { dialog: Dialog }): VNode {
  switch (dialog.kind) {
    case 'add':
      return <TaskForm />;
    case 'do':
      return <DoTask />;
    case 'edit':
      return <TaskForm task={dialog.task} version={dialog.version} />;
    case 'retry':
      return <Retry task={dialog.task} />;
    case 'tell':
      return <Tell task={dialog.task} />;
    case 'accept':
      return <Accept task={dialog.task} />;
    case 'done':
      return <MarkDone task={dialog.task} unlanded={dialog.unlanded} />;
    case 'approve':
      return <ApproveAnyway question={dialog.question} />;
    case 'goal':
      return <Goal />;
    case 'another goal':
      return <AnotherGoal />;
    case 'workers':
      return <Workers />;
    case 'help':
      return <Help />;
  }
}

function Goal(): VNode {
  const { project } = useApp().view;
  const finished = isFinished(project);
  const command = (field: FieldText): Command => ({ type: 'goal.set', goal: field('goal') });
  return (
    <Modal title={finished ? 'The next goal' : 'Change the goal'} submit={{ label: 'Save', command }}>
      <p class="quiet">
        {finished ? 'The finished plan is archived.' : 'The tasks that the plan already has stay as they are.'}
      </p>
      <Field name="goal" label="Goal" example="What do you want built?" text={finished ? '' : project.goal} multiline />
    </Modal>
  );
}

function AnotherGoal(): VNode {
  const way = (label: string, type: 'goal.queue' | 'goal.beside'): Submit => ({
    label,
    command: (field) => ({ type, goal: required(field('goal'), 'Say what the goal is.') }),
  });
  return (
    <Modal title="Another goal" submit={way('Queue it', 'goal.queue')} secondary={way('Run it beside', 'goal.beside')}>
      <p class="quiet">
        A queued goal starts when this one is complete. One that runs beside it starts now, on a branch of its own.
      </p>
      <Field name="goal" label="Goal" example="What do you want built?" multiline />
    </Modal>
  );
}

function Workers(): VNode {
  const { max_parallel } = useApp().view;
  const command = (field: FieldText): Command => ({
    type: 'run.set_parallel',
    max_parallel: readSlots(field('slots')),
  });
  return (
    <Modal title="Workers at once" submit={{ label: 'Save', command }}>
      <p class="quiet">{SLOTS_HELP}</p>
      <Field name="slots" label="Workers" example={`Now ${max_parallel}`} />
    </Modal>
  );
}

/**
 * Shows the settings that need the user's trust. It stays until closed, since its commands and URLs must be read in
 * full.
 */
export function Unconfirmed({ text, onClose }: { text: string; onClose(): void }): VNode {
  return (
    <Modal title="Confirm this at a terminal first" onClose={onClose}>
      <pre class="prose">{text}</pre>
    </Modal>
  );
}

function Help(): VNode {
  const { viewer } = useApp();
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
