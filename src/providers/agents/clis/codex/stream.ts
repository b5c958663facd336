import * as z from 'zod';
import { outcomeOfError } from '../errors.ts';
import type { StreamEvent } from '../reader.ts';
import { knownItems, StreamReader } from '../reader.ts';
import { count, spendOf, type Tokens } from '../spend.ts';
import type { CliIdentity } from '../types.ts';

export const IDENTITY: CliIdentity = { title: 'Codex', signIn: 'Run `codex login`' };

export const tokensSchema = z
  .object({ input_tokens: count, cached_input_tokens: count, cache_write_input_tokens: count, output_tokens: count })
  .transform(
    (used): Tokens => ({
      input: used.input_tokens,
      cached: used.cached_input_tokens,
      written: used.cache_write_input_tokens,
      output: used.output_tokens,
    }),
  );

const status = z.string().catch('');

const itemSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['agent_message', 'reasoning']), text: z.string() }),
  z.object({
    type: z.literal('command_execution'),
    command: z.string(),
    aggregated_output: z.string().catch(''),
    status,
  }),
  z.object({ type: z.literal('file_change'), changes: knownItems(z.object({ path: z.string() })), status }),
  z.object({ type: z.literal('mcp_tool_call'), server: z.string(), tool: z.string() }),
  z.object({ type: z.literal('web_search'), query: z.string() }),
  // An `error` item is only a warning.
  z.object({ type: z.literal('error'), message: z.string() }),
]);
type Item = z.infer<typeof itemSchema>;

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.literal(['item.started', 'item.completed']), item: itemSchema }),
  // Codex may still recover from an `error` event.
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('turn.completed'), usage: tokensSchema.optional() }),
]);

export class CodexStream extends StreamReader {
  private lastMessage = '';

  read(raw: unknown): StreamEvent[] {
    const event = eventSchema.safeParse(raw).data;
    switch (event?.type) {
      case 'thread.started':
        this.begin(event.thread_id);
        return [];
      case 'item.started':
        return announce(event.item);
      case 'item.completed':
        return this.readItem(event.item);
      case 'error':
        return [{ kind: 'notice', text: event.message }];
      case 'turn.failed':
        this.outcome = outcomeOfError(IDENTITY, { text: event.error.message });
        return [];
      case 'turn.completed':
        if (event.usage && !this.continued) this.spent = spendOf(event.usage, null);
        this.finish(this.lastMessage);
        return [];
      case undefined:
        return [];
    }
  }

  private readItem(item: Item): StreamEvent[] {
    if ('status' in item && item.status === 'declined') this.denied.add(item.type);
    switch (item.type) {
      case 'agent_message':
        this.lastMessage = item.text;
        return [{ kind: 'text', text: item.text }];
      case 'reasoning':
        return [{ kind: 'thinking', text: item.text }];
      case 'command_execution':
        return [{ kind: 'tool_result', text: item.aggregated_output, failed: item.status !== 'completed' }];
      case 'file_change':
        return item.status === 'completed' ? [] : [{ kind: 'tool_result', text: 'The edit failed', failed: true }];
      case 'web_search':
        return [{ kind: 'tool', name: 'Search', subject: item.query }];
      case 'error':
        return [{ kind: 'notice', text: item.message }];
      case 'mcp_tool_call':
        return [];
    }
  }
}

function announce(item: Item): StreamEvent[] {
  switch (item.type) {
    case 'command_execution':
      return [{ kind: 'tool', name: 'Run', subject: item.command.replace(/^\S+ -l?c (['"]?)(.*)\1$/s, '$2') }];
    case 'file_change':
      return [{ kind: 'tool', name: 'Edit', subject: item.changes.map(({ path }) => path).join(' ') }];
    case 'mcp_tool_call':
      return [{ kind: 'tool', name: item.server, subject: item.tool }];
    default:
      return [];
  }
}
