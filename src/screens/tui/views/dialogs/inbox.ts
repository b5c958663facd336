import { findTask } from '../../../../state/model/project.ts';
import { kindOf, optionsOf, type Question } from '../../../../state/model/question.ts';
import type { InboxDialog } from '../../dialog.ts';
import { clamp, type Rect } from '../../draw/geometry.ts';
import { memo } from '../../draw/memo.ts';
import { clickable, paragraphs, prose, type Row, seg } from '../../draw/row.ts';
import type { Panel } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import { inboxOf } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { diffRows } from '../diff.ts';
import { askerOf } from '../inbox.ts';
import { type Content, dialogBox, dialogWidth, GUTTER, inputRows, itemRows } from './box.ts';

const ANSWER_ROWS = 4;
const VERDICT_WORDS: Partial<Record<Question['topic'], [yes: string, no: string]>> = {
  tool: ['Let the supervisor run it', 'Refuse it'],
  red: ['Land over it, for this goal', 'Have the worker mend it'],
  secret: ['It is made up: commit it', 'Have the worker take it out'],
  judge: ['Land it unjudged', 'Reject, with a comment'],
};

const reading = memo((text: string, diff: string | null, width: number): Row[] =>
  paragraphs(prose(text, width, STYLE.strong), diff ? diffRows(diff, width) : []),
);

export function questionPanel(model: Model, dialog: InboxDialog, body: Rect): Panel | undefined {
  const { project } = model.view;
  const inbox = inboxOf(project);
  const question = inbox.find(({ id }) => id === dialog.id);
  if (!question) return undefined;
  const task = findTask(project, question.task_id ?? 0);
  const width = question.diff ? dialogWidth(body, 124) : dialogWidth(body);
  const answers =
    kindOf(question) === 'question'
      ? answerRows(question, dialog, width, body.height - 6)
      : { rows: verdictRows(model, question) };

  // The question scrolls; the ways to answer stay in view.
  const text = reading(question.text, question.diff, width);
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

function verdictRows({ keymap }: Model, { topic }: Question): Row[] {
  const [yes, no] = VERDICT_WORDS[topic] ?? ['Approve', 'Reject, with a comment'];
  const button = (id: 'approval.approve' | 'approval.reject', label: string): Row =>
    clickable([seg(keymap.label(id), STYLE.heading), seg(`  ${label}`)], { kind: 'action', id });
  return [[...button('approval.approve', yes), seg('     '), ...button('approval.reject', no)]];
}
