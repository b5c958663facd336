/** Chat Completions for Ollama, with a check for truncation: Ollama silently drops what does not fit its context. */
import * as z from 'zod';
import { TruncatedError } from './errors.ts';
import { openaiWire } from './openai.ts';
import { PromptCounts } from './prompt-counts.ts';
import type { Connection, Wire } from './types.ts';

const runningSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number().positive().optional().catch(undefined) })),
});

export function ollamaWire(connection: Connection): Wire {
  // Replace all of the SDK's headers: it adds some from OpenAI's environment variables, which can override the key.
  const headers = { authorization: `Bearer ${connection.apiKey}`, 'content-type': 'application/json' };
  const own: Connection = { ...connection, fetch: (url, init) => connection.fetch(url, { ...init, headers }) };
  const chat = openaiWire(own, 'chat');
  const counts = new PromptCounts();
  return {
    models: chat.models,
    async stream(request, draft, onText, signal) {
      // Hold back `draft.stop` until the token count shows that the prompt was not truncated.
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

/** The context size that the model is loaded with, or null if this version of Ollama does not report it. */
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
