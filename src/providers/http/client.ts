/** cloop's own HTTP requests. undici is slow to load, so import this file only when about to make one. */
import { type Dispatcher, request, type RequestInit as UndiciInit, fetch as undiciFetch } from 'undici';
import { codeOf, messageOf } from '../../state/model/common/errors.ts';
import { type ProxyServer, proxyFor } from './proxy.ts';
import { routeTo, type SocketOptions } from './route.ts';

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** Honours the proxy variables, and has no time limit but the signal. An error's message names the cause. */
export const proxiedFetch: Fetch = (url, init) => fetchThrough((to) => proxyFor(to, process.env), url, init);

/** Like `proxiedFetch`, but ignores the proxy variables. */
export const directFetch: Fetch = (url, init) => fetchThrough(() => null, url, init);

/**
 * A POST that honours the proxy variables but not fetch's browser rules: any port is allowed, and no redirect is
 * followed. The response's body is left unread, so abort the signal afterwards.
 */
export async function post(
  url: URL,
  content: { headers: Record<string, string>; body: string },
  options: SocketOptions,
): Promise<Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'>> {
  const proxy = proxyFor(url, process.env);
  const dispatcher = routeTo(url, proxy, options);
  try {
    const response = await request(url, { ...content, method: 'POST', signal: options.signal, dispatcher });
    response.body.on('error', () => {});
    return response;
  } catch (error) {
    // Prefer the error code: a message may contain the URL, and a webhook's URL is a secret.
    const cause = rootCause(error);
    throw failure(codeOf(cause) ?? messageOf(cause), proxy);
  }
}

async function fetchThrough(
  choose: (url: URL) => ProxyServer | null,
  input: string | URL | Request,
  init: RequestInit = {},
): Promise<Response> {
  const url = new URL(String(input));
  const proxy = choose(url);
  const dispatcher = routeTo(url, proxy, { signal: init.signal ?? undefined });
  try {
    // Cast, since Node's built-in fetch types come from a different version of undici.
    return (await undiciFetch(url, { ...(init as UndiciInit), dispatcher })) as unknown as Response;
  } catch (error) {
    init.signal?.throwIfAborted();
    const cause = rootCause(error);
    throw failure(messageOf(cause) || codeOf(cause) || 'no connection', proxy);
  }
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}

function failure(cause: string, proxy: ProxyServer | null): Error {
  return new Error(proxy ? `${cause}, through the proxy at ${proxy.hostname}:${proxy.port}` : cause);
}
