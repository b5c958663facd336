import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIS } from '../../../../src/providers/agents/clis/index.ts';
import { Meter } from '../../../../src/providers/agents/clis/meter.ts';
import { spendOf } from '../../../../src/providers/agents/clis/spend.ts';
import { scratchDir, writeFiles } from '../../../support/scratch.ts';
import { ID } from '../../dialects.ts';

const [EARLIER, START] = [new Date(0), new Date('2027-01-05T12:00:00Z')];
const lines = (...entries: object[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
const today = new Date().toLocaleDateString('sv').replaceAll('-', '/');
const rollout = (id: string, day = today) => `.codex/sessions/${day}/rollout-2027-01-05T12-00-00-${id}.jsonl`;
const subagentOf = (session_id: string, id: string) => ({
  type: 'session_meta',
  payload: { id, session_id, source: { subagent: {} } },
});

/** In each CLI's words, a call with 100 tokens in, of which 40 were cached, and 7 out. */
const RECORDS = {
  claudecode: {
    own: `.claude/projects/p/${ID}.jsonl`,
    subagent: `.claude/projects/p/${ID}/subagents/agent-a.jsonl`,
    call: (id, timestamp) => ({
      ...{ type: 'assistant', timestamp },
      message: {
        ...{ id, model: 'm' },
        usage: { input_tokens: 50, cache_read_input_tokens: 40, cache_creation_input_tokens: 10, output_tokens: 7 },
      },
    }),
  },
  codex: {
    own: rollout(ID),
    subagent: rollout('child'),
    head: [subagentOf(ID, 'child')],
    call: (response_id, timestamp) => ({
      timestamp,
      payload: {
        ...{ response_id, model: 'm' },
        usage: { input_tokens: 100, cached_input_tokens: 40, cache_write_input_tokens: 10, output_tokens: 7 },
      },
    }),
  },
  copilot: {
    own: `.copilot/session-state/${ID}/events.jsonl`,
    call: (id, timestamp) => ({
      ...{ type: 'session.usage_record', id, timestamp },
      data: { usage: { model: 'm', inputTokens: 100, cacheReadTokens: 40, cacheWriteTokens: 10, outputTokens: 7 } },
    }),
  },
  gemini: {
    own: `.gemini/tmp/p/chats/session-2027-01-05T12-00-${ID.slice(0, 8)}.jsonl`,
    subagent: `.gemini/tmp/p/chats/${ID}/child.jsonl`,
    call: (id, timestamp) => ({
      ...{ type: 'gemini', id, timestamp, model: 'm' },
      tokens: { input: 100, cached: 40, output: 2, thoughts: 5, total: 107 },
    }),
  },
};

test.each(Object.keys(RECORDS))("%s's record gives each new call once, its subagents' too", (name) => {
  const { own, subagent = own, head = [], call } = RECORDS[name];
  const HOME = scratchDir();
  const append = (path: string, text: string) => {
    mkdirSync(join(HOME, path, '..'), { recursive: true });
    appendFileSync(join(HOME, path), text);
  };
  const read = CLIS[name].record(ID, { HOME }, START);
  expect(read()).toBeNull();

  const torn = lines(call('b', START));
  const whole = `${lines(call('old', EARLIER), call('a', START), call('a', START))}not JSON\n`;
  append(own, whole + torn.slice(0, 20));
  expect(read().usage.input_tokens).toBe(100);

  // What has been read is not read again: here it would add a call.
  writeFileSync(join(HOME, own), whole.replace('"a"', '"z"') + torn);
  append(subagent, lines(...head, call('a', START), call('c', START)));
  expect(read()).toEqual({
    usage: { input_tokens: 300, output_tokens: 21, cost_usd: 0, unpriced: 1 },
    model: 'm',
    cached_tokens: 120,
    cache_write_tokens: name === 'gemini' ? undefined : 30,
  });
});

test.each(Object.keys(RECORDS))("a pipe in place of %s's record is not opened", (name) => {
  const HOME = scratchDir();
  const path = join(HOME, RECORDS[name].own);
  mkdirSync(join(path, '..'), { recursive: true });
  execFileSync('mkfifo', [path]);
  expect(CLIS[name].record(ID, { HOME }, START)()).toBeNull();
});

test("Codex's subagents of an earlier day count, and those of another conversation do not", () => {
  const HOME = scratchDir();
  const { call } = RECORDS.codex;
  writeFiles(HOME, {
    [rollout(ID, '2020/01/01')]: lines(call('a', START)),
    [rollout('child', '2020/01/02')]: lines(subagentOf(ID, 'child'), call('b', EARLIER), call('c', START)),
    [rollout('stranger')]: lines(subagentOf('other', 'stranger'), call('d', START)),
  });
  expect(CLIS.codex.record(ID, { HOME }, START)().usage.input_tokens).toBe(200);
});

test("Gemini's result counts its thinking as output", () => {
  const reader = CLIS.gemini.reader();
  const models = { m: { input_tokens: 100, output_tokens: 7, total_tokens: 407 } };
  reader.read({ type: 'result', status: 'success', stats: { models } });
  expect(reader.spend().usage).toMatchObject({ input_tokens: 100, output_tokens: 307 });
});

const message = (id: string, model: string, input_tokens: number) => ({
  type: 'assistant',
  message: { id, model, content: [], usage: { input_tokens, output_tokens: 1 } },
});

test("Claude Code's stream gives a message's output after it, and is named after the model that did most", () => {
  const reader = CLIS.claudecode.reader();
  const delta = {
    type: 'stream_event',
    api_message_id: 'a',
    event: { type: 'message_delta', usage: { output_tokens: 50 } },
  };
  const first = message('a', 'big', 100);
  for (const event of [first, delta, first, message('b', 'small', 200), message('c', 'big', 100)]) reader.read(event);
  expect(reader.spend()).toMatchObject({ model: 'big', usage: { input_tokens: 400, output_tokens: 52 } });
});

function metered(continued = false) {
  const state = { recorded: null, told: [] };
  const onSpend = (spend) => state.told.push(spend.usage.input_tokens);
  const meter = new Meter({ record: () => () => state.recorded, env: {}, model: '', onSpend });
  const reader = CLIS.claudecode.reader(continued);
  meter.addStream(reader);
  meter.addConversation(ID);
  const hear = (event: object) => {
    reader.read(event);
    meter.report();
  };
  return { state, meter, hear };
}
const result = (inputTokens: number) => ({
  ...{ type: 'result', subtype: 'success', is_error: false, total_cost_usd: 0.5 },
  modelUsage: { m: { inputTokens } },
});

test('a total is passed on only when it has grown, and never falls', () => {
  const { state, meter, hear } = metered();
  for (const event of [{}, message('a', 'm', 100), message('a', 'm', 100), message('b', 'm', 100), result(0)])
    hear(event);
  expect(state.told).toEqual([100, 200]);
  expect(meter.final().usage).toEqual({ input_tokens: 200, output_tokens: 2, cost_usd: 0, unpriced: 1 });
});

test("a continued conversation leaves out the stream's total, and takes its price from the record", () => {
  const { state, meter, hear } = metered(true);
  for (const event of [message('a', 'm', 100), result(9000)]) hear(event);
  state.recorded = spendOf({ input: 100, cached: 0, written: 0, output: 1 }, 0.25);
  expect(meter.final().usage).toEqual({ input_tokens: 100, output_tokens: 1, cost_usd: 0.25, unpriced: 0 });
  expect(state.told).toEqual([100]);
});
