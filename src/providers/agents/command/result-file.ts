import * as z from 'zod';
import type { Executor, WorkerEnding } from '../../../machine/ports.ts';
import { messageOf } from '../../../state/model/common/errors.ts';
import { oneLine, plainText } from '../../../state/model/common/text.ts';
import { describeIssues } from '../../../state/model/common/values.ts';
import { type Usage, usageOf } from '../../../state/model/run/usage.ts';
import { UNKNOWN_SPEND } from '../clis/spend.ts';

const MAX_BYTES = 1_000_000;

const amount = z.number().nonnegative();
const words = z.string().transform((text) => plainText(text).trim());
const usage = z
  .object({ input_tokens: amount.default(0), output_tokens: amount.default(0), cost_usd: amount.nullish() })
  .nullish();

const resultSchema = z.discriminatedUnion('status', [
  z.object({ status: z.enum(['done', 'failed']), summary: words.default(''), usage }),
  z.object({
    status: z.literal('question'),
    question: words.pipe(z.string().min(1)),
    summary: words.optional(),
    usage,
  }),
  z.object({ status: z.literal('limit'), retry_at: z.iso.datetime({ offset: true }).nullish(), usage }),
]);
type Result = z.infer<typeof resultSchema>;

/** What a `command` worker wrote to its result file. Null if it wrote none. */
export async function readResultFile(
  exec: Executor,
  path: string,
): Promise<{ ending: WorkerEnding; usage: Usage } | null> {
  try {
    const text = await exec.readFile(path, MAX_BYTES);
    if (text === null) return null;
    const { data, error } = resultSchema.safeParse(JSON.parse(text));
    if (error) return malformed(describeIssues(error));
    const spent = data.usage && usageOf(data.usage.input_tokens, data.usage.output_tokens, data.usage.cost_usd ?? null);
    return { ending: endingOf(data), usage: spent ?? UNKNOWN_SPEND.usage };
  } catch (error) {
    return malformed(messageOf(error));
  }
}

function endingOf(result: Result): WorkerEnding {
  switch (result.status) {
    case 'done':
    case 'failed':
      return { kind: 'claim', claim: { kind: result.status, summary: result.summary } };
    case 'question':
      return { kind: 'claim', claim: { kind: 'question', question: result.question, context: result.summary } };
    case 'limit': {
      const message = 'The worker reached a usage limit. Run again once it has reset.';
      const reset = result.retry_at && { retry_at: new Date(result.retry_at).toISOString() };
      return { kind: 'refused', refusal: { kind: 'limit', message, ...reset } };
    }
  }
}

function malformed(cause: string): { ending: WorkerEnding; usage: Usage } {
  const message = `The worker's result file (CLOOP_RESULT_FILE) is malformed: ${oneLine(cause, 400)}`;
  return { ending: { kind: 'crashed', message }, ...UNKNOWN_SPEND };
}
