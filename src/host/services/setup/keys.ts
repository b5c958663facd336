/** The user's API keys: in the environment, or else stored in the keychain or the credentials file. */

import { randomBytes } from 'node:crypto';
import { type ApiKey, keysFromEnvironment } from '../../../providers/agents/api/endpoint.ts';
import { Keychain } from '../../../providers/keychain/index.ts';
import { invalid } from '../../../state/model/common/errors.ts';
import type { ApiBackend, Config } from '../../../state/model/config/config.ts';
import { resolveAgent } from '../../../state/model/config/profiles.ts';
import { Redactor, secretsIn } from '../../../state/model/config/redact.ts';
import { type Secret, secretVariables } from '../../../state/model/config/secrets.ts';
import { configOrDefaults } from '../../../state/store/config.ts';
import { type Credential, credentialsPath, loadCredentials, saveCredential } from '../../../state/store/credentials.ts';
import { loadEnv } from '../../../state/store/env.ts';
import { ENV_FILE, type Layout } from '../../../state/store/layout.ts';

const keychain = new Keychain();
/** A cache that never goes stale, since each saved key gets a new keychain account name. */
const fromKeychain = new Map<string, string>();

export function apiKeys(home: string, config: Config): ApiKey {
  // A profile with its own key must not fall back to the stored key, which belongs to another account.
  if (config.profile?.has_own_key) return keysFromEnvironment(config);
  return (backend) => keysFromEnvironment(config)(backend) ?? keyOf(loadCredentials(home)[backend]);
}

/** Where a backend's key is stored, or null. The keychain is not opened. */
export function storedIn(home: string, backend: ApiBackend): string | null {
  const entry = loadCredentials(home)[backend];
  return entry ? placeOf(home, entry) : null;
}

function storedKeys(home: string): string[] {
  return Object.values(loadCredentials(home)).flatMap((entry) => keyOf(entry) ?? []);
}

/** A redactor for the environment's secrets and the stored keys. */
export function redactorFor(home: string): Redactor {
  const redactor = new Redactor();
  redactor.learn([...secretsIn(process.env), ...storedKeys(home)]);
  return redactor;
}

/** The project's secrets, except those in its `.env` files. */
export function secretsOf({ home }: Layout, config: Config, env: Record<string, string>): Secret[] {
  const profiles = Object.keys(config.profiles).map(
    (name) => resolveAgent(config, 'worker', name, { ...process.env, ...env }).config,
  );
  const keys = [config, ...profiles].flatMap(({ anthropic, openai, ollama, profile }) => [
    ...secretVariables(profile?.env ?? {}),
    ...[anthropic, openai, ollama].map(({ api_key_env }) => ({
      name: `${api_key_env} from the environment`,
      value: profile?.env[api_key_env] ?? process.env[api_key_env] ?? '',
    })),
  ]);
  return [
    ...secretVariables(process.env),
    ...keys,
    ...Object.entries(env).map(([name, value]) => ({ name: `${name} from .cloop/${ENV_FILE}`, value })),
    ...storedKeys(home).map((value) => ({ name: 'a key stored by cloop login', value })),
  ];
}

/** All of the project's secrets, read afresh. They are also added to the redactor. */
export async function allSecrets(
  layout: Layout,
  config: Config,
  env: Record<string, string>,
  redactor: Redactor,
): Promise<Secret[]> {
  const { dotenvSecrets } = await import('./dotenv.ts');
  const secrets = [...secretsOf(layout, config, env), ...(await dotenvSecrets(layout.root))];
  redactor.learn(secrets.map(({ value }) => value));
  return secrets;
}

/** A redactor for the same secrets as the project's host has. */
export async function projectRedactor(layout: Layout): Promise<Redactor> {
  const redactor = new Redactor();
  await allSecrets(layout, configOrDefaults(layout), loadEnv(layout), redactor);
  return redactor;
}

export function checkKey(key: string): void {
  if (!/^[!-~]+$/.test(key))
    throw invalid('That is no API key: a key is one word of plain characters. Copy it again. Nothing was stored.');
}

/** Returns where the key was stored. The old key is deleted only once the new one is saved. */
export function storeKey(home: string, backend: ApiBackend, key: string): string {
  checkKey(key);
  const old = loadCredentials(home)[backend];
  const account = `${backend}-${randomBytes(4).toString('hex')}`;
  const entry: Credential = keychain.write(account, key) ? { in: 'keychain', account } : { in: 'file', key };
  saveCredential(home, backend, entry);
  if (old?.in === 'keychain') keychain.remove(old.account);
  return placeOf(home, entry);
}

/** `left` names an entry that the keychain would not delete. cloop no longer uses it. */
export function forgetKey(home: string, backend: ApiBackend): { found: boolean; left?: string } {
  const entry = loadCredentials(home)[backend];
  if (!entry) return { found: false };
  saveCredential(home, backend, null);
  return entry.in === 'keychain' && !keychain.remove(entry.account)
    ? { found: true, left: entry.account }
    : { found: true };
}

function placeOf(home: string, entry: Credential): string {
  return entry.in === 'keychain' ? 'the keychain' : credentialsPath(home);
}

function keyOf(entry: Credential | undefined): string | undefined {
  if (entry?.in !== 'keychain') return entry?.key;
  const key = fromKeychain.get(entry.account) ?? keychain.read(entry.account);
  if (key) fromKeychain.set(entry.account, key);
  return key;
}
