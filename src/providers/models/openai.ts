import OpenAI from 'openai';
import type { ApiCall, Draft } from './api.ts';
import { impatientFetch } from './retry-after.ts';

/** Uses Chat Completions, which is what compatible servers speak. */
export async function stream({ model, prompt, signal, ...options }: ApiCall, draft: Draft): Promise<void> {
  const client = new OpenAI({ ...options, fetch: impatientFetch, logLevel: 'off' });
  const chunks = await client.chat.completions.create(
    { model, messages: [{ role: 'user', content: prompt }], stream: true, stream_options: { include_usage: true } },
    { signal },
  );
  for await (const { choices, usage } of chunks) {
    const choice = choices?.[0];
    draft.text += choice?.delta?.content ?? choice?.delta?.refusal ?? '';
    draft.ended ||= Boolean(choice?.finish_reason);
    draft.input = usage?.prompt_tokens ?? draft.input;
    draft.output = usage?.completion_tokens ?? draft.output;
  }
}
