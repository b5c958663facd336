import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agents, setEnv } from '../../../support/agents.ts';
import { scratchDir } from '../../../support/scratch.ts';
import { waitFor } from '../../../support/wait.ts';

const UI = readFileSync(new URL('../../fixtures/claude-ui.cjs', import.meta.url), 'utf8');

function claude(...steps: object[]) {
  setEnv({ CLAUDE_CONFIG_DIR: scratchDir() });
  const files = { 'claude.cjs': `#!/usr/bin/env node\n${UI}`, 'steps.json': JSON.stringify(steps) };
  return agents({ claudecode: { binary: './claude.cjs' } }, files, { interactive: true });
}

const opening = [{ hook: 'SessionStart' }, { state: '?' }, { state: 'idle' }];
const prompted = [{ state: 'working' }, { hook: 'UserPromptSubmit' }];
const stop = (text: string) => ({ hook: 'Stop', last_assistant_message: text });
const done = { state: 'done' };
const message = { type: 'assistant', message: { id: 'm1', usage: { input_tokens: 10, output_tokens: 5 } } };

test('the end of its turn ends the attempt, with the final message and the tokens', async () => {
  const busy = { state: `working:msg=${btoa('Writing a.txt')}` };
  const rig = claude(...opening, ...prompted, busy, { record: message }, stop('All set.\nTASK_DONE'), done);
  const attempt = rig.start();
  expect(await attempt.result).toEqual({
    ending: { kind: 'message', text: 'All set.\nTASK_DONE', denied_tools: [] },
    usage: { input_tokens: 10, output_tokens: 5, cost_usd: 0, unpriced: 1 },
    cached_tokens: 0,
    exit_code: 0,
  });
  expect(rig.read('prompt.txt')).toBe('Add the bucket.');
  expect(attempt.activity).toContain('Writing a.txt');
  expect(attempt.waiting).toEqual([]);
  expect(rig.leftovers()).toEqual([]);
});

// Claude Code follows this query with one for the device attributes, and takes an answer to that one for a no.
test('its query for state reports is answered before the next query', async () => {
  const rig = claude({ state: '?' }, { exit: 0 });
  await rig.work();
  expect(rig.read('input.txt')).toBe('\x1b]7501;?\x1b\\\x1b[?1;2c');
});

test('hooks alone are enough', async () => {
  expect((await claude({ hook: 'UserPromptSubmit' }, stop('Done.')).work()).ending).toMatchObject({ text: 'Done.' });
});

test('with hooks turned off it says so, and does not wait for ever', async () => {
  const { ending } = await claude({ state: 'working' }, done).work();
  expect(ending).toMatchObject({ refusal: { kind: 'setup', message: expect.stringContaining('worker.mode') } });
});

test('a dialog waits for the user, and gets no key from cloop', async () => {
  const rig = claude({ state: 'blocked:kind=permission', key: true }, ...prompted, stop('Done.'), done);
  const attempt = rig.start();
  await attempt.untilWaiting();
  expect(rig.has('input.txt')).toBe(false);
  rig.type('y');
  expect((await attempt.result).ending).toMatchObject({ text: 'Done.' });
  expect(attempt.waiting).toEqual(['dialog', null]);
});

test('while the user has the keyboard the attempt goes on, and the last turn counts', async () => {
  const rig = claude(
    ...opening,
    ...prompted,
    stop('First.'),
    { ...done, key: true },
    ...prompted,
    stop('Second.'),
    done,
  );
  rig.holdKeyboard(true);
  const attempt = rig.start();
  await attempt.untilWaiting();
  rig.type('\r');
  rig.holdKeyboard(false);
  expect((await attempt.result).ending).toMatchObject({ text: 'Second.' });
  expect([attempt.waiting[0], attempt.waiting.at(-1)]).toEqual(['held', null]);
});

test('a failed turn is classified from its hook', async () => {
  const failure = { hook: 'StopFailure', error: 'rate_limit', last_assistant_message: 'Limit reached|1900000000' };
  const { ending } = await claude(...opening, ...prompted, failure).work();
  expect(ending).toMatchObject({ refusal: { kind: 'limit', retry_at: '2030-03-17T17:46:40.000Z' } });
});

test.each([
  ['after its turn', [...prompted, stop('Done.'), { exit: 0 }], { kind: 'message', text: 'Done.' }],
  ['in mid-turn', [...prompted, { exit: 0 }], { kind: 'crashed', message: expect.stringContaining('was closed') }],
  ['at a first dialog', [{ state: 'blocked' }, { exit: 1 }], { kind: 'refused', refusal: { kind: 'setup' } }],
])('the user quits it %s', async (_, steps, ending) => {
  const rig = claude(...steps);
  rig.holdKeyboard(true);
  expect((await rig.work()).ending).toMatchObject(ending);
});

test('it reports its tokens as it goes, and when it is aborted', async () => {
  const rig = claude(...prompted, { record: message });
  const attempt = rig.start();
  await waitFor(() => attempt.spends.length > 0);
  attempt.stop();
  expect(await attempt.result).toMatchObject({ ending: { kind: 'stopped' }, usage: { input_tokens: 10 } });
});
