/** Reads Codex's usage from its rollout files. Each subagent has its own, and is not in its parent's totals. */

import { dirname } from 'node:path';
import * as z from 'zod';
import type { Env } from '../../../../state/model/common/values.ts';
import { eventOn, Tail } from '../json-lines.ts';
import { followFile, isRecordFile, pathsIn } from '../records.ts';
import { Tally, type Tokens, tokensSince } from '../spend.ts';
import type { ReadRecord } from '../types.ts';
import { recentRollouts, sessions } from './rollout.ts';
import { tokensSchema } from './stream.ts';

/** Enough for a rollout's first line, which holds the model's instructions. */
const HEAD_BYTES = 262_144;

const headSchema = z.object({
  type: z.literal('session_meta'),
  payload: z.object({
    id: z.string(),
    source: z.object({ subagent: z.unknown() }),
    /** The id of the top-level conversation. */
    session_id: z.string().nullish(),
    parent_thread_id: z.string().nullish(),
  }),
});

const entrySchema = z.object({
  timestamp: z.iso.datetime(),
  payload: z.union([
    z.object({ response_id: z.string(), model: z.string().optional(), usage: tokensSchema }),
    z.object({ info: z.object({ total_token_usage: tokensSchema }) }),
    z.object({ model: z.string() }),
  ]),
});

interface Call {
  id: string;
  timestamp: string;
  tokens: Tokens;
}

export function record(conversation: string, env: Env, since: Date): ReadRecord {
  const find = finder(conversation, env);
  const threads: (() => Call[])[] = [];
  const tally = new Tally();
  // A subagent's rollout may begin with a copy of its parent's.
  const seen = new Set<string>();
  return () => {
    threads.push(...find().map(followCalls));
    for (const { id, timestamp, tokens } of threads.flatMap((read) => read())) {
      if (!seen.has(id) && new Date(timestamp) >= since) tally.add(id, tokens);
      seen.add(id);
    }
    return threads.length > 0 ? tally.spend() : null;
  };
}

/** Returns a function that lists the rollouts found since its last call: the conversation's, then its subagents'. */
function finder(conversation: string, env: Env): () => string[] {
  const root = sessions(env);
  const conversationIds = new Set<string>();
  const known = new Set<string>();

  function isSubagent(path: string): boolean {
    if (known.has(path) || !isRecordFile(root, path)) return false;
    const [line] = new Tail(path).read(HEAD_BYTES);
    if (line === undefined) return false;
    known.add(path);
    const head = headSchema.safeParse(eventOn(line)).data?.payload;
    if (!head || ![head.session_id, head.parent_thread_id].some((id) => id && conversationIds.has(id))) return false;
    conversationIds.add(head.id);
    return true;
  }

  return () => {
    if (conversationIds.size > 0) return recentRollouts(env).filter(isSubagent);
    const all = pathsIn(root, { recursive: true }).sort();
    const own = all.find((path) => path.endsWith(`-${conversation}.jsonl`) && isRecordFile(root, path));
    if (!own) return [];
    conversationIds.add(conversation);
    known.add(own);
    // Search older folders too: a subagent from an earlier attempt can be given more work.
    return [own, ...all.filter((path) => path > dirname(own) && isSubagent(path))];
  };
}

/**
 * Follows a rollout's model calls. Newer versions record each call; older ones only a running total, after tools run.
 */
function followCalls(path: string): () => Call[] {
  const read = followFile(path, entrySchema);
  let itemised = false;
  let total: Tokens | undefined;
  let model: string | undefined;
  return () =>
    read().flatMap(({ timestamp, payload }): Call[] => {
      if ('response_id' in payload) {
        itemised = true;
        return [{ id: payload.response_id, timestamp, tokens: { ...payload.usage, model: payload.model ?? model } }];
      }
      if ('model' in payload) {
        model = payload.model;
        return [];
      }
      const before = total;
      total = payload.info.total_token_usage;
      return itemised
        ? []
        : [{ id: JSON.stringify(total), timestamp, tokens: { ...tokensSince(before, total), model } }];
    });
}
