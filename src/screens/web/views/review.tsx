/** The full-page review of an approval: the diff, with its evidence and caveats beside it. */
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { plainText } from '../../../state/model/common/text.ts';
import { findTask } from '../../../state/model/project.ts';
import type { Question } from '../../../state/model/run/question.ts';
import { useApp } from '../app-context.ts';
import { nameOf } from '../diff-rows.ts';
import { useDraft } from '../drafts.ts';
import { Decision, ReviewFacts } from './approval.tsx';
import { Diff } from './diff.tsx';
import { Empty, List, TaskLink } from './parts.tsx';
import { ShellButton, Shells } from './shell.tsx';

export function ReviewPage(): VNode {
  const { route, view } = useApp();
  const current = view.project.questions.find(({ id }) => route.page === 'review' && id === route.id);
  // Remember the question: a withdrawn one is removed from the project, and its draft must still be shown.
  const last = useRef(current);
  last.current = current ?? last.current;
  if (!last.current) return <Empty>There is no such approval.</Empty>;
  if (current?.status === 'open') return <Review question={current} />;
  return <Settled question={last.current} how={current?.status ?? 'withdrawn'} />;
}

function Review({ question }: { question: Question }): VNode {
  const { view, viewer } = useApp();
  const draft = useDraft(question);
  const task = question.task_id === null ? undefined : findTask(view.project, question.task_id);
  // Line comments make sense only on a worker's change, not on a tool's listing or the user's own edits.
  const workersChange = task !== undefined && question.topic !== 'adopt' && question.topic !== 'tool';
  const commenting = workersChange && viewer.scope === 'control';
  return (
    <article class="review">
      <div class="card about">
        <div class="facts">
          <h2>{task ? <TaskLink task={task} tab="details" /> : 'The supervisor waits for approval'}</h2>
          <p class="prose">{plainText(question.text)}</p>
          <ReviewFacts question={question} />
          {workersChange && <ShellButton task={task} />}
        </div>
        <Decision question={question} />
      </div>
      <div class="change">
        {task && <Shells task={task} />}
        {commenting && <p class="quiet">Press a line's number to comment on it.</p>}
        {question.diff && <Diff diff={question.diff} draft={commenting ? draft : undefined} />}
      </div>
    </article>
  );
}

/** Shows the unsent comments of a closed question. If there are none, it goes back to the inbox. */
function Settled({ question, how }: { question: Question; how: string }): VNode {
  const { text, written } = useDraft(question);
  const unsent = [text, ...written.map((comment) => `${nameOf(comment)}: ${comment.text}`)].filter(Boolean);
  useLayoutEffect(() => {
    if (unsent.length === 0) location.replace('#tasks');
  }, [unsent.length]);
  return (
    <section class="card padded">
      <h2>
        {question.id} was {how}
      </h2>
      <List title="What you wrote here" items={unsent} />
      <a href="#tasks">Back to the tasks</a>
    </section>
  );
}
