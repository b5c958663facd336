/** Go cloop's state, from `state.db` or from the `state.json` of its older versions. */
import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { failed, messageOf } from '../../model/common/errors.ts';
import { describeIssues } from '../../model/common/values.ts';
import { readText } from '../disk.ts';
import type { Layout } from '../layout.ts';
import { lastWritten, readTables } from './sqlite.ts';

// The database stores project scalars as text and lists as JSON, usually with `null` for an empty list.
const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');
const count = z.coerce
  .number()
  .nullish()
  .transform((value) => Math.max(value ?? 0, 0));
const flag = z
  .unknown()
  .optional()
  .transform((value) => /^(1|true)$/.test(String(value)));
/** Go writes times with nanoseconds, and the year 1 for an unset time. */
const time = text.transform((value) => (Date.parse(value) > 0 ? new Date(value).toISOString() : null));

function list<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[], unknown> {
  const decoded = z
    .unknown()
    .optional()
    .transform((value) => {
      try {
        return (typeof value === 'string' ? JSON.parse(value || 'null') : value) ?? [];
      } catch {
        return value;
      }
    });
  return decoded.pipe(z.array(item));
}

const taskSchema = z.object({
  ...{ id: count, title: text, description: text, priority: count, status: text, role: text, kind: text },
  ...{ result: text, failure_diagnosis: text, condition: text, condition_expr: text, recurrence: text },
  ...{ completed_at: time, deadline: time, max_minutes: count, heal_attempts: count },
  ...{ requires_approval: flag, approved: flag, depends_on: list(z.number()), tags: list(z.string()) },
  annotations: list(z.object({ timestamp: time, author: text, text })),
});
export type GoTask = z.infer<typeof taskSchema>;

const tokens = { input_tokens: count, output_tokens: count };
const stateSchema = z.object({
  ...{ goal: text, instructions: text, status: text, provider: text, model: text, config_yaml: text },
  ...{ max_steps: count, default_max_minutes: count, skip_clarify: flag, created_at: time, updated_at: time },
  ...{ total_input_tokens: count, total_output_tokens: count },
  plan: z.object({ goal: text, tasks: list(taskSchema) }).nullish(),
  steps: list(
    z.object({ task: text, output: text, exit_code: z.number().default(0), duration: text, time, ...tokens }),
  ),
  costs: list(z.object({ task_id: count, estimated_usd: count, ...tokens })),
});
export type GoState = z.infer<typeof stateSchema> & { path: string };

/** Returns null if the folder has no Go cloop state. */
export async function readGoState(layout: Layout): Promise<GoState | null> {
  const session = basename(readText(join(layout.dir, 'active_session'))?.trim() ?? '');
  const dirs = session ? [join(layout.dir, 'sessions', session), layout.dir] : [layout.dir];
  const dir = dirs.find((each) => existsSync(join(each, 'state.db')) || existsSync(join(each, 'state.json')));
  if (dir === undefined) return null;

  const [database, json] = [join(dir, 'state.db'), join(dir, 'state.json')];
  const stored = existsSync(database) ? await fromDatabase(database, join(layout.privateDir, 'moving-in')) : null;
  const jsonWritten = statSync(json, { throwIfNoEntry: false })?.mtimeMs;
  if (jsonWritten === undefined || (stored && jsonWritten <= lastWritten(database))) return stored;
  // Go cloop uses the newer file. A copy or a checkout resets file times, so also compare `updated_at`.
  const legacy = fromJson(json);
  return stored && (stored.updated_at ?? '') >= (legacy.updated_at ?? '') ? stored : legacy;
}

async function fromDatabase(path: string, scratch: string): Promise<GoState | null> {
  const tables = await readTables(path, ['metadata', 'plan_tasks', 'steps', 'costs'], scratch);
  const metadata = Object.fromEntries((tables.get('metadata') ?? []).map(({ key, value }) => [key, value]));
  const tasks = tables.get('plan_tasks') ?? [];
  // Some Go cloop commands create a database without starting a project.
  if (!metadata.goal && !metadata.plan_goal && tasks.length === 0) return null;
  const plan = { goal: metadata.plan_goal, tasks };
  return validated({ ...metadata, plan, steps: tables.get('steps'), costs: tables.get('costs') }, path);
}

function fromJson(path: string): GoState {
  const source = readText(path) ?? '';
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch (error) {
    throw failed(`${path} is not valid JSON: ${messageOf(error)}.`);
  }
  return validated(value, path);
}

function validated(value: unknown, path: string): GoState {
  const parsed = stateSchema.safeParse(value);
  if (!parsed.success) throw failed(`${path} is not as Go cloop writes it: ${describeIssues(parsed.error)}.`);
  if (!parsed.data.goal && !parsed.data.plan) throw failed(`${path} has neither a goal nor a plan.`);
  return { ...parsed.data, path };
}
