import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { anthropicWire } from '../../../../src/providers/agents/api/wires/anthropic.ts';
import { directFetch } from '../../../../src/providers/http/client.ts';
import { serve } from '../../../support/scripted-api.ts';

const VENDOR = 'https://api.anthropic.com';
const ENDED = [{ type: 'message_delta', delta: { stop_reason: 'end_turn' } }];
const rejected = (message: string, status = 400) => ({ status, body: { error: { message } } });

/** Asks twice, and gives the `max_tokens` of each request, or `lookup` for one to the Models API. */
async function askTwice({ vendor = false, published = null, limit, complaint = (_sent: number) => '' }) {
  const { url, requests } = await serve(({ body }) => {
    if (!body) return published ? { status: 200, body: { max_tokens: published } } : rejected('No such path', 404);
    return body.max_tokens > limit ? rejected(complaint(body.max_tokens)) : ENDED;
  });
  const fetch = (address, init) => directFetch(url + new URL(address).pathname, init);
  const wire = anthropicWire({ baseURL: vendor ? VENDOR : url, apiKey: 'made-up', fetch });
  const request = { model: randomUUID(), system: 's', prompt: 'p', tools: [], exchanges: [] };
  for (const _ of [1, 2]) await wire.stream(request, {}, () => {}, new AbortController().signal);
  return requests.map(({ body }) => (body ? body.max_tokens : 'lookup'));
}

const named = (sent) => `max_tokens: ${sent} > 16000, which is the maximum allowed number of output tokens for it`;
const vague = () => 'max_tokens is too large';

test.each([
  [
    "Anthropic's server is asked once",
    { vendor: true, published: 300_000, limit: 300_000 },
    ['lookup', 300_000, 300_000],
  ],
  ['a lookup that fails is not repeated', { vendor: true, limit: 128_000 }, ['lookup', 128_000, 128_000]],
  ['a gateway that takes the guess is asked nothing', { limit: 128_000 }, [128_000, 128_000]],
  ['a limit that an error names is kept', { limit: 16_000, complaint: named }, [128_000, 16_000, 16_000]],
  [
    'after a vague error, the Models API is asked',
    { limit: 20_000, published: 20_000, complaint: vague },
    [128_000, 'lookup', 20_000, 20_000],
  ],
  [
    'and without one, the guess is lowered',
    { limit: 32_000, complaint: vague },
    [128_000, 'lookup', 64_000, 32_000, 32_000],
  ],
  [
    'a reply gets what room the context has left, for that request only',
    {
      limit: 50_000,
      complaint: (sent) => `input length and max_tokens exceed context limit: 150000 + ${sent} > 200000`,
    },
    [128_000, 50_000, 128_000, 50_000],
  ],
])('%s', async (_, server, sent) => {
  expect(await askTwice(server)).toEqual(sent);
});

test('a server that takes no size has its error shown', async () => {
  await expect(askTwice({ limit: 1, complaint: vague })).rejects.toThrow('max_tokens is too large');
});
