import { stringify } from 'yaml';
import * as z from 'zod';
import { checkSpecSchema } from './check.ts';
import { describeIssue, isRecord, type KeyPath, type Located, nearest, readDocument } from './document.ts';
import { invalid } from './errors.ts';
import { graphProblem } from './graph.ts';
import type { Project } from './project.ts';
import { newSpec, SPEC_FIELDS, specOf, type TaskSpec, taskSchema, taskSpecSchema } from './task.ts';

export const PLAN_FORMAT = 1;

export interface PlanFile {
  goal?: string;
  tasks: TaskSpec[];
}

// People and models write `"2"` for 2, a bare `true` for the command, one item for a list, and null for nothing.
const asNumber = (value: unknown): unknown =>
  typeof value === 'string' && /^\s*[\d.]+\s*$/.test(value) ? +value : value;
const asText = (value: unknown): unknown =>
  typeof value === 'number' || typeof value === 'boolean' ? `${value}` : value;
const asIs = (value: unknown): unknown => value;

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
  role: optional(spec.role),
  depends_on: optional(spec.depends_on, listOf(asNumber)),
  acceptance: optional(spec.acceptance, listOf(asText)),
  checks: optional(z.array(checkSpecSchema), listOf(asText)),
  files: optional(spec.files, listOf(asText)),
  may_edit: optional(spec.may_edit, listOf(asText)),
  tags: optional(spec.tags, listOf(asText)),
  max_minutes: optional(z.number().positive(), (value) => (value === 0 ? undefined : asNumber(value))),
  worker: optional(z.string()),
  deadline: optional(spec.deadline),
  covers: optional(spec.covers, listOf(asText)),
});

export const planFileSchema = z.object({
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

/** Reads a plan file, as YAML or JSON. A mistake is thrown with its line. */
export function parsePlanText(
  text: string,
  source: string,
  existing: readonly number[] = [],
): PlanFile & { warnings: string[] } {
  const document = readDocument(text, source);
  const bareList = Array.isArray(document.value);
  const value = bareList ? { tasks: document.value } : document.value;
  const where = (path: KeyPath): string => document.where(bareList ? path.slice(1) : path);
  if (!isRecord(value)) throw invalid(`${source} holds no plan. It needs a "tasks:" list, each task with a "title:".`);

  const warnings = unknownKeys({ value, where });
  const reading = readPlan(value, existing);
  if ('problem' in reading) throw invalid(`${where(reading.path)}: ${reading.problem}`);
  return { ...reading.plan, warnings };
}

/** A misspelt key is an error, because dropping `check:` or `dependsOn:` would quietly change the plan. */
function unknownKeys({ value, where }: Located): string[] {
  const tasks = isRecord(value) && Array.isArray(value.tasks) ? value.tasks : [];
  const known = new Set<string>([...taskSchema.keyof().options, 'blocked_by']);
  const warnings = new Map<string, string>();
  for (const [index, task] of tasks.entries()) {
    for (const key of Object.keys(isRecord(task) ? task : {})) {
      if (known.has(key) || warnings.has(key)) continue;
      const guess = nearest(key, SPEC_FIELDS);
      const complaint = `${where(['tasks', index, key])}: a task has no field "${key}"`;
      if (guess.distance <= key.length / 4) throw invalid(`${complaint}. Did you mean "${guess.word}"?`);
      warnings.set(key, `${complaint}, so it is left out.`);
    }
  }
  return [...warnings.values()];
}

/** The plan as a plan file, without the fields that are empty. */
export function planFileOf(project: Project): object {
  const isSet = (value: unknown): boolean => value !== null && value !== '' && !(Array.isArray(value) && !value.length);
  const tasks = project.plan.tasks.map((task) =>
    Object.fromEntries(Object.entries(specOf(task)).filter(([, value]) => isSet(value))),
  );
  return { format: PLAN_FORMAT, goal: project.goal, tasks };
}

export function planToYaml(project: Project): string {
  return stringify(planFileOf(project), { lineWidth: 0, aliasDuplicateObjects: false });
}
