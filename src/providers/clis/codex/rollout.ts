/**
 * The record that Codex keeps of each conversation. It tells how a turn in the UI ended, where hooks would stop at a
 * review dialog and say nothing of an error.
 */

import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { Spend } from '../../../machine/ports.ts';
import type { Env } from '../../../state/model/env.ts';
import { outcomeOfError } from '../errors.ts';
import { entriesOf, eventOn, Tail } from '../json-lines.ts';
import { NO_SPEND, spendOf, type Tokens, tokensSince } from '../spend.ts';
import type { TurnEvent, UiLaunch } from '../types.ts';
import { tokensSchema, VOICE } from './stream.ts';

const ID_IN_NAME = /([0-9a-f-]{36})\.jsonl$/;

const turnSchema = z.object({
  payload: z.object({
    type: z.enum(['task_started', 'task_complete']),
    last_agent_message: z.string().nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
});

const spendSchema = z.object({
  timestamp: z.iso.datetime(),
  payload: z.union([
    z.object({ info: z.object({ total_token_usage: tokensSchema }) }),
    z.object({ model: z.string() }),
  ]),
});

export async function spent(conversation: string, env: Env, since: Date): Promise<Spend> {
  const path = rolloutOf(conversation, env);
  if (!path) throw new Error(`There is no record of ${conversation}`);
  let before: Tokens | undefined;
  let total: Tokens | undefined;
  let model: string | undefined;
  for (const { timestamp, payload } of await entriesOf(path, spendSchema)) {
    if ('model' in payload) model = payload.model;
    else if (new Date(timestamp) < since) before = payload.info.total_token_usage;
    else total = payload.info.total_token_usage;
  }
  return total ? spendOf({ ...tokensSince(before, total), model }, null) : NO_SPEND;
}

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

/** A new conversation has no id yet, but only its record names the file that holds our prompt. */
function finder(env: Env, promptFile: string | null): () => (() => TurnEvent[]) | undefined {
  const mark = JSON.stringify(promptFile).slice(1, -1);
  const started = new Date();
  const recent = (): string[] => [...new Set([started, new Date()].map((day) => folderOf(day, env)))].flatMap(filesIn);
  const old = new Set(recent());
  const tails = new Map<string, Tail>();
  return () => {
    for (const path of promptFile ? recent().filter((each) => !old.has(each)) : []) {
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
  if (turn.error) return { kind: 'ended', outcome: outcomeOfError(VOICE, { text: turn.error.message }) };
  return { kind: 'ended', outcome: { kind: 'message', text: turn.last_agent_message ?? '', denied_tools: [] } };
}

function rolloutOf(conversation: string, env: Env): string | undefined {
  return filesIn(sessions(env)).find((path) => path.endsWith(`-${conversation}.jsonl`));
}

function sessions(env: Env): string {
  return join(env.CODEX_HOME || join(env.HOME || homedir(), '.codex'), 'sessions');
}

function folderOf(day: Date, env: Env): string {
  const parts = [day.getFullYear(), day.getMonth() + 1, day.getDate()];
  return join(sessions(env), ...parts.map((part) => String(part).padStart(2, '0')));
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
