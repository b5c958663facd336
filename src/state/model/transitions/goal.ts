/** Changing the goal, queueing the next ones, and going from one to another. */

import { invalid } from '../common/errors.ts';
import { oneLine, plural } from '../common/text.ts';
import type { Editor } from '../plan/apply-edit.ts';
import type { Checkpoint } from '../plan/checkpoint.ts';
import type { Project, ProjectSettings, RunEnd } from '../project.ts';
import { successorOf, withRunTime } from '../project.ts';
import { NEW_LOOP } from '../run/loop.ts';
import { costOf, summarize } from '../views/summary.ts';
import type { PlanUpdate, Update } from './update.ts';
import { nextPlanVersion, notice } from './update.ts';

export function changeGoal(project: Project, { author }: Editor, goal: string): PlanUpdate {
  // Questions about the old goal are of no use to a plan that has yet to be made.
  const afresh = project.plan.tasks.length === 0 ? { clarified: false, questions: [] } : {};
  const reason = `Changed the goal to: ${oneLine(goal, 80)}`;
  return nextPlanVersion(project, { ...project, ...afresh, goal, direct: false }, { author, reason });
}

export function queueGoal(project: Project, goal: string): Update & { message: string } {
  const { queue = [] } = project;
  const ahead = queue.length > 0 ? ` and ${plural(queue.length, 'queued goal')}` : '';
  const message = `Queued, after the present goal${ahead}: ${oneLine(goal, 80)}`;
  return { project: { ...project, queue: [...queue, goal] }, events: [notice('info', message)], message };
}

/** `place` counts from 1. With `expected`, it refuses if another goal has that place by now. */
export function unqueueGoal(project: Project, place: number, expected?: string): Update & { message: string } {
  const { queue = [] } = project;
  const goal = queue[place - 1];
  if (goal === undefined) throw invalid(`The queue has ${plural(queue.length, 'goal')}. See it with: cloop goal`);
  if ((expected ?? goal) !== goal) throw invalid('The queue has changed meanwhile. Look at it again.');
  const message = `Took off the queue: ${oneLine(goal)}`;
  return { project: { ...project, queue: queue.toSpliced(place - 1, 1) }, events: [notice('info', message)], message };
}

/** Archives the complete goal, and carries the run on with the first goal of the queue. */
export function startQueuedGoal(
  project: Project,
  end: RunEnd,
  { attended, supervise, now }: { attended: boolean; supervise: boolean; now: Date },
): Update {
  const [goal, ...queue] = project.queue ?? [];
  if (goal === undefined) return { project };
  const finished = { ...withRunTime(project, now), status: 'complete', last_end: end } as const;
  const skip_clarify = finished.skip_clarify || !attended;
  const outcome = { goal: finished.goal, outcome: `${end.message}${leftToRead(finished)}`, cost: costOf(finished) };
  return {
    archive: finished,
    project: {
      ...successorOf(finished, { ...finished, goal, spec: null, skip_clarify }, now),
      queue,
      goals_before: [...(finished.goals_before ?? []), outcome],
      loop: supervise ? NEW_LOOP : null,
      in_place: finished.in_place,
      status: 'running',
      running_since: now.toISOString(),
    },
    events: [notice('info', `${end.message} The next goal: ${oneLine(goal, 200)}`)],
  };
}

/** Archives the project as it stands, and starts a fresh one that continues its counters. */
export function archiveProject(project: Project, settings: ProjectSettings, now: Date): Update {
  return { archive: project, project: successorOf(project, settings, now) };
}

/** The same, but nothing carries over. */
export function replaceProject(project: Project, fresh: Project): Update {
  return { archive: project, project: fresh };
}

/** Goes back to a checkpoint's plan. What was spent stays spent, and no number is given out twice. */
export function returnToCheckpoint(present: Project, { author }: Editor, { name, project }: Checkpoint): PlanUpdate {
  const { daily, outages, approved_tools, branch } = present;
  // Each goal has totals of its own.
  const { totals, max_steps } = present.id === project.id ? present : project;
  const counters = { ...present.counters, task: Math.max(present.counters.task, project.counters.task) };
  const restored = { ...project, totals, daily, outages, approved_tools, max_steps, counters, branch, waiting: null };
  return nextPlanVersion(present, restored, { author, reason: `Restored checkpoint ${name}` });
}

function leftToRead(project: Project): string {
  const { unproven, caveats } = summarize(project);
  const unverified = unproven.filter(({ task }) => task.status === 'done').length;
  const news = [
    unverified > 0 && `${plural(unverified, 'task')} unverified`,
    caveats.length > 0 && plural(caveats.length, 'caveat'),
  ].filter(Boolean);
  return news.length > 0 ? ` It has ${news.join(' and ')}, which \`cloop report --all\` shows.` : '';
}
