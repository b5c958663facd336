/** What the user can ask of the supervisor, the critics and the judges. */

import type { Client, Command, Revised } from '../../../machine/protocol.ts';
import { invalid } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { diffPlans } from '../../../state/model/plan/diff.ts';
import { taskIds } from '../../task-form.ts';
import type { Answer, PromptDialog } from '../dialog.ts';
import { newField } from '../draw/field.ts';
import type { App } from './app.ts';
import { callModel, type ModelCall } from './model-call.ts';
import { chosenTask } from './tasks.ts';

type Request = Extract<Command, { type: 'plan.draft' }>['request'];
type ReviseCommand = Extract<Command, { type: 'plan.critique' | 'plan.debate' | 'plan.write_checks' }>;
type PromptWords = Pick<PromptDialog, 'title' | 'text' | 'example'> & { optional?: true };

export function amend(app: App): void {
  const last = app.view.project.amendment.exchanges.at(-1);
  const text = last
    ? `You: ${oneLine(last.message, 100)}\nSupervisor: ${oneLine(last.reply, 200)}`
    : 'An order changes the plan, a question does not, and pasted notes become an offer.';
  const reply = { key: 'r', label: 'Reply', pick: () => amend(app) };
  promptThenCall(
    app,
    { title: 'Amend the plan', text, example: 'Drop the admin page, and add a changelog' },
    (text) => ({
      doing: 'reading your message',
      async ask(client) {
        const result = await client.send({ type: 'plan.amend', text });
        const answer = await answerWithDiff(client, 'The supervisor replies', result);
        return { ...answer, offer: result.offer ?? undefined, choices: [reply] };
      },
    }),
  );
}

export function draftTask(app: App): void {
  const text = 'The supervisor writes its criteria and checks. You see the draft first.';
  promptThenCall(app, { title: 'Draft a task', text, example: 'What is to be done?' }, (text) =>
    draftCall('drafting a task', { kind: 'add', text }),
  );
}

export function divide(app: App, kind: 'split' | 'decompose'): void {
  const { id, title } = chosenTask(app);
  const [verb, doing] = kind === 'split' ? ['Split', 'splitting'] : ['Decompose', 'decomposing'];
  const example = 'How, if you have a view; or just press Enter';
  promptThenCall(app, { title: `${verb} task ${id}`, text: title, example, optional: true }, (reason) =>
    draftCall(`${doing} task ${id}`, { kind, task_id: id, reason }),
  );
}

export function merge(app: App): void {
  const asking = {
    title: 'Merge tasks',
    text: 'Name two or more. Their criteria and checks are kept.',
    example: '2, 3',
  };
  const merging = (text: string): ModelCall => {
    const task_ids = [...new Set(taskIds(text))];
    if (task_ids.length < 2) throw invalid('Name at least two different tasks.');
    return draftCall(`merging tasks ${task_ids.join(', ')}`, { kind: 'merge', task_ids });
  };
  promptThenCall(app, asking, merging, `${chosenTask(app).id}, `);
}

export function reorder(app: App): void {
  callModel(app, draftCall('reordering the plan', { kind: 'reorder' }));
}

export function critique(app: App): void {
  callModel(app, reviseCall('asking the critics', 'The critics have read the plan', { type: 'plan.critique' }));
}

export function writeChecks(app: App): void {
  callModel(app, reviseCall('writing checks', 'New checks', { type: 'plan.write_checks' }));
}

export function debate(app: App): void {
  const text =
    'Name a profile, a backend, or backend:model. It reviews and the supervisor revises, for up to five rounds.';
  promptThenCall(app, { title: 'Debate the plan', text, example: 'codex' }, (name) =>
    reviseCall(`debating with ${name}`, 'The debate is over', { type: 'plan.debate', with: name }),
  );
}

export function judge(app: App, subject: number | 'plan' | 'spec'): void {
  const what = typeof subject === 'number' ? `task ${subject}` : `the ${subject}`;
  callModel(app, {
    doing: `judging ${what}`,
    ask: async (client) => ({ title: `Scores for ${what}`, scores: await client.send({ type: 'judge.run', subject }) }),
  });
}

function promptThenCall(app: App, asking: PromptWords, callFor: (text: string) => ModelCall, typed = ''): void {
  const { optional, ...words } = asking;
  app.prompt({
    ...words,
    field: newField(typed, true),
    async submit(text) {
      if (text === '' && !optional) throw invalid('Type something first.');
      callModel(app, { ...callFor(text), again: () => promptThenCall(app, asking, callFor, text) });
    },
  });
}

function draftCall(doing: string, request: Request): ModelCall {
  return {
    doing,
    async ask(client) {
      const offer = await client.send({ type: 'plan.draft', request });
      return { title: "The supervisor's draft", text: request.kind === 'reorder' ? offer.reason : undefined, offer };
    },
  };
}

function reviseCall(doing: string, title: string, command: ReviseCommand): ModelCall {
  return { doing, ask: async (client) => answerWithDiff(client, title, await client.send(command)) };
}

async function answerWithDiff(client: Client, title: string, { message, versions }: Revised): Promise<Answer> {
  const [before, after] = await Promise.all(
    (versions ?? []).map((version) => client.send({ type: 'plan.snapshot', version })),
  );
  return { title, text: message, changed: before && after && diffPlans(before, after) };
}
