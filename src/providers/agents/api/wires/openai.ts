import OpenAI from 'openai';
import { chatStream } from './openai-chat.ts';
import { responsesStream } from './openai-responses.ts';
import { clientOptions } from './retries.ts';
import type { Connection, Wire } from './types.ts';

export function openaiWire(connection: Connection, protocol: 'chat' | 'responses'): Wire {
  const client = new OpenAI(clientOptions(connection));
  return {
    stream: protocol === 'chat' ? chatStream(client) : responsesStream(client),
    models: (signal) => client.models.list({ signal }),
  };
}
