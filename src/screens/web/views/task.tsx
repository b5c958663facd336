import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { checkName } from '../../../state/model/check.ts';
import { findTask, openQuestions } from '../../../state/model/project.ts';
import { changeOf } from '../../../state/model/status.ts';
import { hasFailed, type Task } from '../../../state/model/task.ts';
import { oneLine, plainText } from '../../../state/model/text.ts';
import { formatCost } from '../../../state/model/usage.ts';
import { capitalised, clock } from '../../words.ts';
import { ACTIONS } from '../actions.ts';
import { useDesk } from '../desk.ts';
import { useNarrow, useQuery } from '../hooks.ts';
import { lookOfTask } from '../looks.ts';
import { TASK_TABS, type TaskTab, taskHref } from '../route.ts';
import { Diff } from './diff.tsx';
import { QuestionCard } from './inbox.tsx';
import { Pane } from './pane.tsx';
import { ActionButton, Badge, Empty, Figures, Section, StatusIcon, TaskLink } from './parts.tsx';
import { Proof } from './proof.tsx';

const LIVE_DIFF_MS = 3000;

type Tab = (props: { task: Task }) => VNode;
const TABS: Record<TaskTab, Tab> = { details: Details, terminal: Terminals, diff: Change, proof: Proof };

export function TaskPage(): VNode {
  const desk = useDesk();
  const { task, route } = desk;
  // Chosen once, so that the page does not turn under the reader when the task moves on.
  const [fitting] = useState(() => fittingTab(task));
  if (!task || route.page !== 'task') return <Empty>The plan has no such task.</Empty>;
  const tab = route.tab ?? fitting;
  const Shown = TABS[tab];
  return (
    <article class="card padded task">
      <header>
        <h2>
          <span class="quiet">#{task.id}</span> {oneLine(task.title)} <Badge {...lookOfTask(desk, task)} />
        </h2>
        <div class="buttons">
          <ActionButton action={ACTIONS.edit} />
          <ActionButton action={ACTIONS.skip} />
          <ActionButton action={ACTIONS.retry} />
        </div>
      </header>
      <nav class="tabs" aria-label="This task">
        {TASK_TABS.map((each) => (
          <a key={each} href={taskHref(task.id, each)} aria-current={each === tab ? 'page' : undefined}>
            {capitalised(each)}
          </a>
        ))}
      </nav>
      <Shown task={task} />
    </article>
  );
}

function fittingTab(task: Task | undefined): TaskTab {
  if (task?.status === 'in_progress') return 'terminal';
  return task && (task.status === 'done' || hasFailed(task)) ? 'proof' : 'details';
}

function Details({ task }: { task: Task }): VNode {
  const desk = useDesk();
  const { project } = desk.view;
  // A wide page has the inbox beside it, which lacks only the room for a diff.
  const narrow = useNarrow();
  const questions = openQuestions(project).filter(({ task_id, diff }) => task_id === task.id && (narrow || diff));
  const prose = (title: string, text: string | null): VNode | null =>
    text ? (
      <Section title={title}>
        <p class="prose">{plainText(text)}</p>
      </Section>
    ) : null;
  const list = (title: string, items: string[], kind = ''): VNode | null =>
    items.length > 0 ? (
      <Section title={title}>
        <ul class={`items ${kind}`}>
          {items.map((item) => (
            <li key={item}>{plainText(item)}</li>
          ))}
        </ul>
      </Section>
    ) : null;

  return (
    <>
      {questions.map((question) => (
        <QuestionCard key={question.id} question={question} wide />
      ))}
      <Figures
        figures={[
          ['Attempts', task.attempts],
          ['Time', clock(task.duration_ms)],
          ['Cost', formatCost(task.usage)],
          task.commit ? ['Commit', task.commit.slice(0, 7)] : ['Priority', task.priority],
        ]}
      />
      {prose('Result', task.result)}
      {prose('Why it is pending again', task.note)}
      {prose('Description', task.description)}
      {prose('Note for the retry', task.guidance)}
      {list('Criteria', task.acceptance)}
      {list('Checks', task.checks.map(checkName), 'code')}
      {task.depends_on.length > 0 && (
        <Section title="Depends on">
          <ul class="outcomes">
            {task.depends_on
              .flatMap((id) => findTask(project, id) ?? [])
              .map((each) => (
                <li key={each.id}>
                  <StatusIcon look={lookOfTask(desk, each)} />
                  <TaskLink task={each} />
                </li>
              ))}
          </ul>
        </Section>
      )}
      {list('Files', task.files, 'code')}
      {list('Protected files it may edit', task.may_edit, 'code')}
      {list(
        'Remarks',
        task.annotations.map(({ author, text }) => `${author}: ${text}`),
      )}
      {prose('Worker', task.worker)}
      {prose('Deadline', task.deadline && new Date(task.deadline).toLocaleString())}
    </>
  );
}

function Terminals({ task }: { task: Task }): VNode {
  const panes = useDesk().view.panes.filter(({ kind, task_id }) => kind === 'task' && task_id === task.id);
  if (panes.length === 0) return task.steps.length > 0 ? <Reopening task={task} /> : <Empty>It has not run yet.</Empty>;
  return (
    <>
      {panes.map((pane) => (
        <Pane key={pane.id} pane={pane} />
      ))}
    </>
  );
}

/** Has the host rebuild the pane from its log. The next view then holds it. */
function Reopening({ task }: { task: Task }): VNode {
  const { problem } = useQuery({ type: 'pane.reopen', task_id: task.id }, task.steps.length);
  return <Empty>{problem ?? 'Loading…'}</Empty>;
}

function Change({ task }: { task: Task }): VNode {
  const tree = changeOf(useDesk().view.project, task.id)?.tree;
  const everyMs = task.status === 'in_progress' ? LIVE_DIFF_MS : undefined;
  const { value, problem } = useQuery({ type: 'task.diff', task_id: task.id }, tree, everyMs);
  if (!value) return <Empty>{problem ?? 'Loading…'}</Empty>;
  return value.diff ? <Diff diff={value.diff} /> : <Empty>It has changed nothing so far.</Empty>;
}
