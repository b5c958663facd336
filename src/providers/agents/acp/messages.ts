/** Schemas for the parts of ACP messages that cloop reads. Agents differ in detail, so malformed parts are dropped. */

import * as z from 'zod';
import { knownItems } from '../clis/reader.ts';

const optional = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);
const text = optional(z.string());
const tokens = z.number().nonnegative();

export const handshakeSchema = z.object({
  protocolVersion: z.number(),
  agentCapabilities: optional(z.object({ loadSession: optional(z.boolean()) })),
  agentInfo: optional(z.object({ version: text })),
});
export type Handshake = z.infer<typeof handshakeSchema>;

const choice = z.object({ value: z.string() });
const choices = knownItems(
  z.union([
    choice.transform(({ value }) => [value]),
    z.object({ options: knownItems(choice) }).transform((group) => group.options.map(({ value }) => value)),
  ]),
);

export const settingsSchema = z.object({
  configOptions: optional(
    knownItems(z.object({ id: z.string(), category: text, currentValue: text, options: choices })),
  ),
  /** The older way to list models, from before config options. Many agents still use it. */
  models: optional(z.object({ currentModelId: text, availableModels: knownItems(z.object({ modelId: z.string() })) })),
});
export type Settings = z.infer<typeof settingsSchema>;

export const newSessionSchema = settingsSchema.extend({ sessionId: z.string().min(1).max(1000) });

export const replySchema = z.object({
  stopReason: z.string(),
  usage: optional(
    z.object({
      inputTokens: tokens,
      outputTokens: tokens,
      totalTokens: optional(tokens),
      thoughtTokens: optional(tokens),
      cachedReadTokens: optional(tokens),
      cachedWriteTokens: optional(tokens),
    }),
  ),
});
export type Reply = z.infer<typeof replySchema>;

const toolCall = z.object({
  toolCallId: z.string(),
  title: text,
  kind: text,
  status: text,
  locations: optional(knownItems(z.object({ path: z.string() }))),
  content: optional(
    knownItems(z.object({ content: optional(z.object({ text })), path: text, oldText: text, newText: text })),
  ),
  rawInput: optional(z.record(z.string(), z.unknown())),
});
export type ToolCall = z.infer<typeof toolCall>;

const update = z.discriminatedUnion('sessionUpdate', [
  z.object({
    sessionUpdate: z.enum(['agent_message_chunk', 'agent_thought_chunk']),
    messageId: text,
    content: z.object({ text: z.string() }),
  }),
  toolCall.extend({ sessionUpdate: z.enum(['tool_call', 'tool_call_update']) }),
  z.object({ sessionUpdate: z.literal('plan'), entries: knownItems(z.object({ content: z.string(), status: text })) }),
  z.object({
    sessionUpdate: z.literal('usage_update'),
    cost: optional(z.object({ amount: z.number().nonnegative(), currency: z.string() })),
  }),
]);
export type Update = z.infer<typeof update>;

/** Parsing fails for the kinds of update that cloop ignores. */
export const updateNotification = z.object({ sessionId: z.string(), update });

export const permissionRequest = z.object({
  toolCall,
  options: knownItems(z.object({ optionId: z.string(), kind: z.string() })),
});
export type PermissionRequest = z.infer<typeof permissionRequest>;
