import { describe, expect, test } from 'vitest';
import { CLI_NAMES } from '../../../src/providers/clis/index.ts';
import { agents } from '../../support/agents.ts';
import { waitFor } from '../../support/wait.ts';
import { DIALECTS, failure, RESET, scripted, turn } from '../dialects.ts';

const REPLY = '{"verdict":"pass"}';

describe.each([...CLI_NAMES, 'command'])('every supervisor that is a program: %s', (name) => {
  function supervisor(after: string, { replies = false } = {}) {
    if (name !== 'command') return scripted(name, replies ? turn(name, REPLY) : DIALECTS[name].open, { after });
    const cli = `#!/bin/sh\ncat >prompt.txt; cp "$CLOOP_SCHEMA_FILE" args.txt; printf '${replies ? REPLY : ''}'\n${after}\n`;
    return agents({ provider: name, command: { model: './cli' } }, { cli });
  }

  test('gets a 300 KB prompt and the schema, and replies', async () => {
    const rig = supervisor('echo "Warning: usage limit" >&2', { replies: true });
    const prompt = '漢'.repeat(100_000);
    expect(await rig.ask(prompt)).toMatchObject({ text: REPLY });
    expect(rig.read('prompt.txt').startsWith(prompt)).toBe(true);
    expect(rig.read('prompt.txt').slice(prompt.length) + rig.read('args.txt')).toContain('"required":["verdict"]');
    expect(rig.leftovers()).toEqual([]);
  });

  test('gives no reply when it breaks off', async () => {
    expect(await supervisor('exit 3').ask()).toMatchObject({ refusal: { kind: 'unavailable' } });
  });

  test('rejects once it is aborted and gone', async () => {
    const rig = supervisor('echo $$ >pid; touch started; sleep 300');
    const stopper = new AbortController();
    const reply = rig.ask('', stopper.signal);
    await waitFor(() => rig.has('started'));
    stopper.abort();
    await expect(reply).rejects.toThrow();
    expect(() => process.kill(Number(rig.read('pid')), 0)).toThrow();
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
