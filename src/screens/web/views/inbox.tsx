import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Command } from '../../../machine/protocol.ts';
import { findTask, openQuestions } from '../../../state/model/project.ts';
import { kindOf, optionsOf, type Question } from '../../../state/model/question.ts';
import { waitWords } from '../../../state/model/status.ts';
import { oneLine, plainText } from '../../../state/model/text.ts';
import { useDesk } from '../desk.ts';
import { useDraft } from '../drafts.ts';
import { taskHref } from '../route.ts';
import { Diff } from './diff.tsx';

/** All that waits for a person. */
export function Inbox(): VNode {
  const { view } = useDesk();
  return (
    <section class="inbox" aria-label="Inbox" aria-live="polite">
      {openQuestions(view.project).map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
      {view.run?.lanes
        .filter((lane) => lane.needs_you)
        .map(({ pane, task_id, held }) => (
          <div key={pane} class="card call" tabIndex={-1}>
            <h2>#{task_id} needs you</h2>
            <p>{waitWords(held)}</p>
            <a href={taskHref(task_id, 'terminal')}>Open its terminal</a>
          </div>
        ))}
    </section>
  );
}

export function QuestionCard({ question, wide }: { question: Question; wide?: boolean }): VNode {
  const { view, viewer, online, order } = useDesk();
  const [text, setText] = useDraft(question);
  const [busy, setBusy] = useState(false);
  const { id, task_id, diff } = question;
  const approval = kindOf(question) === 'approval';
  const task = task_id === null ? undefined : findTask(view.project, task_id);
  const settle = async (command: Command): Promise<void> => {
    setBusy(true);
    if (await order(command)) setText('');
    setBusy(false);
  };
  const answer = (given: string): Promise<void> => settle({ type: 'question.answer', id, text: given });
  const field = (label: string): VNode => (
    <textarea
      rows={1}
      aria-label={label}
      placeholder={label}
      value={text}
      onInput={({ currentTarget }) => setText(currentTarget.value)}
      onKeyDown={(event) => {
        if (approval || event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        if (text.trim()) void answer(text);
      }}
    />
  );

  return (
    <div class="card call" tabIndex={-1}>
      <h2>
        {task ? `#${task.id}` : 'The supervisor'} {approval ? 'waits for approval' : 'asks'}
        {task && <small>{oneLine(task.title)}</small>}
      </h2>
      <p class="prose">{plainText(question.text)}</p>
      {diff && (wide || !task ? <Diff diff={diff} /> : <a href={taskHref(task.id, 'details')}>Read the change</a>)}
      {viewer.scope === 'control' && (
        <fieldset disabled={busy || !online}>
          {optionsOf(question).map((option) => (
            <button key={option} type="button" class="option" onClick={() => answer(option)}>
              {oneLine(option)}
              {option === question.recommended && <small>recommended</small>}
            </button>
          ))}
          {field(approval ? 'If you reject it, say why' : 'Your answer')}
          {approval ? (
            <div class="buttons">
              <button type="button" onClick={() => settle({ type: 'question.reject', id, comment: text })}>
                Reject
              </button>
              <button type="button" class="primary" onClick={() => settle({ type: 'question.approve', id })}>
                Approve
              </button>
            </div>
          ) : (
            <div class="buttons">
              <button type="button" class="subtle" onClick={() => answer('')}>
                Leave unanswered
              </button>
              <button type="button" class="primary" disabled={!text.trim()} onClick={() => answer(text)}>
                Answer
              </button>
            </div>
          )}
        </fieldset>
      )}
    </div>
  );
}
