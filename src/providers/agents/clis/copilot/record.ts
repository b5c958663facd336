/** What Copilot has used, from its record of the conversation. Its stream has no tokens. */

import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { Env } from '../../../../state/model/common/values.ts';
import { followFile, isRecord } from '../records.ts';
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
  // One model call, its own or a subagent's.
  z.object({
    type: z.literal('session.usage_record'),
    id: z.string(),
    timestamp: z.coerce.date(),
    data: z.object({ usage: tokensSchema }),
  }),
  // The total of the whole conversation, written each time it exits.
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
  // Null while earlier calls have no total, so that a later one cannot be split between then and now.
  let before: Tokens | null = sumTokens([]);
  return () => {
    found ||= isRecord(root, path);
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
