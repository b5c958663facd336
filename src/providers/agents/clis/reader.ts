import * as z from 'zod';
import type { Spend } from '../../../machine/ports.ts';
import { NO_SPEND, UNKNOWN_SPEND } from './spend.ts';
import type { Outcome, StreamEvent } from './types.ts';

/** The argument that says most about a call, in order of preference. */
const SUBJECTS = 'command file_path filePath notebook_path pattern url query description skill path dir_path'.split(
  ' ',
);

/** Follows the events of one headless run. */
export abstract class StreamReader {
  /** It has taken the prompt. */
  started = false;
  conversation: string | null = null;
  /** Null until the turn has ended, or is known to be hopeless. */
  outcome: Outcome | null = null;
  /** The conversations of subagents that have finished, where `spend` leaves them out. */
  readonly subagents: string[] = [];
  protected spent: Spend | null = null;
  protected readonly denied = new Set<string>();

  constructor(protected readonly continued = false) {}

  /** Ignores what it does not know. */
  abstract read(event: unknown): StreamEvent[];

  /** Takes a line that is no event, and returns what to show of it. */
  readStray(line: string): string {
    return line;
  }

  /** What this run has used so far. */
  spend(): Spend {
    return this.spent ?? (this.started && this.outcome?.kind !== 'refused' ? UNKNOWN_SPEND : NO_SPEND);
  }

  protected begin(conversation: string): void {
    this.started = true;
    this.conversation = conversation;
  }

  protected finish(text: string): void {
    this.outcome = { kind: 'message', text, denied_tools: [...this.denied] };
  }
}

export const argumentsSchema = z.record(z.string(), z.unknown()).catch({});

export function toolCall(name: string, args: Record<string, unknown>): StreamEvent {
  const subject = SUBJECTS.map((key) => args[key]).find((value) => typeof value === 'string');
  return { kind: 'tool', name, subject: subject ?? '' };
}

/** A list from which items of unknown kinds are dropped, as each release brings new ones. */
export function known<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(z.unknown()).transform((items) => items.flatMap((value) => item.safeParse(value).data ?? []));
}

/** Undefined unless the text is JSON that fits `schema`. */
export function parseJson<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
