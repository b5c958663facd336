import { describe, expect, test } from 'vitest';
import { agents, setEnv } from '../../support/agents.ts';
import { SCENARIOS, startMock } from '../../support/mock-model.ts';
import { waitFor } from '../../support/wait.ts';

const refusal = (kind: string, words: string) => ({ refusal: { kind, message: expect.stringContaining(words) } });
const down = [{ error: { ...SCENARIOS[500][0].error, headers: { 'retry-after-ms': '1' } } }];

describe.each([
  { provider: 'anthropic', path: '', broke: 'credit' },
  { provider: 'openai', path: '/v1', broke: 'quota' },
])('$provider', ({ provider, path, broke }) => {
  async function api(scenario, supervisor = {}) {
    setEnv({ MY_KEY: 'made-up-key' });
    const { url, requests } = await startMock({ scenario });
    return {
      requests,
      ...agents({ provider, supervisor, [provider]: { base_url: url + path, api_key_env: 'MY_KEY' } }),
    };
  }

  test('it streams the reply without the thinking, at an unknown price', async () => {
    const rig = await api([{ think: 'Hmm.', json: { verdict: 'pass' } }], { model: 'big' });
    expect(rig.supervisor.label).toBe(`${provider} (big)`);
    expect(await rig.ask()).toEqual({
      text: '{"verdict":"pass"}',
      usage: { input_tokens: 1000, output_tokens: 50, cost_usd: 0, unpriced: 1 },
    });
    expect(rig.requests).toMatchObject([{ prompt: 'Judge it.', body: { model: 'big', stream: true } }]);
    expect(JSON.stringify(rig.requests[0].headers)).toContain('made-up-key');
  });

  test('a reply cut off at the token limit comes back as it is', async () => {
    expect(await (await api([{ say: '{"verd', truncated: true }])).ask()).toMatchObject({ text: '{"verd' });
  });

  test.each([
    ['a wrong key', '401', refusal('auth', 'MY_KEY')],
    ['no credit', broke, refusal('auth', 'Add credit')],
    ['a server error', down, refusal('unavailable', 'Internal server error')],
    ['a broken stream', [{ say: 'Half', stream: 'drop' }], refusal('unavailable', 'no answer')],
    [
      'an unknown model',
      [{ error: { status: 404, type: 'not_found_error', message: 'No' } }],
      refusal('setup', 'model'),
    ],
  ])('%s is a refusal', async (_, scenario, reply) => {
    expect(await (await api(scenario)).ask()).toMatchObject(reply);
  });

  test('a passing error is retried', async () => {
    let calls = 0;
    expect(await (await api(() => (calls++ ? 'text' : down))).ask()).toMatchObject({ text: 'Hello from the mock.' });
  });

  test('a long limit is reported with its reset time, not waited out', async () => {
    const rig = await api('limit');
    const { refusal } = await rig.ask();
    expect(refusal.kind).toBe('limit');
    expect((Date.parse(refusal.retry_at) - Date.now()) / 3_600_000).toBeCloseTo(1, 1);
    expect(rig.requests).toHaveLength(1);
  });

  test('it is held to its time limit', async () => {
    const rig = await api('hang', { timeout: '100ms' });
    expect(await rig.ask()).toMatchObject(refusal('unavailable', 'supervisor.timeout'));
  });

  test('aborting rejects', async () => {
    const rig = await api('hang');
    const stopper = new AbortController();
    const reply = rig.ask('Judge it.', stopper.signal);
    await waitFor(() => rig.requests.length);
    stopper.abort();
    await expect(reply).rejects.toThrow();
  });

  test('a missing key is named', async () => {
    setEnv({ MY_KEY: undefined });
    const reply = await agents({ provider, [provider]: { api_key_env: 'MY_KEY' } }).ask();
    expect(reply).toMatchObject(refusal('setup', 'Set MY_KEY'));
  });
});
