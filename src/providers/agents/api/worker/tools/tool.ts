import type * as z from 'zod';
import type { Executor } from '../../../../../machine/ports.ts';
import type { Env } from '../../../../../state/model/common/values.ts';
import type { Guarded } from '../../../../paths.ts';
import type { ToolResult } from '../../wires/types.ts';

/** What the tools work with. */
export interface Bench {
  exec: Executor;
  /** For its commands. It takes the agent's own API key away. */
  env: Env;
  guard(path: string): Guarded;
  /** Keeps the number of lines. Use it before cutting a text, since half a secret would not be recognised. */
  redact(text: string): string;
  /** How many characters a result may have. */
  room: number;
  pane: string | undefined;
  signal: AbortSignal;
}

/** A tool throws `CloopError` for what the model should hear about. */
export interface Tool<Args = unknown> {
  name: string;
  description: string;
  schema: z.ZodType<Args>;
  /** What a call is about, for the pane. */
  subject(args: Args): string;
  /** All that a call would do, for the user to consent to. Absent if the tool changes nothing. */
  proposal?(args: Args): string;
  /** It shows its own output in the pane. */
  live?: boolean;
  run(args: Args, bench: Bench): Promise<string | ToolResult>;
}

export function defineTool<Args>(tool: Tool<Args>): Tool {
  return tool;
}

/** As many of the lines as fit in `room`. */
export function fitting(lines: Iterable<string>, room: number): string[] {
  const kept: string[] = [];
  let used = 0;
  for (const line of lines) {
    used += line.length + 1;
    if (used > room && kept.length > 0) break;
    kept.push(line);
  }
  return kept;
}

export function clip(line: string, width: number): string {
  return line.length > width ? `${line.slice(0, width)} [… ${line.length - width} more characters]` : line;
}
