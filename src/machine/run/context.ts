/** The run chart's context, and the conditions that its guards compute from it. */

import { checkName } from '../../state/model/plan/check.ts';
import { hasFailed } from '../../state/model/plan/task.ts';
import { isPlanned, openQuestions, type Project, type RunEnd } from '../../state/model/project.ts';
import { allowancesOf, attemptsCovered } from '../../state/model/run/budget.ts';
import { awaitedProviders, type Capacity, nextPlacements, type Placement } from '../../state/model/run/schedule.ts';
import type { Regression, Rerun } from '../gates/reverify.ts';
import type { Decision } from '../supervisor/action.ts';
import { endOfWaiting } from './outages.ts';
import type { Policy, RunSpending } from './policy.ts';

/** How many repair tasks a goal gets, one after another, before a regression fails the run. */
const REPAIR_ROUNDS = 2;

export interface FinalChecks extends Pick<Rerun, 'regressions' | 'inherited'> {
  /** The checks of the supervisor's failed tasks that still fail. */
  unmet: Regression[];
}

export const NOTHING_FOUND: FinalChecks = { regressions: [], inherited: [], unmet: [] };

export interface RunInput {
  policy: Policy;
  project: Project;
  now(): number;
  spending: RunSpending;
  /** True if the worker reports its usage only at its end, so that no budget can stop it in mid-attempt. */
  reportsAtEnd(worker: string): boolean;
}

export interface RunContext extends RunInput, Capacity {
  placements: Placement[];
  /** Tasks that have failed since one last succeeded. */
  streak: number;
  /** Its goal came off the queue, so nobody may be there to answer questions about it. */
  queued: boolean;
  /** The action that the supervisor chose last. */
  decision: Decision | null;
  /** What the latest final checks found. */
  final: FinalChecks;
  /** Once set, no further task starts. */
  end: RunEnd | null;
}

/** Supervisor mode and a run of one task need no plan, so they count as having one. */
export function hasPlan({ project, policy }: RunContext): boolean {
  return project.loop !== null || policy.only !== undefined || (isPlanned(project) && !policy.replan);
}

export function placementsFor(context: RunContext): Placement[] {
  const placements = nextPlacements(context.project, context.placements, context, context.now());
  return isAffordable(context, placements) ? placements : [];
}

/** Workers that cannot be stopped at a limit start only as far as the budget is likely to cover them. */
function isAffordable(
  { project, policy, placements, spending, reportsAtEnd, now }: RunContext,
  next: Placement[],
): boolean {
  const allowances = allowancesOf(project, policy, spending, new Date(now()));
  const count = (some: Placement[]): number => some.filter(({ worker }) => reportsAtEnd(worker)).length;
  if (allowances.length === 0 || count(placements) === 0 || count(next) === 0) return true;
  return count(placements) + count(next) <= attemptsCovered(project, allowances);
}

/** Nothing runs, and nothing will start unless a person acts. */
export function isStill(context: RunContext): boolean {
  return context.placements.length === 0 && awaitedProviders(context.project, context, context.now()).length === 0;
}

export function allTried(context: RunContext): boolean {
  return isStill(context) && openQuestions(context.project).every(({ topic }) => topic === 'clarify');
}

/** How the run ends if it is only waiting for providers, and none is worth the wait. Otherwise null. */
export function endForOutages(context: RunContext): RunEnd | null {
  const { project, policy, placements, now } = context;
  return placements.length > 0 ? null : endOfWaiting(project, policy, awaitedProviders(project, context, now()), now());
}

/** Nothing runs or can start, until a provider that is limited or down serves again. */
export function awaitsProvider(context: RunContext): boolean {
  return isIdle(context) && !isStill(context);
}

/** Nothing runs or can start, until the user answers a question. */
export function awaitsUser(context: RunContext): boolean {
  return isIdle(context) && isStill(context) && !allTried(context);
}

function isIdle(context: RunContext): boolean {
  return context.end === null && context.placements.length === 0 && placementsFor(context).length === 0;
}

/** The user has added or reopened a task while the final checks ran. */
export function planHasGrown(context: RunContext): boolean {
  return nextPlacements(context.project, [], context, context.now()).length > 0;
}

/** The regressions for another repair task. None if the rounds are used up, or the user has skipped their repair. */
export function toRepair({ project, policy, final }: RunContext): Regression[] {
  const repairs = project.plan.tasks.filter((task) => task.repair);
  if (!policy.heal || policy.only !== undefined || project.repair_rounds >= REPAIR_ROUNDS || repairs.some(hasFailed))
    return [];
  const declined = repairs.flatMap((task) => (task.status === 'skipped' ? task.checks.map(checkName) : []));
  return final.regressions.filter(({ check }) => !declined.includes(checkName(check)));
}
