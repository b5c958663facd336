/** The parts of an approval that its card in the inbox and its review share. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Command } from '../../../machine/protocol.ts';
import { plural } from '../../../state/model/common/text.ts';
import type { Question } from '../../../state/model/run/question.ts';
import { useApp } from '../app-context.ts';
import { type Draft, useDraft } from '../drafts.ts';
import { Modal } from './modal.tsx';
import { List, Prose } from './parts.tsx';

interface Words {
  approve: string;
  reject: string;
  field: string;
}

const FOR_THE_WORKER = 'A comment for the worker';
const USUAL_WORDS: Words = { approve: 'Approve', reject: 'Reject', field: 'If you reject it, say why' };
const WORDS: Partial<Record<Question['topic'], Words>> = {
  doubt: { approve: 'Land it', reject: 'Send it back', field: FOR_THE_WORKER },
  secret: { approve: 'Commit it', reject: 'Have it removed', field: FOR_THE_WORKER },
  red: { approve: 'Land over it', reject: 'Have it fixed', field: FOR_THE_WORKER },
};

export function ReviewFacts({ question: { review } }: { question: Question }): VNode | null {
  if (!review) return null;
  return (
    <>
      <List title="Caveats and doubts" items={review.caveats} kind="warning" />
      <Prose title="Evidence" text={review.evidence} />
      <Prose title="The worker's summary" text={review.summary} />
      <List title="Notes" items={review.notes} />
    </>
  );
}

/** The overall comment and the approve and reject buttons. A rejection also sends the line comments. */
export function Decision({ question }: { question: Question }): VNode | null {
  const { viewer, online, sendCommand, open } = useApp();
  const draft = useDraft(question);
  const [busy, setBusy] = useState(false);
  if (viewer.scope !== 'control') return null;
  const { id, topic } = question;
  const words = WORDS[topic] ?? USUAL_WORDS;
  const settle = async (command: Command): Promise<void> => {
    setBusy(true);
    if (await sendCommand(command)) draft.clear();
    setBusy(false);
  };
  const reject = (): unknown => settle({ type: 'question.reject', id, comment: draft.text, comments: draft.written });
  const approve = (): unknown =>
    unsent(draft) > 0 ? open({ kind: 'approve', question }) : settle({ type: 'question.approve', id });
  return (
    <fieldset class="decision" disabled={busy || !online}>
      <textarea
        rows={1}
        aria-label={words.field}
        placeholder={words.field}
        value={draft.text}
        onInput={({ currentTarget }) => draft.setText(currentTarget.value)}
      />
      {draft.written.length > 0 && (
        <small>
          “{words.reject}” also sends {plural(draft.written.length, 'line comment')}.
        </small>
      )}
      <div class="buttons">
        <button type="button" onClick={reject}>
          {words.reject}
        </button>
        <button type="button" class="primary" onClick={approve}>
          {words.approve}
        </button>
      </div>
    </fieldset>
  );
}

export function ApproveAnyway({ question }: { question: Question }): VNode {
  const draft = useDraft(question);
  const { reject } = WORDS[question.topic] ?? USUAL_WORDS;
  const command = (): Command => ({ type: 'question.approve', id: question.id });
  return (
    <Modal
      title="Approve without your comments?"
      submit={{ label: 'Discard and approve', command, after: draft.clear }}
    >
      <p>
        You wrote {plural(unsent(draft), 'comment')} that the worker has not seen. Only “{reject}” sends comments.
      </p>
    </Modal>
  );
}

function unsent({ text, written }: Draft): number {
  return written.length + (text.trim() ? 1 : 0);
}
