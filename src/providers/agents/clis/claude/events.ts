import * as z from 'zod';
import { knownItems } from '../reader.ts';
import { modelTokensSchema, tokensSchema } from './usage.ts';

const textBlock = z.object({ type: z.literal('text'), text: z.string() });

const block = z.discriminatedUnion('type', [
  textBlock,
  z.object({ type: z.literal('thinking'), thinking: z.string() }),
  z.object({ type: z.literal('tool_use'), name: z.string(), input: z.record(z.string(), z.unknown()) }),
  z.object({
    type: z.literal('tool_result'),
    content: z
      .union([z.string(), knownItems(textBlock).transform((all) => all.map(({ text }) => text).join('\n'))])
      .catch(''),
    is_error: z.boolean().catch(false),
  }),
]);
export type Block = z.infer<typeof block>;

export const initSchema = z.object({ subtype: z.literal('init'), session_id: z.string() });

/** The events of `--output-format stream-json` that cloop acts on. */
export const eventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('assistant'),
    message: z.object({
      id: z.string(),
      model: z.string().optional(),
      content: knownItems(block),
      usage: tokensSchema.nullish(),
    }),
    error: z.string().nullish(),
    parent_tool_use_id: z.string().nullish(),
  }),
  // Needed for the output tokens: `assistant` events arrive before those are counted.
  z.object({
    type: z.literal('stream_event'),
    api_message_id: z.string(),
    event: z.object({ type: z.literal('message_delta'), usage: tokensSchema }),
  }),
  z.object({ type: z.literal('user'), message: z.object({ content: knownItems(block) }) }),
  z.object({
    type: z.literal('system'),
    subtype: z.literal('api_retry'),
    attempt: z.number(),
    max_retries: z.number(),
    error_status: z.number().nullish(),
    error: z.string().nullish().catch(null),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().positive().max(1e11).nullish() }),
  }),
  z.object({
    type: z.literal('result'),
    subtype: z.string(),
    is_error: z.boolean(),
    result: z.string().nullish(),
    structured_output: z.unknown().optional(),
    errors: knownItems(z.string()).catch([]),
    api_error_status: z.number().nullish(),
    permission_denials: knownItems(z.object({ tool_name: z.string() })).catch([]),
    total_cost_usd: z.number().nonnegative().nullish(),
    usage: tokensSchema.nullish(),
    modelUsage: modelTokensSchema.nullish(),
  }),
]);
export type Event<Type> = Extract<z.infer<typeof eventSchema>, { type: Type }>;
