import * as z from 'zod';
import type { HookEvent } from '../types.ts';
import { outcomeOfError } from './errors.ts';

export const TURN_HOOKS = ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure'] as const;

const hookSchema = z.object({
  hook_event_name: z.enum(TURN_HOOKS),
  transcript_path: z.string().optional(),
  last_assistant_message: z.string().catch(''),
  error: z.string().catch(''),
});

export function readHook(raw: unknown): HookEvent | null {
  const hook = hookSchema.safeParse(raw).data;
  if (!hook) return null;
  const { transcript_path: transcript, last_assistant_message: text } = hook;
  switch (hook.hook_event_name) {
    case 'SessionStart':
      return { kind: 'opened', transcript };
    case 'UserPromptSubmit':
      return { kind: 'prompted', transcript };
    case 'Stop':
      return { kind: 'ended', transcript, outcome: { kind: 'message', text, denied_tools: [] } };
    case 'StopFailure':
      return { kind: 'ended', transcript, outcome: outcomeOfError({ code: hook.error, text: text || hook.error }) };
  }
}
