/** Counts what model calls use, as they use it, and says when a budget is used up. */

import { formatCount } from '../../state/model/common/text.ts';
import type { Task } from '../../state/model/plan/task.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { type Allowance, allowancesOf } from '../../state/model/run/budget.ts';
import {
  costOf,
  NO_USAGE,
  type Price,
  type Tokens,
  tokensOf,
  type Usage,
  usageSince,
} from '../../state/model/run/usage.ts';
import type { Spender } from '../../state/model/transitions/spending.ts';
import { recordSpending } from '../../state/model/transitions/spending.ts';
import type { PriceList, Spend } from '../ports.ts';
import { atLimit } from './endings.ts';
import type { RunSpending, Runtime } from './policy.ts';

/** How the run ends if a budget is used up, or is in dollars and a call had no price. Otherwise null. */
export function budgetEnd({ ports, policy, spending }: Runtime): RunEnd | null {
  const project = ports.store.project();
  const spent: RunSpending = spending ?? { before: project.totals.usage };
  if (policy.budget.daily_usd_limit || policy.budget.daily_token_limit) spent.beside = ports.spentBeside();
  const allowances = allowancesOf(project, policy, spent, ports.now());
  const used = allowances.find(({ spent, limit }) => spent >= limit - 1e-9);
  if (used) {
    const advice = used.daily ? '. Raise it, or wait for tomorrow' : '';
    return atLimit(`${used.name} of ${format(used.limit, used)}, with ${format(used.spent, used)} spent${advice}`);
  }
  const blind = allowances.find(({ unit }) => unit === 'dollars');
  if (!blind || !spending?.unpriced) return null;
  const { name, counted } = spending.unpriced;
  const fault = counted ? `${name} has no price` : `${name} reported neither its cost nor its tokens`;
  const price = counted ? '{ input: 3, output: 15 }' : '{ input: 0, output: 0 }';
  const remedy = counted ? 'Set one, in dollars per million tokens' : 'If it is free, say so';
  const message = `${fault}, so ${blind.name} cannot be kept. ${remedy}: cloop config set prices.${name} '${price}'. Or run without that limit.`;
  return { kind: 'paused', message, limit: true };
}

function format(amount: number, { unit }: Allowance): string {
  return unit === 'tokens' ? `${formatCount(amount)} tokens` : `$${amount.toFixed(2)}`;
}

export interface MeterOptions {
  backend: string;
  /** The task that the cost counts towards. */
  owner?: Pick<Task, 'id' | 'serial'>;
  /** Its final result will include a cost, so a call without a price does not stop the run. */
  reportsCost?: boolean;
  spender: Spender;
}

/** Counts the usage of one attempt of a worker, or of one request to a supervisor. */
export class Meter {
  readonly #stop = new AbortController();
  /** What the project has been charged for it. */
  #usage = NO_USAGE;
  #model: string | undefined;
  /** The tokens that have been priced here so far, and their cost. */
  #priced: Tokens & { cost_usd: number } = { input: 0, output: 0, cached: 0, cache_write: 0, cost_usd: 0 };

  static async open(runtime: Runtime, options: MeterOptions): Promise<Meter> {
    const { ports } = runtime;
    const [prices, { route }] = await Promise.all([ports.prices(options.backend), ports.billing(options.backend)]);
    return new Meter(runtime, options, prices, route === 'subscription');
  }

  private constructor(
    private readonly runtime: Runtime,
    private readonly options: MeterOptions,
    private readonly prices: PriceList,
    private readonly subscription: boolean,
  ) {}

  /** Aborts once a budget is used up, or the total cannot be saved. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get spent(): { usage: Usage; model?: string } {
    return { usage: this.#usage, model: this.#model };
  }

  /** Takes a running total, and saves it. */
  readonly count = (spend: Spend): void => {
    try {
      this.#charge(spend, true);
      if (budgetEnd(this.runtime)) this.#stop.abort();
    } catch (error) {
      this.#stop.abort(error);
    }
  };

  /** Takes the final total. One that is empty, as from a worker that was stopped, does not replace the running total. */
  close(spend: Spend): void {
    const isEmpty = tokensOf(spend.usage) < tokensOf(this.#usage) && spend.usage.unpriced + spend.usage.cost_usd === 0;
    if (!isEmpty) this.#charge(spend, false);
  }

  #charge(spend: Spend, running: boolean): void {
    const { ports, spending } = this.runtime;
    const { backend, owner, reportsCost, spender } = this.options;
    const priced = this.#withPrice(spend, running);
    const usage: Usage = {
      ...priced,
      ...(running && reportsCost && { unpriced: 0 }),
      ...(this.subscription && priced.cost_usd > 0 && { subscription: true }),
    };
    // One unpriced reply, such as a broken one, does not stop the run if others have a price.
    if (spending && usage.unpriced > 0 && usage.cost_usd === 0) {
      const counted = tokensOf(usage) > 0;
      spending.unpriced ??= { name: (counted && spend.model) || backend, counted };
    }
    const added = usageSince(this.#usage, usage);
    [this.#usage, this.#model] = [usage, spend.model ?? this.#model];
    ports.store.update(recordSpending, { spender, owner, added, total: this.spent, final: !running }, ports.now());
  }

  /** A running total grows by one call, whose length may decide its price. A final one may have grown by many. */
  #withPrice(
    { usage, model, cached_tokens = 0, cache_write_tokens = 0, unreported_calls = 0 }: Spend,
    running: boolean,
  ): Usage {
    if (usage.unpriced === 0) return usage;
    const total = {
      input: usage.input_tokens,
      output: usage.output_tokens,
      cached: cached_tokens,
      cache_write: cache_write_tokens,
    };
    const known = this.#priced;
    const price = this.prices(model, running ? total.input - known.input : 0);
    if (!price || (tokensOf(usage) === 0 && !isFree(price))) return usage;
    this.#priced = { ...total, cost_usd: known.cost_usd + costOf(total, price) - costOf(known, price) };
    return {
      ...usage,
      cost_usd: Math.max(this.#priced.cost_usd, usage.cost_usd),
      unpriced: isFree(price) ? 0 : unreported_calls,
    };
  }
}

function isFree({ input, output }: Price): boolean {
  return input + output === 0;
}
