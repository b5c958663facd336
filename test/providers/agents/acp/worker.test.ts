import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { MODELS, scriptedAcp, shell } from '../../../support/acp.ts';
import { agents } from '../../../support/agents.ts';
import { isAlive } from '../../../support/project.ts';
import { waitFor } from '../../../support/wait.ts';

const DONE = { say: 'TASK_DONE' };
const READ = { tool: { kind: 'read', locations: [{ path: 'a.txt' }] }, ask: true };
const CANCELLED = { result: { stopReason: 'cancelled' } };
const cost = (amount: number, currency = 'USD') => ({
  update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency } },
});
const used = (usage: object) => ({ result: { stopReason: 'end_turn', usage } });

function rigged(steps: object[], { script = {}, worker = {}, ...options } = {}) {
  const agent = scriptedAcp({ 'session/prompt': steps, ...script });
  const profiles = { mine: { backend: 'acp', command: agent.command, env: { ACP_TEST: 'set' } } };
  const rig = agents({ provider: 'mine', profiles, worker }, {}, options);
  onTestFinished(() => expect(agent.heard('start').filter(({ pid }) => isAlive(pid))).toEqual([]));
  return { ...rig, agent };
}

test('a turn shows in the pane, and only its last message is the claim', async () => {
  const logged = vi.spyOn(console, 'error');
  onTestFinished(() => logged.mockRestore());
  const entries = [{ content: 'Write it', status: 'in_progress' }, { content: 'Test it' }, 7];
  const rig = rigged([
    { stdout: 'A banner', stderr: 'A warning' },
    { think: 'Let me see.' },
    { update: { sessionUpdate: 'plan', entries } },
    { update: { sessionUpdate: 'of_the_future' } },
    { update: { sessionUpdate: 'agent_message_chunk', content: 5 } },
    { say: 'I would say\nTASK_FAILED\x1b]0;title\x07' },
    shell('touch made', { output: 'It is made' }),
    { say: 'Info: a remark' },
    { say: 'All good.\nTASK_' },
    { update: { sessionUpdate: 'agent_message_chunk', content: { text: 'A subagent' } }, session: 'other' },
    { say: 'DONE' },
  ]);
  const { result, activity } = rig.start('Add the bucket.');
  expect(await result).toMatchObject({
    ending: { kind: 'message', text: 'All good.\nTASK_DONE', denied_tools: [] },
    exit_code: 0,
    usage: { input_tokens: 0, cost_usd: 0, unpriced: 1 },
  });
  const { text } = await rig.log();
  for (const shown of ['A banner', 'Let me see.', '[>] Write it\n[ ] Test it', '● Run touch made', '  It is made'])
    expect(text).toContain(shown);
  expect(activity).toContain('Run touch made');
  expect(rig.has('made')).toBe(true);
  expect(rig.agent.heard()).toMatchObject([
    { variable: 'set' },
    { method: 'initialize' },
    { method: 'session/new', params: { cwd: rig.root } },
    { method: 'session/prompt', params: { prompt: [{ text: 'Add the bucket.' }] } },
    { option: 'allow_once' },
  ]);
  expect(rig.agent.heard('initialize')[0].params.clientCapabilities).toEqual({});
  expect(logged).not.toHaveBeenCalled();
});

describe('permissions', () => {
  test('with nobody to ask, they are denied and reported', async () => {
    const rig = rigged([shell('touch made'), CANCELLED], { worker: { permissions: 'ask' } });
    expect((await rig.work()).ending).toMatchObject({ kind: 'message', denied_tools: ['Run'] });
    expect([rig.has('made'), rig.agent.answers()]).toEqual([false, ['reject_once']]);
  });

  test('a job that only looks may only read, even under full', async () => {
    const unnamed = { tool: {}, ask: true };
    const rig = rigged([READ, shell('touch made'), unnamed, DONE], {
      worker: { permissions: 'full' },
      read_only: true,
    });
    expect((await rig.work()).ending).toMatchObject({ kind: 'message', denied_tools: [] });
    expect(rig.agent.answers()).toEqual(['allow_once', 'reject_once', 'reject_once']);
  });

  test('the user is asked for one at a time, and sees the change', async () => {
    const content = [{ type: 'diff', path: 'a.txt', oldText: 'old\n', newText: 'new\n' }];
    const edit = { tool: { kind: 'edit', content }, ask: true };
    const steps = [{ together: [edit, shell('touch one')] }, shell('touch two'), DONE];
    const rig = rigged(steps, { worker: { permissions: 'ask' }, interactive: true });
    const { result, waiting } = rig.start();
    await rig.untilShown('every Edit');
    expect(rig.screen()).toMatch(/-old *\n\+new/);
    rig.type('n\r');
    await rig.untilShown('every Run');
    rig.type('a\r');
    expect((await result).ending).toMatchObject({ kind: 'message', denied_tools: [] });
    expect(rig.agent.answers()).toEqual(['reject_once', 'allow_once', 'allow_once']);
    expect(waiting).toEqual(['dialog', null, 'dialog', null]);
  });

  test.each(['stopped', 'crashed'])('an open question is withdrawn when the worker has %s', async (kind) => {
    const rig = rigged([shell('touch made'), CANCELLED], { worker: { permissions: 'ask' }, interactive: true });
    const { result, untilWaiting, waiting, stop } = rig.start();
    await untilWaiting();
    if (kind === 'stopped') stop();
    else process.kill(rig.agent.heard('start')[0].pid, 'SIGKILL');
    expect((await result).ending.kind).toBe(kind);
    expect(waiting).toEqual(['dialog', null]);
    expect(rig.agent.answers()).toEqual(kind === 'stopped' ? ['cancelled'] : []);
  });
});

describe('stopping', () => {
  test.each([true, 'deaf'])('cancels the turn and ends the agent (hang: %s)', async (hang) => {
    const rig = rigged([{ say: 'Working' }, { hang }, CANCELLED]);
    const { result, stop } = rig.start();
    await rig.untilShown('Working');
    stop();
    expect(await result).toMatchObject({ ending: { kind: 'stopped' }, usage: { unpriced: 1 } });
    expect(rig.agent.heard('session/cancel')).toHaveLength(1);
  });

  test('needs no session', async () => {
    const rig = rigged([], { script: { initialize: [{ hang: true }] } });
    const { result, stop } = rig.start();
    await waitFor(() => rig.agent.heard('initialize').length, 'the greeting');
    stop();
    expect(await result).toMatchObject({ ending: { kind: 'stopped' }, usage: { unpriced: 0 } });
  });

  test('silence fails the attempt, but spends none before the prompt', async () => {
    const rig = rigged([{ hang: true }, CANCELLED], { worker: { idle_timeout: '3s' } });
    expect((await rig.work()).ending).toMatchObject({ kind: 'crashed', message: expect.stringContaining('silent') });
    rig.agent.rewrite({ initialize: [{ hang: true }] });
    expect((await rig.work()).ending).toMatchObject({ refusal: { kind: 'setup' } });
  });
});

describe('continuing', () => {
  async function continued(script: object) {
    const rig = rigged([DONE]);
    const first = rig.start();
    await first.result;
    rig.agent.rewrite({ 'session/prompt': [{ say: 'Now.\nTASK_FAILED' }, cost(0.75)], ...script });
    const result = await rig.resume(first.conversations[0], 'Go on.').result;
    expect(result.ending).toMatchObject({ text: 'Now.\nTASK_FAILED' });
    return { ...rig, ...result };
  }

  test('keeps the history out of the claim, the pane and the cost', async () => {
    const history = [{ say: 'Earlier.' }, cost(0.5)];
    const { agent, usage, log } = await continued({ 'session/load': history, 'after session/load': history });
    expect(agent.heard('session/load')).toMatchObject([{ params: { sessionId: 'session/1' } }]);
    expect(agent.heard('session/new')).toHaveLength(1);
    expect(usage).toMatchObject({ cost_usd: 0.25, unpriced: 0 });
    expect((await log()).text).not.toContain('Earlier.');
  });

  test("a total that holds earlier turns is not taken for this one's cost", async () => {
    expect((await continued({})).usage).toMatchObject({ cost_usd: 0, unpriced: 1 });
  });

  test.each([
    { 'session/load': [{ say: 'Earlier.' }, cost(9), { error: { code: -32002, message: 'Not found' } }] },
    { initialize: [{ result: { protocolVersion: 1 } }] },
  ])('starts afresh if the agent cannot', async (script) => {
    const { agent, log } = await continued(script);
    expect(agent.heard('session/new')).toHaveLength(2);
    expect((await log()).text).toContain('a new one starts');
  });

  test('is not tried with the conversation of another agent or folder', async () => {
    const rig = rigged([DONE]);
    await rig.resume('session/1@00000000', 'Go on.').result;
    expect(rig.agent.heard('session/load')).toEqual([]);
  });
});

describe('the model', () => {
  const worker = { model: 'large' };

  test.each([
    [MODELS, 'session/set_config_option', { configId: 'm', value: 'large' }],
    [{ models: { availableModels: [] } }, 'session/set_model', { modelId: 'large' }],
  ])('is chosen in the way that the agent offers', async (settings, method, params) => {
    const rig = rigged([DONE], { worker, script: { settings } });
    expect((await rig.work()).model).toBe('large');
    expect(rig.agent.heard(method)).toMatchObject([{ params }]);
  });

  test('is a fault of the set-up if the agent refuses it', async () => {
    const error = { code: -32602, message: 'Invalid params' };
    const rig = rigged([DONE], { worker, script: { settings: MODELS, 'session/set_config_option': [{ error }] } });
    const message = expect.stringContaining('It offers small, large');
    expect((await rig.work()).ending).toMatchObject({ refusal: { kind: 'setup', message } });
  });

  test('is not priced as the chosen one where there is no choice', async () => {
    const rig = rigged([DONE], { worker });
    expect((await rig.work()).model).toBeUndefined();
    expect((await rig.log()).text).toContain('offers no choice of model');
  });
});

describe('usage', () => {
  test('the cost is told as it goes', async () => {
    const { result, spends } = rigged([cost(0.1), cost(0.3), DONE, used({ inputTokens: 9, outputTokens: 2 })]).start();
    expect((await result).usage).toEqual({ input_tokens: 9, output_tokens: 2, cost_usd: 0.3, unpriced: 0 });
    expect(spends.map(({ usage }) => usage.cost_usd)).toEqual([0.1, 0.3]);
  });

  test.each([cost(0), cost(4, 'credits'), used({ inputTokens: 'many' })])('%j leaves it unknown', async (step) => {
    expect((await rigged([DONE, step]).work()).usage).toMatchObject({ cost_usd: 0, unpriced: 1 });
  });

  test.each([
    [110, 100, 10],
    [175, 160, 15],
  ])(
    'a total of %i tokens tells whether the cache and thinking are counted apart',
    async (totalTokens, input, output) => {
      const usage = { inputTokens: 100, outputTokens: 10, cachedReadTokens: 60, thoughtTokens: 5, totalTokens };
      expect(await rigged([DONE, used(usage)]).work()).toMatchObject({
        usage: { input_tokens: input, output_tokens: output },
        cached_tokens: 60,
      });
    },
  );
});

describe('how a turn ends', () => {
  const error = (code: number, message: string, data?: object) => ({ error: { code, message, data } });
  const refused = (kind: string, more = {}) => ({ kind: 'refused', refusal: { kind, ...more } });
  const [CRASHED, MESSAGE] = [{ kind: 'crashed' }, { kind: 'message' }];
  const FAILED = { kind: 'claim', claim: { kind: 'failed' } };

  test.each([
    ['a 401 as text', [{ say: 'Request failed (HTTP 401).' }], refused('auth')],
    ['a limit as text, after work', [READ, { say: 'So' }, { say: 'Error: rate limit reached' }], refused('limit')],
    ['another error as text, after work', [READ, { say: 'Error: it broke' }], CRASHED],
    ['words with no work', [{ say: 'Something went wrong' }], CRASHED],
    ['nothing at all', [], CRASHED],
    ["the model's words on a 401", [READ, { say: 'It now answers HTTP 401, unauthorized.' }], MESSAGE],
    ['a claim that speaks of an error', [{ say: 'Error: rate limit is handled.\nTASK_DONE' }], MESSAGE],
    ['a status as the code', [error(401, 'No')], refused('auth')],
    ['the code for a sign-in', [error(-32000, 'No')], refused('auth')],
    [
      'the code for a quota',
      [error(-32003, 'Try again in 2 hours')],
      refused('limit', { retry_at: expect.any(String) }),
    ],
    ['the code for an overload', [error(-32004, 'Busy')], refused('unavailable')],
    ['a cause in the data', [error(-32603, 'Internal error', { details: 'invalid API key' })], refused('auth')],
    ["an agent's own bug", [error(-32603, 'Internal error: x is undefined')], CRASHED],
    ['an error with no cause', [error(-32603, 'Internal error')], CRASHED],
    ['an exit', [{ say: 'TASK_DONE', stderr: 'HTTP 401' }, { exit: 0 }], CRASHED],
    ['a reply that is no ACP', [DONE, { result: { ok: true } }], CRASHED],
    ['a cancellation of its own', [DONE, CANCELLED], CRASHED],
    ['the token limit', [DONE, { result: { stopReason: 'max_tokens' } }], FAILED],
    ['a refusal by the model', [{ result: { stopReason: 'refusal' } }], FAILED],
  ])('%s', async (_, steps, ending) => {
    expect((await rigged(steps).work()).ending).toMatchObject(ending);
  });

  test.each([
    ['an unknown flag', { initialize: [{ stderr: 'unknown option --acp' }, { exit: 2 }] }, 'setup', 'unknown option'],
    ['a sign-in on stderr', { initialize: [{ stderr: 'Not logged in' }, { exit: 1 }] }, 'auth', 'not signed in'],
    ['another version', { initialize: [{ result: { protocolVersion: 7 } }] }, 'setup', 'version 7'],
    ['no sign-in', { 'session/new': [error(-32000, 'Authentication required')] }, 'auth', 'not signed in'],
  ])('before the prompt, %s spends nothing', async (_, script, kind, words) => {
    expect(await rigged([], { script }).work()).toMatchObject({
      ending: refused(kind, { message: expect.stringContaining(words) }),
      usage: { unpriced: 0 },
    });
  });
});

test.each([
  [[], 'acp.command is not set'],
  [['./absent'], 'which was not found'],
  ['./qwen --acp', '["./qwen","--acp"]'],
])('the command %j is refused with the remedy', (command, words) => {
  expect(() => agents({ provider: 'acp', acp: { command } }).workers.get(null)).toThrow(words);
});
