import { describe, expect, test } from 'vitest';
import { agents, recorded, replaying, SCHEMA } from '../../../support/agents.ts';
import { waitFor } from '../../../support/wait.ts';

const refusal = (kind: string, words: string) => ({ refusal: { kind, message: expect.stringContaining(words) } });

describe('command', () => {
  const model = (script: string, supervisor = {}) =>
    agents({ provider: 'command', command: { model: './model' }, supervisor }, { model: `#!/bin/sh\n${script}\n` });

  test('it gets the prompt, the purpose and the schema, and only its stdout is the reply', async () => {
    const rig = model('cp "$CLOOP_SCHEMA_FILE" schema.json; echo noise >&2; echo "$CLOOP_PURPOSE: $(cat)"');
    expect(await rig.ask()).toMatchObject({ text: 'judge: Judge it.\n', usage: { unpriced: 1 } });
    expect(JSON.parse(rig.read('schema.json'))).toEqual(SCHEMA);
    expect(rig.leftovers()).toEqual([]);
  });

  test('a failure is no reply, whatever it printed', async () => {
    expect(await model('echo {}; echo broken >&2; exit 2').ask()).toMatchObject(refusal('unavailable', 'broken'));
  });

  test('an unset program is refused only when asked', async () => {
    expect(await agents({ provider: 'command' }).ask()).toMatchObject(refusal('setup', 'command.model is not set'));
  });

  test('it is held to its time limit', async () => {
    const reply = await model('sleep 300', { timeout: '100ms' }).ask();
    expect(reply).toMatchObject(refusal('unavailable', 'supervisor.timeout'));
  });

  test('aborting rejects, and leaves no file', async () => {
    const rig = model('touch started; sleep 300');
    const stopper = new AbortController();
    const reply = rig.ask('', stopper.signal);
    await waitFor(() => rig.has('started'));
    stopper.abort();
    await expect(reply).rejects.toThrow();
    expect(rig.leftovers()).toEqual([]);
  });
});

describe('Claude Code', () => {
  const claude = (events: object[], after?: string) =>
    agents({ claudecode: { binary: './claude' }, supervisor: { model: 'opus' } }, replaying(events, after));

  test('it is asked read-only, with the schema', async () => {
    const rig = claude(recorded('schema'));
    expect(rig.supervisor.label).toBe('claudecode (opus)');
    expect(await rig.ask()).toMatchObject({
      text: '{"verdict":"pass","score":7}',
      usage: { input_tokens: 1000, output_tokens: 50, cost_usd: 0.0025, unpriced: 0 },
    });
    expect(rig.read('prompt.txt')).toBe('Judge it.');
    expect(rig.read('args.txt')).toContain('--tools=Read,Grep,Glob\n');
    expect(rig.read('args.txt')).toContain('--json-schema={"type":"object"');
  });

  test.each([
    ['with no structured output its text is the reply', recorded('success'), '', { text: 'Done.' }],
    ['its errors are classified', recorded('credit'), 'exit 1', refusal('auth', 'credit')],
    ['a run that breaks off is no reply', recorded('schema').slice(0, -1), '', refusal('unavailable', 'no reply')],
    ['one that cannot start says why', [], 'echo unknown option >&2; exit 1', refusal('setup', 'unknown option')],
  ])('%s', async (_, events, after, reply) => {
    expect(await claude(events, after).ask()).toMatchObject(reply);
  });

  test('a run that breaks off names its model, by which its tokens are priced', async () => {
    const reply = await claude(recorded('schema').slice(0, -1)).ask();
    expect(reply).toMatchObject({ refusal: { kind: 'unavailable' }, model: expect.any(String) });
  });

  test('a missing binary is refused only when asked', async () => {
    expect(await agents({ claudecode: { binary: './gone' } }).ask()).toMatchObject(refusal('setup', 'npm install'));
  });
});
