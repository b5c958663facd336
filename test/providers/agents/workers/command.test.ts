import { expect, test } from 'vitest';
import { agents } from '../../../support/agents.ts';

const worker = (script: string) =>
  agents({ provider: 'command', command: { worker: ['./agent', 'two words'] } }, { agent: `#!/bin/sh\n${script}\n` });
const writing = (result: string, exit = 0) => worker(`cat >"$CLOOP_RESULT_FILE" <<'END'\n${result}\nEND\nexit ${exit}`);

test('it runs in a terminal in the workspace, with its variables and a 300 KB prompt', async () => {
  const rig = worker(`
    test -t 0 && test -t 1 && test ! -e "$CLOOP_RESULT_FILE" || exit 9
    cp "$CLOOP_PROMPT_FILE" prompt.txt
    echo "$1|$CLOOP_TASK_ID|$CLOOP_TASK_TITLE|$CLOOP_ATTEMPT|$CLOOP_PORT"`);
  const prompt = 'é'.repeat(150_000);
  expect(await rig.work(prompt, { CLOOP_PORT: '4100' })).toEqual({
    ending: { kind: 'claim', claim: { kind: 'done', summary: '' } },
    usage: { input_tokens: 0, output_tokens: 0, cost_usd: 0, unpriced: 1 },
    exit_code: 0,
  });
  expect(rig.read('prompt.txt')).toBe(prompt);
  expect((await rig.log()).text).toContain('two words|7|Token bucket|2|4100');
  expect(rig.leftovers()).toEqual([]);
});

test('the result file outranks the exit code, and carries the usage', async () => {
  const usage = { input_tokens: 1200, output_tokens: 300, cost_usd: 0.02 };
  expect(await writing(JSON.stringify({ status: 'done', summary: 'Added', usage }), 3).work()).toEqual({
    ending: { kind: 'claim', claim: { kind: 'done', summary: 'Added' } },
    usage: { ...usage, unpriced: 0 },
    exit_code: 3,
  });
});

test.each([
  ['{"status":"failed","summary":"No due date"}', { claim: { kind: 'failed', summary: 'No due date' } }],
  ['{"status":"question","question":"Which?"}', { claim: { kind: 'question', question: 'Which?' } }],
  [
    '{"status":"limit","retry_at":"2027-01-05T17:00:00+01:00"}',
    { kind: 'refused', refusal: { kind: 'limit', retry_at: '2027-01-05T16:00:00.000Z' } },
  ],
  ['{"status":"done"', { kind: 'crashed', message: expect.stringMatching(/malformed.*JSON/) }],
  ['', { kind: 'crashed' }],
  ['{"status":"finished"}', { kind: 'crashed', message: expect.stringContaining('status') }],
  ['{"status":"question","question":" "}', { kind: 'crashed', message: expect.stringContaining('question') }],
  [
    '{"status":"done","usage":{"cost_usd":-1}}',
    { kind: 'crashed', message: expect.stringContaining('usage.cost_usd') },
  ],
])('the result file %j', async (result, ending) => {
  expect((await writing(result).work()).ending).toMatchObject(ending);
});

test.each([
  ['echo Tried; echo TASK_FAILED', { kind: 'message', text: 'Tried\nTASK_FAILED' }],
  ['echo "TASK_QUESTION: which one"; echo', { kind: 'message', text: 'TASK_QUESTION: which one' }],
  ['printf "Postgres or SQLite?"', { kind: 'message', text: 'Postgres or SQLite?' }],
  ['echo TASK_FAILED; echo "I will not print TASK_FAILED"', { kind: 'claim' }],
  ['echo "No disk"; exit 3', { kind: 'crashed', message: 'The worker exited with code 3.\nNo disk' }],
  ['kill -9 $$', { kind: 'crashed', message: 'The worker was ended by SIGKILL.' }],
])('with no result file: %s', async (script, ending) => {
  expect((await worker(script).work()).ending).toMatchObject(ending);
});

test('what an earlier attempt printed is not read again', async () => {
  const rig = worker('test -e asked && exit; touch asked; echo "Which one?"');
  expect((await rig.work()).ending.kind).toBe('message');
  expect((await rig.work()).ending.kind).toBe('claim');
});

test('aborting ends it, and is no claim even if it then exits 0', async () => {
  const rig = worker('trap "exit 0" TERM; echo $$ >pid; echo ready; sleep 300 & wait');
  const attempt = rig.start();
  await rig.untilShown('ready');
  attempt.stop();
  expect((await attempt.result).ending).toEqual({ kind: 'stopped' });
  expect(() => process.kill(Number(rig.read('pid')), 0)).toThrow();
  expect(rig.leftovers()).toEqual([]);
});
