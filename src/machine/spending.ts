import { type Project, type RunEnd, spentToday } from '../state/model/project.ts';
import { formatCount } from '../state/model/text.ts';
import { priced, tokensOf, type Usage } from '../state/model/usage.ts';
import { atLimit } from './endings.ts';
import type { Engine, Policy } from './policy.ts';
import type { Spend } from './ports.ts';

/** A call's usage: priced from the config if it came without a price, and marked if a subscription pays for it. */
export async function usageFor({ ports, policy: { prices } }: Engine, provider: string, spend: Spend): Promise<Usage> {
  const key = [spend.model, provider].find((name) => name !== undefined && Object.hasOwn(prices, name));
  const usage = priced(spend.usage, key === undefined ? undefined : prices[key], spend.cached_tokens);
  const covered = usage.cost_usd > 0 && (await ports.billing(provider)).route === 'subscription';
  return covered ? { ...usage, subscription: true } : usage;
}

/** The end that a budget calls for, if one is used up. `before` is what the project had spent when the run began. */
export function budgetEnd(project: Project, policy: Policy, before: Usage, now: Date): RunEnd | null {
  const [total, today] = [project.totals.usage, spentToday(project, now)];
  const tokens = (count: number): string => `${formatCount(count)} tokens`;
  const dollars = (sum: number): string => `$${sum.toFixed(2)}`;
  const budgets = [
    ['the --token-budget', tokensOf(total) - tokensOf(before), policy.token_budget, tokens],
    ['the --cost-limit', total.cost_usd - before.cost_usd, policy.cost_limit, dollars],
    ["today's budget.daily_token_limit", tokensOf(today), policy.budget.daily_token_limit, tokens],
    ["today's budget.daily_usd_limit", today.cost_usd, policy.budget.daily_usd_limit, dollars],
  ] as const;
  for (const [name, spent, limit, format] of budgets) {
    if (!limit || spent < limit - 1e-9) continue;
    const advice = name.startsWith('today') ? '. Raise it, or wait for tomorrow' : '';
    return atLimit(`${name} of ${format(limit)}, with ${format(spent)} spent${advice}`);
  }
  return null;
}
