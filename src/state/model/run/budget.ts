import type { Config } from '../config/config.ts';
import { type Project, spentToday } from '../project.ts';
import { addUsage, NO_USAGE, tokensOf, type Usage } from './usage.ts';

export interface Budgets {
  /** For one run. */
  token_budget?: number;
  cost_limit?: number;
  budget: Config['budget'];
}

export interface Allowance {
  name: string;
  unit: 'tokens' | 'dollars';
  daily: boolean;
  limit: number;
  spent: number;
}

/**
 * The budgets that are set. `before` is what the project had spent when the run began, and `beside` what the goals
 * beside it have spent today.
 */
export function allowancesOf(
  project: Project,
  budgets: Budgets,
  { before, beside = NO_USAGE }: { before: Usage; beside?: Usage },
  now: Date,
): Allowance[] {
  const [total, today] = [project.totals.usage, addUsage(spentToday(project, now), beside)];
  const all = [
    ['the --token-budget', 'tokens', false, budgets.token_budget],
    ['the --cost-limit', 'dollars', false, budgets.cost_limit],
    ["today's budget.daily_token_limit", 'tokens', true, budgets.budget.daily_token_limit],
    ["today's budget.daily_usd_limit", 'dollars', true, budgets.budget.daily_usd_limit],
  ] as const;
  return all.flatMap(([name, unit, daily, limit]) => {
    const spent = daily ? amountOf(today, unit) : amountOf(total, unit) - amountOf(before, unit);
    return limit ? { name, unit, daily, limit, spent } : [];
  });
}

/**
 * How many more attempts the budgets are likely to cover, going by the plan's attempts so far. One, if there have been
 * none.
 */
export function attemptsCovered(project: Project, allowances: readonly Allowance[]): number {
  if (allowances.length === 0) return Number.POSITIVE_INFINITY;
  const { tasks } = project.plan;
  const underWay = project.progress.filter(({ attempt }) => attempt).length;
  const ended = tasks.reduce((count, task) => count + task.steps.length, 0) - underWay;
  const usage = tasks.reduce((sum, task) => addUsage(sum, task.usage), NO_USAGE);
  // Attempts that were refused have used nothing, and say nothing of the next.
  if (ended <= 0 || (tokensOf(usage) === 0 && usage.cost_usd === 0 && !tasks.some(({ attempts }) => attempts)))
    return 1;
  const covered = ({ limit, spent, unit }: Allowance): number =>
    spent >= limit ? 0 : Math.floor((limit - spent) / (amountOf(usage, unit) / ended) + 1e-9);
  return Math.min(...allowances.map(covered));
}

function amountOf(usage: Usage, unit: Allowance['unit']): number {
  return unit === 'tokens' ? tokensOf(usage) : usage.cost_usd;
}
