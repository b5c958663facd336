/** A loopback server that sends exactly what a test tells it to, for what the mock model never sends. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { agents } from './agents.ts';

/** The events of a stream, or a plain response. */
type Reply = object[] | { status: number; body: unknown; headers?: object };

export async function serve(answer: (request) => Reply) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming);
    const body = raw.startsWith('{') ? JSON.parse(raw) : raw;
    const request = { path: incoming.url, headers: incoming.headers, body };
    requests.push(request);
    const reply = answer(request);
    if (Array.isArray(reply)) {
      const events = reply.map(
        (each) => `${each.type ? `event: ${each.type}\n` : ''}data: ${JSON.stringify(each)}\n\n`,
      );
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
    } else {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

/** Each reply in turn, and the last for ever. */
export function inOrder(...replies: Reply[]) {
  return () => (replies.length > 1 ? replies.shift() : replies[0]);
}

export async function scriptedRig(provider: string, options: object, answer, files = {}, hooks = {}) {
  const { url, requests } = await serve(answer);
  const settings = { provider, [provider]: { base_url: url, api_key_env: 'NO_SUCH_KEY', ...options } };
  return { ...agents(settings, files, hooks), requests };
}

export async function workWith(provider: string, options: object, ...replies: Reply[]) {
  const rig = await scriptedRig(provider, options, inOrder(...replies));
  return { ...rig, result: await rig.work() };
}

export const chatReply = (delta: object, usage?: object) => [{ choices: [{ delta, finish_reason: 'stop' }], usage }];

export const chatCall = (name: string, args: object, usage?: object) =>
  chatReply({ tool_calls: [{ index: 0, id: 'call', function: { name, arguments: JSON.stringify(args) } }] }, usage);
