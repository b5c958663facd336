/** Configures the SDKs' timeouts and retries. */
import { LONGEST_TIMER_MS } from '../../../../state/model/common/limits.ts';
import { errorIn, isOutOfCredit, isSpendLimit, isTooLong, readBody } from './errors.ts';
import type { Connection } from './types.ts';

/** A longer `retry-after` is reported as a usage limit instead of being waited out. */
const LONGEST_WAIT_MS = 20_000;
const YEAR_MS = 365 * 86_400_000;

/** How long a response asks us to wait, in ms. Null if it does not say. */
export function retryAfter(headers: Headers | undefined): number | null {
  const value = headers?.get('retry-after');
  if (!value) return null;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return wait >= 0 && wait < YEAR_MS ? wait : null;
}

/** Disables the SDKs' ten-minute timeout, so that only `worker.idle_timeout` and `supervisor.timeout` apply. */
export function clientOptions(connection: Connection): Connection & { timeout: number; logLevel: 'off' } {
  const fetch: Connection['fetch'] = async (url, init) => {
    const response = await connection.fetch(url, init);
    return response.ok ? response : forSdk(response);
  };
  return { ...connection, fetch, timeout: LONGEST_TIMER_MS, logLevel: 'off' };
}

/**
 * Rewrites an error response for the SDKs. The error goes under `error`, the only part that OpenAI's SDK keeps. Lasting
 * errors get `x-should-retry: false`: both SDKs would otherwise retry any 429, even after an hour's wait.
 */
async function forSdk(response: Response): Promise<Response> {
  const { status } = response;
  const text = await response.text().catch(() => '');
  const body = jsonOr(text);
  const error = readBody(status, body);
  const headers = new Headers([...response.headers]);
  const lasting = isTooLong(error) || isSpendLimit(error) || isOutOfCredit(error);
  if (lasting || (retryAfter(headers) ?? 0) > LONGEST_WAIT_MS) headers.set('x-should-retry', 'false');
  const shown = text && JSON.stringify({ error: { ...errorIn(body), message: error.text || text } });
  return new Response(shown || null, { status, headers });
}

function jsonOr(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
