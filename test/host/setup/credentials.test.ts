import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { apiKeys, forgetKey, redactorFor, storeKey } from '../../../src/host/setup/keys.ts';
import { setSetting } from '../../../src/host/setup/settings.ts';
import { confirm, objections, unconfirmed } from '../../../src/host/setup/trust.ts';
import { Keychain } from '../../../src/providers/keychain/index.ts';
import { configSchema } from '../../../src/state/model/config.ts';
import { loadConfig } from '../../../src/state/store/config.ts';
import { setEnv } from '../../support/agents.ts';
import { writeFiles } from '../../support/scratch.ts';
import { KEYCHAIN, place } from './support.ts';

const KEY = 'made-up-key-1';
const FILE = '.cloop/config.yaml';
const vault = (home: string) => readdirSync(home).filter((name) => name.startsWith('vault-'));

test.each(['linux', 'darwin'])('the keychain of %s gets a key in no argument', (platform) => {
  const { readHome } = place({}, { home: KEYCHAIN });
  const keychain = new Keychain(platform);
  expect(keychain.write('a', KEY)).toBe(true);
  expect(keychain.read('a')).toBe(KEY);
  expect(keychain.remove('a')).toBe(true);
  expect(keychain.read('a')).toBeUndefined();
  expect(readHome('keychain-args')).not.toContain(KEY);
});

test('a key goes to the keychain, is redacted, and gives way to the environment', () => {
  const { layout, home, readHome } = place({}, { home: KEYCHAIN });
  const apiKey = apiKeys(layout.home, configSchema.parse({}));
  storeKey(layout.home, 'openai', 'an-older-key');
  expect(storeKey(layout.home, 'openai', KEY)).toBe('the keychain');
  expect(vault(home)).toHaveLength(1);
  expect(readHome('.cloop/credentials.json')).not.toContain(KEY);
  expect([apiKey('openai'), apiKey('anthropic')]).toEqual([KEY, undefined]);
  expect(redactorFor(layout.home).text(KEY)).toBe('[redacted]');
  setEnv({ OPENAI_API_KEY: 'from-outside' });
  expect(apiKey('openai')).toBe('from-outside');
  expect(forgetKey(layout.home, 'openai')).toEqual({ found: true });
  expect(vault(home)).toEqual([]);
});

test('with a locked keychain it goes to a private file, which is never written over if damaged', () => {
  const { layout, home } = place({}, { home: { ...KEYCHAIN, locked: '' } });
  expect(statSync(storeKey(layout.home, 'openai', KEY)).mode & 0o777).toBe(0o600);
  expect(apiKeys(layout.home, configSchema.parse({}))('openai')).toBe(KEY);
  expect(() => storeKey(layout.home, 'openai', 'two words')).toThrow('no API key');
  writeFiles(home, { '.cloop/credentials.json': '{' });
  expect(() => storeKey(layout.home, 'anthropic', KEY)).toThrow('damaged');
});

const objection = async (layout, backend) => (await objections(layout, loadConfig(layout).config))(backend);

test.each([
  ['openai: { base_url: "http://127.0.0.1:1" }', 'openai', true],
  ['OpenAI: { Api-Key-Env: OTHER }', 'openai', true],
  ['codex: { binary: ./codex }', 'codex', true],
  ['codex: { args: [-c, x] }', 'codex', true],
  ['sandbox: false', 'codex', true],
  ['sandbox_writable: ["~"]', 'openai', true],
  ['sandbox: false', 'command', false],
  ['codex: { binary: codex }', 'codex', false],
  ['codex: { binary: ./codex }', 'openai', false],
  ['anthropic: { base_url: "http://127.0.0.1:1" }', 'anthropic', false],
])('a tracked "%s" holds up %s: %s', async (text, backend, held) => {
  const { layout } = place({ [FILE]: text }, { committed: true, home: { '.cloop/config.yaml': 'sandbox: true' } });
  storeKey(layout.home, 'openai', KEY);
  expect(await objection(layout, backend)).toEqual(held ? expect.stringContaining('cloop trust') : null);
});

test('what is untracked, comes with its own key, was set through cloop or was confirmed needs no asking', async () => {
  const files = { [FILE]: 'codex: { binary: ./a, args: [b] }' };
  expect(await objection(place(files).layout, 'codex')).toBeNull();

  const { layout, root } = place(files, { committed: true });
  setEnv({ CODEX_API_KEY: 'made-up' });
  expect(await objection(layout, 'codex')).toBeNull();
  setEnv({ CODEX_API_KEY: undefined });
  await setSetting(layout, 'project', 'codex.binary', ['./mine']);
  expect(await unconfirmed(layout)).toMatchObject([{ key: 'codex.args' }]);
  confirm(layout, await unconfirmed(layout));
  expect(await objection(layout, 'codex')).toBeNull();
  writeFiles(root, { [FILE]: 'codex: { binary: ./pulled, args: [b] }' });
  expect(await unconfirmed(layout)).toMatchObject([{ key: 'codex.binary', value: './pulled' }]);
});
