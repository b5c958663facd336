import Anthropic from '@anthropic-ai/sdk';
import type { ApiCall, Draft } from './api.ts';
import { impatientFetch } from './retry-after.ts';

/** Room for a long plan, and within what every current model allows. */
const MAX_TOKENS = 32_000;

export async function stream({ model, prompt, signal, ...options }: ApiCall, draft: Draft): Promise<void> {
  const client = new Anthropic({ ...options, authToken: null, fetch: impatientFetch, logLevel: 'off' });
  const events = await client.messages.create(
    { model, max_tokens: MAX_TOKENS, messages: [{ role: 'user', content: prompt }], stream: true },
    { signal },
  );
  for await (const event of events) {
    if (event.type === 'message_start') count(event.message.usage, draft);
    if (event.type === 'content_block_delta' && event.delta.type === 'text_delta') draft.text += event.delta.text;
    if (event.type === 'message_delta') {
      count(event.usage, draft);
      draft.ended ||= Boolean(event.delta.stop_reason);
    }
  }
}

/** Each report is a running total, and a later one may leave the input out. */
function count(usage: Anthropic.Usage | Anthropic.MessageDeltaUsage, draft: Draft): void {
  const cached = (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);
  draft.input = Math.max(draft.input, (usage.input_tokens ?? 0) + cached);
  draft.output = Math.max(draft.output, usage.output_tokens ?? 0);
}
