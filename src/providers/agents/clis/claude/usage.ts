import * as z from 'zod';
import { count, sumTokens, type Tokens } from '../spend.ts';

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
      written: used.cache_creation_input_tokens,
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
        written: used.cacheCreationInputTokens,
        output: used.outputTokens,
        model,
      })),
    ),
  );
