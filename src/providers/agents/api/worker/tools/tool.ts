import type * as z from 'zod';
import type { Executor } from '../../../../../machine/ports.ts';
import type { Env } from '../../../../../state/model/common/values.ts';
import type { Guarded } from '../../../../paths.ts';
import type { ToolResult } from '../../wires/types.ts';

export interface ToolContext {
  exec: Executor;
  /** The environment for commands, with the agent's own API key unset. */
  env: Env;
  guard(path: string): Guarded;
  /** Preserves the line count. Call it before truncating: the redactor would not recognise half a secret. */
  redact(text: string): string;
  /** How many characters a result may have. */
  room: number;
  pane: string | undefined;
  signal: AbortSignal;
}

/** A tool of the built-in agent. The message of any `CloopError` that it throws is returned to the model. */
export interface Tool<Args = unknown> {
  name: string;
  description: string;
  schema: z.ZodType<Args>;
  /** A short description of a call, for the pane. */
  subject(args: Args): string;
  /** The full action, shown when asking the user's permission. Absent for a read-only tool. */
  proposal?(args: Args): string;
  /** The tool streams its own output to the pane. */
  live?: boolean;
  run(args: Args, context: ToolContext): Promise<string | ToolResult>;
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
