import * as z from 'zod';
import type { Spend } from '../../machine/ports.ts';
import { addUsage, NO_USAGE, usageOf } from '../../state/model/usage.ts';

export const count = z.number().nonnegative().catch(0);

/** `input` includes `cached`. */
export interface Tokens {
  input: number;
  cached: number;
  output: number;
  model?: string;
}

export const NO_SPEND: Spend = { usage: NO_USAGE };
/** What reports nothing may still have cost money. */
export const UNKNOWN_SPEND: Spend = { usage: usageOf(0, 0, null) };

export function spendOf({ input, cached, output, model }: Tokens, cost: number | null): Spend {
  return { usage: usageOf(input, output, cost), cached_tokens: cached, ...(model && { model }) };
}

export function addSpend(a: Spend, b: Spend): Spend {
  const model = a.model ?? b.model;
  const cached_tokens = (a.cached_tokens ?? 0) + (b.cached_tokens ?? 0);
  return { usage: addUsage(a.usage, b.usage), cached_tokens, ...(model && { model }) };
}

/** Named after the model of the largest part. */
export function sumTokens(parts: readonly Tokens[]): Tokens {
  const total = (key: 'input' | 'cached' | 'output'): number => parts.reduce((sum, part) => sum + part[key], 0);
  const [largest] = parts.toSorted((a, b) => b.input + b.output - a.input - a.output);
  return { input: total('input'), cached: total('cached'), output: total('output'), model: largest?.model };
}

/** What a running total has grown by. */
export function tokensSince(before: Tokens | undefined, now: Tokens): Tokens {
  const grown = (key: 'input' | 'cached' | 'output'): number => Math.max(0, now[key] - (before?.[key] ?? 0));
  return { input: grown('input'), cached: grown('cached'), output: grown('output'), model: now.model };
}
