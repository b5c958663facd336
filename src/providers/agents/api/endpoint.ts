/** Which server an API backend talks to, in which protocol, and with which key. */
import { type ApiBackend, type Config, modelOf } from '../../../state/model/config/config.ts';
import type { Wire } from './wires/types.ts';

const DEFAULT_MODELS = { anthropic: 'claude-opus-5-6', openai: 'gpt-5.6-sol', ollama: 'llama3.2' };
const OLLAMA_URL = 'http://localhost:11434';

/** Looks up the user's API key for a backend. */
export type ApiKey = (backend: ApiBackend) => string | undefined;

export function keysFromEnvironment(config: Config): ApiKey {
  return (backend) => ({ ...process.env, ...config.profile?.env })[config[backend].api_key_env] || undefined;
}

export function apiModel(config: Config, side: 'supervisor' | 'worker', name: ApiBackend): string {
  return modelOf(config, side, name) || DEFAULT_MODELS[name];
}

/** The error message if a required key is missing, otherwise null. A custom server may need no key. */
export function missingKey(config: Config, name: ApiBackend, apiKey: ApiKey): string | null {
  if (baseUrl(config, name) || apiKey(name)) return null;
  return `${name} needs an API key. Set ${config[name].api_key_env}, or store one with: cloop login ${name}`;
}

/** Undefined means the vendor's own server. Ollama's address is usually given without `/v1`, so that is added. */
export function baseUrl(config: Config, name: ApiBackend): string | undefined {
  const { base_url } = config[name];
  return name === 'ollama' ? (base_url || OLLAMA_URL).replace(/(\/v1)?\/*$/, '/v1') : base_url || undefined;
}

export function openaiProtocol({ openai: { api, base_url } }: Config): 'chat' | 'responses' {
  if (api !== 'auto') return api;
  return !base_url || /(^|\.)api\.openai\.com$/.test(new URL(base_url).hostname) ? 'responses' : 'chat';
}

/** Creates a backend's client. The SDKs and the HTTP client are slow to load, so they are imported on demand. */
export async function connect(config: Config, name: ApiBackend, key: string | undefined): Promise<Wire> {
  const { directFetch, proxiedFetch } = await import('../../http/client.ts');
  const { isLocal } = await import('../../http/proxy.ts');
  const baseURL = baseUrl(config, name);
  const fetch = name === 'ollama' && isLocal(new URL(baseURL ?? OLLAMA_URL)) ? directFetch : proxiedFetch;
  // The SDKs require a key. Given none, they would read one from the environment that is meant for another server.
  const connection = { baseURL, apiKey: key ?? 'none', fetch };
  if (name === 'anthropic') return (await import('./wires/anthropic.ts')).anthropicWire(connection);
  if (name === 'ollama') return (await import('./wires/ollama.ts')).ollamaWire(connection);
  return (await import('./wires/openai.ts')).openaiWire(connection, openaiProtocol(config));
}
