import type { Refusal } from '../../../machine/ports.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import type { ApiBackend, Config } from '../../../state/model/config/config.ts';
import { resetTime } from '../clis/reset-time.ts';
import { baseUrl } from './endpoint.ts';
import { type ApiError, isOutOfCredit, isSpendLimit, isTooLong, readError, TruncatedError } from './wires/errors.ts';
import { retryAfter } from './wires/retries.ts';

/** Gemini answers a wrong key with a 400. */
const WRONG_KEY = /api key (not valid|expired)|pass a valid api key/i;

/** The server said that the conversation is too long. */
export function isOverflow(error: unknown): boolean {
  return !(error instanceof TruncatedError) && isTooLong(readError(error));
}

export function refusalOf(name: ApiBackend, config: Config, thrown: unknown): Refusal {
  if (thrown instanceof TruncatedError) return { kind: 'setup', message: thrown.message };
  const error = readError(thrown);
  const { status, text } = error;
  const refusal = (kind: Refusal['kind'], cause: string, next: string): Refusal => ({
    kind,
    message: `${name} ${cause} (${oneLine(text, 300)}). ${next}`,
  });
  if (isSpendLimit(error)) {
    return withReset(refusal('limit', 'reached its spend limit', 'Raise it, or run again once it has reset.'), error);
  }
  if (isOutOfCredit(error)) return refusal('auth', 'has no credit left', 'Add credit to the account, then run again.');
  if (error.code === 'organization_on_hold') {
    return refusal('auth', 'has put the account on hold', 'Settle that with the provider, then run again.');
  }
  if (status === 401 || status === 403 || (status === 400 && WRONG_KEY.test(text))) {
    return refusal(
      'auth',
      'refused the API key',
      `Check ${config[name].api_key_env} or the key from cloop login, then run again.`,
    );
  }
  if (isTooLong(error)) {
    const larger = status === 429 ? 'a higher rate limit' : 'a larger context';
    return refusal('setup', 'has no room for the prompt', `Choose a model with ${larger}, or shorten the task.`);
  }
  if (status === 429) {
    return withReset(refusal('limit', 'reached a rate or usage limit', 'Run again once it has reset.'), error);
  }
  if (status === 404 && name === 'ollama') {
    return refusal(
      'setup',
      'rejected the request',
      'Fetch the model with ollama pull, or set ollama.model to another.',
    );
  }
  if (status >= 400 && status < 500 && status !== 408 && status !== 409) {
    return refusal('setup', 'rejected the request', `Check the model and ${name}.base_url in .cloop/config.yaml.`);
  }
  const url = baseUrl(config, name);
  const next = url ? `Check that the server at ${new URL(url).origin} is up, then run again.` : 'Run again in a while.';
  return refusal('unavailable', 'gave no answer', next);
}

function withReset(limit: Refusal, { headers, text }: ApiError): Refusal {
  const wait = retryAfter(headers);
  const reset = wait === null ? resetTime(text, new Date()) : new Date(Date.now() + wait);
  return reset ? { ...limit, retry_at: reset.toISOString() } : limit;
}
