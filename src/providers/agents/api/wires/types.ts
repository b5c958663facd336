/** A conversation with a model, in terms that each vendor's protocol is translated from and to. */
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
  /** As the model wrote them, so not always JSON. */
  args: string;
  /** What the server attached to the call, and wants back with it. */
  extra_content?: Record<string, unknown>;
}

export interface ToolResult {
  text: string;
  failed: boolean;
}

/** One reply of the model's, and what it was told in return. */
export interface Exchange {
  text: string;
  calls: (ToolCall & { result: ToolResult })[];
  /** The reply in the vendor's own form, where its signed reasoning has to go back untouched. */
  native: unknown[];
  /** A word from cloop after the results. Empty for none. */
  note: string;
}

export interface ModelRequest {
  model: string;
  system: string;
  prompt: string;
  /** The sections at the start of the prompt that other conversations have too. */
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

/** A number of tokens as a server sent it. Anything else counts as none. */
export const tokenCount = z.number().nonnegative().catch(0);

/** Filled in as the reply streams, so that its tokens still count if the stream breaks. */
export interface Draft extends Pick<Exchange, 'text' | 'native'> {
  calls: ToolCall[];
  /** Null until the server has reported any. */
  tokens: Tokens | null;
  /** The server accepted the request and began to answer. */
  started: boolean;
  /** Null until the model itself has ended the reply. `cut`: at its token limit. */
  stop: 'ended' | 'cut' | 'declined' | null;
}

/** An empty piece is a sign of life: the model is writing something that is not shown, such as a tool call. */
export type OnText = (kind: 'text' | 'thinking', piece: string) => void;

export interface Wire {
  stream(request: ModelRequest, draft: Draft, onText: OnText, signal: AbortSignal): Promise<void>;
  models(signal: AbortSignal): AsyncIterable<{ id: string }>;
}

/** The prompt, cut after each shared section. Redacting a secret that spans two makes them differ, and ends the cutting. */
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
