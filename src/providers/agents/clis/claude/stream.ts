import type { Spend } from '../../../../machine/ports.ts';
import type { Outcome, StreamEvent } from '../reader.ts';
import { StreamReader, toolCall } from '../reader.ts';
import { Tally } from '../spend.ts';
import { outcomeOfError } from './errors.ts';
import { type Block, type Event, eventSchema, initSchema } from './events.ts';

export class ClaudeStream extends StreamReader {
  private readonly tally = new Tally();
  private errorCode: string | null = null;
  private resetsAt: Date | null = null;
  private lastStructured: unknown;

  read(raw: unknown): StreamEvent[] {
    const init = initSchema.safeParse(raw).data;
    if (init) this.begin(init.session_id);
    const event = eventSchema.safeParse(raw).data;
    switch (event?.type) {
      case 'assistant':
        return this.readMessage(event);
      case 'stream_event':
        this.tally.add(event.api_message_id, event.event.usage);
        return [];
      case 'user':
        return event.message.content.filter(({ type }) => type === 'tool_result').map(streamEventOf);
      case 'system':
        return this.readRetry(event);
      case 'rate_limit_event': {
        const { status, resetsAt } = event.rate_limit_info;
        this.resetsAt = status === 'rejected' && resetsAt ? new Date(resetsAt * 1000) : null;
        return [];
      }
      case 'result':
        this.readResult(event);
        return [];
      case undefined:
        return [];
    }
  }

  override spend(): Spend {
    return this.tally.spend();
  }

  private readMessage({ message, error, parent_tool_use_id }: Event<'assistant'>): StreamEvent[] {
    this.started = true;
    if (message.usage) this.tally.add(message.id, { ...message.usage, model: message.model });
    if (!parent_tool_use_id) this.errorCode = error ?? null;
    for (const block of message.content) {
      if (block.type === 'tool_use' && block.name === 'StructuredOutput') this.lastStructured = block.input;
    }
    const shown = message.content.map(streamEventOf);
    return shown.map((item) => (error && item.kind === 'text' ? { ...item, kind: 'notice' } : item));
  }

  private readRetry({ attempt, max_retries, error_status, error }: Event<'system'>): StreamEvent[] {
    const cause = error_status ? `The API answered ${error_status}` : 'The API did not answer';
    if (error_status !== 401) return [{ kind: 'notice', text: `${cause}; retry ${attempt} of ${max_retries}` }];
    // Fail now: Claude Code would retry the same credentials for three minutes.
    this.outcome = outcomeOfError({ code: error, status: error_status, text: 'the API answered 401' });
    return [{ kind: 'notice', text: cause }];
  }

  private readResult(result: Event<'result'>): void {
    const tokens = result.modelUsage ?? result.usage;
    if (tokens && !this.continued) this.tally.setTotal(tokens, result.total_cost_usd ?? null);
    if (this.outcome?.kind !== 'refused' || result.api_error_status) this.outcome = this.outcomeOf(result);
  }

  private outcomeOf(result: Event<'result'>): Outcome {
    const denied_tools = [...new Set(result.permission_denials.map(({ tool_name }) => tool_name))];
    // Return a reply even if it never matched the schema: the caller explains what is wrong and asks again.
    const gaveUp = result.subtype === 'error_max_structured_output_retries';
    const structured = gaveUp ? this.lastStructured : result.structured_output;
    if (gaveUp || (!result.is_error && result.subtype === 'success')) {
      return { kind: 'message', text: structured ? JSON.stringify(structured) : (result.result ?? ''), denied_tools };
    }
    const text = result.result || result.errors.join('; ') || result.subtype;
    return outcomeOfError({ code: this.errorCode, status: result.api_error_status, text, resets_at: this.resetsAt });
  }
}

function streamEventOf(block: Block): StreamEvent {
  switch (block.type) {
    case 'text':
      return { kind: 'text', text: block.text };
    case 'thinking':
      return { kind: 'thinking', text: block.thinking };
    case 'tool_use':
      return toolCall(block.name, block.input);
    case 'tool_result':
      return { kind: 'tool_result', text: block.content.replace(/<\/?tool_use_error>/g, ''), failed: block.is_error };
  }
}
