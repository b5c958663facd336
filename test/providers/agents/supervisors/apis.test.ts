import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { keysFromEnvironment, openaiProtocol } from '../../../../src/providers/agents/api/endpoint.ts';
import { listApiModels } from '../../../../src/providers/agents/supervisors.ts';
import { configSchema } from '../../../../src/state/model/config/config.ts';
import { agents, setEnv } from '../../../support/agents.ts';
import { apiRig, WIRES } from '../../../support/apis.ts';
import { SCENARIOS } from '../../../support/mock-model.ts';
import { waitFor } from '../../../support/wait.ts';

const refusal = (kind: string, words: string) => ({ refusal: { kind, message: expect.stringContaining(words) } });
const atOnce = (name: string) => [{ error: { ...SCENARIOS[name][0].error, headers: { 'retry-after-ms': '1' } } }];
const down = atOnce('500');

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

describe.each(WIRES)('$name', (wire) => {
  const { provider, broke } = wire;
  const api = (scenario, supervisor = {}) =>
    apiRig(wire, scenario, { supervisor }, { 'notes.txt': 'the cake is real\n' });

  test('it streams the reply without the thinking, at an unknown price', async () => {
    const rig = await api([{ think: 'Hmm.', json: { verdict: 'pass' } }], { model: 'big' });
    expect(rig.supervisor.label).toBe(`${provider} (big)`);
    expect(await rig.ask()).toEqual({
      text: '{"verdict":"pass"}',
      usage: { input_tokens: 1000, output_tokens: 50, cost_usd: 0, unpriced: 1 },
      model: 'big',
      cached_tokens: 0,
    });
    expect(rig.requests).toMatchObject([
      { prompt: expect.stringMatching(/^Judge it\.\n/), body: { model: 'big', stream: true } },
    ]);
    expect(JSON.stringify(rig.requests[0].headers)).toContain('made-up-key');
  });

  test('it can read the project, and cannot change it', async () => {
    const rig = await api([
      { tool: { name: 'read', args: { path: 'notes.txt' } } },
      { tool: { name: 'write', args: { path: 'notes.txt', content: '' } } },
      { say: '{}' },
    ]);
    expect(await rig.ask()).toMatchObject({ text: '{}', usage: { input_tokens: 3000 } });
    expect(rig.requests[0].tools).toEqual(['read', 'search']);
    expect(rig.sent(0)).toContain('verdict');
    expect(rig.results()).toEqual(['1\tthe cake is real', expect.stringContaining('no such tool')]);
    expect(rig.read('notes.txt')).toBe('the cake is real\n');
  });

  test('its models are listed', async () => {
    const rig = await api('text');
    expect(await listApiModels(rig.config, provider, keysFromEnvironment(rig.config))).toEqual([
      'mock-large',
      'mock-small',
    ]);
  });

  test('a reply cut off at the token limit comes back as it is', async () => {
    expect(await (await api([{ say: '{"verd', truncated: true }])).ask()).toMatchObject({ text: '{"verd' });
  });

  test.each([
    ['a wrong key', '401', refusal('auth', 'MY_KEY')],
    ['no credit', atOnce(broke), refusal('auth', 'Add credit')],
    ['a server error', down, refusal('unavailable', 'Internal server error')],
    ['a broken stream', [{ say: 'Half', stream: 'drop' }], refusal('unavailable', 'no answer')],
    ['a model that declines', [{ say: 'Not that.', declined: true }], refusal('setup', 'Not that.')],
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

  test('it is held to its time limit, even if garbage is collected meanwhile', async () => {
    const rig = await api('hang', { timeout: '100ms' });
    const reply = rig.ask();
    setTimeout(collectGarbage, 50);
    expect(await reply).toMatchObject(refusal('unavailable', 'supervisor.timeout'));
  });

  test('aborting rejects', async () => {
    const rig = await api('hang');
    const stopper = new AbortController();
    const reply = rig.ask('Judge it.', stopper.signal);
    await waitFor(() => rig.requests.length);
    stopper.abort();
    await expect(reply).rejects.toThrow();
  });
});

test.each(['anthropic', 'openai'])('a missing key for %s is named', async (provider) => {
  setEnv({ MY_KEY: undefined });
  const rig = agents({ provider, [provider]: { api_key_env: 'MY_KEY' } });
  expect(await rig.ask()).toMatchObject(refusal('setup', 'Set MY_KEY'));
  await expect(listApiModels(rig.config, provider, keysFromEnvironment(rig.config))).rejects.toThrow('Set MY_KEY');
});

test('a server that will not list its models is reported', async () => {
  const rig = await apiRig(WIRES[1], 'text');
  rig.config.openai.base_url = `${rig.url}/wrong`;
  await expect(listApiModels(rig.config, 'openai', keysFromEnvironment(rig.config))).rejects.toThrow('openai.base_url');
});

test("ollama needs no key, and is not sent OpenAI's", async () => {
  const rig = await apiRig(WIRES[2], 'text');
  setEnv({ MY_KEY: undefined, OPENAI_API_KEY: 'meant-for-openai' });
  expect(await rig.ask()).toMatchObject({ text: 'Hello from the mock.' });
  expect(rig.requests).toMatchObject([{ path: '/v1/chat/completions', headers: { authorization: 'Bearer none' } }]);
});

test.each([
  ['', 'responses'],
  ['https://eu.api.openai.com/v1', 'responses'],
  ['https://models.example.invalid/v1', 'chat'],
])('openai at "%s" speaks %s', (base_url, protocol) => {
  expect(openaiProtocol(configSchema.parse({ openai: { base_url } }))).toBe(protocol);
});
