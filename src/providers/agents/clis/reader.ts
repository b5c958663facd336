import * as z from 'zod';
import type { Spend, WorkerEnding } from '../../../machine/ports.ts';
import { NO_SPEND, UNKNOWN_SPEND } from './spend.ts';

/** The arguments that best describe a tool call, in order of preference. */
const SUBJECTS = 'command file_path filePath notebook_path pattern url query description skill path dir_path'.split(
  ' ',
);

/** Follows the events of one headless run. */
export abstract class StreamReader {
  /** The CLI has accepted the prompt. */
  started = false;
  conversation: string | null = null;
  /** Null until the turn has ended, or is known to be hopeless. */
  outcome: Outcome | null = null;
  /** The conversation ids of finished subagents whose usage is not in `spend`. */
  readonly subagents: string[] = [];
  protected spent: Spend | null = null;
  protected readonly denied = new Set<string>();

  constructor(protected readonly continued = false) {}

  /** Handles one JSON event and returns what to display. Unknown events are ignored. */
  abstract read(event: unknown): StreamEvent[];

  /** Handles a line that is not an event, and returns the text to display. */
  readStray(line: string): string {
    return line;
  }

  /** This run's usage so far. */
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

/** A list schema that drops unrecognised items, since each CLI release adds new kinds. */
export function knownItems<T>(item: z.ZodType<T>): z.ZodType<T[]> {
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

/** How a turn ended, as reported by the CLI. */
export type Outcome = Extract<WorkerEnding, { kind: 'message' | 'crashed' | 'refused' }>;

/** An event to display. Its text is raw from the CLI, and must be sanitised before printing. */
export type StreamEvent =
  | { kind: 'thinking' | 'text' | 'notice'; text: string }
  | { kind: 'tool'; name: string; subject: string }
  | { kind: 'tool_result'; text: string; failed: boolean };
