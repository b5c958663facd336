import * as z from 'zod';
import { NO_USAGE, type Usage, usageOf } from '../../../state/model/usage.ts';

const count = z.number().nonnegative().catch(0);

/** The tokens of one message. Those read from the cache or written to it count as input. */
export const tokensSchema = z
  .object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  })
  .transform((used) => ({
    input: used.input_tokens + used.cache_creation_input_tokens + used.cache_read_input_tokens,
    output: used.output_tokens,
  }));
export type Tokens = z.infer<typeof tokensSchema>;

/** A whole conversation's tokens, by model. Unlike its messages, this includes subagents and side requests. */
export const modelTokensSchema = z
  .record(
    z.string(),
    z.object({ inputTokens: count, cacheCreationInputTokens: count, cacheReadInputTokens: count, outputTokens: count }),
  )
  .transform((models) =>
    sum(
      Object.values(models).map((used) => ({
        input: used.inputTokens + used.cacheCreationInputTokens + used.cacheReadInputTokens,
        output: used.outputTokens,
      })),
    ),
  );

/** Counts a conversation from its messages, until Claude Code gives a total of its own, which alone has a price. */
export class Tally {
  /** A message is reported once for each of its blocks, so the last report of each id stands. */
  private readonly messages = new Map<string, Tokens>();
  private total: Usage | null = null;

  addMessage(id: string, tokens: Tokens): void {
    if (!this.messages.has(id)) this.total = null;
    this.messages.set(id, tokens);
  }

  setTotal({ input, output }: Tokens, cost: number | null): void {
    this.total = usageOf(input, output, cost);
  }

  usage(): Usage {
    const { input, output } = sum([...this.messages.values()]);
    return this.total ?? (input + output > 0 ? usageOf(input, output, null) : NO_USAGE);
  }
}

function sum(all: Tokens[]): Tokens {
  return all.reduce((a, b) => ({ input: a.input + b.input, output: a.output + b.output }), { input: 0, output: 0 });
}
