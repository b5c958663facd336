/** OpenAI's Chat Completions protocol, which compatible servers also use. */
import { randomUUID } from 'node:crypto';
import type OpenAI from 'openai';
import * as z from 'zod';
import { addReasoning, fields, merged, type Reasoning, reasoningSchema } from './chat-reasoning.ts';
import {
  argumentsOf,
  type Draft,
  type Exchange,
  type ModelRequest,
  type OnText,
  type Tokens,
  type ToolCall,
  tokenCount,
  type Wire,
} from './types.ts';

const STOPS: Record<string, Draft['stop']> = { length: 'cut', content_filter: 'declined' };

const optionalText = z.string().catch('');
const callSchema = z.object({
  index: z.number().catch(0),
  id: optionalText,
  function: z
    .object({
      name: optionalText,
      arguments: z.union([z.string(), fields.transform((args) => JSON.stringify(args))]).catch(''),
    })
    .catch({ name: '', arguments: '' }),
  extra_content: reasoningSchema.shape.extra_content,
});
const deltaSchema = reasoningSchema.extend({
  // Some servers send a list of parts.
  content: z
    .union([
      z.string(),
      z.array(z.object({ text: optionalText })).transform((parts) => parts.map((part) => part.text).join('')),
    ])
    .catch(''),
  refusal: optionalText,
  tool_calls: z.array(callSchema).catch([]),
});
const usageSchema = z.object({
  prompt_tokens: tokenCount,
  completion_tokens: tokenCount,
  total_tokens: tokenCount,
  prompt_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullable().catch(null),
});
const chunkSchema = z.object({
  choices: z.array(z.object({ delta: deltaSchema.nullable().catch(null), finish_reason: optionalText })).catch([]),
  usage: usageSchema.nullable().catch(null),
});

export function chatStream({ chat }: OpenAI): Wire['stream'] {
  return async (request, draft, onText, signal) =>
    read(await chat.completions.create(bodyOf(request), { signal }), draft, onText);
}

function bodyOf({ model, system, prompt, tools, exchanges }: ModelRequest): OpenAI.ChatCompletionCreateParamsStreaming {
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    tools: tools.map(({ schema, ...tool }) => ({ type: 'function', function: { ...tool, parameters: schema } })),
    messages: [
      { role: 'system', content: system },
      { role: 'user', content: prompt },
      ...exchanges.flatMap(messagesOf),
    ],
  };
}

async function read(chunks: AsyncIterable<unknown>, draft: Draft, onText: OnText): Promise<void> {
  draft.started = true;
  const open = new Map<number, ToolCall>();
  const reasoning: Reasoning = {};
  draft.native = [reasoning];
  let declined = false;
  for await (const chunk of chunks) {
    // The SDK throws on a mid-stream error, unless the error is wrapped in a list.
    if (Array.isArray(chunk)) throw Object.assign(new Error('the reply failed'), { error: chunk });
    const { choices = [], usage } = chunkSchema.safeParse(chunk).data ?? {};
    const { delta, finish_reason } = choices[0] ?? {};
    const text = delta?.content || delta?.refusal || '';
    onText('thinking', delta?.reasoning_content || delta?.reasoning || '');
    onText('text', text);
    draft.text += text;
    declined ||= Boolean(delta?.refusal);
    if (delta) addReasoning(reasoning, delta);
    for (const piece of delta?.tool_calls ?? []) extend(draft.calls, open, piece);
    if (usage) draft.tokens = tokensOf(usage);
    if (finish_reason === 'error') throw new Error('the server ended the reply with an error');
    if (finish_reason) draft.stop = declined ? 'declined' : (STOPS[finish_reason] ?? 'ended');
  }
}

function tokensOf(usage: z.infer<typeof usageSchema>): Tokens {
  const { cached_tokens: cached = 0, cache_write_tokens: written = 0 } = usage.prompt_tokens_details ?? {};
  // Some servers count thinking only in the total, and bill it as output.
  const output = Math.max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens);
  return { input: usage.prompt_tokens, output, cached, written };
}

/** Adds a chunk to its tool call, or starts a new call. Some servers give all calls one index, and some omit ids. */
function extend(
  calls: ToolCall[],
  open: Map<number, ToolCall>,
  { index, id, function: piece, extra_content }: z.infer<typeof callSchema>,
): void {
  let call = open.get(index);
  if (
    !call ||
    (piece.name && (id ? id !== call.id : call.args !== '' && argumentsOf(call) !== null && piece.arguments))
  ) {
    call = { id: id || `call_${randomUUID()}`, name: '', args: '' };
    open.set(index, call);
    calls.push(call);
  }
  call.name ||= piece.name;
  call.args += piece.arguments;
  if (extra_content) call.extra_content = merged(call.extra_content, extra_content);
}

function messagesOf({ text, native, calls, note }: Exchange): OpenAI.ChatCompletionMessageParam[] {
  // Servers parse the arguments that they are sent back, and reject the whole request over malformed ones.
  const tool_calls = calls.map((call) => ({
    id: call.id,
    type: 'function' as const,
    function: { name: call.name, arguments: JSON.stringify(argumentsOf(call) ?? {}) },
    extra_content: call.extra_content,
  }));
  return [
    {
      ...reasoningSchema.safeParse(native[0]).data,
      role: 'assistant',
      content: text,
      ...(calls.length > 0 && { tool_calls }),
    },
    ...calls.map(({ id, result }) => ({ role: 'tool' as const, tool_call_id: id, content: result.text })),
    ...(note ? [{ role: 'user' as const, content: note }] : []),
  ];
}
