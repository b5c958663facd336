import type { Command, ResultOf, View } from '../../machine/protocol.ts';
import { CloopError, type ErrorKind } from '../../state/model/common/errors.ts';
import type { DashboardEvent } from '../../state/model/views/dashboard.ts';
import { sessionHeaders } from './session.ts';

/** Rejects with the server's reason. */
export async function post(path: string, body: object = {}): Promise<Response> {
  const headers = { 'Content-Type': 'application/json', ...sessionHeaders() };
  const request = { method: 'POST', headers, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => {
    throw new Error('The dashboard did not answer. See that cloop ui is still running.');
  });
  if (response.ok) return response;
  const refusal: { error?: string; kind?: ErrorKind } = await response.json().catch(() => ({}));
  throw new CloopError(refusal.kind ?? 'failed', refusal.error ?? `The dashboard answered ${response.status}.`);
}

export async function send<C extends Command>(command: C): Promise<ResultOf<C['type']>> {
  return (await post('/api/commands', command)).json();
}

/** Reads the event stream to its end. `EventSource` would not do, as it cannot send the session's header. */
export async function readEvents(
  signal: AbortSignal,
  onEvent: (event: DashboardEvent<View>) => void,
): Promise<'ended' | 'signed out'> {
  const response = await fetch('/api/events', { headers: sessionHeaders(), signal });
  if (response.status === 401) return 'signed out';
  if (!response.ok || !response.body) return 'ended';
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    // The server writes each event as one line of JSON.
    for (const line of lines) if (line.startsWith('data:')) onEvent(JSON.parse(line.slice('data:'.length)));
  }
  return 'ended';
}
