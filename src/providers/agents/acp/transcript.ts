import type { StreamEvent } from '../clis/reader.ts';
import type { ToolCall, Update } from './messages.ts';
import { nameOf, outputOf, subjectOf, targetOf } from './tool-calls.ts';

/** Copilot sends its own notices as model text, each in a single chunk. */
const NOTICE = /^(Info|Warning): \S/;
const MARKS = new Map([
  ['completed', '[x]'],
  ['in_progress', '[>]'],
]);

/** Displays a turn's output. */
export interface View {
  stream(kind: 'text' | 'thinking', piece: string): void;
  show(event: StreamEvent): void;
}

interface Tracked {
  call: ToolCall;
  shown: boolean;
  ended: boolean;
}

/** Processes one turn's updates: displays them and keeps the final message. */
export class Transcript {
  /** The chunks of the latest message. A tool call or a thought ends a message. */
  pieces: string[] = [];
  readonly #calls = new Map<string, Tracked>();
  #messageId: string | undefined;
  #interrupted = false;
  #plan = '';

  constructor(private readonly view?: View) {}

  get usedTools(): boolean {
    return this.#calls.size > 0;
  }

  /** For a tool call update, returns everything known about the call so far. Otherwise returns null. */
  read(update: Update): ToolCall | null {
    if ('toolCallId' in update) return this.track(update);
    if (update.sessionUpdate === 'plan') this.#showPlan(update.entries);
    if (update.sessionUpdate === 'agent_message_chunk') this.#addText(update.content.text, update.messageId);
    if (update.sessionUpdate === 'agent_thought_chunk') {
      this.#interrupted = true;
      this.view?.stream('thinking', update.content.text);
    }
    return null;
  }

  /** Merges an update into its call. An `awaited` call needs permission, so it is shown even if incomplete. */
  track(update: ToolCall, awaited = false): ToolCall {
    const known = this.#calls.get(update.toolCallId);
    // Text that precedes a tool call is not the final message.
    if (!known) this.pieces = [];
    const given = Object.entries(update).filter(([, value]) => value !== undefined);
    const call: ToolCall = { ...(known?.call ?? update), ...Object.fromEntries(given) };
    const ended = call.status === 'completed' || call.status === 'failed';
    // Some agents announce a call before they have its arguments.
    const ready = awaited || ended || call.status === 'in_progress' || targetOf(call) !== undefined;
    this.#calls.set(call.toolCallId, { call, shown: ready || Boolean(known?.shown), ended });
    if (ready && !known?.shown) this.view?.show({ kind: 'tool', name: nameOf(call), subject: subjectOf(call) });
    if (ended && !known?.ended)
      this.view?.show({ kind: 'tool_result', text: outputOf(call), failed: call.status === 'failed' });
    return call;
  }

  #addText(text: string, messageId: string | undefined): void {
    if (this.pieces.length === 0 && NOTICE.test(text)) {
      this.view?.show({ kind: 'notice', text });
      return;
    }
    if (text.trim() !== '') {
      if (this.#interrupted || (messageId && this.#messageId && messageId !== this.#messageId)) this.pieces = [];
      [this.#interrupted, this.#messageId] = [false, messageId];
    }
    if (text !== '') this.pieces.push(text);
    this.view?.stream('text', text);
  }

  #showPlan(entries: { content: string; status?: string }[]): void {
    const plan = entries.map(({ content, status = '' }) => `${MARKS.get(status) ?? '[ ]'} ${content}`).join('\n');
    if (plan !== this.#plan && plan !== '') this.view?.show({ kind: 'text', text: `Plan\n${plan}` });
    this.#plan = plan;
  }
}
