/** Classifies an ACP agent's failures as refusals (the provider or set-up is at fault) or crashes. */

import { RequestError } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { ProgramResult } from '../../../machine/ports.ts';
import { messageOf } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { type CliError, type Fault, faultOf, outcomeOfError } from '../clis/errors.ts';
import { WARNING } from '../clis/output.ts';
import type { Outcome } from '../clis/reader.ts';
import type { AcpAgent } from './locate.ts';

export type Failure = Exclude<Outcome, { kind: 'message' }>;
type Refused = Extract<Outcome, { kind: 'refused' }>;

const FAULT_CODES: Record<number, Fault> = { [-32000]: 'sign_in', [-32003]: 'limit', [-32004]: 'outage' };
/** Such as `Error: …` or `API Error: …`. */
export const ERROR_TEXT = /^\s*(\w+ )?Error: \S/;

/** Classifies an error response, or an invalid response, to a request. */
export function failureOfRequest(agent: AcpAgent, error: unknown): Failure {
  if (error instanceof z.ZodError) return crashed(`${agent.title} gave an answer that is not valid ACP.`);
  if (!(error instanceof RequestError)) return crashed(`${agent.title} cannot be used: ${messageOf(error)}.`);
  const { code, message, data } = error;
  const details = typeof data === 'object' && data !== null ? Object.values(data) : [data];
  const text = [message, ...details.filter((each) => typeof each === 'string')].join(' ');
  // Some agents use the HTTP status as the code. "Internal error" is JSON-RPC's stock wording, not an outage.
  const status = code >= 400 && code < 600 ? code : null;
  const reported = { text: text.replace(/^Internal error\W*(?=\w)/i, ''), status };
  const named = FAULT_CODES[code] ?? null;
  // Outside ACP, -32000 is a generic server error, so for that code the message text takes precedence.
  const fault = code === -32000 ? (faultOf(reported) ?? named) : (named ?? faultInText(reported));
  return failureOf(agent, { ...reported, fault });
}

/** Classifies an exit with a request pending. The agent's output is treated as the cause only if work had not begun. */
export function failureOfExit(agent: AcpAgent, exit: ProgramResult | null, printed: string, working: boolean): Failure {
  const errors = printed.split('\n').filter((line) => !WARNING.test(line));
  const printedError = working ? null : failureOf(agent, { text: errors.join('\n') });
  if (printedError?.kind === 'refused') return printedError;
  const cause = exit?.problem ?? `exit code ${exit?.exit_code ?? 'unknown'}`;
  const when = working ? 'without a result' : 'before it started work';
  return crashed(`${agent.title} ended ${when} (${cause}).\n${printed}`.trim());
}

/**
 * Detects a failure in a turn that ended normally without an answer. Some agents send errors as model text: as the last
 * chunk, or as the only text of a turn that did no work. Returns null if neither applies.
 */
export function failureInText(agent: AcpAgent, pieces: readonly string[], worked: boolean): Failure | null {
  const last = pieces.at(-1) ?? '';
  if (ERROR_TEXT.test(last)) return failureOf(agent, { text: last });
  if (worked) return null;
  const text = pieces.join('').trim();
  if (text === '') return crashed(`${agent.title} ended its turn with no work and no word.`);
  const failure = failureOf(agent, { text });
  return failure.kind === 'refused' ? failure : crashed(`${agent.title} did no work, and said: ${oneLine(text, 600)}`);
}

/** Makes a failure before the prompt a set-up refusal. It would recur on every attempt, so it must not use one up. */
export function asSetupRefusal(agent: AcpAgent, failure: Failure): Refused {
  if (failure.kind === 'refused') return failure;
  return setupFault(`${failure.message}\nCheck that ${agent.key} starts it as an ACP agent, then run again.`);
}

export function setupFault(message: string): Refused {
  return { kind: 'refused', refusal: { kind: 'setup', message } };
}

function faultInText(error: CliError): Fault | null {
  return /^Internal error\W*$/i.test(error.text) ? null : faultOf(error);
}

function failureOf(agent: AcpAgent, error: CliError): Failure {
  const outcome = outcomeOfError(agent, error);
  return outcome.kind === 'message' ? crashed(outcome.text) : outcome;
}

function crashed(message: string): Failure {
  return { kind: 'crashed', message };
}
