/** Anthropic's API wants a `max_tokens` in every request, and rejects one above the model's limit. */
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
/** Input plus `max_tokens` against the context, which older models check beforehand. */
const NO_ROOM = /(\d+) \+ \d+ > (\d+)/;

const modelSchema = z.object({ max_tokens: z.number().int().positive() });

/** By server and model, for as long as this process lives. */
const limits = new Map<string, number>();

/**
 * Sends a request with the model's own limit. Anthropic's server is asked for that first. A gateway often has no
 * Models API, so it is offered the highest guess, and asked only if it rejects that without naming its limit.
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
      // Some gateways hold back credit for the whole of `max_tokens`, and answer 402 if there is less.
      if (retries === 0 || ![400, 402, 422].includes(error.status) || !ABOUT_OUTPUT.test(error.said)) throw thrown;
      const [, input, context] = NO_ROOM.exec(error.said) ?? [];
      const room = Number(context) - Number(input);
      if (room < LEAST_ROOM) throw thrown;
      const named = room || Number(NAMED_LIMIT.exec(error.said)?.slice(1).find(Boolean)) || (await published());
      const lower = [named, ...GUESSES].find((each) => each !== undefined && each < limit);
      if (!lower) throw thrown;
      limit = lower;
      // A lack of room or credit says nothing about the model.
      if (!context && !isTooLong(error) && error.status !== 402) limits.set(key, limit);
    }
  }
}
