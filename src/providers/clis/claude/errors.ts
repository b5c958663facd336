import type { Refusal } from '../../../machine/ports.ts';
import { oneLine } from '../../../state/model/text.ts';
import { resetTime } from '../reset-time.ts';
import type { Outcome } from '../types.ts';

/** An error that Claude Code itself reported. What a model or a tool said must never be passed off as one. */
export interface ApiError {
  /** Its own name for the error, such as `rate_limit`. */
  code?: string | null;
  status?: number | null;
  text: string;
  resets_at?: Date | null;
}

export function outcomeOfError(error: ApiError): Outcome {
  const refusal = refusalOf(error);
  if (refusal) return { kind: 'refused', refusal };
  return { kind: 'crashed', message: `Claude Code stopped with an error: ${oneLine(error.text, 600)}` };
}

function refusalOf({ code, status, text, resets_at }: ApiError): Refusal | null {
  const said = oneLine(text, 300);
  const refusal = (kind: Refusal['kind'], cause: string, next: string): Refusal => ({
    kind,
    message: `Claude Code ${cause}${said && ` (${said})`}. ${next}`,
  });
  if (code === 'billing_error' || status === 402) {
    return refusal('auth', 'has no credit left', 'Add credit to its account, then run again.');
  }
  if (code === 'authentication_failed' || code === 'oauth_org_not_allowed' || status === 401 || status === 403) {
    return refusal('auth', 'is not signed in', 'Run `claude auth login`, or check ANTHROPIC_API_KEY, then run again.');
  }
  if (code === 'model_not_found' || status === 404) {
    return refusal('setup', 'cannot use that model', 'Check the model in .cloop/config.yaml.');
  }
  const throttled = code === 'rate_limit' || status === 429;
  if (throttled && !/not your usage limit/i.test(text)) {
    const reset = resets_at ?? resetTime(text, new Date());
    const limit = refusal('limit', 'reached a usage limit', 'Run again once it has reset.');
    return reset ? { ...limit, retry_at: reset.toISOString() } : limit;
  }
  const unanswered = code === 'unknown' && !status;
  if (throttled || unanswered || code === 'server_error' || code === 'overloaded' || (status ?? 0) >= 500) {
    return refusal('unavailable', 'got no answer from its model', 'Run again in a while.');
  }
  return null;
}
