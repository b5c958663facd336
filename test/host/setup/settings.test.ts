import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { editEnv } from '../../../src/host/services/setup/edit.ts';
import { loadEnv, readSettings, setSetting, unsetSetting } from '../../../src/host/services/setup/settings.ts';
import { valuesOf } from '../../../src/state/model/config/choices.ts';
import { configSchema } from '../../../src/state/model/config/config.ts';
import { findKey, readValue } from '../../../src/state/store/config-keys.ts';
import { setEnv } from '../../support/agents.ts';
import { place } from './support.ts';

const FILE = '.cloop/config.yaml';

test.each([
  ['learnings.enabled', ['true'], true],
  ['Learnings.Enabled', ['off'], false],
  ['maxParallel', ['4'], 4],
  ['model', ['4.10'], '4.10'],
  ['hooks.pre_task', ['[ -f ready ]'], '[ -f ready ]'],
  ['router.fallback', ['codex,gemini'], ['codex', 'gemini']],
  ['verify.commands', ['npm test', 'npm run lint'], ['npm test', 'npm run lint']],
  ['verify.protect', ['src/{a,b}/**'], ['src/{a,b}/**']],
  ['verify.judges', ['[]'], []],
  ['command.worker', ['[./agent, --fast]'], ['./agent', '--fast']],
  ['notify.slack_webhook', ['$HOOK'], '$HOOK'],
  ['keys.task.skip', ['x'], 'x'],
])('%s takes %j', async (key, words, value) => {
  const { layout } = place();
  await setSetting(layout, 'project', key, words);
  expect(readSettings(layout, 'project', key)).toMatchObject({ settings: [{ value, layer: 'project' }], warnings: [] });
});

test("a model's name keeps its dots", async () => {
  const { layout, read } = place();
  await setSetting(layout, 'project', 'prices.GPT-5.6', ['{input: 1, output: 2}']);
  await setSetting(layout, 'project', 'prices.GPT-5.6.cached', ['0.5']);
  expect(read(FILE)).toContain('  GPT-5.6:\n    input: 1\n    output: 2\n    cached: 0.5\n');
});

test('comments and spelling stay', async () => {
  const text = '# Ours\nWorker:\n  Max-Turns: 9 # few\n  # why\n  Mode: headless\n  retries: 1\nverify: # to come\n';
  const { layout, read } = place({ [FILE]: text });
  await setSetting(layout, 'project', 'worker.max_turns', ['20']);
  await setSetting(layout, 'project', 'verify.commands', ['make']);
  await unsetSetting(layout, 'project', 'worker.mode');
  expect(read(FILE)).toMatch(/^# Ours\nWorker:\n {2}Max-Turns: 20 # few\n {2}# why\n {2}retries: 1\nverify:/);
  expect(read(FILE)).toContain('# to come');
  expect(readSettings(layout, 'project', 'verify.commands').settings[0].value).toEqual(['make']);
});

test.each([
  ['max_parallel', 'many', 'expected number'],
  ['worker.retrys', '1', 'Did you mean "worker.retries"'],
  ['prices.m.input', '1', 'prices.m.output'],
  ['openai.api_key', 'x', 'cloop login openai'],
  ['hooks.pre_task', `curl -H sk-ant-${'x'.repeat(30)}`, 'meant to be committed'],
  ['ui.oidc.client_secret', 'x', 'meant to be committed'],
])('%s refuses %s, and the file stays', async (key, word, message) => {
  const { layout, read } = place({ [FILE]: 'model:   a\n' });
  await expect(setSetting(layout, 'project', key, [word])).rejects.toThrow(message);
  expect(read(FILE)).toBe('model:   a\n');
});

test('a wrong value can be put right, and a newer file is left alone', async () => {
  const { layout, read } = place({ [FILE]: 'max_parallel: many\n' });
  await setSetting(layout, 'project', 'max_parallel', ['2']);
  expect(read(FILE)).toBe('max_parallel: 2\n');
  await expect(unsetSetting(place({ [FILE]: 'format: 9\n' }).layout, 'project', 'format')).rejects.toThrow('newer');
});

test('each value names its layer, and a secret is hidden', async () => {
  const { layout } = place({ [FILE]: 'model: a\nmax_parallel: 2\n' });
  await setSetting(layout, 'global', 'max_parallel', ['3']);
  await setSetting(layout, 'global', 'ui.oidc.client_secret', ['hush']);
  setEnv({ CLOOP_MODEL: 'b' });
  expect(readSettings(layout, 'project').settings).toEqual(
    expect.arrayContaining([
      { key: 'model', value: 'b', layer: 'environment', source: 'CLOOP_MODEL' },
      { key: 'max_parallel', value: 2, layer: 'project', source: `${layout.dir}/config.yaml` },
      { key: 'ui.oidc.client_secret', value: '[redacted]', layer: 'global', source: `${layout.home}/config.yaml` },
      { key: 'sandbox', value: false, layer: 'default', source: null },
    ]),
  );
  expect(readSettings(layout, 'global', 'max_parallel').settings[0].value).toBe(3);
});

test("env.yaml is private and ignored, and Go cloop's list keeps its values", async () => {
  const { layout, read } = place({ '.cloop/env.yaml': '- { key: A, value: "enc:b25l" }\n- { key: B, value: 2 }\n' });
  await editEnv(layout, { B: null, a: '007', LINES: 'x\ny' });
  expect(loadEnv(layout)).toEqual({ A: 'one', a: '007', LINES: 'x\ny' });
  expect(statSync(`${layout.dir}/env.yaml`).mode & 0o777).toBe(0o600);
  expect(read('.cloop/.gitignore')).toContain('*');
});

test("the wizard's choices win over the global file, with no more keys than that takes", () => {
  const side = { backend: 'codex', model: '' };
  const choices = {
    scope: 'project',
    worker: side,
    supervisor: side,
    addresses: {},
    keys: {},
    programs: {},
    profiles: {},
  };
  const written = (below) =>
    Object.entries(valuesOf(choices, configSchema.parse(below))).filter(([, value]) => value !== null);
  expect(written({})).toEqual([['provider', 'codex']]);
  expect(Object.fromEntries(written({ model: 'opus', supervisor: { backend: 'gemini' } }))).toEqual({
    provider: 'codex',
    model: '',
    'supervisor.backend': 'codex',
  });
});

test.for([
  ['[ ! -f README ]', ['[ ! -f README ]']],
  ['[ "npm test" ]', ['npm test']],
  ['[npm test, npm run lint]', ['npm test', 'npm run lint']],
])('a shell test is one command, and a list is a list: %s', ([word, commands]) => {
  expect(readValue(findKey('verify.commands'), [word])).toEqual(commands);
});
