import * as z from 'zod';
import { invalid } from './common/errors.ts';
import { proposalSchema } from './plan/changes.ts';
import { specSchema } from './plan/spec.ts';
import { type Task, taskSchema } from './plan/task.ts';
import { changeSchema } from './proof/change.ts';
import { proofSchema } from './proof/evidence.ts';
import { loopSchema } from './run/loop.ts';
import { outageSchema } from './run/outage.ts';
import { type Question, type QuestionDraft, questionSchema } from './run/question.ts';
import { type Lane, type SavedWork, sameLane, savedWorkSchema } from './run/saved-work.ts';
import { addUsage, dayOf, NO_USAGE, type Usage, usageSchema } from './run/usage.ts';

export const PROJECT_FORMAT = 1;

export const phaseSchema = z.enum(['clarify', 'plan', 'execute', 'verify']);
export type Phase = z.infer<typeof phaseSchema>;

const endKindSchema = z.enum(['complete', 'planned', 'paused', 'needs_user', 'failed']);

/** How a run ended. `planned` is a run that was asked to stop at the plan. */
export const runEndSchema = z.object({
  kind: endKindSchema,
  message: z.string(),
  /** An exit code that overrides the one for its kind. */
  code: z.number().optional(),
  /** It met a limit on attempts, iterations, time, tokens or cost. */
  limit: z.literal(true).optional(),
  /** Set if finished work waits on the run's branch: how the run would have ended otherwise. */
  once_landed: z.object({ kind: endKindSchema, message: z.string() }).optional(),
});
export type RunEnd = z.infer<typeof runEndSchema>;

/**
 * Saved before git is touched. After a crash, a commit with this `id` in its trailer shows that the landing took place.
 */
const landingIntentSchema = z.object({
  id: z.string(),
  task_id: z.number(),
  lane: z.number(),
  step: z.number(),
  summary: z.string(),
  proof: proofSchema,
  evidence: z.string().nullish(),
  caveats: z.array(z.string()).optional(),
  change: changeSchema,
});
export type LandingIntent = z.infer<typeof landingIntentSchema>;

const requestSchema = z.object({
  id: z.string(),
  since: z.string(),
  purpose: z.string(),
  provider: z.string(),
  model: z.string().optional(),
  usage: usageSchema,
});

export const projectSchema = z.object({
  format: z.literal(PROJECT_FORMAT),
  /** Counts saves, to tell which of two copies is newer. */
  revision: z.number(),
  /** Names this goal's git refs. */
  id: z.string(),
  goal: z.string(),
  /** The supervisor's reply to a goal that needs no change. */
  answer: z.string().nullish(),
  /** The goal is one task, from `cloop do`, and needs no plan. */
  direct: z.boolean().optional(),
  /** The goals that follow this one, each once the one before is complete. */
  queue: z.array(z.string()).optional(),
  /** The earlier goals that led to this one through the queue. */
  goals_before: z.array(z.object({ goal: z.string(), outcome: z.string(), cost: z.string() })).optional(),
  /** Its name, if it runs beside another goal. Its work then stays on its branch until `cloop land`. */
  beside: z.string().optional(),
  instructions: z.string(),
  max_steps: z.number().nullable(),
  max_minutes: z.number().nullable(),
  skip_clarify: z.boolean(),
  spec: specSchema.nullable(),
  /** Set in supervisor mode. */
  loop: loopSchema.nullable(),
  created_at: z.string(),
  updated_at: z.string(),
  status: z.enum(['initialized', 'running', 'paused', 'complete', 'failed']),
  phase: phaseSchema,
  last_end: runEndSchema.nullable(),
  /** The start of a run whose time is not in `totals` yet. */
  running_since: z.string().optional(),
  clarified: z.boolean(),
  plan: z.object({ version: z.number(), tasks: z.array(taskSchema) }),
  /** Tasks that left the plan with work behind them, so that undoing the removal brings that back too. */
  removed: z.array(taskSchema),
  /** Plan versions to go back and forward to, nearest last. */
  undo: z.array(z.number()),
  redo: z.array(z.number()),
  questions: z.array(questionSchema),
  progress: z.array(savedWorkSchema),
  landing: landingIntentSchema.nullable(),
  /** The name of the branch on which finished work waits until it is delivered. */
  branch: z.string().nullable(),
  /** Set while finished work waits: its tasks, and why it has not reached the user. */
  waiting: z.object({ tasks: z.array(z.number()), reason: z.string() }).nullish(),
  /** Its last run worked in the user's own files. */
  in_place: z.boolean().optional(),
  /** The tree before the first task, and for each project check that has run, whether it was ever green. */
  start: z
    .object({
      tree: z.string(),
      green: z.record(z.string(), z.boolean()),
      /** Those that were red, and can still be compared test by test. */
      comparable: z.array(z.string()).optional(),
    })
    .nullable(),
  /** For each detected check that is only a guess, whether it was found to work. */
  guesses: z.record(z.string(), z.boolean()).optional(),
  repair_rounds: z.number(),
  /** Attempts up to this number belong to earlier goals. */
  steps_before: z.number(),
  /** The conversation about the plan so far, and what the supervisor has offered to change. */
  amendment: z.object({
    exchanges: z.array(z.object({ message: z.string(), reply: z.string() })),
    offer: proposalSchema.nullable(),
  }),
  /** By provider. */
  outages: z.record(z.string(), outageSchema),
  /** The digests of the tools that the user has approved. */
  approved_tools: z.array(z.string()),
  /** Requests to a supervisor that are under way, with what each has used so far. The project has been charged for that. */
  requests: z.array(requestSchema).optional(),
  /** The usage of the most recent day that had any. */
  daily: z.object({ day: z.string(), usage: usageSchema }),
  /** The last number given out of each kind. Within a plan, an id is never given to a second task. */
  counters: z.object({
    task: z.number(),
    serial: z.number(),
    question: z.number(),
    step: z.number(),
    landing: z.number(),
  }),
  totals: z.object({ steps: z.number(), duration_ms: z.number(), usage: usageSchema }),
});
export type Project = z.infer<typeof projectSchema>;

export type ProjectSettings = Pick<Project, 'goal'> &
  Partial<Pick<Project, 'instructions' | 'max_steps' | 'max_minutes' | 'skip_clarify' | 'spec'>>;

export function newProject(settings: ProjectSettings, now: Date): Project {
  return {
    format: PROJECT_FORMAT,
    revision: 0,
    id: now.getTime().toString(36),
    goal: settings.goal,
    answer: null,
    direct: false,
    goals_before: [],
    instructions: settings.instructions ?? '',
    max_steps: settings.max_steps ?? null,
    max_minutes: settings.max_minutes ?? null,
    skip_clarify: settings.skip_clarify ?? false,
    spec: settings.spec ?? null,
    loop: null,
    created_at: now.toISOString(),
    updated_at: now.toISOString(),
    status: 'initialized',
    phase: 'clarify',
    last_end: null,
    clarified: false,
    plan: { version: 0, tasks: [] },
    removed: [],
    undo: [],
    redo: [],
    questions: [],
    progress: [],
    landing: null,
    branch: null,
    waiting: null,
    start: null,
    repair_rounds: 0,
    steps_before: 0,
    amendment: { exchanges: [], offer: null },
    outages: {},
    approved_tools: [],
    daily: { day: dayOf(now), usage: NO_USAGE },
    counters: { task: 0, serial: 0, question: 0, step: 0, landing: 0 },
    totals: { steps: 0, duration_ms: 0, usage: NO_USAGE },
  };
}

/** A fresh project in the same folder. Attempt numbers and plan versions keep counting, because their files stay. */
export function successorOf(previous: Project, settings: ProjectSettings, now: Date): Project {
  const { revision, counters, plan, outages, approved_tools, daily, queue, beside } = previous;
  return {
    ...newProject(settings, now),
    ...{ revision, outages, approved_tools, daily, queue, beside },
    plan: { version: plan.version, tasks: [] },
    counters: { ...counters, task: 0 },
    steps_before: counters.step,
  };
}

/** True if the goal has tasks or an answer, or needs no plan. */
export function isPlanned({ loop, plan, answer, direct }: Project): boolean {
  return loop !== null || Boolean(answer) || plan.tasks.some(({ quick }) => direct || !quick);
}

export function findTask(project: Project, id: number): Task | undefined {
  return project.plan.tasks.find((task) => task.id === id);
}

export function getTask(project: Project, id: number): Task {
  const task = findTask(project, id);
  if (!task) throw invalid(`There is no task ${id}. See the plan with: cloop task list`);
  return task;
}

export function withTasks(project: Project, tasks: Task[]): Project {
  return { ...project, plan: { ...project.plan, tasks } };
}

/** Does nothing to a task that is gone: the user may remove one while its worker is still stopping. */
export function patchTask(project: Project, id: number, patch: (task: Task) => Partial<Task>): Project {
  return withTasks(
    project,
    project.plan.tasks.map((task) => (task.id === id ? { ...task, ...patch(task) } : task)),
  );
}

export function spentToday({ daily }: Project, now: Date): Usage {
  return daily.day === dayOf(now) ? daily.usage : NO_USAGE;
}

/** Counts a call towards the project, the day and, if there is one, its task. */
export function charge(project: Project, usage: Usage, now: Date, owner?: Pick<Task, 'id' | 'serial'>): Project {
  const totals = { ...project.totals, usage: addUsage(project.totals.usage, usage) };
  const next = { ...project, totals, daily: { day: dayOf(now), usage: addUsage(spentToday(project, now), usage) } };
  if (!owner) return next;
  return patchTask(next, owner.id, (task) =>
    task.serial === owner.serial ? { usage: addUsage(task.usage, usage) } : {},
  );
}

export function findSavedWork(project: Project, lane: Lane): SavedWork | undefined {
  return project.progress.find((saved) => sameLane(saved, lane));
}

export function patchSavedWork(project: Project, lane: Lane, patch: Partial<SavedWork>): Project {
  return {
    ...project,
    progress: project.progress.map((each) => (sameLane(each, lane) ? { ...each, ...patch } : each)),
  };
}

export function dropSavedWork(project: Project, lane: Lane): Project {
  return { ...project, progress: project.progress.filter((saved) => !sameLane(saved, lane)) };
}

export function replaceSavedWork(project: Project, saved: SavedWork): Project {
  return { ...project, progress: [...dropSavedWork(project, saved).progress, saved] };
}

export function openQuestions(project: Project): Question[] {
  return project.questions.filter((question) => question.status === 'open');
}

/** The ids of the secrets that the user has let a task commit. */
export function allowedLeaks({ questions }: Project): Set<string> {
  const approved = questions.filter(({ topic, status }) => topic === 'secret' && status === 'approved');
  return new Set(approved.flatMap(({ subject }) => subject?.split(' ') ?? []));
}

export function addQuestion(project: Project, draft: QuestionDraft): Project {
  const number = project.counters.question + 1;
  const blank = { task_id: null, lane: 0, options: [], recommended: null, diff: null, subject: null };
  const question: Question = { id: `q${number}`, ...blank, ...draft, status: 'open', answer: '' };
  return {
    ...project,
    counters: { ...project.counters, question: number },
    questions: [...project.questions, question],
  };
}

/** Removes the open questions that no longer need an answer. */
export function withdrawQuestions(project: Project, moot: (question: Question) => boolean): Project {
  return { ...project, questions: project.questions.filter((each) => each.status !== 'open' || !moot(each)) };
}

/** Adds the time of the run that lasted until `end`, if that has not been done. */
export function withRunTime({ running_since, ...project }: Project, end: Date): Project {
  const spent = running_since ? Math.max(0, end.getTime() - Date.parse(running_since)) : 0;
  return { ...project, totals: { ...project.totals, duration_ms: project.totals.duration_ms + spent } };
}
