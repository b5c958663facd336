/** Tells from a server's token counts whether it read all that it was sent. cloop has no tokenizer, so it uses bounds. */
import type { Exchange, ModelRequest } from './types.ts';

/** Tokenizers first split text roughly like this, and no token spans two pieces. */
const PIECES = /[^\n\p{L}\p{N}]?\p{L}{1,12}|\p{N}{1,3}|[^\s\p{L}\p{N}]+\n*|\n+/gu;
/** For the differences between chat templates. */
const MARGIN = 128;
/** Half of the smallest default context. A lower count is taken for the uncached part of a prompt. */
const LEAST_TRUNCATED = 1024;

export class PromptCounts {
  /** The last request, and the fewest tokens that it can have had without its tools. */
  #last: { prompt: string; turns: number; least: number } | null = null;

  /**
   * Call it for each request in turn. Some versions count only what was not in their cache, so a low count alone is
   * no proof: `contextLength` is asked then.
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

    // A conversation only grows, so the last count is a bound too. But once the user speaks again, templates drop the
    // model's earlier thinking, and some show the tools only while the user has spoken last.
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

/** Some templates leave out the words of a reply that has tool calls. */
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
