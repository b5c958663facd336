import * as z from 'zod';
import type { Env } from '../common/values.ts';

const NOTIFY_EVENTS = ['question', 'limit', 'failure', 'end'] as const;
export type NotifyEvent = (typeof NOTIFY_EVENTS)[number];

/** An address is validated only when it is used, so that a wrong one never stops a run. */
const text = z.string().default('');

export const notifySchema = z
  .object({
    events: z.array(z.enum(NOTIFY_EVENTS)).default([...NOTIFY_EVENTS]),
    slack_webhook: text,
    discord_webhook: text,
    custom_webhook: text,
    secret: text,
    headers: z.record(z.string().regex(/^[\w-]+$/, 'expected the name of a header'), z.string()).default({}),
  })
  .prefault({});
export type NotifyConfig = z.infer<typeof notifySchema>;

/** Each variable overrides its config key. */
export const NOTIFY_VARIABLES = {
  slack_webhook: 'CLOOP_SLACK_WEBHOOK',
  discord_webhook: 'CLOOP_DISCORD_WEBHOOK',
  custom_webhook: 'CLOOP_CUSTOM_WEBHOOK',
  secret: 'CLOOP_WEBHOOK_SECRET',
} as const;

const ADDRESS_KEYS = ['slack_webhook', 'discord_webhook', 'custom_webhook'] as const;
export type AddressKey = (typeof ADDRESS_KEYS)[number];

export function addressKeysInUse(config: NotifyConfig, variables: Env): AddressKey[] {
  return ADDRESS_KEYS.filter((key) => variables[NOTIFY_VARIABLES[key]] || config[key]);
}
