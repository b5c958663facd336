import type { Usage } from '../../../state/model/usage.ts';
import type { Outcome, Progress, StreamReader } from '../types.ts';
import { outcomeOfError } from './errors.ts';
import { type Block, type Event, eventSchema } from './events.ts';
import { Tally } from './usage.ts';

/** The argument that says most about a call, in order of preference. */
const SUBJECTS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description', 'skill', 'path'];

export class ClaudeStream implements StreamReader {
  private readonly tally = new Tally();
  private ending: Outcome | null = null;
  private errorCode: string | null = null;
  private resetsAt: Date | null = null;
  private lastStructured: unknown;

  read(raw: unknown): Progress[] {
    const event = eventSchema.safeParse(raw).data;
    switch (event?.type) {
      case 'assistant':
        return this.readMessage(event);
      case 'user':
        return event.message.content.filter(({ type }) => type === 'tool_result').map(progressOf);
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

  outcome(): Outcome | null {
    return this.ending;
  }

  usage(): Usage {
    return this.tally.usage();
  }

  private readMessage({ message, error, parent_tool_use_id }: Event<'assistant'>): Progress[] {
    if (message.usage) this.tally.addMessage(message.id, message.usage);
    if (!parent_tool_use_id) this.errorCode = error ?? null;
    for (const block of message.content) {
      if (block.type === 'tool_use' && block.name === 'StructuredOutput') this.lastStructured = block.input;
    }
    const shown = message.content.map(progressOf);
    return shown.map((item) => (error && item.kind === 'text' ? { ...item, kind: 'notice' } : item));
  }

  private readRetry({ attempt, max_retries, error_status }: Event<'system'>): Progress[] {
    const cause = error_status ? `The API answered ${error_status}` : 'The API did not answer';
    if (error_status !== 401) return [{ kind: 'notice', text: `${cause}; retry ${attempt} of ${max_retries}` }];
    // Left alone, it would try the same credentials for three minutes.
    this.ending = outcomeOfError({ status: error_status, text: 'the API answered 401' });
    return [{ kind: 'notice', text: cause }];
  }

  private readResult(result: Event<'result'>): void {
    const tokens = result.modelUsage ?? result.usage;
    if (tokens) this.tally.setTotal(tokens, result.total_cost_usd ?? null);
    if (this.ending?.kind !== 'refused' || result.api_error_status) this.ending = this.outcomeOf(result);
  }

  private outcomeOf(result: Event<'result'>): Outcome {
    const denied_tools = [...new Set(result.permission_denials.map(({ tool_name }) => tool_name))];
    // A reply that never met its schema is still the reply: the caller says what is wrong with it and asks again.
    const gaveUp = result.subtype === 'error_max_structured_output_retries';
    const structured = gaveUp ? this.lastStructured : result.structured_output;
    if (gaveUp || (!result.is_error && result.subtype === 'success')) {
      return { kind: 'message', text: structured ? JSON.stringify(structured) : (result.result ?? ''), denied_tools };
    }
    const text = result.result || result.errors.join('; ') || result.subtype;
    return outcomeOfError({ code: this.errorCode, status: result.api_error_status, text, resets_at: this.resetsAt });
  }
}

function progressOf(block: Block): Progress {
  switch (block.type) {
    case 'text':
      return { kind: 'text', text: block.text };
    case 'thinking':
      return { kind: 'thinking', text: block.thinking };
    case 'tool_use': {
      const subject = SUBJECTS.map((key) => block.input[key]).find((value) => typeof value === 'string');
      return { kind: 'tool', name: block.name, subject: subject ?? '' };
    }
    case 'tool_result':
      return { kind: 'tool_result', text: block.content.replace(/<\/?tool_use_error>/g, ''), failed: block.is_error };
  }
}
