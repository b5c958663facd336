import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { endpointsOf } from '../../src/host/services/notify/endpoints.ts';
import { EventClassifier, notificationOf } from '../../src/host/services/notify/events.ts';
import { postFor } from '../../src/providers/webhooks/formats.ts';
import { WebhookQueue } from '../../src/providers/webhooks/queue.ts';
import { send } from '../../src/providers/webhooks/send.ts';
import { notifySchema } from '../../src/state/model/config/notify.ts';
import { receiver } from '../support/receiver.ts';
import { waitFor } from '../support/wait.ts';

const classifier = (text: string) => notificationOf({ root: '/a/api', goal: 'G' }, { event: 'end', text, entry: null });
const post = (key: string, text: string, more = {}) =>
  postFor({ key, url: '', secret: '', headers: {}, ...more }, classifier(text));
const variable = (name: string) => `\${${name}}`;

test('addresses come from the config or a variable, and a wrong one costs only itself', () => {
  const config = notifySchema.parse({
    slack_webhook: variable('UNSET'),
    discord_webhook: 'not-an-address',
    custom_webhook: 'http://127.0.0.1/overridden',
    headers: { Authorization: `Bearer ${variable('PASS')}` },
  });
  const found = endpointsOf(config, { PASS: 'opensesame', CLOOP_CUSTOM_WEBHOOK: 'http://127.0.0.1/a' });
  expect(found.endpoints).toMatchObject([
    { url: 'http://127.0.0.1/a', headers: { Authorization: 'Bearer opensesame' } },
  ]);
  expect(found.problems).toEqual([
    expect.stringContaining('names UNSET'),
    expect.stringContaining('no http(s) address'),
  ]);
  expect(found.secrets).toEqual(expect.arrayContaining(['opensesame', 'http://127.0.0.1/a']));
});

test('a variable needs no braces if it is all that is said, and any other dollar sign is text', () => {
  const headers = { Authorization: 'Bearer $TOKEN', Price: 'costs US$TOKEN', Key: '$ecret' };
  const config = notifySchema.parse({ slack_webhook: '$UNSET', custom_webhook: 'http://127.0.0.1/$TOKEN', headers });
  const found = endpointsOf(config, { TOKEN: 'opensesame' });
  expect(found.endpoints).toMatchObject([
    { url: 'http://127.0.0.1/$TOKEN', headers: { ...headers, Authorization: 'Bearer opensesame' } },
  ]);
  expect(found.problems).toEqual([expect.stringContaining('names UNSET')]);
  expect(found.secrets).toContain('opensesame');
});

test("a model's words mention nobody, and fit", () => {
  expect(JSON.parse(post('slack_webhook', '<!channel> & co').body).text).toContain('&lt;!channel&gt; &amp; co');
  const discord = JSON.parse(post('discord_webhook', `@everyone ${'*'.repeat(5000)}`).body);
  expect(discord.allowed_mentions).toEqual({ parse: [] });
  expect(discord.content.length).toBeLessThanOrEqual(2000);
});

test("a provider's limit is told once, until it has served again", () => {
  const run = new EventClassifier();
  const refused = { type: 'provider.refused', provider: 'codex' };
  const entries = [refused, refused, { type: 'step.ended', worker: 'codex', outcome: 'claimed' }, refused];
  expect(entries.map((entry) => run.eventsOf(entry))).toEqual([['limit'], [], [], ['limit']]);
  expect(run.eventsOf({ type: 'run.ended', kind: 'failed', message: '' })).toEqual(['failure', 'end']);
});

test('signed posts arrive in order, are tried again after a passing failure, and follow no redirect', async () => {
  const { url, got } = await receiver((count) => [503, 429, 200, 302][count - 1] ?? 500);
  const problems = [];
  const queue = new WebhookQueue((problem) => problems.push(problem));
  for (const text of ['é1', '2', '3']) queue.add(post('custom_webhook', text, { url, secret: 'key' }));
  await waitFor(() => problems.length === 2);
  expect(got.map(({ json }) => json.text)).toEqual(['é1', 'é1', 'é1', '2', '3', '3', '3']);
  expect(problems).toEqual(['it answered 302', 'it answered 500']);
  const [{ headers, body }] = got;
  expect(headers['x-hub-signature-256']).toBe(`sha256=${createHmac('sha256', 'key').update(body).digest('hex')}`);
});

test('a receiver is found by its name, and the search can be given up', async () => {
  const { url, got } = await receiver();
  const named = post('slack_webhook', 'Hello', { url: url.replace('127.0.0.1', 'localhost') });
  const patience = new AbortController();
  const abandoned = send(named, patience.signal);
  patience.abort();
  expect(await abandoned).toMatchObject({ problem: 'no answer in time' });
  expect(await send(named)).toEqual({ delivered: true });
  expect(got).toHaveLength(1);
});

test('an address that no request can be made from is a failed delivery', async () => {
  const { url } = await receiver();
  const delivery = await send(post('custom_webhook', 'Hello', { url: url.replace('//', '//me:100%@') }));
  expect(delivery).toEqual({ delivered: false, problem: expect.stringContaining('%25'), transient: false });
});
