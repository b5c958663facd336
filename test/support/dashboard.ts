/** `cloop ui` on a free port of loopback, and plain HTTP to talk to it with. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { waitFor } from './wait.ts';

export async function dashboard(project, ...flags: string[]) {
  const process = project.start('ui', '--port', '0', '--no-browser', ...flags);
  const addresses = () => process.output().match(/^https?:\/\/\S+(?=\n)/gm) ?? [];
  const address = await waitFor(
    () => addresses()[0],
    () => `an address in:\n${process.output()}`,
  );
  return { process, address, addresses, origin: new URL(address).origin };
}

/** Unlike fetch, it sends the path and the headers exactly as given. */
function open(origin: string, path: string, { body, ...options }) {
  const request = (origin.startsWith('https:') ? https : http).request(origin, {
    path,
    method: body === undefined ? 'GET' : 'POST',
    agent: false,
    ...options,
  });
  request.end(typeof body === 'object' ? JSON.stringify(body) : body);
  return once(request, 'response').then(([response]) => response);
}

export async function ask(origin: string, path: string, options = {}) {
  const response = await open(origin, path, options);
  const body = await text(response);
  const json = response.headers['content-type']?.includes('json') && body ? JSON.parse(body) : undefined;
  return { status: response.statusCode, headers: response.headers, body, json };
}

/** Talks to the dashboard with these headers on every request. */
export function caller(origin: string, headers = {}, options = {}) {
  const call = (path: string, body?, more = {}) =>
    ask(origin, path, { ...options, body, headers: { ...headers, ...more } });

  async function listen() {
    const response = await open(origin, '/api/events', { ...options, headers });
    onTestFinished(() => void response.destroy());
    let received = '';
    response.setEncoding('utf8').on('data', (chunk) => (received += chunk));
    response.on('error', () => {});
    const events = () => [...received.matchAll(/^data: (.*)\n\n/gm)].map(([, data]) => JSON.parse(data));
    const until = (test) =>
      waitFor(
        () => events().find(test),
        () => `${test} among ${events().map(({ type }) => type)}`,
      );
    await until(({ type }) => type === 'view');
    return {
      events,
      until,
      id: events()[0].stream,
      pane: (request) => call(`/api/streams/${events()[0].stream}`, request),
      shows: (words: string) => until(({ frame }) => frame && JSON.stringify(frame.lines).includes(words)),
      ended: () => waitFor(() => response.closed || response.complete, 'the stream to end'),
    };
  }
  return { call, listen, send: (command, more?) => call('/api/commands', command, more) };
}

/** The header that the page sends, from the redirect that ended its sign-in. */
export const pageSecret = ({ headers }) => ({ 'x-cloop-session': headers.location?.split('#session=')[1] ?? '' });

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** A self-signed certificate for 127.0.0.1. */
export function certificate(dir: string, name = 'site') {
  const [cert, key] = [join(dir, `${name}.crt`), join(dir, `${name}.key`)];
  const kind = '-x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', ['req', ...kind.split(' '), '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key };
}
