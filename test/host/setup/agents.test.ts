import { expect, test } from 'vitest';
import { agentPorts } from '../../../src/host/wiring/agents.ts';
import { apiModel } from '../../../src/providers/agents/api/endpoint.ts';
import { listed } from '../../../src/screens/wizard/view.ts';
import { configSchema } from '../../../src/state/model/config/config.ts';
import { agents } from '../../support/agents.ts';
import { call } from '../../support/apis.ts';
import { startMock } from '../../support/mock-model.ts';

const priceOf = async (settings, backend, model, input = 0) =>
  (await agentPorts({ config: configSchema.parse(settings), apiKey: () => 'made-up' }, {}).prices(backend))(
    model,
    input,
  );

test.each(['anthropic', 'openai'])('the default model of %s has a price', async (backend) => {
  const price = await priceOf({}, backend, apiModel(configSchema.parse({}), 'worker', backend));
  expect(price.output).toBeGreaterThan(price.input);
});

test.each([
  ['anthropic', 'claude-sonnet-4-5', 0, { input: 3, output: 15, cached: 0.3, cache_write: 3.75 }],
  ['anthropic', 'claude-sonnet-4-5-20250929', 300_000, { input: 6, output: 22.5 }],
  ['claudecode', 'us.anthropic.claude-sonnet-4-5-20250929-v1:0', 0, { input: 3.3 }],
  ['opencode', 'anthropic/claude-sonnet-4-5', 0, { input: 3 }],
  ['codex', 'gpt-5-codex', 0, { input: 1.25, cached: 0.125 }],
  ['gemini', 'gemini-2.5-pro', 0, { input: 1.25, output: 10 }],
])('%s has a list price for %s, with %i tokens of input', async (backend, model, input, price) => {
  expect(await priceOf({}, backend, model, input)).toMatchObject(price);
});

test("the config's price wins over the list's, and a model that neither knows has none", async () => {
  const [byModel, byBackend] = [1, 2].map((input) => ({ input, output: 9 }));
  const prices = { 'claude-sonnet-4-5': byModel, anthropic: byBackend };
  expect(await priceOf({ prices }, 'anthropic', 'claude-sonnet-4-5')).toEqual(byModel);
  expect(await priceOf({ prices }, 'anthropic', 'claude-haiku-4-5')).toEqual(byBackend);
  expect(await priceOf({}, 'openai', 'constructor')).toBeUndefined();
  expect(await priceOf({}, 'ollama', 'deepseek-chat')).toBeUndefined();
});

test('the API agent cannot write during an evaluation', async () => {
  const mock = await startMock({ scenario: [call('write', { path: 'a', content: 'a' }), { say: 'Looked.' }] });
  const rig = agents({ provider: 'ollama', ollama: { base_url: mock.url } }, {}, { read_only: true });
  expect((await rig.work()).ending).toMatchObject({ text: 'Looked.' });
  expect(mock.requests[0].tools).toEqual(['read', 'search']);
  expect(rig.has('a')).toBe(false);
});

test.each([
  ['mini', 'big-mini'],
  ['big', 'big'],
  ['new', 'new'],
])('a filter of "%s" offers the model %s', (text, value) => {
  const step = { open: true, options: ['big-mini', 'big'].map((name) => ({ value: name, label: name })) };
  const { options, index } = listed(step, { field: { text }, picked: null });
  expect(options[index].value).toBe(value);
});
