/** Detects a truncated prompt from the server's token counts. cloop has no tokenizer, so it uses estimated bounds. */
import type { Exchange, ModelRequest } from './types.ts';

/** Tokenizers first split text roughly like this, and no token spans two pieces. */
const PIECES = /[^\n\p{L}\p{N}]?\p{L}{1,12}|\p{N}{1,3}|[^\s\p{L}\p{N}]+\n*|\n+/gu;
/** Tokens of slack for differences between chat templates. */
const MARGIN = 128;
/** Half of the smallest default context. A lower count is assumed to be just the uncached part of a prompt. */
const LEAST_TRUNCATED = 1024;

export class PromptCounts {
  /** The previous request. `least` is a lower bound on its tokens, excluding tool definitions. */
  #last: { prompt: string; turns: number; least: number } | null = null;

  /**
   * Call for each request, in order. Some versions count only uncached tokens, so a low count alone proves nothing. In
   * that case `contextLength` is consulted.
   */
  async wasTruncated(
    request: ModelRequest,
    count: number,
    contextLength: () => Promise<number | null>,
  ): Promise<boolean> {
    const { system, prompt, exchanges } = request;
    const tools = JSON.stringify(request.tools);
    const whole = [system, prompt, ...exchanges.map(textOf)].join('\n');
    const last = this.#last?.prompt === prompt && this.#last.turns < exchanges.length ? this.#last : null;
    const added = exchanges.slice(last?.turns ?? 0);
    const addedText = added.map(textOf).join('\n');

    // A conversation only grows, so the previous count is also a lower bound. That fails after a new user message:
    // templates then drop earlier thinking, and some include the tools only while the last message is the user's.
    const grown = last && !added.some(({ note }) => note) ? last.least + fewestTokens(addedText) : 0;
    const least = Math.max(fewestTokens(whole), grown);
    const endsWithResult = exchanges.at(-1)?.note === '';
    const counted = endsWithResult ? count : count - mostTokens(tools);
    this.#last = { prompt, turns: exchanges.length, least: Math.max(least, counted) };

    const short = count > 0 && count < least - MARGIN;
    // A prompt that is cut to fit fills the context exactly, and the usual sizes are powers of two.
    const filled = count >= 2 * LEAST_TRUNCATED && Number.isInteger(Math.log2(count));
    if (!short && !filled) return false;

    const size = await contextLength();
    if (size !== null && Math.max(count, least) >= size) return true;
    if (size !== null && (!short || mostTokens(whole + tools) < size)) return false;
    const newTokens = last ? mostTokens(addedText + added.map(({ text }) => text).join('')) + MARGIN : 0;
    return filled || (count >= LEAST_TRUNCATED && count > newTokens);
  }
}

/** The text of an exchange that is sure to be counted. Some templates omit the text of a reply that has tool calls. */
function textOf({ text, calls, note }: Exchange): string {
  const steps = calls.length > 0 ? calls.flatMap(({ args, result }) => [args, result.text]) : [text];
  return [...steps, note].join('\n');
}

function fewestTokens(text: string): number {
  return Math.floor(Math.min(text.match(PIECES)?.length ?? 0, text.length / 4.5));
}

function mostTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}
