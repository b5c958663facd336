import type { Command, ResultOf } from '../../machine/protocol.ts';

/** Rejects with the server's reason. */
export async function post(path: string, body: object = {}): Promise<Response> {
  const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => {
    throw new Error('The dashboard did not answer. See that cloop ui is still running.');
  });
  if (response.ok) return response;
  const refusal: { error?: string } = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The dashboard answered ${response.status}.`);
}

export async function send<C extends Command>(command: C): Promise<ResultOf<C['type']>> {
  return (await post('/api/commands', command)).json();
}

/** An event stream that fails does not say why, so this asks. */
export async function isSignedOut(): Promise<boolean> {
  const response = await fetch('/api/viewer', { signal: AbortSignal.timeout(5000) }).catch(() => null);
  return response?.status === 401;
}
