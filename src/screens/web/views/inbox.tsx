import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { oneLine, plainText } from '../../../state/model/common/text.ts';
import { findTask, openQuestions } from '../../../state/model/project.ts';
import { kindOf, optionsOf, type Question } from '../../../state/model/run/question.ts';
import { waitWords } from '../../../state/model/views/status.ts';
import { useApp } from '../app-context.ts';
import { useDraft } from '../drafts.ts';
import { reviewHref, taskHref } from '../route.ts';
import { Decision, ReviewFacts } from './approval.tsx';
import { List, Prose } from './parts.tsx';

/** More waiting workers than this share one card, which leaves the task list in view. */
const MOST_CARDS = 3;

/** The questions, approvals and workers that are waiting for the user. */
export function Inbox(): VNode {
  const { view } = useApp();
  const waiting = view.run?.lanes.filter((lane) => lane.needs_you) ?? [];
  return (
    <section class="inbox" aria-label="Inbox" aria-live="polite">
      {openQuestions(view.project).map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
      {waiting.length > MOST_CARDS ? (
        <div class="card call" tabIndex={-1}>
          <h2>{waiting.length} workers need you</h2>
          <p class="waiting-tasks">
            {waiting.map(({ pane, task_id }) => (
              <a key={pane} href={taskHref(task_id, 'terminal')}>
                #{task_id}
              </a>
            ))}
          </p>
        </div>
      ) : (
        waiting.map(({ pane, task_id, held }) => (
          <div key={pane} class="card call" tabIndex={-1}>
            <h2>#{task_id} needs you</h2>
            <p>{waitWords(held)}</p>
            <a href={taskHref(task_id, 'terminal')}>Open its terminal</a>
          </div>
        ))
      )}
    </section>
  );
}

export function QuestionCard({ question }: { question: Question }): VNode {
  const { view } = useApp();
  const { id, task_id, diff, context, review } = question;
  const approval = kindOf(question) === 'approval';
  const task = task_id === null ? undefined : findTask(view.project, task_id);
  return (
    <div class="card call" tabIndex={-1}>
      <h2>
        {task ? `#${task.id}` : 'The supervisor'} {approval ? 'waits for approval' : 'asks'}
        {task && <small>{oneLine(task.title)}</small>}
      </h2>
      <p class="prose">{plainText(question.text)}</p>
      <Prose title="What the worker said before it asked" text={context} />
      {diff ? (
        <>
          <List title="Caveats and doubts" items={review?.caveats ?? []} />
          <a href={reviewHref(id)}>Read the change</a>
        </>
      ) : (
        <ReviewFacts question={question} />
      )}
      {approval ? <Decision question={question} /> : <AnswerForm question={question} />}
    </div>
  );
}

function AnswerForm({ question }: { question: Question }): VNode | null {
  const { viewer, online, sendCommand } = useApp();
  const { text, setText } = useDraft(question);
  const [busy, setBusy] = useState(false);
  if (viewer.scope !== 'control') return null;
  const answer = async (given: string): Promise<void> => {
    setBusy(true);
    if (await sendCommand({ type: 'question.answer', id: question.id, text: given })) setText('');
    setBusy(false);
  };
  return (
    <fieldset disabled={busy || !online}>
      {optionsOf(question).map((option) => (
        <button key={option} type="button" class="option" onClick={() => answer(option)}>
          {oneLine(option)}
          {option === question.recommended && <small>recommended</small>}
        </button>
      ))}
      <textarea
        rows={1}
        aria-label="Your answer"
        placeholder="Your answer"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
          event.preventDefault();
          if (text.trim()) void answer(text);
        }}
      />
      <div class="buttons">
        <button type="button" class="subtle" onClick={() => answer('')}>
          Leave unanswered
        </button>
        <button type="button" class="primary" disabled={!text.trim()} onClick={() => answer(text)}>
          Answer
        </button>
      </div>
    </fieldset>
  );
}
