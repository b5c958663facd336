import * as z from 'zod';
import type { Refusal } from '../../machine/ports.ts';
import type { ApiBackend, Config } from '../../state/model/config.ts';
import { messageOf } from '../../state/model/errors.ts';
import { oneLine } from '../../state/model/text.ts';
import { baseUrl } from './endpoint.ts';
import { retryAfter } from './wires/retry-after.ts';

const TOO_LONG = /prompt is too long|context[ _](length|window|size|limit)|maximum context/i;

/** What the errors of both SDKs have in common. */
const apiErrorSchema = z.object({
  status: z.number().optional(),
  code: z.unknown().optional(),
  // Merely naming `Headers` makes Node load its HTTP client, so that waits for an error.
  headers: z.custom<Headers>((value) => value instanceof Headers).optional(),
  error: z
    .union([z.object({ message: z.string() }), z.object({ error: z.object({ message: z.string() }) })])
    .transform((body) => ('error' in body ? body.error : body).message)
    .catch(''),
});

function read(error: unknown): { status: number; code: unknown; headers: Headers | undefined; said: string } {
  const { status = 0, code, headers, error: body } = apiErrorSchema.safeParse(error).data ?? {};
  return { status, code, headers, said: body || messageOf(error) };
}

/** The conversation did not fit in the model's context. */
export function isOverflow(error: unknown): boolean {
  const { status, code, said } = read(error);
  return code === 'context_length_exceeded' || status === 413 || (status === 400 && TOO_LONG.test(said));
}

export function refusalOf(name: ApiBackend, config: Config, error: unknown): Refusal {
  const { status, code, headers, said } = read(error);
  const refusal = (kind: Refusal['kind'], cause: string, next: string): Refusal => ({
    kind,
    message: `${name} ${cause} (${oneLine(said, 300)}). ${next}`,
  });
  if (status === 402 || code === 'insufficient_quota' || (status === 400 && /credit balance/i.test(said))) {
    return refusal('auth', 'has no credit left', 'Add credit to the account, then run again.');
  }
  if (status === 401 || status === 403) {
    return refusal(
      'auth',
      'refused the API key',
      `Check ${config[name].api_key_env} or the key from cloop login, then run again.`,
    );
  }
  if (status === 429 || code === 'rate_limit_exceeded') {
    const limit = refusal('limit', 'reached a rate or usage limit', 'Run again once it has reset.');
    const wait = retryAfter(headers);
    return wait === null ? limit : { ...limit, retry_at: new Date(Date.now() + wait).toISOString() };
  }
  if (isOverflow(error)) {
    return refusal('setup', 'has no room for the prompt', 'Choose a model with a larger context, or shorten the task.');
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
