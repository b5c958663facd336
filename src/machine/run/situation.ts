/** What the run chart knows, and the questions that it asks of that. */
import { openQuestions, type Project, type RunEnd } from '../../state/model/project.ts';
import { awaitedProviders, type Capacity, nextSeats, type Seat } from '../../state/model/schedule.ts';
import { endOfWaiting } from '../outages.ts';
import type { Policy } from '../policy.ts';

export interface RunInput {
  policy: Policy;
  project: Project;
  now(): number;
}

export interface RunContext extends RunInput, Capacity {
  seats: Seat[];
  /** Tasks that have failed since one last succeeded. */
  streak: number;
  /** Once set, no further task starts. */
  end: RunEnd | null;
}

/** Supervisor mode needs none. */
export function hasPlan({ project, policy }: RunContext): boolean {
  return project.loop !== null || (project.plan.tasks.length > 0 && !policy.replan);
}

export function seatsFor(context: RunContext): Seat[] {
  return nextSeats(context.project, context.seats, context, context.now());
}

/** Nothing runs, and nothing will start unless a person acts. */
export function isStill(context: RunContext): boolean {
  return context.seats.length === 0 && awaitedProviders(context.project, context, context.now()).length === 0;
}

export function allTried(context: RunContext): boolean {
  return isStill(context) && openQuestions(context.project).every(({ topic }) => topic === 'clarify');
}

/** The end for a run that has only providers left to wait for, and should not. */
export function endForOutages(context: RunContext): RunEnd | null {
  const { project, policy, seats, now } = context;
  return seats.length > 0 ? null : endOfWaiting(project, policy, awaitedProviders(project, context, now()), now());
}
