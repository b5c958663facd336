import * as z from 'zod';
import type { Refusal, SupervisorReply, SupervisorRequest } from '../../machine/ports.ts';
import { type Config, modelOf } from '../../state/model/config.ts';
import { messageOf } from '../../state/model/errors.ts';
import { oneLine } from '../../state/model/text.ts';
import { NO_USAGE, type Usage, usageOf } from '../../state/model/usage.ts';
import { refuse, timeLimit, tooSlow } from './options.ts';
import { retryAfter } from './retry-after.ts';

export interface ApiCall {
  baseURL: string | undefined;
  apiKey: string;
  model: string;
  prompt: string;
  timeout: number;
  signal: AbortSignal;
}

/** Filled in as the reply streams, so that its tokens still count if the stream breaks. */
export interface Draft {
  text: string;
  input: number;
  output: number;
  /** The model itself ended the reply, if only at its token limit. */
  ended: boolean;
}

/** The SDKs are slow to load, so each waits until it is asked. */
const APIS = {
  anthropic: { model: 'claude-opus-5-6', load: () => import('./anthropic.ts') },
  openai: { model: 'gpt-5.6-sol', load: () => import('./openai.ts') },
};
export type ApiName = keyof typeof APIS;

/** What the errors of both SDKs have in common. */
const apiErrorSchema = z.object({
  status: z.number().optional(),
  code: z.unknown().optional(),
  headers: z.instanceof(Headers).optional(),
  error: z
    .union([z.object({ message: z.string() }), z.object({ error: z.object({ message: z.string() }) })])
    .transform((body) => ('error' in body ? body.error : body).message)
    .catch(''),
});

export function apiModel(config: Config, name: ApiName): string {
  return modelOf(config, 'supervisor', name) || APIS[name].model;
}

export async function askApi(
  name: ApiName,
  config: Config,
  { prompt }: SupervisorRequest,
  signal: AbortSignal,
): Promise<SupervisorReply> {
  const { base_url, api_key_env } = config[name];
  // A compatible server of the user's own may want no key, though the SDKs insist on one.
  const apiKey = process.env[api_key_env] || (base_url && 'none');
  if (!apiKey) return refuse('setup', `${name} needs an API key. Set ${api_key_env}, then run again.`);

  const { stream } = await APIS[name].load();
  const timeout = timeLimit(config);
  const late = AbortSignal.timeout(timeout);
  const call = { baseURL: base_url || undefined, apiKey, model: apiModel(config, name), prompt, timeout };
  const draft: Draft = { text: '', input: 0, output: 0, ended: false };
  const stop = AbortSignal.any([signal, late]);
  // The SDKs sleep between retries whatever the signal says, so the abort must not wait for them.
  const failure = await Promise.race([stream({ ...call, signal: stop }, draft), aborted(stop)]).then(
    () => new Error('the reply broke off'),
    (error: unknown) => error,
  );

  signal.throwIfAborted();
  const usage = usageOfDraft(draft);
  if (draft.ended) return { text: draft.text, usage };
  return late.aborted ? tooSlow(config, usage) : { refusal: refusalOf(name, config, failure), usage };
}

function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => signal.addEventListener('abort', () => resolve(), { once: true }));
}

function usageOfDraft({ input, output, text }: Draft): Usage {
  return input + output > 0 || text ? usageOf(input, output, null) : NO_USAGE;
}

function refusalOf(name: ApiName, config: Config, error: unknown): Refusal {
  const { status = 0, code, headers, error: body } = apiErrorSchema.safeParse(error).data ?? {};
  const said = oneLine(body || messageOf(error), 300);
  const refusal = (kind: Refusal['kind'], cause: string, next: string): Refusal => ({
    kind,
    message: `${name} ${cause} (${said}). ${next}`,
  });
  if (status === 402 || code === 'insufficient_quota' || (status === 400 && /credit balance/i.test(said))) {
    return refusal('auth', 'has no credit left', 'Add credit to the account, then run again.');
  }
  if (status === 401 || status === 403) {
    return refusal('auth', 'refused the API key', `Check ${config[name].api_key_env}, then run again.`);
  }
  if (status === 429) {
    const limit = refusal('limit', 'reached a rate or usage limit', 'Run again once it has reset.');
    const wait = retryAfter(headers);
    return wait === null ? limit : { ...limit, retry_at: new Date(Date.now() + wait).toISOString() };
  }
  if (status >= 400 && status < 500 && status !== 408 && status !== 409) {
    return refusal('setup', 'rejected the request', `Check the model and ${name}.base_url in .cloop/config.yaml.`);
  }
  return refusal('unavailable', 'gave no answer', 'Run again in a while.');
}
