import * as z from 'zod';
import type { Spend } from '../../../../machine/ports.ts';
import { knownItems, parseJson } from '../reader.ts';
import { addSpend, count, NO_SPEND, spendOf } from '../spend.ts';
import type { AgentCli } from '../types.ts';

/** The usage of one OpenCode step or message. */
export const usageSchema = z.object({
  cost: count,
  tokens: z.object({ input: count, output: count, reasoning: count, cache: z.object({ read: count, write: count }) }),
});

export function spendIn({ cost, tokens }: z.infer<typeof usageSchema>): Spend {
  const { read: cached, write: written } = tokens.cache;
  const used = { input: tokens.input + cached + written, cached, written, output: tokens.output + tokens.reasoning };
  // OpenCode reports zero for a model whose price it does not know.
  return spendOf(used, cost || null);
}

const exportSchema = z.object({
  messages: knownItems(z.object({ info: usageSchema.extend({ time: z.object({ created: z.number() }) }) })),
});

/** Subagent usage is not in the stream, and OpenCode's records are in a database, so read it with `opencode export`. */
export const subagents: AgentCli['subagents'] = {
  args: (id) => ['export', id],
  spend(printed: string, since: Date): Spend | undefined {
    const messages = parseJson(printed, exportSchema)?.messages.filter(
      ({ info }) => info.time.created >= since.getTime(),
    );
    return messages?.map(({ info }) => spendIn(info)).reduce(addSpend, NO_SPEND);
  },
};
