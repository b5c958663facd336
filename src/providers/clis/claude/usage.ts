import * as z from 'zod';
import type { Spend } from '../../../machine/ports.ts';
import { count, NO_SPEND, spendOf, sumTokens, type Tokens } from '../spend.ts';

/** The tokens of one message. Those read from the cache or written to it count as input. */
export const tokensSchema = z
  .object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  })
  .transform(
    (used): Tokens => ({
      input: used.input_tokens + used.cache_creation_input_tokens + used.cache_read_input_tokens,
      cached: used.cache_read_input_tokens,
      output: used.output_tokens,
    }),
  );

/** A whole conversation's tokens, by model. Unlike its messages, this includes subagents and side requests. */
export const modelTokensSchema = z
  .record(
    z.string(),
    z.object({ inputTokens: count, cacheCreationInputTokens: count, cacheReadInputTokens: count, outputTokens: count }),
  )
  .transform((models) =>
    sumTokens(
      Object.entries(models).map(([model, used]) => ({
        input: used.inputTokens + used.cacheCreationInputTokens + used.cacheReadInputTokens,
        cached: used.cacheReadInputTokens,
        output: used.outputTokens,
        model,
      })),
    ),
  );

/** Counts a conversation from its messages, until Claude Code gives a total of its own, which alone has a price. */
export class Tally {
  /** A message is reported once for each of its blocks, so the last report of each id stands. */
  private readonly messages = new Map<string, Tokens>();
  private total: Spend | null = null;

  addMessage(id: string, tokens: Tokens): void {
    if (!this.messages.has(id)) this.total = null;
    this.messages.set(id, tokens);
  }

  setTotal(tokens: Tokens, cost: number | null): void {
    this.total = spendOf(tokens, cost);
  }

  spend(): Spend {
    const tokens = sumTokens([...this.messages.values()]);
    return this.total ?? (tokens.input + tokens.output > 0 ? spendOf(tokens, null) : NO_SPEND);
  }
}
