import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { eventOn, Tail } from '../json-lines.ts';
import type { TurnEvent, UiLaunch } from '../types.ts';
import { outcomeOfError } from './errors.ts';

const RECORD = hook('{ cat; echo; } >> "$CLOOP_HOOK_FILE"');

/**
 * Hooks that append their event to the hook file. PostToolUse is large and only shows activity, so it writes a stub.
 */
export const TURN_HOOKS = {
  SessionStart: RECORD,
  UserPromptSubmit: RECORD,
  PostToolUse: hook(`cat >/dev/null; echo '{"hook_event_name":"PostToolUse"}' >> "$CLOOP_HOOK_FILE"`),
  Stop: RECORD,
  StopFailure: RECORD,
};

const hookSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string().optional(),
  last_assistant_message: z.string().catch(''),
  error: z.string().catch(''),
});

export function hook(command: string): object[] {
  return [{ hooks: [{ type: 'command', command }] }];
}

export function hookFileEnv({ folder }: UiLaunch): { CLOOP_HOOK_FILE: string } {
  return { CLOOP_HOOK_FILE: join(folder, 'hooks.jsonl') };
}

export function listen(request: UiLaunch): () => TurnEvent[] {
  const path = hookFileEnv(request).CLOOP_HOOK_FILE;
  writeFileSync(path, '', { mode: 0o600 });
  const tail = new Tail(path);
  return () => tail.read().flatMap((line) => readHook(eventOn(line)) ?? []);
}

function readHook(raw: unknown): TurnEvent | null {
  const event = hookSchema.safeParse(raw).data;
  if (!event) return null;
  const { session_id: conversation, last_assistant_message: text, error } = event;
  switch (event.hook_event_name) {
    case 'UserPromptSubmit':
      return { kind: 'prompted', conversation };
    case 'Stop':
      return { kind: 'ended', conversation, outcome: { kind: 'message', text, denied_tools: [] } };
    case 'StopFailure':
      return { kind: 'ended', conversation, outcome: outcomeOfError({ code: error, text: text || error }) };
    default:
      return { kind: 'alive' };
  }
}
