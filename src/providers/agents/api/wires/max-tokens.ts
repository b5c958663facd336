/** Finds a model's output limit. Anthropic's API requires `max_tokens`, and rejects a value above that limit. */
import type Anthropic from '@anthropic-ai/sdk';
import * as z from 'zod';
import { isTooLong, readError } from './errors.ts';

/** Tried in turn with a server that does not name its limit. */
const GUESSES = [128_000, 64_000, 32_000, 8192, 4096] as const;
/** With less room than this for the reply, the conversation is too long. */
const LEAST_ROOM = 4096;
const LOOKUP_MS = 5000;

const ABOUT_OUTPUT = /max(imum)?[ _]?(output|completion|new)?[ _]?tokens|output tokens|in the (completion|output)/i;
const NAMED_LIMIT = /max_tokens: \d+ > (\d+)|(?:model limit of|at most) (\d+)/i;
/** Matches the error of older models when input plus `max_tokens` exceeds the context. */
const NO_ROOM = /(\d+) \+ \d+ > (\d+)/;

const modelSchema = z.object({ max_tokens: z.number().int().positive() });

/** Known limits by server and model, cached for the life of the process. */
const limits = new Map<string, number>();

/**
 * Calls `send` with the model's output limit. For Anthropic's own server the limit is looked up first. Gateways often
 * lack the Models API, so they get the highest guess, and a lookup only if they reject it without naming a limit.
 */
export async function withMaxTokens<T>(
  client: Anthropic,
  model: string,
  signal: AbortSignal,
  send: (max_tokens: number) => Promise<T>,
): Promise<T> {
  const key = `${client.baseURL} ${model}`;
  let asked = limits.has(key);
  const published = async (): Promise<number | undefined> => {
    if (asked) return undefined;
    asked = true;
    const info = await client.models
      .retrieve(model, {}, { signal, timeout: LOOKUP_MS, maxRetries: 0 })
      .catch(() => null);
    return modelSchema.safeParse(info).data?.max_tokens;
  };
  const isVendor = new URL(client.baseURL).hostname === 'api.anthropic.com';
  let limit = limits.get(key) ?? (isVendor ? await published() : undefined) ?? GUESSES[0];
  limits.set(key, limit);

  for (let retries: number = GUESSES.length; ; retries--) {
    try {
      return await send(limit);
    } catch (thrown) {
      const error = readError(thrown);
      // Some gateways reserve credit for all of `max_tokens`, and answer 402 if the balance is lower.
      if (retries === 0 || ![400, 402, 422].includes(error.status) || !ABOUT_OUTPUT.test(error.text)) throw thrown;
      const [, input, context] = NO_ROOM.exec(error.text) ?? [];
      const room = Number(context) - Number(input);
      if (room < LEAST_ROOM) throw thrown;
      const named = room || Number(NAMED_LIMIT.exec(error.text)?.slice(1).find(Boolean)) || (await published());
      const lower = [named, ...GUESSES].find((each) => each !== undefined && each < limit);
      if (!lower) throw thrown;
      limit = lower;
      // Do not cache a limit that came from a full context or low credit: it is not the model's own.
      if (!context && !isTooLong(error) && error.status !== 402) limits.set(key, limit);
    }
  }
}
