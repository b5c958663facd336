/** Reads Copilot's usage from its record of the conversation, since its stream has no token counts. */

import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { Env } from '../../../../state/model/common/values.ts';
import { followFile, isRecordFile } from '../records.ts';
import { count, sumTokens, Tally, type Tokens, tokensSince } from '../spend.ts';
import type { ReadRecord } from '../types.ts';

const tokensSchema = z
  .object({
    inputTokens: count,
    outputTokens: count,
    cacheReadTokens: count,
    cacheWriteTokens: count,
    model: z.string().optional(),
  })
  .transform(
    (used): Tokens => ({
      input: used.inputTokens,
      cached: used.cacheReadTokens,
      written: used.cacheWriteTokens,
      output: used.outputTokens,
      model: used.model,
    }),
  );

const entrySchema = z.discriminatedUnion('type', [
  // One model call, by the main agent or a subagent.
  z.object({
    type: z.literal('session.usage_record'),
    id: z.string(),
    timestamp: z.coerce.date(),
    data: z.object({ usage: tokensSchema }),
  }),
  // The whole conversation's total, written each time Copilot exits.
  z.object({
    type: z.literal('session.shutdown'),
    timestamp: z.coerce.date(),
    data: z.object({ modelMetrics: z.record(z.string(), z.object({ usage: tokensSchema })) }),
  }),
]);

export function record(conversation: string, env: Env, since: Date): ReadRecord {
  const root = join(env.COPILOT_HOME || join(env.HOME || homedir(), '.copilot'), 'session-state');
  const path = join(root, conversation, 'events.jsonl');
  const read = followFile(path, entrySchema);
  const tally = new Tally();
  let found = false;
  // The total before `since`. Null if earlier calls have none, as their share of a later total is then unknown.
  let before: Tokens | null = sumTokens([]);
  return () => {
    found ||= isRecordFile(root, path);
    if (!found) return null;
    for (const entry of read()) {
      const earlier = entry.timestamp < since;
      if (entry.type === 'session.usage_record') {
        if (earlier) before = null;
        else tally.add(entry.id, entry.data.usage);
        continue;
      }
      const total = sumTokens(
        Object.entries(entry.data.modelMetrics).map(([model, { usage }]) => ({ ...usage, model })),
      );
      if (earlier) before = total;
      else if (before) tally.setTotal(tokensSince(before, total), null);
    }
    return tally.spend();
  };
}
