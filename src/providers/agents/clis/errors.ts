import type { Refusal } from '../../../machine/ports.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import type { Outcome } from './reader.ts';
import { resetTime } from './reset-time.ts';
import type { CliIdentity } from './types.ts';

export type Fault = 'credit' | 'sign_in' | 'account' | 'cloud' | 'model' | 'limit' | 'outage';

/** An error that a CLI itself reported. Never build one from the text of a model or a tool. */
export interface CliError {
  text: string;
  /** The HTTP status of the failed request. */
  status?: number | null;
  /** Set if the CLI names the kind of error. Otherwise it is inferred from `status` and `text`. */
  fault?: Fault | null;
  resets_at?: Date | null;
}

const STATUS_IN_TEXT = /\b(?:status|HTTP|code)\W{0,3}([45]\d\d)\b/i;

/** The first match wins. Order matters: a message about credit often mentions a limit too. */
const SIGNS: [fault: Fault, words: RegExp, statuses: number[]][] = [
  ['outage', /not your usage limit|at capacity|no capacity available/i, []],
  ['credit', /out of credits|credit balance|spend cap|insufficient[_ ](quota|balance)|^quota exceeded\. check/i, [402]],
  ['limit', /(usage|rate)[_ -]limit|quota|resource.exhausted|exhausted your capacity|too many requests/i, [429]],
  [
    'sign_in',
    /unauthori[sz]ed|unauthenticated|not (logged|signed) in|not authenticated|(log|sign) in again|authentication (required|failed)|no authentication|invalid api key|api key.{0,20}(not valid|invalid|missing|expired)/i,
    [401, 403],
  ],
  ['sign_in', /^missing environment variable|set an auth method/i, []],
  [
    'model',
    /model.{0,80}(not found|does not exist|not supported|not available)|(unknown|cannot use this) model/i,
    [404],
  ],
  [
    'outage',
    /overloaded|high demand|unavailable|internal (server )?error|stream disconnected|fetch failed|error sending request|connection (failed|refused|error)|(cannot|could not|unable to) connect|ECONN|ENOTFOUND|timed out/i,
    [408],
  ],
];

export function faultOf({ text, status }: CliError): Fault | null {
  const code = status ?? Number(STATUS_IN_TEXT.exec(text)?.[1] ?? 0);
  if (code >= 500) return 'outage';
  if (code === 401) return 'sign_in';
  return SIGNS.find(([, words, statuses]) => statuses.includes(code) || words.test(text))?.[0] ?? null;
}

/** A refusal if the provider is to blame, and otherwise a crash. */
export function outcomeOfError(cli: CliIdentity, error: CliError): Outcome {
  const fault = error.fault === undefined ? faultOf(error) : error.fault;
  if (!fault) return { kind: 'crashed', message: `${cli.title} stopped with an error: ${oneLine(error.text, 600)}` };
  const wording: Record<Fault, [Refusal['kind'], cause: string, next: string]> = {
    credit: ['auth', 'has no credit left', 'Add credit to its account, then run again.'],
    sign_in: ['auth', 'is not signed in', `${cli.signIn}, then run again.`],
    account: ['auth', 'cannot use its account', 'Settle that with the provider, then run again.'],
    cloud: ['auth', "cannot use its cloud provider's credentials", 'Renew them, then run again.'],
    model: ['setup', 'cannot use that model', 'Check the model in .cloop/config.yaml.'],
    limit: ['limit', 'reached a usage limit', 'Run again once it has reset.'],
    outage: ['unavailable', 'got no answer from its model', 'Run again in a while.'],
  };
  const [kind, cause, next] = wording[fault];
  const printed = oneLine(error.text, 300);
  const message = `${cli.title} ${cause}${printed && ` (${printed})`}. ${next}`;
  const reset = fault === 'limit' && (error.resets_at ?? resetTime(error.text, new Date()));
  return { kind: 'refused', refusal: { kind, message, ...(reset && { retry_at: reset.toISOString() }) } };
}
