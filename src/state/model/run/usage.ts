import * as z from 'zod';
import { plural } from '../common/text.ts';

export const usageSchema = z.object({
  input_tokens: z.number().nonnegative(),
  output_tokens: z.number().nonnegative(),
  /** What the provider said it cost. Calls that came with no price add nothing here. */
  cost_usd: z.number().nonnegative(),
  /** How many calls came with no price, so that an unknown cost is never shown as zero. */
  unpriced: z.number().int().nonnegative(),
  /** Some of it went through a subscription, so the cost is what the API would have charged. */
  subscription: z.literal(true).optional(),
});
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0, cost_usd: 0, unpriced: 0 };

/** The usage of one call. `cost` is null when the provider named none. */
export function usageOf(input: number, output: number, cost: number | null): Usage {
  return { input_tokens: input, output_tokens: output, cost_usd: cost ?? 0, unpriced: cost === null ? 1 : 0 };
}

export function addUsage(a: Usage, b: Usage): Usage {
  const sum = (key: Exclude<keyof Usage, 'subscription'>): number => Math.max(0, a[key] + b[key]);
  return {
    input_tokens: sum('input_tokens'),
    output_tokens: sum('output_tokens'),
    cost_usd: Math.round(sum('cost_usd') * 1e8) / 1e8,
    unpriced: sum('unpriced'),
    ...((a.subscription || b.subscription) && { subscription: true }),
  };
}

/** The difference between two running totals. It is negative where the provider's own figure is below an estimate. */
export function usageSince(before: Usage, now: Usage): Usage {
  return {
    ...now,
    input_tokens: now.input_tokens - before.input_tokens,
    output_tokens: now.output_tokens - before.output_tokens,
    cost_usd: now.cost_usd - before.cost_usd,
    unpriced: now.unpriced - before.unpriced,
  };
}

export function tokensOf({ input_tokens, output_tokens }: Usage): number {
  return input_tokens + output_tokens;
}

/** `+` marks a sum with unknown parts, and `~` an API-equivalent one. */
export function formatCost({ cost_usd, unpriced, subscription }: Usage): string {
  if (unpriced > 0 && cost_usd === 0) return 'cost unknown';
  const dollars = cost_usd > 0 && cost_usd < 0.005 ? '<$0.01' : `${subscription ? '~' : ''}$${cost_usd.toFixed(2)}`;
  return unpriced > 0 ? `${dollars}+` : dollars;
}

/** Like `formatCost`, but in words. */
export function describeCost(usage: Usage): string {
  if (usage.cost_usd === 0) return formatCost(usage);
  const unpriced = usage.unpriced > 0 ? ` (${plural(usage.unpriced, 'call')} had no price)` : '';
  return `${formatCost(usage)}${usage.subscription ? ' API-equivalent' : ''}${unpriced}`;
}

const perMillion = z.number('expected US dollars per million tokens').nonnegative();
export const priceSchema = z.object({
  input: perMillion,
  output: perMillion,
  cached: perMillion.optional(),
  cache_write: perMillion.optional(),
});
export type Price = z.infer<typeof priceSchema>;

/** `input` includes what was read from a cache, and what was written to it. */
export type Tokens = Record<keyof Price, number>;

/** Providers that count cache writes apart charge a quarter more for them. */
const CACHE_WRITE_MARKUP = 1.25;

export function costOf({ input, output, cached, cache_write }: Tokens, price: Price): number {
  const perMillionTokens =
    (input - cached - cache_write) * price.input +
    cached * (price.cached ?? price.input) +
    cache_write * (price.cache_write ?? price.input * CACHE_WRITE_MARKUP) +
    output * price.output;
  return perMillionTokens / 1e6;
}

/** The local calendar day, such as `2027-01-05`. */
export function dayOf(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
