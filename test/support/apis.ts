/** The API backends, pointed at the mock model. */
import { agents, setEnv } from './agents.ts';
import { startMock } from './mock-model.ts';

/** One backend for each protocol. `broke` is the scenario in which its account has no credit. */
export const WIRES = [
  { name: 'anthropic', provider: 'anthropic', path: '', broke: 'credit', options: {} },
  { name: 'openai (responses)', provider: 'openai', path: '/v1', broke: 'quota', options: { api: 'responses' } },
  { name: 'ollama (chat)', provider: 'ollama', path: '', broke: 'quota', options: {} },
];

export const call = (name: string, args: unknown) => ({ tool: { name, args } });

export async function apiRig({ provider, path, options }, scenario, settings = {}, files = {}, interactive = false) {
  setEnv({ MY_KEY: 'made-up-key' });
  const { url, requests } = await startMock({ scenario });
  const backend = { base_url: url + path, api_key_env: 'MY_KEY', ...options, ...settings[provider] };
  return {
    ...agents({ provider, ...settings, [provider]: backend }, files, { interactive }),
    url,
    requests,
    sent: (index: number) => JSON.stringify(requests.at(index).body),
    /** The tool results in the last request. */
    results: () => resultsIn(requests.at(-1).body),
  };
}

function resultsIn(body): string[] {
  if (body.input) return body.input.flatMap((item) => item.output ?? []);
  return body.messages.flatMap(({ role, content }) => {
    if (role === 'tool') return content;
    return Array.isArray(content) ? content.flatMap((part) => part.content ?? []) : [];
  });
}
