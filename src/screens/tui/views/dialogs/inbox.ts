import { plural } from '../../../../state/model/common/text.ts';
import { findTask } from '../../../../state/model/project.ts';
import { kindOf, optionsOf, type Question } from '../../../../state/model/run/question.ts';
import type { EvidenceDialog, InboxDialog } from '../../dialog.ts';
import { clamp, type Rect } from '../../draw/geometry.ts';
import { memo } from '../../draw/memo.ts';
import { clickable, paragraphs, prose, type Row, seg } from '../../draw/row.ts';
import type { Panel } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import { hasDiff } from '../../review.ts';
import { inboxQuestions } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { evidenceRows } from '../approval/evidence.ts';
import { askerOf } from '../inbox.ts';
import { section } from '../tabs/tab.ts';
import { type Content, dialogBox, dialogWidth, GUTTER, inputRows, itemRows, pagerBox } from './box.ts';

const ANSWER_ROWS = 4;
const VERDICT_WORDS: Partial<Record<Question['topic'], [yes: string, no: string]>> = {
  tool: ['Let the supervisor run it', 'Refuse it'],
  red: ['Land over it, for this goal', 'Have the worker fix it'],
  secret: ['It is made up: commit it', 'Have the worker take it out'],
  doubt: ['It is right: land it', 'It is not: send it back'],
  judge: ['Land it unjudged', 'Reject, with a comment'],
};

/** The question comes first, because the worker's preceding output can be pages long. */
const questionRows = memo((question: Question, width: number): Row[] =>
  kindOf(question) === 'approval'
    ? evidenceRows(question, width)
    : paragraphs(
        prose(question.text, width, STYLE.strong),
        section('Before it asked', question.context?.trim() ? prose(question.context, width) : []),
      ),
);

export function evidencePanel({ view }: Model, dialog: EvidenceDialog, body: Rect): Panel | undefined {
  const question = view.project.questions.find(({ id }) => id === dialog.id);
  if (!question) return undefined;
  return pagerBox(body, 'Evidence', questionRows(question, dialogWidth(body)), dialog.top);
}

/** Returns undefined for an approval with a diff, which is drawn as a review instead. */
export function questionPanel(model: Model, dialog: InboxDialog, body: Rect): Panel | undefined {
  const { project } = model.view;
  const inbox = inboxQuestions(project);
  const question = inbox.find(({ id }) => id === dialog.id);
  if (!question || hasDiff(question)) return undefined;
  const task = findTask(project, question.task_id ?? 0);
  const width = dialogWidth(body);
  const answers =
    kindOf(question) === 'question'
      ? answerRows(question, dialog, width, body.height - 6)
      : { rows: [verdictRow(model, question)] };

  // The question scrolls, while the answer options stay in view.
  const text = questionRows(question, width);
  const shown = clamp(body.height - 3 - answers.rows.length, 1, text.length);
  const top = clamp(dialog.top, 0, text.length - shown);
  return dialogBox(body, {
    title: task ? `${askerOf(question)} · ${task.title}` : askerOf(question),
    aside: inbox.length > 1 ? [seg(`${inbox.indexOf(question) + 1} of ${inbox.length}`)] : [],
    width,
    rows: [...text.slice(top, top + shown), [], ...answers.rows],
    cursor: answers.cursor && { x: answers.cursor.x, y: answers.cursor.y + shown + 1 },
    scroll: { top, shown, total: text.length },
  });
}

function answerRows(
  question: Question,
  { index, field }: InboxDialog,
  width: number,
  room: number,
): Pick<Content, 'rows' | 'cursor'> {
  const options = optionsOf(question);
  const items = options.map((option, at) => {
    const label = option === question.recommended ? `${option} (recommended)` : option;
    return itemRows(prose(label, width - GUTTER), at, at === index, width);
  });
  const hint = index < options.length ? 'Or type your own answer' : 'Type your own answer, or leave this empty to skip';
  const input = inputRows(field, 0, width, ANSWER_ROWS, hint);
  const all = [...items.flat(), ...input.rows.map((row) => clickable(row, { kind: 'item', index: options.length }))];
  const top = Math.max(0, (index < options.length ? items.slice(0, index + 1).flat().length : all.length) - room);
  const cursor = { x: input.cursor.x, y: input.cursor.y + items.flat().length - top };
  return { rows: all.slice(top, top + room), cursor: index === options.length ? cursor : undefined };
}

export function verdictRow({ keymap }: Model, { topic }: Question, comments = 0): Row {
  const [yes, plain] = VERDICT_WORDS[topic] ?? ['Approve', 'Reject, with a comment'];
  const no = comments > 0 ? `Reject, with ${plural(comments, 'comment')}` : plain;
  const button = (id: 'approval.approve' | 'approval.reject', label: string): Row =>
    clickable([seg(keymap.label(id), STYLE.heading), seg(`  ${label}`)], { kind: 'action', id });
  return [...button('approval.approve', yes), seg('     '), ...button('approval.reject', no)];
}
