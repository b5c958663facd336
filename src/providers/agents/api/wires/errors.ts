/** Normalises the errors of both SDKs and the error bodies that servers send. */
import * as z from 'zod';
import { messageOf } from '../../../../state/model/common/errors.ts';

const TOO_LONG =
  /prompt is too long|input is too long|context[ _](length|window|size|limit)|maximum context|input token count.{0,40}exceeds/i;
/** A 429 for a single request that exceeds the account's per-minute limit. Waiting does not help. */
const ABOVE_RATE = /request too large/i;
const SPEND_LIMIT = /reached your .{0,40}usage limits?|spend_limit_reached/i;
const NO_CREDIT = /credit balance/i;
/** An error in mid-stream comes after a 200, so its type stands in for the status. */
const STATUS_OF: Record<string, number> = {
  invalid_request_error: 400,
  invalid_prompt: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  rate_limit_exceeded: 429,
};

const word = z.string().catch('');
const detailSchema = z.object({
  message: word,
  detail: word,
  type: word,
  code: z.union([z.string(), z.number()]).catch(''),
  details: z.object({ error_code: word }).catch({ error_code: '' }),
});
const thrownSchema = z.object({
  status: z.number().catch(0),
  headers: z
    .custom<Headers>((value) => value instanceof Object && 'get' in value)
    .optional()
    .catch(undefined),
  error: z.unknown().optional(),
});

export interface ApiError {
  /** The HTTP status, or zero if the server gave none. */
  status: number;
  code: string;
  text: string;
  headers?: Headers;
}

/** The server silently dropped part of the conversation. The message says how to fix that. */
export class TruncatedError extends Error {}

export function readError(error: unknown): ApiError {
  const { status = 0, headers, error: body } = thrownSchema.safeParse(error).data ?? {};
  const read = readBody(status, body ?? error);
  // For a failed connection the SDKs say only "Connection error."
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause.message : '';
  return { ...read, headers, text: cause || read.text || messageOf(error) };
}

export function readBody(status: number, body: unknown): ApiError {
  const { message, detail, type, code, details } = detailSchema.parse(errorIn(body));
  const named = /^[45]\d\d$/.test(String(code)) ? Number(code) : (STATUS_OF[code] ?? STATUS_OF[type]);
  return { status: status || named || 0, code: details.error_code || String(code) || type, text: message || detail };
}

/** Extracts the error from a body. It may be the body itself, a string, under `error`, or the first item of a list. */
export function errorIn(body: unknown): object {
  if (Array.isArray(body)) return errorIn(body[0]);
  if (typeof body === 'string') return { message: body };
  if (typeof body !== 'object' || body === null) return {};
  if (!('error' in body) || !body.error) return body;
  // If there is also a `message`, a string under `error` is only the name of the status.
  return typeof body.error === 'string' && 'message' in body ? body : errorIn(body.error);
}

/** Whether the conversation exceeds what the model or the account allows in one request. */
export function isTooLong({ status, code, text }: ApiError): boolean {
  if (code === 'context_length_exceeded' || status === 413) return true;
  return status === 429 ? ABOVE_RATE.test(text) : [0, 400, 422].includes(status) && TOO_LONG.test(text);
}

export function isSpendLimit({ code, text }: ApiError): boolean {
  return SPEND_LIMIT.test(code) || SPEND_LIMIT.test(text);
}

export function isOutOfCredit({ status, code, text }: ApiError): boolean {
  return status === 402 || code === 'insufficient_quota' || (status === 400 && NO_CREDIT.test(text));
}
