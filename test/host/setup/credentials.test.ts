import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { apiKeys, forgetKey, redactorFor, storeKey } from '../../../src/host/services/setup/keys.ts';
import { Keychain } from '../../../src/providers/keychain/index.ts';
import { configSchema } from '../../../src/state/model/config/config.ts';
import { setEnv } from '../../support/agents.ts';
import { writeFiles } from '../../support/scratch.ts';
import { KEYCHAIN, place } from './support.ts';

const KEY = 'made-up-key-1';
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
