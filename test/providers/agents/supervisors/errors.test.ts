import { expect, test } from 'vitest';
import { chatCall, chatReply, scriptedRig, workWith } from '../../../support/scripted-api.ts';

const failure = (type: string, message: string, more = {}) => ({ type: 'error', error: { type, message, ...more } });
const refused = (kind: string, words: string) => ({ refusal: { kind, message: expect.stringContaining(words) } });
const SPEND_LIMIT =
  'You have reached your specified API usage limits. You will regain access on 2031-01-01 at 00:00 UTC.';
const TOO_LARGE = {
  status: 429,
  body: failure('tokens', 'Request too large for big on tokens per min (TPM): Limit 30000, Requested 34738.', {
    code: 'rate_limit_exceeded',
  }),
};

test.each([
  ['a spend limit', 'anthropic', 400, failure('invalid_request_error', SPEND_LIMIT), refused('limit', '2031-01-01')],
  [
    'a spend limit that has a code',
    'anthropic',
    429,
    failure('rate_limit_error', 'No more', { details: { error_code: 'enforced_spend_limit_reached' } }),
    refused('limit', 'spend limit'),
  ],
  ['a first request above the rate limit', 'openai', 429, TOO_LARGE.body, refused('setup', 'no room')],
  ['no quota', 'openai', 429, failure('insufficient_quota', 'None left'), refused('auth', 'no credit')],
  ['a list', 'openai', 400, [{ error: { code: 400, message: 'No signature' } }], refused('setup', '(No signature)')],
  ['a wrong key as a 400', 'openai', 400, [{ error: { message: 'API key not valid.' } }], refused('auth', 'API key')],
  ['a bare error', 'openai', 400, { object: 'error', message: 'Bad tools' }, refused('setup', '(Bad tools)')],
  ['a detail', 'openai', 422, { detail: [{ msg: 'Field required' }] }, refused('setup', 'Field required')],
  ['a text under error', 'ollama', 400, { error: 'no tools here' }, refused('setup', '(no tools here)')],
  ['a body that is not JSON', 'anthropic', 404, 'Nothing here', refused('setup', '(Nothing here)')],
])('%s is reported after one request', async (_, provider, status, body, ending) => {
  const { result, requests } = await workWith(provider, {}, { status, body });
  expect(result.ending).toMatchObject(ending);
  expect(requests).toHaveLength(1);
});

test.each([
  ['anthropic', failure('rate_limit_error', 'Slow down. Try again in 2 hours.')],
  ['openai', { error: { code: 429, message: 'Slow down. Try again in 2 hours.' } }],
  ['openai', [{ error: { code: 429, message: 'Slow down. Try again in 2 hours.' } }]],
])('%s: %j in mid-stream is a limit, with the reset time that it names', async (provider, event) => {
  const { result, requests } = await workWith(provider, {}, [event]);
  expect(result.ending).toMatchObject(refused('limit', 'Slow down'));
  expect((Date.parse(result.ending.refusal.retry_at) - Date.now()) / 3_600_000).toBeCloseTo(2, 1);
  expect(requests).toHaveLength(1);
});

test('a request above the rate limit is shortened until it fits, recap and all', async () => {
  let [reads, rejected] = [0, 0];
  const answer = ({ body }) => {
    if (reads++ < 4) return chatCall('read', { path: 'long.txt' });
    const fits = JSON.stringify(body).length < 15_000;
    rejected += fits ? 0 : 1;
    return fits ? chatReply({ content: 'Done.' }) : TOO_LARGE;
  };
  const rig = await scriptedRig('openai', {}, answer, { 'long.txt': 'a row of the file\n'.repeat(2000) });
  expect((await rig.work()).ending).toMatchObject({ text: 'Done.' });
  expect(rejected).toBeGreaterThan(1);
  const sizes = rig.requests.slice(4).map(({ body }) => JSON.stringify(body).length);
  expect(new Set(sizes).size).toBe(sizes.length);
});
