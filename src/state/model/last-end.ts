import { openQuestions, type Project, type RunEnd } from './project.ts';
import { listSome } from './text.ts';

const WAITING = /Waiting for you on q\d[^.]*\./;

export function waitingForAnswers(project: Project): string {
  return `Waiting for you on ${listSome(openQuestions(project).map(({ id }) => id))}.`;
}

/** How the last run ended, without the questions that have been settled since. */
export function currentEnd(project: Project): RunEnd | null {
  const end = project.last_end;
  if (end?.kind !== 'needs_user' || !WAITING.test(end.message)) return end;
  if (openQuestions(project).length > 0)
    return { ...end, message: end.message.replace(WAITING, waitingForAnswers(project)) };
  const message = end.message.replace(WAITING, 'No question is open now.');
  return { ...end, kind: end.once_landed ? 'needs_user' : 'paused', message };
}
