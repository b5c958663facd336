import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { oneLine } from '../../../state/model/common/text.ts';
import { checkName } from '../../../state/model/plan/check.ts';
import { hasFailed, type Task } from '../../../state/model/plan/task.ts';
import { findTask, openQuestions } from '../../../state/model/project.ts';
import { formatCost } from '../../../state/model/run/usage.ts';
import { changeOf, hasUnlandedWork } from '../../../state/model/views/status.ts';
import { capitalised, clock } from '../../words.ts';
import { ACTIONS } from '../actions.ts';
import { useApp } from '../app-context.ts';
import { useNarrow, useQuery } from '../hooks.ts';
import { lookOfTask } from '../looks.ts';
import { TASK_TABS, type TaskTab, taskHref } from '../route.ts';
import { Diff } from './diff.tsx';
import { QuestionCard } from './inbox.tsx';
import { Pane } from './pane.tsx';
import { ActionButton, Badge, Empty, Figures, List, Prose, Section, StatusIcon, TaskLink } from './parts.tsx';
import { Proof } from './proof.tsx';
import { ShellButton, Shells } from './shell.tsx';

const LIVE_DIFF_MS = 3000;

type Tab = (props: { task: Task }) => VNode;
const TABS: Record<TaskTab, Tab> = { details: Details, terminal: Terminals, diff: Change, proof: Proof };

export function TaskPage(): VNode {
  const app = useApp();
  const { task, route } = app;
  // Chosen once, so that the tab does not switch under the reader when the task's status changes.
  const [initialTab] = useState(() => defaultTab(task));
  if (!task || route.page !== 'task') return <Empty>The plan has no such task.</Empty>;
  const tab = route.tab ?? initialTab;
  const Shown = TABS[tab];
  return (
    <article class="card padded task">
      <header>
        <h2>
          <span class="quiet">#{task.id}</span> {oneLine(task.title)} <Badge {...lookOfTask(app, task)} />
        </h2>
        <div class="buttons">
          <ActionButton action={ACTIONS.runTask} />
          <ActionButton action={ACTIONS.tell} />
          <ActionButton action={ACTIONS.accept} />
          <ActionButton action={ACTIONS.done} />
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

function defaultTab(task: Task | undefined): TaskTab {
  if (task?.status === 'in_progress') return 'terminal';
  return task && (task.status === 'done' || hasFailed(task)) ? 'proof' : 'details';
}

function Details({ task }: { task: Task }): VNode {
  const app = useApp();
  const { project } = app.view;
  // Show the task's questions here only on a narrow page. A wide one has the inbox alongside.
  const narrow = useNarrow();
  const questions = openQuestions(project).filter(({ task_id }) => narrow && task_id === task.id);

  return (
    <>
      {questions.map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
      <Figures
        figures={[
          ['Attempts', task.attempts],
          ['Time', clock(task.duration_ms)],
          ['Cost', formatCost(task.usage)],
          task.commit ? ['Commit', task.commit.slice(0, 7)] : ['Priority', task.priority],
        ]}
      />
      <Prose title="Result" text={task.result} />
      <List title="Caveats" items={task.caveats} kind="warning" />
      <Prose title="Why it is pending again" text={task.note} />
      <Prose title="Description" text={task.description} />
      <Prose title="Note for the retry" text={task.guidance} />
      <List title="Criteria" items={task.acceptance} />
      <List title="Checks" items={task.checks.map(checkName)} kind="code" />
      {task.depends_on.length > 0 && (
        <Section title="Depends on">
          <ul class="outcomes">
            {task.depends_on
              .flatMap((id) => findTask(project, id) ?? [])
              .map((each) => (
                <li key={each.id}>
                  <StatusIcon look={lookOfTask(app, each)} />
                  <TaskLink task={each} />
                </li>
              ))}
          </ul>
        </Section>
      )}
      <List title="Files" items={task.files} kind="code" />
      <List title="Protected files it may edit" items={task.may_edit} kind="code" />
      <List title="Remarks" items={task.annotations.map(({ author, text }) => `${author}: ${text}`)} />
      <Prose title="Worker" text={task.worker} />
      <Prose title="Deadline" text={task.deadline && new Date(task.deadline).toLocaleString()} />
    </>
  );
}

function Terminals({ task }: { task: Task }): VNode {
  const { project } = useApp().view;
  return (
    <>
      {hasUnlandedWork(project, task.id) && <ShellButton task={task} />}
      <Shells task={task} />
      <Workers task={task} />
    </>
  );
}

function Workers({ task }: { task: Task }): VNode {
  const panes = useApp().view.panes.filter(({ kind, task_id }) => kind === 'task' && task_id === task.id);
  if (panes.length === 0) return task.steps.length > 0 ? <Reopening task={task} /> : <Empty>It has not run yet.</Empty>;
  return (
    <>
      {panes.map((pane) => (
        <Pane key={pane.id} pane={pane} />
      ))}
    </>
  );
}

/** Asks the host to rebuild the pane from its log. The pane then arrives with the next view. */
function Reopening({ task }: { task: Task }): VNode {
  const { problem } = useQuery({ type: 'pane.reopen', task_id: task.id }, task.steps.length);
  return <Empty>{problem ?? 'Loading…'}</Empty>;
}

function Change({ task }: { task: Task }): VNode {
  const tree = changeOf(useApp().view.project, task.id)?.tree;
  const everyMs = task.status === 'in_progress' ? LIVE_DIFF_MS : undefined;
  const { value, problem } = useQuery({ type: 'task.diff', task_id: task.id }, tree, everyMs);
  if (!value) return <Empty>{problem ?? 'Loading…'}</Empty>;
  return value.diff ? <Diff diff={value.diff} /> : <Empty>It has changed nothing so far.</Empty>;
}
