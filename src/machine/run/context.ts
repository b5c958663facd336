/** What the run chart knows, and the questions that it asks of that. */

import { isPlanned, openQuestions, type Project, type RunEnd } from '../../state/model/project.ts';
import { allowancesOf, attemptsCovered } from '../../state/model/run/budget.ts';
import { awaitedProviders, type Capacity, nextSeats, type Seat } from '../../state/model/run/schedule.ts';
import { endOfWaiting } from './outages.ts';
import type { Policy, RunSpending } from './policy.ts';

export interface RunInput {
  policy: Policy;
  project: Project;
  now(): number;
  spending: RunSpending;
  /** No budget can stop this worker in mid-attempt. */
  reportsAtEnd(worker: string): boolean;
}

export interface RunContext extends RunInput, Capacity {
  seats: Seat[];
  /** Tasks that have failed since one last succeeded. */
  streak: number;
  /** Its goal came off the queue, so nobody may be there to answer questions about it. */
  queued: boolean;
  /** Once set, no further task starts. */
  end: RunEnd | null;
}

/** Supervisor mode needs none, and neither does a run of one task. */
export function hasPlan({ project, policy }: RunContext): boolean {
  return project.loop !== null || policy.only !== undefined || (isPlanned(project) && !policy.replan);
}

export function seatsFor(context: RunContext): Seat[] {
  const seats = nextSeats(context.project, context.seats, context, context.now());
  return isAffordable(context, seats) ? seats : [];
}

/** Workers that cannot be stopped at a limit start only as far as the budget is likely to cover them. */
function isAffordable({ project, policy, seats, spending, reportsAtEnd, now }: RunContext, next: Seat[]): boolean {
  const allowances = allowancesOf(project, policy, spending.before, new Date(now()));
  const count = (some: Seat[]): number => some.filter(({ worker }) => reportsAtEnd(worker)).length;
  if (allowances.length === 0 || count(seats) === 0 || count(next) === 0) return true;
  return count(seats) + count(next) <= attemptsCovered(project, allowances);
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
