/** Reads Gemini CLI's usage from its record of the conversation, since its stream has token counts only at the end. */

import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Env } from '../../../../state/model/common/values.ts';
import { followFile, followFolder, isRecordFile, pathsIn } from '../records.ts';
import { count, Tally, type Tokens } from '../spend.ts';
import type { ReadRecord } from '../types.ts';

/** A message is written again each time one of its tool calls changes state. */
const messageSchema = z.object({
  type: z.literal('gemini'),
  id: z.string(),
  timestamp: z.iso.datetime(),
  model: z.string().optional(),
  tokens: z.object({ input: count, cached: count, output: count, total: count }),
});
type Message = z.infer<typeof messageSchema>;

/** Adds thinking tokens to the output. They are billed as output, but reported only in the total. */
export function withThinking({ input, cached, output, total }: Message['tokens'], model: string | undefined): Tokens {
  return { input, cached, written: 0, output: Math.max(output, total - input), model };
}

export function record(conversation: string, env: Env, since: Date): ReadRecord {
  const root = join(env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini', 'tmp');
  const tally = new Tally();
  let read: (() => Message[]) | undefined;
  return () => {
    read ??= follow(root, conversation);
    for (const { id, timestamp, tokens, model } of read?.() ?? []) {
      if (new Date(timestamp) >= since) tally.add(id, withThinking(tokens, model));
    }
    return read ? tally.spend() : null;
  };
}

/** The record's file name ends with the id's first 8 characters. Subagents' records are in a folder named by the id. */
function follow(root: string, conversation: string): (() => Message[]) | undefined {
  const path = pathsIn(root)
    .flatMap((project) => pathsIn(join(project, 'chats')))
    .find((each) => each.endsWith(`-${conversation.slice(0, 8)}.jsonl`) && isRecordFile(root, each));
  if (!path) return undefined;
  const own = followFile(path, messageSchema);
  const subagents = followFolder(root, join(dirname(path), conversation), messageSchema);
  return () => [...own(), ...subagents()];
}
