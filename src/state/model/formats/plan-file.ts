import { stringify } from 'yaml';
import * as z from 'zod';
import { invalid } from '../common/errors.ts';
import { MAX_DEPENDENCIES, MAX_TASKS } from '../common/limits.ts';
import { bare, describeIssue, type KeyPath, type Located, nearest, within } from '../common/values.ts';
import { checkSpecSchema } from '../plan/check.ts';
import { graphProblem } from '../plan/graph.ts';
import { newSpec, SPEC_FIELDS, setFieldsOf, type TaskSpec, taskSchema, taskSpecSchema } from '../plan/task.ts';
import type { Project } from '../project.ts';
import { asNumber, asText, conform, speller } from './conform.ts';
import { readTitled } from './document.ts';

export const PLAN_FORMAT = 1;
const MOST_WARNINGS = 50;

export interface PlanFile {
  goal?: string;
  tasks: TaskSpec[];
}

// A deadline that is only a date lasts to the end of that day.
const asTime = (value: unknown): unknown => (/^\d{4}-\d\d-\d\d$/.test(`${value}`) ? `${value}T23:59:59Z` : value);
const asIs = (value: unknown): unknown => value;

// People and models write `"2"` for 2, a bare `true` for the command, one item for a list, and null for nothing.
function optional<T extends z.ZodType>(schema: T, read = asIs): z.ZodType<z.output<T> | undefined> {
  return z
    .preprocess((value) => (value === null || value === '' ? undefined : read(value)), schema.optional())
    .optional();
}

function listOf(read: (value: unknown) => unknown): (value: unknown) => unknown {
  return (value) => (value === undefined ? undefined : [value].flat().map(read));
}

const spec = taskSpecSchema.shape;
const draftSchema = z.object({
  id: optional(spec.id, asNumber),
  title: z.preprocess(asText, spec.title),
  description: optional(spec.description, asText),
  priority: optional(spec.priority, asNumber),
  role: optional(spec.role, asText),
  depends_on: optional(spec.depends_on, listOf(asNumber)),
  acceptance: optional(spec.acceptance, listOf(asText)),
  checks: optional(z.array(checkSpecSchema), listOf(asText)),
  files: optional(spec.files, listOf(asText)),
  may_edit: optional(spec.may_edit, listOf(asText)),
  tags: optional(spec.tags, listOf(asText)),
  max_minutes: optional(z.number().positive(), (value) => (asNumber(value) === 0 ? undefined : asNumber(value))),
  worker: optional(z.string(), asText),
  deadline: optional(spec.deadline, asTime),
  covers: optional(spec.covers, listOf(asText)),
});

const planFileSchema = z.object({
  format: optional(z.literal(PLAN_FORMAT, 'this plan was written by a newer cloop. Upgrade cloop to read it')),
  goal: optional(z.string(), asText),
  tasks: z.array(draftSchema, 'expected a list of tasks'),
});

export type PlanReading = { plan: PlanFile } | { problem: string; path: KeyPath };

/** Validates a plan from a file or a model. A task may also depend on the ids in `existing`. */
export function readPlan(value: unknown, existing: readonly number[] = []): PlanReading {
  const parsed = planFileSchema.safeParse(value);
  const [issue] = parsed.error?.issues ?? [];
  if (!parsed.success) return { problem: issue ? `${describeIssue(issue)}.` : 'not a plan.', path: issue?.path ?? [] };

  const { goal, tasks: drafts } = parsed.data;
  const tasks = drafts.map((draft, index) =>
    newSpec(draft.id ?? index + 1, { ...draft, priority: draft.priority ?? index + 1 }),
  );
  const own = new Set(tasks.map((task) => task.id));
  const others = existing.filter((id) => !own.has(id)).map((id) => ({ id, depends_on: [] }));
  const problem = graphProblem([...tasks, ...others]);
  if (!problem) return { plan: { goal, tasks } };
  return {
    problem: problem.message,
    path: ['tasks', tasks.findLastIndex(({ id }) => id === problem.task_id), 'depends_on'],
  };
}

export type Mark = 'done' | 'skipped';

/** A plan as read from a file, with the tasks that it marks as done or skipped. */
export interface MarkedPlan extends PlanFile {
  tasks: (TaskSpec & { mark?: Mark })[];
  warnings: string[];
}

const STATUSES: [RegExp, Mark | undefined][] = [
  [/^(done|completed?|closed|finished|passed|resolved|fixed|true|yes|y|x|[✓✔✅☑]\uFE0F?)$/u, 'done'],
  [/^(skip|skipped|cancell?ed|deferred|dropped|won['’]?t(fix|do)|notplanned|duplicate)$/, 'skipped'],
  [
    /^(pending|open|reopened|todo|new|ready|notstarted|backlog|triage|draft|selectedfordevelopment|false|no|n|)$/,
    undefined,
  ],
  [/^(inprogress|started|doing|(in)?review|blocked|onhold|failed|timedout)$/, undefined],
];

/** What a status word means for an import, in any tool's spelling. Null for a word that is not known. */
export function markOf(status: unknown): Mark | undefined | null {
  const word = bare(String(status ?? '').normalize('NFKC')).replace(/[.!]$/, '');
  const known = STATUSES.find(([pattern]) => pattern.test(word));
  return known ? known[1] : null;
}

const fileKeys = speller(['format', 'goal', 'tasks']);
const taskKeys = speller([...taskSchema.keyof().options, 'blocked_by'], {
  dependencies: 'depends_on',
  acceptance_criteria: 'acceptance',
  done: 'status',
});

/** Reads a plan file, as YAML or JSON. A mistake is thrown with its line. */
export function parsePlanText(text: string, source: string): MarkedPlan {
  return planIn(readTitled(text, source), source);
}

/** The plan in a document that has the plan file's shape, or is only its list of tasks. */
export function planIn(document: Located, source: string, existing: readonly number[] = []): MarkedPlan {
  const bareList = Array.isArray(document.value);
  const where = (path: KeyPath): string => document.where(bareList ? path.slice(1) : path);
  const file = bareList ? { tasks: document.value } : fileKeys.respell(document);
  if (!Array.isArray(file.tasks)) {
    const place =
      file.tasks === undefined ? `${source} holds no plan` : `${where(['tasks'])}: expected a list of tasks`;
    throw invalid(`${place}. It needs a "tasks:" list, each task with a "title:".`);
  }
  refuseTooMany(file.tasks.length, source);
  const drafts = file.tasks.map(
    (value: unknown, index): Draft =>
      typeof value === 'string'
        ? { title: value }
        : taskKeys.respell(within({ value, where }, ['tasks', index], value)),
  );
  for (const [index, draft] of drafts.entries()) {
    if (typeof draft.checks !== 'object' || draft.checks === null) continue;
    const checks = within({ value: file, where }, ['tasks', index, 'checks'], [draft.checks].flat());
    draft.checks = conform(checks, spec.checks);
  }
  const links = drafts.reduce((sum, { depends_on }) => sum + (Array.isArray(depends_on) ? depends_on.length : 1), 0);
  if (links > MAX_DEPENDENCIES) throw tooMany(source, links, MAX_DEPENDENCIES, 'dependencies');

  const warnings = [...(document.warnings ?? []), ...unknownKeys(drafts, where), ...unknownStatuses(drafts, where)];
  const reading = readPlan(
    { ...file, format: asNumber(file.format), tasks: numbered(drafts, where, existing) },
    existing,
  );
  if ('problem' in reading) throw invalid(`${where(reading.path)}: ${reading.problem}`);
  const tasks = reading.plan.tasks.map((task, index) => {
    const mark = markOf(drafts[index]?.status);
    return mark ? { ...task, mark } : task;
  });
  return { goal: reading.plan.goal, tasks, warnings };
}

export function refuseTooMany(tasks: number, source: string): void {
  if (tasks > MAX_TASKS) throw tooMany(source, tasks, MAX_TASKS, 'tasks');
}

function tooMany(source: string, count: number, limit: number, things: string): Error {
  const [found, most] = [count, limit].map((number) => String(number).replace(/\B(?=(\d{3})+$)/g, ','));
  return invalid(`${source} has ${found} ${things}, and a plan holds at most ${most}. Split it into several plans.`);
}

type Draft = Record<string, unknown>;

/** Whether an id from a file can be a task's id as it is. */
export function isTaskNumber(id: unknown): boolean {
  return /^#?0*[1-9]\d{0,8}$/.test(String(id).trim());
}

/** Ids that are all numbers are kept. If any is a name, such as `US-3` or `1.2`, tasks are numbered by position. */
function numbered(drafts: Draft[], where: Located['where'], existing: readonly number[]): Draft[] {
  const keyOf = (id: unknown): string =>
    String(id)
      .trim()
      .toLowerCase()
      .replace(/^#?0*(?=.)/, '');
  const written = drafts.map((draft, index) => String(draft.id ?? '').trim() || String(index + 1));
  const keep = written.every(isTaskNumber);
  const ids = new Map<string, number>();
  const names = new Map<number, string>();
  for (const [index, name] of written.entries()) {
    if (ids.has(keyOf(name)))
      throw invalid(`${where(['tasks', index, 'id'])}: Two tasks have the id ${name}. Give each its own.`);
    const id = keep ? Number(keyOf(name)) : index + 1;
    ids.set(keyOf(name), id);
    names.set(id, name);
  }
  for (const id of keep ? existing : []) ids.set(String(id), id);

  const graph = drafts.map((draft, index) => {
    const { depends_on: given } = draft;
    const listed = typeof given === 'string' ? given.split(',').filter((each) => each.trim()) : [given ?? []].flat();
    const depends_on = listed.map((other) => {
      const id = ids.get(keyOf(other));
      if (id !== undefined) return id;
      const problem = `Task ${written[index]} depends on task ${other}, which does not exist`;
      throw invalid(
        `${where(['tasks', index, 'depends_on'])}: ${problem}. Name an existing task or drop the dependency.`,
      );
    });
    return { ...draft, id: ids.get(keyOf(written[index])) ?? 0, depends_on };
  });
  // A cycle is named here, in the file's own ids.
  const cycle = keep ? null : graphProblem(graph);
  if (!cycle) return graph;
  const message = cycle.message.replace(/\d+/g, (id) => names.get(Number(id)) ?? id);
  throw invalid(`${where(['tasks', cycle.task_id - 1, 'depends_on'])}: ${message}`);
}

/** A misspelt key is an error, because dropping `check:` or `depend_on:` would quietly change the plan. */
function unknownKeys(drafts: Draft[], where: Located['where']): string[] {
  const firsts = new Map<string, number>();
  for (const [index, draft] of drafts.entries()) {
    for (const key of Object.keys(draft)) if (!taskKeys.knows(key) && !firsts.has(key)) firsts.set(key, index);
  }
  return [...firsts].slice(0, MOST_WARNINGS).map(([key, index]) => {
    const guess = nearest(key, SPEC_FIELDS);
    const complaint = `${where(['tasks', index, key])}: a task has no field "${key}"`;
    if (guess.distance <= key.length / 4) throw invalid(`${complaint}. Did you mean "${guess.word}"?`);
    return `${complaint}, so it is left out.`;
  });
}

function unknownStatuses(drafts: Draft[], where: Located['where']): string[] {
  const firsts = new Map<string, number>();
  for (const [index, { status }] of drafts.entries()) {
    if (markOf(status) === null && !firsts.has(String(status))) firsts.set(String(status), index);
  }
  return [...firsts].slice(0, MOST_WARNINGS).map(([status, index]) => {
    const place = where(['tasks', index, 'status']);
    return `${place}: the status "${status}" is not known, so its tasks are pending. For a finished task, write "done".`;
  });
}

export function toYaml(value: unknown): string {
  return stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
}

/** The plan for editing: what its tasks are to do, and nothing of their progress. */
export function planToYaml({ goal, plan }: Project): string {
  return toYaml({ format: PLAN_FORMAT, goal, tasks: plan.tasks.map(setFieldsOf) });
}
