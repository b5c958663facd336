import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude } from '../../../../src/providers/agents/clis/claude/index.ts';
import { resetTime } from '../../../../src/providers/agents/clis/reset-time.ts';
import { recorded } from '../../../support/agents.ts';
import { SCENARIOS } from '../../../support/mock-model.ts';
import { scratchDir, writeFiles } from '../../../support/scratch.ts';

function read(...events: unknown[]) {
  const reader = claude.reader();
  for (const event of events) reader.read(event);
  return reader;
}

const [success] = recorded('success').slice(-1);
const failure = (api_error_status: number, result: string) => ({
  ...success,
  is_error: true,
  api_error_status,
  result,
});
const limitEvent = (status: string) => ({ type: 'rate_limit_event', rate_limit_info: { status, resetsAt: 1.9e9 } });

test.each([
  ['401', 'auth', 'not signed in'],
  ['credit', 'auth', 'Add credit'],
  ['limit', 'limit', 'The usage limit has been reached'],
  ['429', 'limit', 'Rate limit reached'],
  ['500', 'unavailable', 'Internal server error'],
])('the recorded %s is a refusal', (name, kind, words) => {
  expect(read(...recorded(name)).outcome).toEqual({
    kind: 'refused',
    refusal: { kind, message: expect.stringContaining(words) },
  });
});

test.each([
  [429, 'Server is temporarily limiting requests (not your usage limit)', { refusal: { kind: 'unavailable' } }],
  [429, "You've hit your limit · resets 4pm (Asia/Seoul)", { refusal: { retry_at: expect.stringMatching(/T07:00/) } }],
  [404, 'No such model', { refusal: { kind: 'setup' } }],
  [400, 'Prompt is too long', { kind: 'crashed', message: expect.stringContaining('Prompt is too long') }],
])('error %i: %s', (status, text, outcome) => {
  expect(read(failure(status, text)).outcome).toMatchObject(outcome);
});

const SPEND_LIMIT = `API Error: 400 ${SCENARIOS['spend-limit'][0].error.message}`;
const refusal = (kind: string, words: string) => ({ refusal: { kind, message: expect.stringContaining(words) } });

test.each([
  ['unknown', SPEND_LIMIT, { refusal: { kind: 'limit', retry_at: '2031-01-01T00:00:00.000Z' } }],
  ['unknown', SPEND_LIMIT.replace('API usage', 'workspace API usage'), { refusal: { kind: 'limit' } }],
  ['cloud_credential_error', 'AWS credentials expired or invalid', refusal('auth', 'Renew them')],
  ['account_on_hold', 'Your account is on hold', refusal('auth', 'cannot use its account (Your account is on hold)')],
  ['verification_required', 'API Error: Verify it.', refusal('auth', 'cannot use its account')],
  ['unknown', 'API Error: 400 A block is malformed', { kind: 'crashed' }],
  ['unknown', 'API Error: Connection error.', { refusal: { kind: 'unavailable' } }],
])('%s, headless and in its UI: %s', (error, text, outcome) => {
  const said = { type: 'assistant', error, message: { id: 'm', content: [] } };
  expect(read(said, failure(null, text)).outcome).toMatchObject(outcome);

  const folder = scratchDir();
  const news = claude.ui.listen({ folder });
  const hook = { hook_event_name: 'StopFailure', error, last_assistant_message: text };
  writeFiles(folder, { 'hooks.jsonl': `${JSON.stringify(hook)}\n` });
  expect(news()).toMatchObject([{ outcome }]);
});

test('the reset time of a limit event is used', () => {
  const outcome = read(limitEvent('rejected'), failure(429, 'Limit')).outcome;
  expect(outcome).toMatchObject({ refusal: { retry_at: '2030-03-17T17:46:40.000Z' } });
});

test('a warning, or a limit that the model or a file speaks of, is no refusal', () => {
  const text = "You've hit your limit · resets 4pm. API Error: 401";
  const file = { type: 'user', message: { content: [{ type: 'tool_result', content: text, is_error: true }] } };
  const reader = read(limitEvent('allowed_warning'), file, null, { type: 'result' }, { ...success, result: text });
  expect(reader.outcome).toMatchObject({ kind: 'message', text });
});

test('cache tokens count as input, over every model', () => {
  const used = { inputTokens: 1, cacheReadInputTokens: 20, cacheCreationInputTokens: 300, outputTokens: 4 };
  const usage = read({ ...success, modelUsage: { big: used, small: used } }).spend().usage;
  expect(usage).toMatchObject({ input_tokens: 642, output_tokens: 8 });
});

const START = new Date('2027-01-05T12:00:00Z');
const message = (id: string, output_tokens: number, timestamp = START) => ({
  type: 'assistant',
  timestamp,
  message: { id, usage: { input_tokens: 1, cache_read_input_tokens: 99, output_tokens } },
});
const total = { type: 'cost-state', totalCostUSD: 0.5, modelUsage: { big: { inputTokens: 900, outputTokens: 90 } } };
const later = { ...total, totalCostUSD: 0.75, modelUsage: { big: { inputTokens: 1000, outputTokens: 93 } } };

test.each([
  ['counts each message once', [message('a', 1), message('a', 7), message('b', 3)], [200, 10, 0, 1]],
  ['prefers the total', [message('a', 7), total, total], [900, 90, 0.5, 0]],
  ['drops a total that is out of date', [message('a', 1), total, message('b', 7)], [200, 8, 0, 1]],
  ['takes off an earlier total', [message('a', 7, new Date(0)), total, message('b', 3), later], [100, 3, 0.25, 0]],
  ['leaves out an earlier conversation', [message('a', 7, new Date(0)), message('b', 3), total], [100, 3, 0, 1]],
])('reading a transcript %s', (_, entries, expected) => {
  const home = scratchDir();
  writeFiles(home, { 'projects/p/t.jsonl': `${entries.map((entry) => JSON.stringify(entry)).join('\n')}\n{"torn` });
  const { usage } = claude.record('t', { CLAUDE_CONFIG_DIR: home }, START)();
  expect([usage.input_tokens, usage.output_tokens, usage.cost_usd, usage.unpriced]).toEqual(expected);
});

test.each(['link', 'folder', 'gone'])('a transcript that is missing or lies elsewhere is not read: %s', (id) => {
  const home = scratchDir();
  writeFiles(home, { 'other.jsonl': JSON.stringify(total), 'projects/p/folder.jsonl/x': '' });
  symlinkSync(join(home, 'other.jsonl'), join(home, 'projects/p/link.jsonl'));
  expect(claude.record(id, { CLAUDE_CONFIG_DIR: home }, START)()).toBeNull();
});

// A Friday, two days before the clocks go forward in America.
const NOW = new Date('2027-03-12T12:00:20Z');

test.each([
  ['Your limit will reset at 9am (America/Chicago).', '2027-03-12T15:00:00.000Z'],
  ['resets 12:50am (America/Los_Angeles)', '2027-03-13T08:50:00.000Z'],
  ['resets 5pm (Asia/Kolkata)', '2027-03-13T11:30:00.000Z'],
  ['resets 12pm (UTC)', '2027-03-12T12:00:00.000Z'],
  ['resets Mon 12:00am (America/New_York)', '2027-03-15T04:00:00.000Z'],
  ['resets Mar 18, 6am (Europe/Kiev)', '2027-03-18T04:00:00.000Z'],
  ['usage limit reached|1762560000', '2025-11-08T00:00:00.000Z'],
  ['Try again in 4 days 20 hours 9 minutes.', '2027-03-17T08:09:20.000Z'],
  ['Your quota will reset after 1h2m3s.', '2027-03-12T13:02:23.000Z'],
  ['Please retry in 1.5s.', '2027-03-12T12:00:21.500Z'],
  ['or try again at Jul 5th, 2027 8:19 PM (UTC)', '2027-07-05T20:19:00.000Z'],
  ['You will regain access on 2031-01-01 at 00:00 UTC.', '2031-01-01T00:00:00.000Z'],
  ['You will regain access on 2031-13-01 at 00:00 UTC.', undefined],
  ['resets Mar 11, 6am (UTC)', undefined],
  ['resets 4pm (Middle/Earth)', undefined],
  ['continuing automatically when it resets', undefined],
])('the reset time in "%s"', (text, expected) => {
  expect(resetTime(text, NOW)?.toISOString()).toBe(expected);
});

test('a reset time with no zone is local', () => {
  expect(resetTime('5-hour limit reached ∙ resets 2am', NOW).getHours()).toBe(2);
});
