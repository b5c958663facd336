/** The Responses API, the only one in which OpenAI's current models can both reason and call tools. */
import { createHash } from 'node:crypto';
import type OpenAI from 'openai';
import * as z from 'zod';
import {
  type Draft,
  type Exchange,
  type ModelRequest,
  type OnText,
  sectionsOf,
  type Tokens,
  tokenCount,
  type Wire,
} from './types.ts';

/** Models without reasoning, which may reject a request that asks for it. */
const WITHOUT_REASONING = /^(ft:)?(chat)?gpt-[34]/;
/** From gpt-5.6 on, a prefix is cached only up to a breakpoint. Earlier models take none and cache any prefix. */
const WITH_BREAKPOINTS = /^gpt-(5\.([6-9]|\d\d)|[6-9])/;

const usageSchema = z.object({
  input_tokens: tokenCount,
  output_tokens: tokenCount,
  input_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullable().catch(null),
});

type Body = OpenAI.Responses.ResponseCreateParamsStreaming;
type Event = OpenAI.Responses.ResponseStreamEvent;
type Item = OpenAI.Responses.ResponseInputItem;

export function responsesStream({ responses }: OpenAI): Wire['stream'] {
  return async (request, draft, onText, signal) =>
    read(await responses.create(bodyOf(request), { signal }), draft, onText);
}

function bodyOf(request: ModelRequest): Body {
  const { model, system, prompt, tools, exchanges } = request;
  const { shared, own } = sectionsOf(request);
  const marked: OpenAI.Responses.ResponseInputText[] = [
    ...shared.map((text) => ({ type: 'input_text', text, prompt_cache_breakpoint: { mode: 'explicit' } }) as const),
    { type: 'input_text', text: own },
  ];
  const content = shared.length > 0 && WITH_BREAKPOINTS.test(model) ? marked : prompt;
  return {
    model,
    stream: true,
    // The server stores nothing, so the encrypted reasoning is sent back with each request.
    store: false,
    include: WITHOUT_REASONING.test(model) ? [] : ['reasoning.encrypted_content'],
    // Requests with the same key are routed to the same cache.
    prompt_cache_key: createHash('sha256')
      .update(system)
      .update(shared[0] ?? prompt)
      .digest('hex')
      .slice(0, 32),
    instructions: system,
    tools: tools.map(({ schema, ...tool }) => ({ type: 'function', ...tool, parameters: schema, strict: false })),
    input: [{ role: 'user', content }, ...exchanges.flatMap(itemsOf)],
  };
}

async function read(events: AsyncIterable<Event>, draft: Draft, onText: OnText): Promise<void> {
  draft.started = true;
  let streamed = false;
  for await (const event of events) {
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        streamed = true;
        onText('text', event.delta);
        break;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        onText('thinking', event.delta);
        break;
      case 'response.function_call_arguments.delta':
        onText('text', '');
        break;
      case 'response.completed':
      case 'response.incomplete':
        finish(event.response, draft);
        if (!streamed) onText('text', draft.text);
        break;
      case 'response.failed':
        draft.tokens = tokensOf(event.response.usage);
        throw Object.assign(new Error('the response failed'), event.response.error);
      case 'error':
        throw Object.assign(new Error(event.message), { code: event.code });
    }
  }
}

function finish({ output, usage, status, incomplete_details }: OpenAI.Responses.Response, draft: Draft): void {
  const messages = output.flatMap((item) => (item.type === 'message' ? [item.content] : []));
  const declined =
    incomplete_details?.reason === 'content_filter' || messages.flat().some((part) => part.type === 'refusal');
  draft.native = output;
  draft.text = messages
    .map((parts) => parts.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join(''))
    .join('\n');
  draft.calls = output.flatMap((item) =>
    item.type === 'function_call' ? { id: item.call_id, name: item.name, args: item.arguments } : [],
  );
  draft.tokens = tokensOf(usage);
  draft.stop = declined ? 'declined' : status === 'incomplete' ? 'cut' : 'ended';
}

function tokensOf(report: unknown): Tokens | null {
  const usage = usageSchema.safeParse(report).data;
  if (!usage) return null;
  const { cached_tokens: cached = 0, cache_write_tokens: written = 0 } = usage.input_tokens_details ?? {};
  return { input: usage.input_tokens, output: usage.output_tokens, cached, written };
}

function itemsOf({ native, text, calls, note }: Exchange): Item[] {
  return [
    ...(native.length > 0 ? (native as Item[]) : [{ role: 'assistant' as const, content: text }]),
    ...calls.map(({ id, result }): Item => ({ type: 'function_call_output', call_id: id, output: result.text })),
    ...(note ? [{ role: 'user' as const, content: note }] : []),
  ];
}
