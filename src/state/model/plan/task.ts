import * as z from 'zod';
import { oneLine, trimMiddle } from '../common/text.ts';
import { changeSchema } from '../proof/change.ts';
import { proofSchema } from '../proof/evidence.ts';
import { NO_USAGE, usageSchema } from '../run/usage.ts';
import { checkSpecSchema } from './check.ts';

export const taskIdSchema = z.number().int().positive();
const words = z.array(z.string().trim().min(1));

/** What the plan says about a task: the fields of the plan file. */
export const taskSpecSchema = z.object({
  id: taskIdSchema,
  title: z.string().trim().min(1, 'a task needs a title'),
  description: z.string(),
  priority: z.number().int().nonnegative(),
  role: z.string(),
  depends_on: z.array(taskIdSchema),
  acceptance: words,
  checks: z.array(checkSpecSchema),
  files: words,
  may_edit: words,
  tags: words,
  max_minutes: z.number().positive().nullable(),
  worker: z.string().min(1).nullable(),
  /** Once this time has passed, it goes before all other ready tasks. */
  deadline: z.iso.datetime({ offset: true, error: 'expected a time such as 2027-01-05T16:00:00Z' }).nullable(),
  /** The ids of the spec's criteria that it meets. */
  covers: words,
});
export type TaskSpec = z.infer<typeof taskSpecSchema>;
export const SPEC_FIELDS = taskSpecSchema.keyof().options;

export const taskFieldsSchema = z.strictObject(taskSpecSchema.omit({ id: true }).partial().shape);
export type TaskFields = z.infer<typeof taskFieldsSchema>;

export const taskStatusSchema = z.enum(['pending', 'in_progress', 'done', 'skipped', 'failed', 'timed_out']);

/** What a task had landed with, before the user had it tried again. */
const earlierLandingSchema = z.object({
  proof: proofSchema.nullable(),
  evidence: z.string().nullable(),
  proof_step: z.number().nullable(),
  result: z.string().nullable(),
  commit: z.string().nullable(),
  landed: z.number(),
  change: changeSchema.nullable(),
});

export const taskSchema = taskSpecSchema.extend({
  /** Tells it apart from a task of another plan that had the same id. */
  serial: z.number(),
  /** Goes up when the user interrupts it. Work begun in an earlier epoch is stopped and decides nothing. */
  epoch: z.number(),
  /** Only `build` changes the project. `evaluate` reports on it, and `tool` writes a tool for the supervisor. */
  kind: z.enum(['build', 'evaluate', 'tool']),
  status: taskStatusSchema,
  /** Attempts spent since it was last reset. One that was paused, or refused by its provider, is not spent. */
  attempts: z.number().int().nonnegative(),
  proof: proofSchema.nullable(),
  /** The proof it landed with, which a passing rerun gives back to a stale task. */
  earned: proofSchema.nullable(),
  /** What that label rests on, in one line. */
  evidence: z.string().nullable().default(null),
  /** The worker's summary, or why the task failed. */
  result: z.string().nullable(),
  /** The output or the judges' words behind a failure. */
  failure_output: z.string().nullable().default(null),
  /** What its worker warned of and its judges doubted, in the change that landed. */
  caveats: z.array(z.string()).default([]),
  earlier: earlierLandingSchema.nullable().default(null),
  /** Added by `cloop do`. It does not count as a plan for the goal, and no lesson is drawn from it. */
  quick: z.boolean().default(false),
  /** Why it is pending again. */
  note: z.string().nullable(),
  /** What the user told the worker when asking for retries, oldest first. */
  guidance: z.string().nullable(),
  /** When each note in it was given, and where in it that note starts. */
  guided: z.array(z.object({ time: z.string(), start: z.number() })).optional(),
  /** Remarks that people left on it. Its workers read them. */
  annotations: z.array(z.object({ time: z.string(), author: z.string(), text: z.string() })),
  /** What went wrong on the way and what the user corrected, until a learning has been drawn from it. */
  lessons: z.array(z.string()),
  /** The project-wide numbers of its attempts, oldest first, and of the one whose evidence is its proof. */
  steps: z.array(z.number()),
  proof_step: z.number().nullable(),
  commit: z.string().nullable(),
  /** Its place in the order of landings, from 1. */
  landed: z.number().nullable(),
  /** What landed if it is done; otherwise what was shelved. */
  change: changeSchema.nullable(),
  /** The workers to race on it. Empty for an ordinary task. */
  race: z.array(z.string()),
  /** The lanes that have failed for good. The task fails with the last of them. */
  lost: z.array(z.number()),
  /** Added by the final verification to mend a regression. */
  repair: z.boolean(),
  usage: usageSchema,
  duration_ms: z.number(),
  finished_at: z.string().nullable(),
});
export type Task = z.infer<typeof taskSchema>;

export function newSpec(id: number, fields: TaskFields & { title: string }): TaskSpec {
  return {
    id,
    title: fields.title,
    description: fields.description ?? '',
    priority: fields.priority ?? id,
    role: fields.role ?? '',
    depends_on: [...new Set(fields.depends_on)],
    acceptance: fields.acceptance ?? [],
    checks: fields.checks ?? [],
    files: fields.files ?? [],
    may_edit: fields.may_edit ?? [],
    tags: fields.tags ?? [],
    max_minutes: fields.max_minutes ?? null,
    worker: fields.worker ?? null,
    deadline: fields.deadline ?? null,
    covers: fields.covers ?? [],
  };
}

/** A task from one sentence. It goes before all that have yet to start. */
export function quickTask(text: string, checks: TaskSpec['checks']): TaskFields & { title: string } {
  const title = oneLine(text.trim().split('\n')[0] ?? '', 72);
  return { title, description: title === text.trim() ? '' : text.trim(), checks, priority: 0 };
}

export function specOf(task: TaskSpec): TaskSpec {
  return newSpec(task.id, task);
}

/** The spec without the fields that are empty. */
export function setFieldsOf(task: TaskSpec): Record<string, unknown> {
  const isSet = (value: unknown): boolean => value !== null && value !== '' && !(Array.isArray(value) && !value.length);
  return Object.fromEntries(Object.entries(specOf(task)).filter(([, value]) => isSet(value)));
}

export function newTask(spec: TaskSpec, serial: number): Task {
  return {
    ...specOf(spec),
    serial,
    epoch: 0,
    kind: 'build',
    status: 'pending',
    attempts: 0,
    proof: null,
    earned: null,
    evidence: null,
    result: null,
    failure_output: null,
    caveats: [],
    earlier: null,
    quick: false,
    note: null,
    guidance: null,
    annotations: [],
    lessons: [],
    steps: [],
    proof_step: null,
    commit: null,
    landed: null,
    change: null,
    race: [],
    lost: [],
    repair: false,
    usage: NO_USAGE,
    duration_ms: 0,
    finished_at: null,
  };
}

/** The evidence line behind its label. Null for a stale proof. */
export function groundsFor({ proof, earned, evidence }: Task): string | null {
  return proof !== null && proof === earned ? evidence : null;
}

/** Done or skipped, so that it no longer blocks the tasks that depend on it. */
export function isSettled(task: Task): boolean {
  return task.status === 'done' || task.status === 'skipped';
}

export function hasFailed(task: Task): boolean {
  return task.status === 'failed' || task.status === 'timed_out';
}

export function isOpen(task: Task): boolean {
  return task.status === 'pending' || task.status === 'in_progress';
}

/** A status that the user set, rather than one that work brought about. */
export const userMarkSchema = z.enum(['skipped', 'done', 'failed']);
export type UserMark = z.infer<typeof userMarkSchema>;

export function userMark(task: Task): UserMark | null {
  if (task.status === 'failed') return task.finished_at === null ? 'failed' : null;
  if (task.status === 'skipped') return 'skipped';
  return task.status === 'done' && task.landed === null ? 'done' : null;
}

/** The lanes in which it can still be worked on. */
export function lanesOf(task: Task): number[] {
  const lanes = task.race.length > 0 ? task.race.map((_, index) => index + 1) : [0];
  return isOpen(task) ? lanes.filter((lane) => !task.lost.includes(lane)) : [];
}

export function withLesson({ lessons }: Task, lesson: string): Pick<Task, 'lessons'> {
  return { lessons: [...lessons, trimMiddle(lesson, 1500)].slice(-4) };
}

export function isOverdue({ deadline }: TaskSpec, now: number): boolean {
  return deadline !== null && Date.parse(deadline) < now;
}
