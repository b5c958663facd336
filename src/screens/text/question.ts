import type { Command } from '../../machine/protocol.ts';
import { oneLine, plainText } from '../../state/model/common/text.ts';
import { kindOf, type Question } from '../../state/model/run/question.ts';
import { diffLines } from './diff.ts';
import { type Paint, paint, paintNotes } from './output.ts';

export function questionLines(question: Question): string[] {
  const { id, task_id, text, recommended } = question;
  const choices = choicesOf(question).map(
    (choice, index) => `  ${index + 1}. ${oneLine(choice)}${choice === recommended ? ' (recommended)' : ''}`,
  );
  const hint =
    kindOf(question) === 'approval'
      ? 'Type y to approve. Type n to reject, with a comment after it if you like.'
      : `Type ${choices.length > 0 ? 'a number or your own' : 'your'} answer. An empty one skips.`;
  return [
    '',
    ...questionContextLines(question, paintNotes),
    paintNotes.strong(`${task_id === null ? '' : `#${task_id} `}${plainText(text)} (${id})`),
    ...choices,
    paintNotes.quiet(hint),
  ];
}

/** The context, diff and evidence that the user needs in order to answer. */
export function questionContextLines({ diff, context, review }: Question, colours: Paint = paint): string[] {
  return [
    ...(context ? plainText(context).split('\n') : []),
    ...(diff ? diffLines(diff, colours) : []),
    ...(review?.evidence ? [`Evidence: ${oneLine(review.evidence)}`] : []),
    ...(review?.notes ?? []).map((note) => colours.quiet(oneLine(note))),
    ...(review?.caveats ?? []).map((caveat) => colours.warning(oneLine(caveat))),
  ];
}

/** The prompt names its question, because other tasks' output may scroll the question off the screen. */
export function promptFor(question: Question): string {
  const { id, task_id } = question;
  const subject = task_id === null ? id : `${id} on #${task_id}`;
  return kindOf(question) === 'approval' ? `Approve ${subject}? [y/n] > ` : `Answer ${subject} > `;
}

/** The command for a typed line. For an approval, anything but a clear yes or no gives null, to prevent accidents. */
export function commandForReply(question: Question, line: string): Command | null {
  const { id } = question;
  const typed = line.trim();
  if (kindOf(question) === 'question') {
    const choice = /^\d+$/.test(typed) ? choicesOf(question)[+typed - 1] : undefined;
    return { type: 'question.answer', id, text: choice ?? typed };
  }
  if (/^y(es)?$/i.test(typed)) return { type: 'question.approve', id };
  const rejection = /^no?(?:[\s,:.]+(.*))?$/is.exec(typed);
  return rejection && { type: 'question.reject', id, comment: rejection[1] ?? '' };
}

function choicesOf({ options, recommended }: Question): string[] {
  return recommended && !options.includes(recommended) ? [recommended, ...options] : options;
}
