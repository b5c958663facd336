import { expect, test } from 'vitest';
import { agentPorts } from '../../../src/host/agents.ts';
import { apiModel } from '../../../src/providers/models/endpoint.ts';
import { listed } from '../../../src/screens/wizard/view.ts';
import { configSchema } from '../../../src/state/model/config.ts';
import { agents } from '../../support/agents.ts';
import { call } from '../../support/apis.ts';
import { startMock } from '../../support/mock-model.ts';

const ports = (settings, objection = () => null) =>
  agentPorts({ config: configSchema.parse(settings), apiKey: () => 'made-up' }, {}, objection);

test("an API is priced by its default model's entry, on the sides that it serves", () => {
  const prices = { [apiModel(configSchema.parse({}), 'worker', 'openai')]: { input: 1, output: 2 } };
  expect(ports({ provider: 'openai', prices }).isPriced('openai')).toBe(true);
  expect(ports({ provider: 'openai', prices, supervisor: { model: 'other' } }).isPriced('openai')).toBe(false);
  expect(ports({ provider: 'openai' }).isPriced('openai')).toBe(false);
});

test('a backend with unconfirmed settings neither works nor supervises', async () => {
  const held = ports({ provider: 'openai' }, () => 'Confirm it');
  expect(() => held.workers.get(null)).toThrow('Confirm it');
  expect(await held.supervisor({ backend: 'openai' }).ask({})).toMatchObject({ refusal: { message: 'Confirm it' } });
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
