import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codex } from '../../../../src/providers/agents/clis/codex/index.ts';
import { outcomeOfError } from '../../../../src/providers/agents/clis/errors.ts';
import { scratchDir, writeFiles } from '../../../support/scratch.ts';
import { ID } from '../../dialects.ts';

const today = new Date().toLocaleDateString('sv').replaceAll('-', '/');
const rollout = (id: string) => `sessions/${today}/rollout-2027-01-05T12-00-00-${id}.jsonl`;
const lines = (timestamp: Date, ...payloads: object[]) =>
  payloads.map((payload) => `${JSON.stringify({ timestamp, payload })}\n`).join('');
const turn = (prompt: string, ending: object) =>
  lines(new Date(), { type: 'task_started' }, { text: prompt }, { type: 'task_complete', ...ending });
const total = (input_tokens: number) => ({ info: { total_token_usage: { input_tokens, output_tokens: 1 } } });

test('in its UI, only the conversation that got our prompt is followed', () => {
  const home = scratchDir();
  const news = codex.ui.listen({ conversation: null, promptFile: '/ours/prompt.md', env: { CODEX_HOME: home } });
  writeFiles(home, { [rollout(ID.replaceAll('1', '0'))]: turn('/theirs/prompt.md', { last_agent_message: 'No' }) });
  expect(news()).toEqual([]);
  writeFiles(home, { [rollout(ID)]: turn('Read /ours/prompt.md', { last_agent_message: 'Yes' }) });
  expect(news().at(-1)).toMatchObject({ kind: 'ended', conversation: ID, outcome: { text: 'Yes' } });
});

test('the earlier turns of a continued conversation are not news', () => {
  const home = scratchDir();
  writeFiles(home, { [rollout(ID)]: turn('First', { last_agent_message: 'Done' }) });
  const news = codex.ui.listen({ conversation: ID, promptFile: null, env: { CODEX_HOME: home } });
  expect(news()).toEqual([]);
  appendFileSync(join(home, rollout(ID)), turn('Second', { error: { message: 'unexpected status 401' } }));
  expect(news().at(-1)).toMatchObject({ outcome: { refusal: { kind: 'auth' } } });
});

test('nor are their tokens counted again', () => {
  const [home, now] = [scratchDir(), new Date()];
  writeFiles(home, { [rollout(ID)]: lines(new Date(0), total(300)) + lines(now, { model: 'm' }, total(450)) });
  expect(codex.record(ID, { CODEX_HOME: home }, now)()).toMatchObject({ model: 'm', usage: { input_tokens: 150 } });
});

test.each([
  ['You’ve hit your usage limit. Visit the site to purchase more credits or try again later.', 'limit'],
  ['exceeded retry limit, last status: 429 Too Many Requests', 'limit'],
  ['Your workspace is out of credits. Add credits to continue.', 'auth'],
  ['Quota exceeded. Check your plan and billing details.', 'auth'],
  ['Missing environment variable: `MY_KEY`.', 'auth'],
  ['Selected model is at capacity. Please try a different model.', 'unavailable'],
  ['We’re currently experiencing high demand, which may cause temporary errors.', 'unavailable'],
  ['stream disconnected before completion: error sending request', 'unavailable'],
  ["Codex ran out of room in the model's context window.", undefined],
])('the error "%s"', (text, kind) => {
  expect(outcomeOfError(codex, { text }).refusal?.kind).toBe(kind);
});
