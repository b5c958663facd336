import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { codeOf, messageOf } from '../../state/model/errors.ts';
import { formatDuration } from '../../state/model/text.ts';
import type { Post } from './formats.ts';
import { lookupUntil } from './lookup.ts';

const PATIENCE_MS = 10_000;

/** `problem` never holds the address, which is a secret. */
export type Delivery =
  { delivered: true } | { delivered: false; problem: string; transient: boolean; retry_after_ms?: number };

/** One try, which follows no redirect. It never rejects, since a notification must not end a run. */
export function send(post: Post, signal?: AbortSignal): Promise<Delivery> {
  return exchange(post, signal).catch((error: unknown) => {
    const cause = error instanceof URIError ? 'write a % in its user or password as %25' : codeOf(error);
    return { delivered: false, problem: `no request could be made${cause ? ` (${cause})` : ''}`, transient: false };
  });
}

/** Not `fetch`, whose half-made connection outlives an abort and delays the exit. */
function exchange({ url, headers, body }: Post, signal?: AbortSignal): Promise<Delivery> {
  return new Promise((resolve) => {
    const request = new URL(url).protocol === 'https:' ? secureRequest : plainRequest;
    const settled = new AbortController();
    const outgoing = request(url, {
      method: 'POST',
      headers,
      signal,
      agent: false,
      lookup: lookupUntil(settled.signal),
    });
    const settle = (delivery: Delivery): void => {
      clearTimeout(limit);
      resolve(delivery);
      outgoing.destroy();
      settled.abort();
    };
    const fail = (problem: string): void => settle({ delivered: false, problem, transient: true });
    const limit = setTimeout(() => fail(`no answer in ${formatDuration(PATIENCE_MS)}`), PATIENCE_MS);
    outgoing.on('error', (error) => fail(signal?.aborted ? 'no answer in time' : (codeOf(error) ?? messageOf(error))));
    outgoing.on('response', ({ statusCode: status = 0, headers: answer }) => {
      const transient = status === 408 || status === 429 || status >= 500;
      const retry_after_ms = Number(answer['retry-after']) * 1000 || undefined;
      if (status >= 200 && status < 300) settle({ delivered: true });
      else settle({ delivered: false, problem: `it answered ${status}`, transient, retry_after_ms });
    });
    outgoing.end(body);
  });
}
