/** Chat Completions with Ollama, which drops what does not fit its own context and answers as if it had read it all. */
import * as z from 'zod';
import { TruncatedError } from './errors.ts';
import { openaiWire } from './openai.ts';
import { PromptCounts } from './prompt-counts.ts';
import type { Connection, Wire } from './types.ts';

const runningSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number().positive().optional().catch(undefined) })),
});

export function ollamaWire(connection: Connection): Wire {
  // The SDK adds headers from OpenAI's variables, which may even replace the key, so none of its headers is kept.
  const headers = { authorization: `Bearer ${connection.apiKey}`, 'content-type': 'application/json' };
  const own: Connection = { ...connection, fetch: (url, init) => connection.fetch(url, { ...init, headers }) };
  const chat = openaiWire(own, 'chat');
  const counts = new PromptCounts();
  return {
    models: chat.models,
    async stream(request, draft, onText, signal) {
      // The reply is not final until its count has been checked.
      let stop = draft.stop;
      try {
        await chat.stream(request, draft, onText, signal);
      } finally {
        [stop, draft.stop] = [draft.stop, null];
      }
      const read = draft.tokens?.input ?? 0;
      if (await counts.wasTruncated(request, read, () => contextLength(own, request.model, signal))) {
        throw new TruncatedError(
          `ollama read only ${read} tokens of the conversation and dropped the rest, because its own context is too small. ` +
            'Restart it with a larger one, such as OLLAMA_CONTEXT_LENGTH=32768 ollama serve, keep ollama.context_tokens below that, then run again.',
        );
      }
      draft.stop = stop;
    },
  };
}

/** The context with which the model is loaded. Null from a version that does not say. */
async function contextLength(
  { baseURL, fetch }: Connection,
  model: string,
  signal: AbortSignal,
): Promise<number | null> {
  const body: unknown = await fetch(new URL('api/ps', baseURL), { signal })
    .then((response) => response.json())
    .catch(() => signal.throwIfAborted());
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const running = runningSchema.safeParse(body).data?.models.find(({ name }) => names.includes(name.toLowerCase()));
  return running?.context_length ?? null;
}
