import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { addUsage, NO_USAGE, type Usage, usageOf } from '../../../state/model/usage.ts';
import { pathInside } from '../../paths.ts';
import { eventOn } from '../json-lines.ts';
import type { Env } from '../types.ts';
import { modelTokensSchema, Tally, tokensSchema } from './usage.ts';

const entrySchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('assistant'),
    timestamp: z.iso.datetime(),
    message: z.object({ id: z.string(), usage: tokensSchema }),
  }),
  // Written as it exits, unless it is killed.
  z.object({
    type: z.literal('cost-state'),
    totalCostUSD: z.number().nonnegative(),
    hasUnknownModelCost: z.boolean().catch(false),
    modelUsage: modelTokensSchema,
  }),
]);

const UNKNOWN = usageOf(0, 0, null);

/** A transcript that cannot be read, or that lies outside Claude Code's own folder, counts as an unknown cost. */
export async function transcriptUsage(transcripts: readonly string[], env: Env, since: Date): Promise<Usage> {
  const home = env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude');
  const read = async (named: string): Promise<Usage> => {
    const path = pathInside(join(home, 'projects'), named);
    return path?.endsWith('.jsonl') && (await stat(path)).isFile() ? readTranscript(path, since) : UNKNOWN;
  };
  const all = await Promise.all(transcripts.map((named) => read(named).catch(() => UNKNOWN)));
  return all.reduce(addUsage, NO_USAGE);
}

async function readTranscript(path: string, since: Date): Promise<Usage> {
  const tally = new Tally();
  // The user can resume an older conversation in the UI. Its earlier messages, and so its total, are not this attempt's.
  let resumed = false;
  for await (const line of createInterface({ input: createReadStream(path) })) {
    const entry = entrySchema.safeParse(eventOn(line)).data;
    if (entry?.type === 'assistant') {
      if (new Date(entry.timestamp) < since) resumed = true;
      else tally.addMessage(entry.message.id, entry.message.usage);
    } else if (entry && !resumed) {
      tally.setTotal(entry.modelUsage, entry.hasUnknownModelCost ? null : entry.totalCostUSD);
    }
  }
  return tally.usage();
}
