import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { Spend } from '../../../machine/ports.ts';
import type { Env } from '../../../state/model/env.ts';
import { pathInside } from '../../paths.ts';
import { entriesOf } from '../json-lines.ts';
import { type Tokens, tokensSince } from '../spend.ts';
import { modelTokensSchema, Tally, tokensSchema } from './usage.ts';

const entrySchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('assistant'),
    timestamp: z.iso.datetime(),
    message: z.object({ id: z.string(), model: z.string().optional(), usage: tokensSchema }),
  }),
  // The total of the whole conversation, written as it exits unless it is killed.
  z.object({
    type: z.literal('cost-state'),
    totalCostUSD: z.number().nonnegative(),
    hasUnknownModelCost: z.boolean().catch(false),
    modelUsage: modelTokensSchema,
  }),
]);

export async function spent(conversation: string, env: Env, since: Date): Promise<Spend> {
  const tally = new Tally();
  // Null while earlier messages have no total, so that a later one cannot be split between then and now.
  let before: { tokens?: Tokens; cost: number } | null = { cost: 0 };
  let begun = false;
  for (const entry of await entriesOf(await transcriptOf(conversation, env), entrySchema)) {
    if (entry.type === 'assistant') {
      begun ||= new Date(entry.timestamp) >= since;
      if (begun) tally.addMessage(entry.message.id, { ...entry.message.usage, model: entry.message.model });
      else before = null;
    } else if (!begun) {
      before = { tokens: entry.modelUsage, cost: entry.totalCostUSD };
    } else if (before) {
      const cost = entry.hasUnknownModelCost ? null : Math.max(0, entry.totalCostUSD - before.cost);
      tally.setTotal(tokensSince(before.tokens, entry.modelUsage), cost);
    }
  }
  return tally.spend();
}

async function transcriptOf(conversation: string, env: Env): Promise<string> {
  const projects = join(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude'), 'projects');
  const named = (await readdir(projects)).map((project) => join(projects, project, `${conversation}.jsonl`));
  const found = named.find((path) => existsSync(path));
  const path = found && pathInside(projects, found);
  if (!path) throw new Error(`There is no transcript of ${conversation}`);
  return path;
}
