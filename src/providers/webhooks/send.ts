import { execFile } from 'node:child_process';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import { codeOf, messageOf } from '../../state/model/common/errors.ts';
import { formatDuration } from '../../state/model/common/text.ts';
import type { Post } from './formats.ts';

const TIMEOUT_MS = 10_000;

/** `problem` never holds the address, which is a secret. */
export type Delivery =
  { delivered: true } | { delivered: false; problem: string; transient: boolean; retry_after_ms?: number };

/** Sends once, following no redirect. Never rejects, since a failed notification must not end a run. */
export function send(post: Post, signal?: AbortSignal): Promise<Delivery> {
  return exchange(post, signal).catch((error: unknown) => {
    const cause = error instanceof URIError ? 'write a % in its user or password as %25' : codeOf(error);
    return { delivered: false, problem: `no request could be made${cause ? ` (${cause})` : ''}`, transient: false };
  });
}

async function exchange({ url, headers, body }: Post, signal?: AbortSignal): Promise<Delivery> {
  const address = new URL(url);
  const content = { headers: headersFor(address, headers), body };
  const { post } = await import('../http/client.ts');
  const settled = new AbortController();
  const over = signal ? AbortSignal.any([signal, settled.signal]) : settled.signal;
  const limit = setTimeout(() => settled.abort(), TIMEOUT_MS);
  try {
    over.throwIfAborted();
    const { statusCode: status, headers: answer } = await post(address, content, {
      signal: over,
      lookup: cancellableLookup(over),
    });
    if (status >= 200 && status < 300) return { delivered: true };
    const transient = status === 408 || status === 429 || status >= 500;
    const retry_after_ms = Number(answer['retry-after']) * 1000 || undefined;
    return { delivered: false, problem: `it answered ${status}`, transient, retry_after_ms };
  } catch (error) {
    const late = signal?.aborted ? 'no answer in time' : `no answer in ${formatDuration(TIMEOUT_MS)}`;
    return { delivered: false, problem: over.aborted ? late : messageOf(error), transient: true };
  } finally {
    clearTimeout(limit);
    settled.abort();
  }
}

/** Adds basic auth from the URL's user and password. Throws for an invalid header, which a retry would not fix. */
function headersFor({ username, password }: URL, given: Record<string, string>): Record<string, string> {
  for (const [name, value] of Object.entries(given)) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  }
  const authorized = Object.keys(given).some((name) => name.toLowerCase() === 'authorization');
  if (authorized || !(username || password)) return given;
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`));
  return { ...given, Authorization: `Basic ${login.toString('base64')}` };
}

const LOOKUP_SCRIPT = `require('node:dns').lookup(process.argv[1], { all: true }, (error, found) =>
  console.log(error ? error.code : found.map(({ address }) => address).join(' ')))`;

/**
 * Resolves names in a child process that `signal` kills. An in-process lookup cannot be cancelled, so a hung resolver
 * would keep cloop from exiting.
 */
function cancellableLookup(signal: AbortSignal): LookupFunction {
  return (hostname, { all }, answer) => {
    execFile(process.execPath, ['-e', LOOKUP_SCRIPT, '--', hostname], { signal }, (error, stdout) => {
      const words = stdout.trim().split(' ');
      const found = words.filter((word) => isIP(word)).map((address) => ({ address, family: isIP(address) }));
      if (!found[0]) answer(new Error(`its name could not be resolved (${error?.code ?? words[0]})`), []);
      else if (all) answer(null, found);
      else answer(null, found[0].address, found[0].family);
    });
  };
}
