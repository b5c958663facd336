/** A vendor-neutral model conversation. Each `Wire` translates it to and from one vendor's wire protocol. */
import * as z from 'zod';
import type { Fetch } from '../../../http/client.ts';

export interface Connection {
  baseURL: string | undefined;
  apiKey: string;
  fetch: Fetch;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** The JSON Schema of its arguments. */
  schema: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** The arguments as the model wrote them, which may not be valid JSON. */
  args: string;
  /** Data that the server attached to the call and expects to be sent back. */
  extra_content?: Record<string, unknown>;
}

export interface ToolResult {
  text: string;
  failed: boolean;
}

/** One model reply, with the tool results and note that were sent in response. */
export interface Exchange {
  text: string;
  calls: (ToolCall & { result: ToolResult })[];
  /** The reply in the vendor's format. Signed reasoning in it must be sent back unchanged. */
  native: unknown[];
  /** A message from cloop that follows the tool results. May be empty. */
  note: string;
}

export interface ModelRequest {
  model: string;
  system: string;
  prompt: string;
  /** Leading sections of the prompt that other conversations share, and so are worth caching. */
  shared?: readonly string[];
  tools: readonly ToolSpec[];
  exchanges: readonly Exchange[];
}

/** `input` includes what was read from the cache and what was written to it. */
export interface Tokens {
  input: number;
  output: number;
  cached: number;
  written: number;
}

/** A token count from a server. An invalid value counts as zero. */
export const tokenCount = z.number().nonnegative().catch(0);

/** A reply in progress. It is filled in while streaming, so its tokens still count if the stream breaks. */
export interface Draft extends Pick<Exchange, 'text' | 'native'> {
  calls: ToolCall[];
  /** Null until the server has reported any. */
  tokens: Tokens | null;
  /** The server accepted the request and began to answer. */
  started: boolean;
  /** Null until the model ends the reply. `cut` means that it hit the output token limit. */
  stop: 'ended' | 'cut' | 'declined' | null;
}

/** Receives streamed text. An empty piece means that the model is writing something not shown, such as a tool call. */
export type OnText = (kind: 'text' | 'thinking', piece: string) => void;

export interface Wire {
  stream(request: ModelRequest, draft: Draft, onText: OnText, signal: AbortSignal): Promise<void>;
  models(signal: AbortSignal): AsyncIterable<{ id: string }>;
}

/** Splits the prompt after each shared section. Stops at the first mismatch, which redacting a secret can cause. */
export function sectionsOf({ prompt, shared = [] }: ModelRequest): { shared: string[]; own: string } {
  const found: string[] = [];
  let own = prompt;
  for (const section of shared) {
    if (!own.startsWith(section)) break;
    found.push(section);
    own = own.slice(section.length);
  }
  return { shared: found, own };
}

/** The arguments of a call, if they are a JSON object. A call without arguments may have an empty text. */
export function argumentsOf({ args }: ToolCall): object | null {
  try {
    const value: unknown = JSON.parse(args || '{}');
    return typeof value === 'object' && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}
