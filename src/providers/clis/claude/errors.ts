import { type CliError, type Fault, outcomeOfError as outcomeOf } from '../errors.ts';
import type { Outcome, Voice } from '../types.ts';

export const VOICE: Voice = { title: 'Claude Code', signIn: 'Run `claude auth login`, or check ANTHROPIC_API_KEY' };

interface ApiError extends CliError {
  /** Its own name for the error, such as `rate_limit`. */
  code?: string | null;
}

export function outcomeOfError(error: ApiError): Outcome {
  return outcomeOf(VOICE, { ...error, fault: faultOf(error) });
}

function faultOf({ code, status, text }: ApiError): Fault | null {
  if (code === 'billing_error' || status === 402) return 'credit';
  if (code === 'authentication_failed' || code === 'oauth_org_not_allowed') return 'sign_in';
  if (status === 401 || status === 403) return 'sign_in';
  if (code === 'model_not_found' || status === 404) return 'model';
  if (code === 'rate_limit' || status === 429) return /not your usage limit/i.test(text) ? 'outage' : 'limit';
  const unanswered = code === 'unknown' && !status;
  return unanswered || code === 'server_error' || code === 'overloaded' || (status ?? 0) >= 500 ? 'outage' : null;
}
