/**
 * Reads turn events from a rollout, Codex's log of a conversation. Hooks are not used for this: they trigger a review
 * dialog and do not report errors.
 */

import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { Env } from '../../../../state/model/common/values.ts';
import { outcomeOfError } from '../errors.ts';
import { eventOn, Tail } from '../json-lines.ts';
import { pathsIn } from '../records.ts';
import type { TurnEvent, UiLaunch } from '../types.ts';
import { IDENTITY } from './stream.ts';

const DAY_MS = 86_400_000;
const ID_IN_NAME = /([0-9a-f-]{36})\.jsonl$/;

const turnSchema = z.object({
  payload: z.object({
    type: z.enum(['task_started', 'task_complete']),
    last_agent_message: z.string().nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
});

export function listen({ conversation, promptFile, env }: UiLaunch): () => TurnEvent[] {
  const path = conversation && rolloutOf(conversation, env);
  if (path) return follow(path, statSync(path).size);
  const find = finder(env, promptFile);
  let read: (() => TurnEvent[]) | undefined;
  return () => {
    read ??= find();
    return read?.() ?? [];
  };
}

/** Finds a new conversation's rollout. Its id is not known yet, but no other rollout mentions our prompt file. */
function finder(env: Env, promptFile: string | null): () => (() => TurnEvent[]) | undefined {
  const mark = JSON.stringify(promptFile).slice(1, -1);
  const old = new Set(recentRollouts(env));
  const tails = new Map<string, Tail>();
  return () => {
    for (const path of promptFile ? recentRollouts(env).filter((each) => !old.has(each)) : []) {
      const tail = tails.get(path) ?? new Tail(path);
      tails.set(path, tail);
      if (tail.read().some((line) => line.includes(mark))) return follow(path, 0);
    }
    return undefined;
  };
}

function follow(path: string, position: number): () => TurnEvent[] {
  const tail = new Tail(path, position);
  const conversation = ID_IN_NAME.exec(path)?.[1];
  return () => tail.read().map((line) => ({ ...turnEventOf(eventOn(line)), conversation }));
}

function turnEventOf(entry: unknown): TurnEvent {
  const turn = turnSchema.safeParse(entry).data?.payload;
  if (!turn) return { kind: 'alive' };
  if (turn.type === 'task_started') return { kind: 'prompted' };
  if (turn.error) return { kind: 'ended', outcome: outcomeOfError(IDENTITY, { text: turn.error.message }) };
  return { kind: 'ended', outcome: { kind: 'message', text: turn.last_agent_message ?? '', denied_tools: [] } };
}

function rolloutOf(conversation: string, env: Env): string | undefined {
  return pathsIn(sessions(env), { recursive: true }).find((path) => path.endsWith(`-${conversation}.jsonl`));
}

/** The rollouts of yesterday, today and tomorrow, since midnight may pass and Codex may use another time zone. */
export function recentRollouts(env: Env): string[] {
  return [-1, 0, 1].flatMap((days) => pathsIn(folderOf(new Date(Date.now() + days * DAY_MS), env))).sort();
}

export function sessions(env: Env): string {
  return join(env.CODEX_HOME || join(env.HOME || homedir(), '.codex'), 'sessions');
}

function folderOf(day: Date, env: Env): string {
  const parts = [day.getFullYear(), day.getMonth() + 1, day.getDate()];
  return join(sessions(env), ...parts.map((part) => String(part).padStart(2, '0')));
}
