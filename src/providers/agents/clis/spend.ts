import * as z from 'zod';
import type { Spend } from '../../../machine/ports.ts';
import { addUsage, NO_USAGE, usageOf } from '../../../state/model/run/usage.ts';

export const count = z.number().nonnegative().catch(0);

/** `input` includes what was read from the cache (`cached`) and what was `written` to it. */
export interface Tokens {
  input: number;
  cached: number;
  written: number;
  output: number;
  model?: string;
}

export const NO_SPEND: Spend = { usage: NO_USAGE };
/** For a run that reported no usage, but may still have cost money. */
export const UNKNOWN_SPEND: Spend = { usage: usageOf(0, 0, null) };

export function spendOf({ input, cached, written, output, model }: Tokens, cost: number | null): Spend {
  return { usage: usageOf(input, output, cost), ...details(cached, written, model) };
}

export function addSpend(a: Spend, b: Spend): Spend {
  const cached = (a.cached_tokens ?? 0) + (b.cached_tokens ?? 0);
  const written = (a.cache_write_tokens ?? 0) + (b.cache_write_tokens ?? 0);
  return { usage: addUsage(a.usage, b.usage), ...details(cached, written, a.model ?? b.model) };
}

function details(cached: number, written: number, model: string | undefined): Omit<Spend, 'usage'> {
  return { cached_tokens: cached, ...(written > 0 && { cache_write_tokens: written }), ...(model && { model }) };
}

/** Sums token counts. The result takes the model of the largest part. */
export function sumTokens(parts: readonly Tokens[]): Tokens {
  const [largest] = parts.toSorted((a, b) => b.input + b.output - a.input - a.output);
  return tokensBy((kind) => parts.reduce((sum, part) => sum + part[kind], 0), largest?.model);
}

/** What a running total has grown by. */
export function tokensSince(before: Tokens | undefined, now: Tokens): Tokens {
  return tokensBy((kind) => Math.max(0, now[kind] - (before?.[kind] ?? 0)), now.model);
}

function tokensBy(amount: (kind: Exclude<keyof Tokens, 'model'>) => number, model: string | undefined): Tokens {
  return {
    input: amount('input'),
    cached: amount('cached'),
    written: amount('written'),
    output: amount('output'),
    model,
  };
}

/** Adds up model calls as they are reported, until the CLI gives a total of its own. */
export class Tally {
  private readonly calls = new Map<string, Tokens>();
  private readonly models = new Map<string | undefined, Tokens>();
  private total: Spend | null = null;

  /** Records a call. The same id may be reported several times, and the highest of each count is kept. */
  add(id: string, tokens: Tokens): void {
    if (tokens.input + tokens.output === 0) return;
    const known = this.calls.get(id);
    if (!known) this.total = null;
    const model = known ? known.model : tokens.model;
    const grown = tokensSince(known, tokens);
    const plus = (sum: Tokens | undefined): Tokens => tokensBy((kind) => (sum?.[kind] ?? 0) + grown[kind], model);
    this.calls.set(id, plus(known));
    this.models.set(model, plus(this.models.get(model)));
  }

  /** Sets the CLI's own total, which replaces the sum until a new call is added. */
  setTotal(tokens: Tokens, cost: number | null): void {
    this.total = spendOf(tokens, cost);
  }

  spend(): Spend {
    return this.total ?? (this.calls.size > 0 ? spendOf(sumTokens([...this.models.values()]), null) : NO_SPEND);
  }
}
