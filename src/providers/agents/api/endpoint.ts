/** Which server an API backend talks to, in which protocol, and with which key. */
import { type ApiBackend, type Config, modelOf } from '../../../state/model/config/config.ts';
import type { Wire } from './wires/types.ts';

const DEFAULT_MODELS = { anthropic: 'claude-opus-5-6', openai: 'gpt-5.6-sol', ollama: 'llama3.2' };
const OLLAMA_URL = 'http://localhost:11434';

/** The user's key for a backend, wherever it is kept. */
export type ApiKey = (backend: ApiBackend) => string | undefined;

export function keysFromEnvironment(config: Config): ApiKey {
  return (backend) => ({ ...process.env, ...config.profile?.env })[config[backend].api_key_env] || undefined;
}

export function apiModel(config: Config, side: 'supervisor' | 'worker', name: ApiBackend): string {
  return modelOf(config, side, name) || DEFAULT_MODELS[name];
}

/** What to do about a key that is needed and missing, or null. A server of the user's own may want none. */
export function missingKey(config: Config, name: ApiBackend, apiKey: ApiKey): string | null {
  if (baseUrl(config, name) || apiKey(name)) return null;
  return `${name} needs an API key. Set ${config[name].api_key_env}, or store one with: cloop login ${name}`;
}

/** Undefined is the vendor's own server. Ollama's address is usually given without its `/v1`. */
export function baseUrl(config: Config, name: ApiBackend): string | undefined {
  const { base_url } = config[name];
  return name === 'ollama' ? (base_url || OLLAMA_URL).replace(/(\/v1)?\/*$/, '/v1') : base_url || undefined;
}

export function openaiProtocol({ openai: { api, base_url } }: Config): 'chat' | 'responses' {
  if (api !== 'auto') return api;
  return !base_url || /(^|\.)api\.openai\.com$/.test(new URL(base_url).hostname) ? 'responses' : 'chat';
}

/** The SDKs and the HTTP client are slow to load, so each waits until it is asked. */
export async function connect(config: Config, name: ApiBackend, key: string | undefined): Promise<Wire> {
  const { directFetch, proxiedFetch } = await import('../../http/client.ts');
  const { isLocal } = await import('../../http/proxy.ts');
  const baseURL = baseUrl(config, name);
  const fetch = name === 'ollama' && isLocal(new URL(baseURL ?? OLLAMA_URL)) ? directFetch : proxiedFetch;
  // The SDKs insist on a key, and would otherwise take one from the environment that was meant for another server.
  const connection = { baseURL, apiKey: key ?? 'none', fetch };
  if (name === 'anthropic') return (await import('./wires/anthropic.ts')).anthropicWire(connection);
  if (name === 'ollama') return (await import('./wires/ollama.ts')).ollamaWire(connection);
  return (await import('./wires/openai.ts')).openaiWire(connection, openaiProtocol(config));
}
