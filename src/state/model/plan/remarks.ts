/** What the user has said about one task. It outranks the task's criteria, for its worker and for its judges. */

import { oneLine } from '../common/text.ts';
import type { Project } from '../project.ts';
import type { Question } from '../run/question.ts';
import type { Task } from './task.ts';

export interface Remark {
  /** What it answers or rejects. */
  about?: string;
  text: string;
}

/** On a line of a change. `old` is a line that the change removes, numbered as it was before. */
export interface LineComment {
  path: string;
  line: number;
  old?: boolean;
  text: string;
}

const NO_ANSWER = 'No answer. Use your own judgement, and do not ask this again.';

/** In the order in which they were made, since a later one outranks an earlier. */
export function remarksOn({ questions }: Project, task: Task): Remark[] {
  const own = questions.filter(({ task_id }) => task_id === task.id);
  const timed: (Remark & { time?: string })[] = [
    ...own.flatMap((question) => remarkIn(question).map((remark) => ({ ...remark, time: question.settled_at }))),
    ...notesOf(task),
    ...task.annotations.map(({ text, time }) => ({ text, time })),
  ];
  return timed.sort((a, b) => (a.time ?? '').localeCompare(b.time ?? '')).map(({ time: _, ...remark }) => remark);
}

/** What they have answered about the goal as a whole. */
export function goalAnswers({ questions }: Project): Question[] {
  return questions.filter(
    ({ topic, status }) => (topic === 'clarify' || topic === 'supervisor') && status === 'answered',
  );
}

function notesOf({ guidance, guided = [] }: Task): (Remark & { time?: string })[] {
  const starts = [{ start: 0, time: undefined }, ...guided];
  return starts.flatMap(({ start, time }, index) => {
    const text = guidance?.slice(start, starts[index + 1]?.start).trim();
    return text ? { text, time } : [];
  });
}

function remarkIn({ topic, status, text, answer }: Question): Remark[] {
  if (topic === 'worker' && status !== 'open')
    return [{ about: `Asked "${oneLine(text, 600)}"`, text: answer || NO_ANSWER }];
  return status === 'rejected' && answer ? [{ about: 'Rejecting an earlier version', text: answer }] : [];
}

/** With the line itself, since its number changes as soon as the worker edits the file. */
export function quoteComment({ path, line, old, text }: LineComment, code: string): string {
  return `${path}:${line}${old ? ' (a line that you removed)' : ''}\n> ${oneLine(code, 300)}\n${text.trim()}`;
}

/** What the user has written into `checkpoint.md` and `user_context.md`. */
export interface UserNotes {
  next_steps: string[];
  blockers: string[];
  context: string;
}
