/** Chat Completions, which is what compatible servers speak. */
import { randomUUID } from 'node:crypto';
import type OpenAI from 'openai';
import {
  argumentsOf,
  type Draft,
  type Exchange,
  type ModelRequest,
  type OnText,
  type ToolCall,
  type Wire,
} from './types.ts';

const STOPS: Record<string, Draft['stop']> = { length: 'cut', content_filter: 'declined' };

/** Compatible servers send the model's thinking under either of these names. */
type Delta = OpenAI.ChatCompletionChunk.Choice.Delta & { reasoning?: string; reasoning_content?: string };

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

async function read(chunks: AsyncIterable<OpenAI.ChatCompletionChunk>, draft: Draft, onText: OnText): Promise<void> {
  draft.started = true;
  const open = new Map<number, ToolCall>();
  let declined = false;
  for await (const { choices, usage } of chunks) {
    const { delta, finish_reason } = choices?.[0] ?? {};
    const { content, refusal, reasoning, reasoning_content, tool_calls }: Delta = delta ?? {};
    const said = content || refusal || '';
    onText('thinking', reasoning_content || reasoning || '');
    onText('text', said);
    draft.text += said;
    declined ||= Boolean(refusal);
    for (const piece of tool_calls ?? []) extend(draft.calls, open, piece);
    if (finish_reason) draft.stop = declined ? 'declined' : (STOPS[finish_reason] ?? 'ended');
    if (usage) {
      const cached = usage.prompt_tokens_details?.cached_tokens ?? 0;
      draft.tokens = { input: usage.prompt_tokens ?? 0, output: usage.completion_tokens ?? 0, cached };
    }
  }
}

/** Some servers give every call the same index, and some give none an id. */
function extend(
  calls: ToolCall[],
  open: Map<number, ToolCall>,
  { index, id, function: piece }: OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall,
): void {
  let call = open.get(index);
  if (!call || (piece?.name && id && id !== call.id)) {
    call = { id: id || `call_${randomUUID()}`, name: '', args: '' };
    open.set(index, call);
    calls.push(call);
  }
  call.name ||= piece?.name ?? '';
  call.args += piece?.arguments ?? '';
}

function messagesOf({ text, calls, note }: Exchange): OpenAI.ChatCompletionMessageParam[] {
  // Servers parse the arguments that they are sent back, and reject the whole request over malformed ones.
  const tool_calls = calls.map((call) => ({
    id: call.id,
    type: 'function' as const,
    function: { name: call.name, arguments: JSON.stringify(argumentsOf(call) ?? {}) },
  }));
  return [
    { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls }) },
    ...calls.map(({ id, result }) => ({ role: 'tool' as const, tool_call_id: id, content: result.text })),
    ...(note ? [{ role: 'user' as const, content: note }] : []),
  ];
}
