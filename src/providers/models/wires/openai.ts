import OpenAI from 'openai';
import { streamChat } from './openai-chat.ts';
import { streamResponse } from './openai-responses.ts';
import { impatientFetch } from './retry-after.ts';
import type { Connection, Wire } from './types.ts';

export function openaiWire(connection: Connection, protocol: 'chat' | 'responses'): Wire {
  const client = new OpenAI({ ...connection, fetch: impatientFetch, logLevel: 'off' });
  const stream = protocol === 'chat' ? streamChat : streamResponse;
  return {
    stream: (...call) => stream(client, ...call),
    models: (signal) => client.models.list({ signal }),
  };
}
