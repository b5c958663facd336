import { describe, expect, test } from 'vitest';
import { processIdentity } from '../../../../src/providers/process/identity.ts';
import { apiRig, call, WIRES } from '../../../support/apis.ts';
import { SCENARIOS } from '../../../support/mock-model.ts';
import { waitFor } from '../../../support/wait.ts';

const [ANTHROPIC] = WIRES;
const DONE = { say: 'All set.\nTASK_DONE' };
const writing = (path: string) => call('write', { path, content: 'hello\n' });
const failure = (words: string) => ({ claim: { kind: 'failed', summary: expect.stringContaining(words) } });
const briefly = (status: number, headers: object) => [{ error: { ...SCENARIOS[status][0].error, headers } }];

/** Plays one step for each request, whatever the conversation holds. */
function inTurn(...steps) {
  let next = 0;
  return () => [steps[Math.min(next++, steps.length - 1)]];
}

describe.each(WIRES)('$name', (wire) => {
  test('it edits files and runs commands, in view', async () => {
    const rig = await apiRig(
      wire,
      [
        { think: 'One file.', say: 'Creating it.', ...writing('src/a.txt') },
        call('edit', { path: 'src/a.txt', old_text: 'hello', new_text: 'goodbye' }),
        call('shell', { command: 'tr a-z A-Z < src/a.txt; exit 3' }),
        DONE,
      ],
      { worker: { model: 'big' } },
    );
    const { result, activity } = rig.start();
    expect(await result).toEqual({
      ending: { kind: 'message', text: DONE.say, denied_tools: [] },
      usage: { input_tokens: 4000, output_tokens: 200, cost_usd: 0, unpriced: 1 },
      exit_code: 0,
      model: 'big',
      cached_tokens: 0,
    });
    expect(rig.read('src/a.txt')).toBe('goodbye\n');
    expect(rig.results().at(-1)).toBe('GOODBYE\n[Exit code 3]');
    expect(activity).toContain('edit src/a.txt');
    expect((await rig.log()).text).toMatch(
      /Creating it\.\s+● write src\/a\.txt[\s\S]*GOODBYE\s+\[Exit code 3\]\s+All set/,
    );
  });

  test.each([
    ['a wrong key', '401', { kind: 'auth' }],
    ['a long limit', 'limit', { kind: 'limit', retry_at: expect.any(String) }],
    ['a server error', briefly(500, { 'retry-after-ms': '1' }), { kind: 'unavailable' }],
    ['a stream that always breaks', [{ say: 'Half', stream: 'drop' }], { kind: 'unavailable' }],
  ])('%s is a refusal', async (_, scenario, refusal) => {
    expect((await (await apiRig(wire, scenario)).work()).ending).toMatchObject({ kind: 'refused', refusal });
  });

  test('a short limit and a broken stream are ridden out', async () => {
    const [limited] = briefly(429, { 'retry-after': '0.05' });
    const rig = await apiRig(wire, inTurn(limited, { ...writing('lost'), stream: 'drop' }, writing('kept'), DONE));
    expect((await rig.work()).ending.kind).toBe('message');
    expect([rig.has('lost'), rig.has('kept')]).toEqual([false, true]);
  });

  test('a call in a reply that was cut off is not run', async () => {
    const rig = await apiRig(wire, inTurn({ ...writing('half'), truncated: true }, DONE));
    expect((await rig.work()).ending.kind).toBe('message');
    expect(rig.has('half')).toBe(false);
    expect(rig.requests[1].prompt).toContain('cut off');
    expect(rig.sent(1)).not.toContain('half');
  });

  test.each([
    ['is always cut off', { say: 'TASK_DONE', truncated: true }, 'token limit'],
    ['declines', { say: 'Not that.', declined: true }, 'Not that.'],
  ])('a model that %s fails the attempt', async (_, step, words) => {
    expect((await (await apiRig(wire, [step])).work()).ending).toMatchObject(failure(words));
  });
});

test('each request extends the last, with its signed thinking, and is marked for the cache', async () => {
  const rig = await apiRig(ANTHROPIC, [{ think: 'Hmm.', ...writing('a') }, writing('b'), DONE]);
  await rig.work();
  const unmarked = (messages) =>
    JSON.stringify(messages, (key, value) => (key === 'cache_control' ? undefined : value));
  const [, second, third] = rig.requests.map(({ body }) => body.messages);
  expect(unmarked(third.slice(0, second.length))).toBe(unmarked(second));
  expect(third[1].content[0]).toEqual({ type: 'thinking', thinking: 'Hmm.', signature: 'bW9jaw==' });
  expect(third.map(({ content }) => 'cache_control' in content.at(-1))).toEqual([false, false, true, false, true]);
});

test('it is warned of its last turn, and stopped after it', async () => {
  const rig = await apiRig(ANTHROPIC, ['a', 'b', 'c'].map(writing), { worker: { max_turns: 3 } });
  expect((await rig.work()).ending).toMatchObject(failure('worker.max_turns'));
  expect(rig.requests.map(({ prompt }) => prompt.includes('your last'))).toEqual([false, false, true]);
  expect(rig.has('c')).toBe(false);
});

test('a long task stays within the context, and keeps the task and its latest results', async () => {
  const reads = Array.from({ length: 20 }, (_, index) => call('read', { path: 'long.txt', from_line: 1 + index * 50 }));
  const files = { 'long.txt': Array.from({ length: 2000 }, (_, index) => `row ${index + 1} of the file\n`).join('') };
  const rig = await apiRig(ANTHROPIC, inTurn(...reads, DONE), { anthropic: { context_tokens: 6000 } }, files);
  expect((await rig.work()).ending.kind).toBe('message');
  expect(Math.max(...rig.requests.map((_, index) => rig.sent(index).length))).toBeLessThan(6000 * 4);
  for (const turn of reads.keys()) expect(rig.sent(turn + 1)).toContain(`row ${1 + turn * 50} of`);
  expect(rig.requests.at(-1).prompt).toMatch(/^Add the bucket\.[\s\S]*> read \{"path":"long.txt","from_line":1\}/);
});

test("it starts from a recap when the provider's context is smaller than it thought", async () => {
  const error = { status: 400, type: 'invalid_request_error', message: 'prompt is too long: 9 tokens > 8 maximum' };
  const rig = await apiRig(
    ANTHROPIC,
    inTurn(call('read', { path: 'a' }), { error }, DONE),
    {},
    { a: 'x\n'.repeat(999) },
  );
  expect((await rig.work()).ending.kind).toBe('message');
  expect(rig.requests[2].body.messages).toHaveLength(1);
  const hopeless = await apiRig(ANTHROPIC, [{ error }]);
  expect((await hopeless.work()).ending).toMatchObject({ refusal: { message: expect.stringContaining('no room') } });
});

test('stopping it ends its command, and its tokens still count', async () => {
  const rig = await apiRig(ANTHROPIC, [call('shell', { command: 'sleep 600 & echo $! > pid; echo $((6*7))up; wait' })]);
  const { result, stop } = rig.start();
  await rig.untilShown('42up');
  stop();
  expect(await result).toMatchObject({ ending: { kind: 'stopped' }, usage: { input_tokens: 1000 } });
  expect(processIdentity(Number(rig.read('pid')))).toBeNull();
});

test('it can be stopped in mid-reply', async () => {
  const rig = await apiRig(ANTHROPIC, 'hang');
  const { result, stop } = rig.start();
  await waitFor(() => rig.requests.length);
  stop();
  expect((await result).ending).toEqual({ kind: 'stopped' });
});

describe('permissions: ask', () => {
  const settings = { worker: { permissions: 'ask' } };

  test('with nobody to ask, it only reads', async () => {
    const steps = [call('read', { path: 'a' }), writing('b'), call('shell', { command: 'touch c' }), DONE];
    const rig = await apiRig(ANTHROPIC, steps, settings, { a: 'here' });
    expect((await rig.work()).ending).toMatchObject({ denied_tools: ['write', 'shell'] });
    expect(rig.results()[0]).toBe('1\there');
    expect([rig.has('b'), rig.has('c')]).toEqual([false, false]);
  });

  test('in the workbench, it waits for an answer in the pane', async () => {
    const rig = await apiRig(ANTHROPIC, [...['no', 'yes', 'all', 'unasked'].map(writing), DONE], settings, {}, true);
    const { result, waiting } = rig.start();
    for (const [index, answer] of ['n', 'y', 'a'].entries()) {
      await waitFor(() => waiting.length === index * 2 + 1);
      await rig.untilShown('+ hello');
      rig.type(`${answer}\r`);
    }
    expect((await result).ending).toMatchObject({ kind: 'message', denied_tools: [] });
    expect(['no', 'yes', 'all', 'unasked'].filter(rig.has)).toEqual(['yes', 'all', 'unasked']);
  });
});
