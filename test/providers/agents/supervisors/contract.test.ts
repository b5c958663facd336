import { describe, expect, test } from 'vitest';
import { CLIS } from '../../../../src/providers/agents/clis/index.ts';
import { agents } from '../../../support/agents.ts';
import { apiRig, WIRES } from '../../../support/apis.ts';
import { waitFor } from '../../../support/wait.ts';
import { DIALECTS, failure, RESET, scripted, turn } from '../../dialects.ts';

const CLI_NAMES = Object.keys(CLIS);
const REPLY = '{"verdict":"pass"}';

const CONDUCT = {
  replies: { script: 'echo "Warning: usage limit" >&2', step: { say: REPLY } },
  fails: { script: 'exit 3', step: { error: { status: 500, headers: { 'x-should-retry': 'false' } } } },
  hangs: { script: 'echo $$ >pid; touch started; sleep 300', step: { stream: 'hang' } },
};

describe.each([...CLI_NAMES, 'command', ...WIRES.map(({ provider }) => provider)])('every supervisor: %s', (name) => {
  const wire = WIRES.find(({ provider }) => provider === name);

  async function supervisor(conduct: keyof typeof CONDUCT) {
    const { script, step } = CONDUCT[conduct];
    const replies = conduct === 'replies';
    if (wire) return apiRig(wire, [step], { [name]: { context_tokens: 1_000_000 } });
    if (name !== 'command') return scripted(name, replies ? turn(name, REPLY) : DIALECTS[name].open, { after: script });
    const cli = `#!/bin/sh\ncat >prompt.txt; cp "$CLOOP_SCHEMA_FILE" args.txt; printf '${replies ? REPLY : ''}'\n${script}\n`;
    return agents({ provider: name, command: { model: './cli' } }, { cli });
  }

  test('gets a 300 KB prompt and the schema, and replies', async () => {
    const rig = await supervisor('replies');
    const prompt = '漢'.repeat(100_000);
    expect(await rig.ask(prompt)).toMatchObject({ text: REPLY });
    const given = wire ? rig.sent(0) : rig.read('prompt.txt') + rig.read('args.txt');
    expect(given.includes(prompt)).toBe(true);
    expect(given.replace(prompt, '')).toMatch(/required\W+verdict/);
    expect(rig.leftovers()).toEqual([]);
  });

  test('gives no reply when it breaks off', async () => {
    expect(await (await supervisor('fails')).ask()).toMatchObject({ refusal: { kind: 'unavailable' } });
  });

  test('rejects once it is aborted and gone', async () => {
    const rig = await supervisor('hangs');
    const stopper = new AbortController();
    const reply = rig.ask('Judge it.', stopper.signal);
    await waitFor(() => (wire ? rig.requests.length > 0 : rig.has('started')));
    stopper.abort();
    await expect(reply).rejects.toThrow();
    if (!wire) expect(() => process.kill(Number(rig.read('pid')), 0)).toThrow();
  });
});

describe.each(CLI_NAMES)('every agent CLI as supervisor: %s', (name) => {
  test('is read-only, and reports what it used', async () => {
    const rig = scripted(name, turn(name, REPLY));
    expect(await rig.ask()).toMatchObject({ usage: { input_tokens: 100 }, model: 'm', cached_tokens: 40 });
    expect(rig.read('args.txt')).toContain(DIALECTS[name].readOnly);
    expect(rig.read('args.txt')).not.toMatch(/acceptEdits|workspace-write|--allow-all|--force|yolo|--auto/);
  });

  test.each([['auth'], ['limit', RESET], ['setup'], ['unavailable']])('is refused: %s', async (kind, retry_at) => {
    const { refusal } = await scripted(name, failure(name, kind), { after: 'exit 1' }).ask();
    expect(refusal).toEqual({ kind, message: expect.any(String), retry_at });
  });

  test('says how to install it', async () => {
    const { refusal } = await agents({ provider: name, [name]: { binary: './gone' } }).ask();
    expect(refusal).toEqual({ kind: 'setup', message: expect.stringMatching(`install.*\n.*${name}\\.binary`) });
  });
});

test('an agent CLI as supervisor reports its calls while it runs', async () => {
  const message = { id: 'a', content: [], usage: { input_tokens: 100, output_tokens: 7 } };
  const rig = scripted('claudecode', [{ type: 'assistant', message }], { after: 'sleep 300' });
  const stopper = new AbortController();
  const spends = [];
  const reply = rig.ask('Judge it.', stopper.signal, (spend) => {
    spends.push(spend);
    stopper.abort();
  });
  await expect(reply).rejects.toThrow();
  expect(spends).toMatchObject([{ model: 'm', usage: { input_tokens: 100, output_tokens: 7 } }]);
});
