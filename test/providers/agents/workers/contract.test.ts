import { describe, expect, test } from 'vitest';
import { CLIS } from '../../../../src/providers/agents/clis/index.ts';
import { conversationSuffix } from '../../../../src/providers/agents/conversations.ts';
import { agents, lostConversation } from '../../../support/agents.ts';
import { apiRig, call, WIRES } from '../../../support/apis.ts';
import { isAlive } from '../../../support/project.ts';
import { waitFor } from '../../../support/wait.ts';
import { DIALECTS, failure, ID, RESET, scripted, turn } from '../../dialects.ts';

const CLI_NAMES = Object.keys(CLIS);
const CLAIM = 'Added it.\nTASK_DONE';
const DONE = { kind: 'message', text: CLAIM, denied_tools: [] };
const PROMPT = '漢'.repeat(100_000);

const isGone = (pid: string) => expect(isAlive(Number(pid))).toBe(false);

describe.each([...CLI_NAMES, 'command', ...WIRES.map(({ provider }) => provider)])('every worker: %s', (name) => {
  const wire = WIRES.find(({ provider }) => provider === name);

  /** One that has begun its turn and then runs `script`; with `finished`, it has also given its result. */
  async function working(script: string, { finished = false, ...worker } = {}) {
    if (wire) {
      const steps = [call('shell', { command: script }), finished ? { say: CLAIM } : { stream: 'hang' }];
      return apiRig(wire, steps, { worker, [name]: { context_tokens: 1_000_000 } });
    }
    if (name !== 'command') {
      return scripted(name, finished ? turn(name, CLAIM) : DIALECTS[name].open, { after: script, worker });
    }
    const cli = `#!/bin/sh\ncp "$CLOOP_PROMPT_FILE" prompt.txt\n${script}\n`;
    return agents({ provider: name, command: { worker: './cli' }, worker }, { cli });
  }

  test('gets a 300 KB prompt, and what it leaves running is ended', async () => {
    const rig = await working('(trap "" HUP; exec sleep 300) & echo $! >pid', { finished: true });
    expect((await rig.work(PROMPT)).ending.kind).toMatch(/^(message|claim)$/);
    expect(wire ? rig.requests[0].prompt : rig.read('prompt.txt')).toBe(PROMPT);
    isGone(rig.read('pid'));
    expect(rig.leftovers()).toEqual([]);
  });

  test('is gone once it is stopped', async () => {
    const rig = await working('echo $$ >pid; touch ready; sleep 300');
    const attempt = rig.start();
    await waitFor(() => rig.has('ready'));
    attempt.stop();
    expect((await attempt.result).ending).toEqual({ kind: 'stopped' });
    isGone(rig.read('pid'));
  });

  test('crashes when it falls silent', async () => {
    const { ending } = await (await working(wire ? 'true' : 'sleep 300', { idle_timeout: '100ms' })).work();
    expect(ending).toEqual({
      kind: 'crashed',
      message: expect.stringMatching(/silent for 100ms.*worker\.idle_timeout/),
    });
  });

  if (wire) return;
  test('as a program, crashes when it breaks off', async () => {
    const { ending } = await (await working('echo "No disk"; exit 3')).work();
    expect(ending).toEqual({ kind: 'crashed', message: expect.stringMatching(/exited with code 3.*No disk/s) });
  });
});

describe.each(CLI_NAMES)('every agent CLI: %s', (name) => {
  const { resume, unasked, open } = DIALECTS[name];

  test('reports its progress, its last message and what it used, and takes no warning for an error', async () => {
    const rig = scripted(name, turn(name, CLAIM));
    const attempt = rig.start();
    const { ending, usage, ...rest } = await attempt.result;
    expect(ending).toEqual(DONE);
    expect(usage).toMatchObject({ input_tokens: 100, output_tokens: 7 });
    expect(usage.cost_usd).toBe(rig.workers.get(null).reportsCost ? 0.5 : 0);
    expect(rest).toEqual({ model: 'm', cached_tokens: 40, exit_code: 0 });
    expect(attempt.activity).toContainEqual(expect.stringMatching(/^\w+ cat notes$/));
    expect(attempt.conversations.at(-1)).toContain(ID);
    expect((await rig.log()).text).toMatch(/Looking\..*cat notes.*Added it\./s);
    expect(rig.args()).toEqual(expect.arrayContaining([unasked, '--model=m']));
    expect(rig.args()[0]).toBe('--mine');
  });

  test.each(['auth', 'limit', 'setup', 'unavailable'])('is refused: %s', async (kind) => {
    const { ending } = await scripted(name, failure(name, kind), { after: 'exit 1' }).work();
    expect(ending.refusal).toEqual({
      kind,
      message: expect.any(String),
      retry_at: kind === 'limit' ? RESET : undefined,
    });
  });

  test("an error that is not the provider's is a crash", async () => {
    const { ending } = await scripted(name, failure(name, 'crashed'), { after: 'exit 1' }).work();
    expect(ending).toEqual({ kind: 'crashed', message: expect.stringContaining('too long') });
  });

  test.each([
    ['Warning: near your usage limit\nunknown option', 'setup'],
    ['Error: No authentication information found.', 'auth'],
  ])('cannot start: %j', async (words, kind) => {
    expect((await scripted(name, [words], { after: 'exit 1' }).work()).ending).toMatchObject({ refusal: { kind } });
  });

  test('continues its conversation, but not one from another folder', async () => {
    const rig = scripted(name, turn(name, CLAIM));
    await rig.resume(ID + conversationSuffix(CLIS[name], rig.root), 'Go on.').result;
    expect(rig.args()).toContain(resume);
    await rig.resume(ID + conversationSuffix(CLIS[name], '/elsewhere'), 'Go on.').result;
    expect(rig.args()).not.toContain(resume);
  });

  test('starts afresh if the conversation is gone', async () => {
    const before = 'grep -q 00000000- args.txt && echo "No such session" && exit 1';
    const rig = scripted(name, turn(name, CLAIM), { before });
    expect((await rig.resume(lostConversation(name, rig.root), 'All of it.').result).ending).toEqual(DONE);
    expect(rig.read('prompt.txt')).toBe('All of it.');
  });

  test('is taken over in the same conversation, and quitting its UI has the work checked', async () => {
    const before = '[ -t 0 ] && echo "Its own UI" && read line && exit';
    const rig = scripted(name, open, { before, after: 'echo $$ >pid; echo ready; sleep 300' });
    expect(rig.workers.get(null).canTakeOver).toBe(true);
    const attempt = rig.start();
    await rig.untilShown('ready');
    attempt.takeOver();
    await rig.untilShown('Its own UI');
    isGone(rig.read('pid'));
    expect(rig.args()).toContain(resume.replace(ID, attempt.conversations[0].split('@')[0]));
    rig.type('\r');
    const { ending, usage } = await attempt.result;
    expect(ending).toMatchObject({ claim: { kind: 'done' } });
    expect(usage.unpriced).toBeGreaterThan(0);
  });
});

test('a takeover waits for the conversation to begin, and the time of the user is no silence', async () => {
  const before = '[ -t 0 ] && sleep 1.1 && exit; echo early';
  const worker = { idle_timeout: '900ms' };
  const rig = scripted('gemini', DIALECTS.gemini.open, { before: before, after: 'sleep 300', worker });
  const attempt = rig.start();
  attempt.takeOver();
  expect((await attempt.result).ending).toMatchObject({ kind: 'claim' });
  expect(rig.args()).toContain(DIALECTS.gemini.resume);
});

test('a UI that cannot reopen the conversation loses no attempt', async () => {
  const before = '[ -t 0 ] && touch tried && exit 1; [ -e tried ] || { head -1 lines.txt; sleep 300; }';
  const rig = scripted('gemini', turn('gemini', CLAIM), { before });
  const attempt = rig.start();
  await waitFor(() => attempt.conversations.length > 0);
  attempt.takeOver();
  expect((await attempt.result).ending).toEqual(DONE);
});
