import Anthropic from '@anthropic-ai/sdk';
import * as z from 'zod';
import { withMaxTokens } from './max-tokens.ts';
import { clientOptions } from './retries.ts';
import {
  argumentsOf,
  type Connection,
  type Draft,
  type Exchange,
  type ModelRequest,
  type OnText,
  sectionsOf,
  type ToolCall,
  tokenCount,
  type Wire,
} from './types.ts';

/** The API rejects a request with more cache breakpoints than this. */
const MOST_BREAKPOINTS = 4;
const STOPS: Partial<Record<Anthropic.StopReason, Draft['stop']>> = {
  max_tokens: 'cut',
  model_context_window_exceeded: 'cut',
  refusal: 'declined',
};

const refusalSchema = z.object({ category: z.string().catch(''), explanation: z.string().catch('') });
const usageSchema = z.object({
  input_tokens: tokenCount,
  output_tokens: tokenCount,
  cache_read_input_tokens: tokenCount,
  cache_creation_input_tokens: tokenCount,
});

type UserBlock = Anthropic.TextBlockParam | Anthropic.ToolResultBlockParam;

export function anthropicWire(connection: Connection): Wire {
  const client = new Anthropic({ ...clientOptions(connection), authToken: null, streamIdleTimeout: null });
  return {
    async stream(request, draft, onText, signal) {
      const events = await withMaxTokens(client, request.model, signal, (max_tokens) =>
        client.messages.create(bodyOf(request, max_tokens), { signal }),
      );
      await read(events, draft, onText);
    },
    models: (signal) => client.models.list({ limit: 1000 }, { signal }),
  };
}

function bodyOf(request: ModelRequest, max_tokens: number): Anthropic.MessageCreateParamsStreaming {
  const { model, tools, exchanges } = request;
  const { shared, own } = sectionsOf(request);
  const system = textBlock(request.system);
  const sections = shared.map(textBlock);
  const prompt = [...sections, textBlock(own)];
  const turns = exchanges.map((exchange) => ({ reply: replyOf(exchange), answer: answerTo(exchange) }));
  // The last breakpoint caches this request for the next. The one before it hits the previous request's entry.
  const ends = [prompt, ...turns.map(({ answer }) => answer)].slice(-2).flatMap((blocks) => blocks.slice(-1));
  for (const block of [system, ...sections, ...ends].slice(-MOST_BREAKPOINTS))
    block.cache_control = { type: 'ephemeral' };
  return {
    model,
    max_tokens,
    stream: true,
    system: [system],
    tools: tools.map(({ schema, ...tool }) => ({ ...tool, input_schema: { ...schema, type: 'object' } })),
    messages: [
      { role: 'user', content: prompt },
      ...turns.flatMap(({ reply, answer }): Anthropic.MessageParam[] => [reply, { role: 'user', content: answer }]),
    ],
  };
}

function textBlock(text: string): Anthropic.TextBlockParam {
  return { type: 'text', text };
}

function replyOf({ native, text }: Exchange): Anthropic.MessageParam {
  return { role: 'assistant', content: native.length > 0 ? (native as Anthropic.ContentBlockParam[]) : text };
}

function answerTo({ calls, note }: Exchange): UserBlock[] {
  const results = calls.map(
    ({ id, result }): UserBlock => ({
      type: 'tool_result',
      tool_use_id: id,
      content: result.text,
      is_error: result.failed,
    }),
  );
  return note ? [...results, { type: 'text', text: note }] : results;
}

async function read(events: AsyncIterable<Anthropic.MessageStreamEvent>, draft: Draft, onText: OnText): Promise<void> {
  const blocks = new Map<number, Anthropic.ContentBlock>();
  const calls = new Map<number, ToolCall>();
  let stop: Draft['stop'] = null;
  let reason = '';
  draft.started = true;
  for await (const event of events) {
    if (event.type === 'message_start') {
      count(event.message.usage, draft);
      onText('text', '');
    }
    if (event.type === 'content_block_start') {
      const block = event.content_block;
      blocks.set(event.index, block);
      if (block.type === 'tool_use') calls.set(event.index, { id: block.id, name: block.name, args: '' });
    }
    if (event.type === 'content_block_delta') extend(blocks.get(event.index), calls.get(event.index), event, onText);
    if (event.type === 'message_delta') {
      count(event.usage, draft);
      if (event.delta.stop_reason) stop = STOPS[event.delta.stop_reason] ?? 'ended';
      reason ||= reasonIn(event.delta.stop_details);
    }
  }
  draft.stop = stop;
  draft.calls = [...calls.values()];
  draft.text = [...blocks.values()].map((block) => (block.type === 'text' ? block.text : '')).join('');
  // Put the reason first: the text before a refusal can be long, and messages show only the start.
  if (stop === 'declined') draft.text = `${reason} ${draft.text}`.trim();
  // Drop blank text blocks: the API sends them but rejects them in a request.
  draft.native = [...blocks].flatMap(([index, block]) => {
    const call = calls.get(index);
    if (call) return { ...block, input: argumentsOf(call) ?? {} };
    return block.type === 'text' && block.text.trim() === '' ? [] : block;
  });
}

function extend(
  block: Anthropic.ContentBlock | undefined,
  call: ToolCall | undefined,
  { delta }: Anthropic.ContentBlockDeltaEvent,
  onText: OnText,
): void {
  if (delta.type === 'input_json_delta') {
    if (call) call.args += delta.partial_json;
    onText('text', '');
  }
  if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
  if (delta.type === 'thinking_delta' && block?.type === 'thinking') {
    block.thinking += delta.thinking;
    onText('thinking', delta.thinking);
  }
  if (delta.type === 'text_delta' && block?.type === 'text') {
    block.text += delta.text;
    onText('text', delta.text);
  }
}

function reasonIn(details: unknown): string {
  const { explanation, category } = refusalSchema.safeParse(details).data ?? {};
  return [explanation, category && `(category: ${category})`].filter(Boolean).join(' ');
}

/** Updates the token counts. Each report is a running total, but a later one may omit the input. */
function count(report: unknown, draft: Draft): void {
  const usage = usageSchema.safeParse(report).data;
  if (!usage) return;
  const before = draft.tokens ?? { input: 0, output: 0, cached: 0, written: 0 };
  const cached = Math.max(before.cached, usage.cache_read_input_tokens);
  const written = Math.max(before.written, usage.cache_creation_input_tokens);
  const reported = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
  const input = Math.max(before.input, reported, cached + written);
  draft.tokens = { input, output: Math.max(before.output, usage.output_tokens), cached, written };
}
