/** What the log of supervisor mode says, read together with the plan and the questions. */

import type { Task } from '../plan/task.ts';
import { hasFailed } from '../plan/task.ts';
import type { Project } from '../project.ts';
import type { Iteration, Loop } from './loop.ts';
import { NEW_LOOP } from './loop.ts';

export function loopOf(project: Project): Loop {
  return project.loop ?? NEW_LOOP;
}

export interface Outcome {
  status: 'open' | 'succeeded' | 'failed' | 'dropped';
  output: string;
}

/** The actual outcome of an iteration, from its task, its question or its result. */
export function outcomeOf({ plan, questions }: Project, { task_id, question_id, result }: Iteration): Outcome {
  if (result) return { status: result.ok ? 'succeeded' : 'failed', output: result.output };
  if (question_id !== null) {
    const question = questions.find(({ id }) => id === question_id);
    if (question?.status === 'open') return { status: 'open', output: '' };
    return { status: question?.answer ? 'succeeded' : 'dropped', output: question?.answer || 'No answer was given.' };
  }
  if (task_id === null) return { status: 'open', output: '' };
  const task = plan.tasks.find(({ id }) => id === task_id);
  if (!task || task.status === 'skipped')
    return { status: 'dropped', output: task?.result ?? 'The developer dropped it.' };
  if (task.status === 'done') return { status: 'succeeded', output: task.result ?? '' };
  return hasFailed(task) ? { status: 'failed', output: task.result ?? '' } : { status: 'open', output: '' };
}

/** The iterations that have failed since work last landed, less those already reported. */
export function recentFailures(project: Project, loop: Loop): Iteration[] {
  const unreported = loop.log.filter(({ number }) => number > loop.reported);
  const is = (status: Outcome['status'], each: Iteration): boolean => outcomeOf(project, each).status === status;
  const progress = unreported.findLastIndex((each) => each.action === 'delegate' && is('succeeded', each));
  return unreported.slice(progress + 1).filter((each) => is('failed', each));
}

/** The tasks that the supervisor delegated, and that failed. */
export function failedDelegations({ loop, plan }: Project): Task[] {
  return plan.tasks.filter((task) => hasFailed(task) && loop?.log.some(({ task_id }) => task_id === task.id));
}

/** The latest iteration, if a run ended while it was being carried out. */
export function unfinishedIteration(project: Project): Iteration | undefined {
  const last = loopOf(project).log.at(-1);
  return last?.result === null && last.task_id === null && last.question_id === null ? last : undefined;
}
