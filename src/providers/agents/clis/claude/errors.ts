import { type CliError, type Fault, outcomeOfError as outcomeOf } from '../errors.ts';
import type { Outcome } from '../reader.ts';
import type { CliIdentity } from '../types.ts';

export const IDENTITY: CliIdentity = {
  title: 'Claude Code',
  signIn: 'Run `claude auth login`, or check ANTHROPIC_API_KEY',
};

interface ApiError extends CliError {
  /** Claude Code's name for the error, such as `rate_limit`. */
  code?: string | null;
}

/** The limit that an organisation or a workspace has set on its own spending. It comes as a plain 400. */
const SPEND_LIMIT = /reached your specified (\w+ )?API usage limits/i;

export function outcomeOfError(error: ApiError): Outcome {
  // Hook events give the HTTP status only in the text.
  const status = error.status ?? Number(/^API Error: ([45]\d\d)\b/.exec(error.text)?.[1] ?? 0);
  return outcomeOf(IDENTITY, { ...error, fault: faultOf({ ...error, status }) });
}

function faultOf({ code, status, text }: ApiError): Fault | null {
  if (code === 'account_on_hold' || code === 'verification_required') return 'account';
  if (code === 'cloud_credential_error') return 'cloud';
  if (SPEND_LIMIT.test(text)) return 'limit';
  if (code === 'billing_error' || status === 402) return 'credit';
  if (code === 'authentication_failed' || code === 'oauth_org_not_allowed') return 'sign_in';
  if (status === 401 || status === 403) return 'sign_in';
  if (code === 'model_not_found' || status === 404) return 'model';
  if (code === 'rate_limit' || status === 429) return /not your usage limit/i.test(text) ? 'outage' : 'limit';
  const unanswered = code === 'unknown' && !status;
  return unanswered || code === 'server_error' || code === 'overloaded' || (status ?? 0) >= 500 ? 'outage' : null;
}
