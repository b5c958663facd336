import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { Env } from '../../../../state/model/common/values.ts';
import { followFile, followFolder, isRecordFile, pathsIn } from '../records.ts';
import { Tally, type Tokens, tokensSince } from '../spend.ts';
import type { ReadRecord } from '../types.ts';
import { modelTokensSchema, tokensSchema } from './usage.ts';

const entrySchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('assistant'),
    timestamp: z.iso.datetime(),
    message: z.object({ id: z.string(), model: z.string().optional(), usage: tokensSchema }),
  }),
  // The whole conversation's total. Claude Code writes it on exit, unless it is killed.
  z.object({
    type: z.literal('cost-state'),
    totalCostUSD: z.number().nonnegative(),
    hasUnknownModelCost: z.boolean().catch(false),
    modelUsage: modelTokensSchema,
  }),
]);
type Entry = z.infer<typeof entrySchema>;

export function record(conversation: string, env: Env, since: Date): ReadRecord {
  const projects = join(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude'), 'projects');
  const tally = new Tally();
  let files: Transcripts | undefined;
  // The total before `since`. Null if earlier messages have none, as their share of a later total is then unknown.
  let before: { tokens?: Tokens; cost: number } | null = { cost: 0 };
  let begun = false;

  function add(entry: Entry): boolean {
    if (entry.type !== 'assistant' || new Date(entry.timestamp) < since) return false;
    tally.add(entry.message.id, { ...entry.message.usage, model: entry.message.model });
    return true;
  }

  function readOwn(entry: Entry): void {
    if (entry.type === 'assistant') {
      if (add(entry)) begun = true;
      else if (!begun) before = null;
    } else if (!begun) {
      before = { tokens: entry.modelUsage, cost: entry.totalCostUSD };
    } else if (before) {
      const cost = entry.hasUnknownModelCost ? null : Math.max(0, entry.totalCostUSD - before.cost);
      tally.setTotal(tokensSince(before.tokens, entry.modelUsage), cost);
    }
  }

  return () => {
    files ??= transcriptsOf(projects, conversation);
    if (!files) return null;
    // Read subagents first: a total includes them, and adding a message after a total discards that total.
    for (const entry of files.subagents()) add(entry);
    for (const entry of files.own()) readOwn(entry);
    return tally.spend();
  };
}

interface Transcripts {
  own(): Entry[];
  subagents(): Entry[];
}

function transcriptsOf(projects: string, conversation: string): Transcripts | undefined {
  const stems = pathsIn(projects).map((project) => join(project, conversation));
  const stem = stems.find((each) => isRecordFile(projects, `${each}.jsonl`));
  if (!stem) return undefined;
  return {
    own: followFile(`${stem}.jsonl`, entrySchema),
    subagents: followFolder(projects, join(stem, 'subagents'), entrySchema),
  };
}
