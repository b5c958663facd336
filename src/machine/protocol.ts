/** Commands in, events out: all that a client can do and see. */

import * as z from 'zod';
import { MAX_PARALLEL } from '../state/model/common/limits.ts';
import type { Proposal } from '../state/model/plan/changes.ts';
import { editSchemas } from '../state/model/plan/edit.ts';
import type { Snapshot, SnapshotHeader } from '../state/model/plan/history.ts';
import { taskFieldsSchema, taskIdSchema } from '../state/model/plan/task.ts';
import type { Project, RunEnd } from '../state/model/project.ts';
import type { CaseScore } from '../state/model/proof/score.ts';
import type { Attempt, JournalEntry } from '../state/model/run/journal.ts';
import type { PaneFrame, PaneWatch, Viewport } from '../state/model/views/pane.ts';
import type { ProjectEntry } from '../state/model/views/project-entry.ts';

const laneViewSchema = z.object({
  task_id: z.number(),
  lane: z.number(),
  pane: z.string(),
  stage: z.enum(['prepare', 'work', 'verify', 'land', 'stopping']),
  worker: z.string(),
  attempt: z.number(),
  started_at: z.string(),
  /** One line on what the worker or check is doing. */
  activity: z.string(),
  /** The worker is waiting at a dialog of its own, or is held. */
  needs_you: z.boolean(),
  /** Its turn is over, and its work will be checked once the user lets go of the keyboard. */
  held: z.boolean().default(false),
  /** `task.take_over` would work now. */
  can_take_over: z.boolean(),
});
export type LaneView = z.infer<typeof laneViewSchema>;

export const runViewSchema = z.object({
  started_at: z.string(),
  /** `draining`: it pauses once the running tasks finish. `stopping`: it waits for its processes to end. */
  state: z.enum(['running', 'draining', 'stopping']),
  lanes: z.array(laneViewSchema),
});
export type RunView = z.infer<typeof runViewSchema>;

export const paneInfoSchema = z.object({
  id: z.string(),
  /** `checks` shows what belongs to no one task, such as the final verification. */
  kind: z.enum(['task', 'shell', 'checks']),
  task_id: z.number().nullable(),
  /** Something still runs, or will run, in it. */
  live: z.boolean(),
});
export type PaneInfo = z.infer<typeof paneInfoSchema>;

export type { PaneFrame, PaneWatch, Span, Viewport } from '../state/model/views/pane.ts';

export const PROTOCOL_VERSION = 1;

const count = z.number().int().positive();
const slots = count.max(MAX_PARALLEL);

export const runOptionsSchema = z.object({
  /** Stop once there is a plan. */
  plan_only: z.boolean().default(false),
  /** Someone is there to answer clarifying questions. */
  clarify: z.boolean().default(false),
  /** When only questions remain, wait for the answers instead of ending. */
  wait: z.boolean().default(false),
  /** Started from the TUI, so `worker.mode: auto` means interactive. */
  interactive: z.boolean().default(false),
  steps: count.optional(),
  /** Raises the project's attempt limit by this much. */
  add_steps: count.optional(),
  heal: z.boolean().default(true),
  max_failures: count.default(3),
  retry_failed: z.boolean().default(false),
  replan: z.boolean().default(false),
  commit: z.boolean().default(true),
  max_parallel: slots.optional(),
  /** Start from commits alone. More than one worker implies it. */
  isolate: z.boolean().default(false),
  /** Work in the user's own files. Unset, the config decides. */
  in_place: z.boolean().optional(),
  review: z.boolean().default(false),
  /** Limits for this run alone. */
  timeout_ms: count.optional(),
  token_budget: count.optional(),
  cost_limit: z.number().positive().optional(),
  /** Wait for a usage limit to pass, instead of pausing. */
  wait_for_limits: z.boolean().default(true),
  /** Try providers again now, without waiting for their limits to reset. */
  retry_limited: z.boolean().default(false),
  exit_on_new_tools: z.boolean().default(false),
  /** Instructions for this run alone. */
  prompt: z.string().default(''),
  /** Config values for this run alone, over all the other layers. */
  config: z.record(z.string(), z.unknown()).default({}),
  /** Work on this task alone. */
  only: taskIdSchema.optional(),
});
export type RunOptions = z.infer<typeof runOptionsSchema>;

const ofTask = { task_id: taskIdSchema };
const ofQuestion = { id: z.string() };
const ofPane = { pane: z.string() };

const someText = z.string().trim().min(1, 'it cannot be empty');

const goal = z.string().trim().min(1, 'a goal cannot be empty');
const lineCommentSchema = z.object({ path: someText, line: count, old: z.boolean().optional(), text: someText });

const draftRequestSchema = z.discriminatedUnion('kind', [
  /** `fields` are set as given, whatever the supervisor drafts. */
  z.object({ kind: z.literal('add'), text: someText, fields: taskFieldsSchema.default({}) }),
  z.object({ kind: z.literal(['split', 'decompose']), ...ofTask, reason: z.string().default('') }),
  z.object({ kind: z.literal('merge'), task_ids: z.array(taskIdSchema) }),
  z.object({ kind: z.literal('reorder') }),
]);
export type DraftRequest = z.output<typeof draftRequestSchema>;

export const commandSchema = z.discriminatedUnion('type', [
  ...editSchemas,
  z.object({ type: z.literal('run.start'), options: runOptionsSchema.prefault({}) }),
  z.object({ type: z.literal('run.pause'), when: z.enum(['now', 'after_tasks']).default('now') }),
  /** Holds for the run in progress and for later ones of this host. */
  z.object({ type: z.literal('run.set_parallel'), max_parallel: slots }),
  /** Over a finished plan, archives it and starts the next. Refused during a run. */
  z.object({ type: z.literal('goal.set'), goal }),
  z.object({ type: z.literal('goal.queue'), goal }),
  /** `place` counts from 1. With `goal`, it is refused if the queue has moved on and another stands there. */
  z.object({ type: z.literal('goal.unqueue'), place: count, goal: z.string().optional() }),
  /** Starts it now, detached, as a project of its own. */
  z.object({ type: z.literal('goal.beside'), goal, options: runOptionsSchema.prefault({}) }),
  /** Adds a task that goes next. With no run in progress, start one with `only`. */
  z.object({ type: z.literal('task.do'), text: someText, checks: taskFieldsSchema.shape.checks.unwrap().default([]) }),
  /** An annotation that reaches the task's worker at once. */
  z.object({ type: z.literal('task.tell'), ...ofTask, text: someText }),
  /** Each prepares a failed task's change to land without a worker, overruling its judges or all of its checks. */
  z.object({ type: z.literal('task.accept'), ...ofTask }),
  z.object({ type: z.literal('task.land'), ...ofTask }),
  /** Archives the project as it stands, and keeps its goal and its tasks, all pending. */
  z.object({ type: z.literal('project.reset') }),
  /** Reopens a headless worker's conversation in its own UI, in the same pane. */
  z.object({ type: z.literal('task.take_over'), ...ofTask, lane: z.number().int().nonnegative().optional() }),
  /** Ends the wait for every provider that is limited or down. */
  z.object({ type: z.literal('providers.retry') }),
  /** Changes `config.yaml` by dotted key, and `env.yaml`. Null removes. Only for the owner, at their own terminal. */
  z.object({
    type: z.literal('settings.edit'),
    config: z.record(z.string(), z.unknown()).optional(),
    env: z.record(z.string(), z.string().nullable()).optional(),
  }),
  /** What came with the repository and waits to be confirmed. Also only for the owner. */
  z.object({ type: z.literal('trust.pending') }),
  z.object({ type: z.literal('trust.confirm'), digest: z.string() }),

  // These call the supervisor, and take as long as that does.
  /** Changes nothing. To accept the proposal, send it as `plan.change`. */
  z.object({ type: z.literal('plan.draft'), request: draftRequestSchema }),
  z.object({ type: z.literal('plan.amend'), text: someText }),
  z.object({ type: z.literal('plan.critique') }),
  z.object({ type: z.literal('plan.debate'), with: someText, rounds: count.default(5) }),
  z.object({ type: z.literal('plan.write_checks') }),
  /** Scores on demand, which gate nothing. With no judges named, those of the config, or all for a plan or a spec. */
  z.object({
    type: z.literal('judge.run'),
    subject: z.union([taskIdSchema, z.literal(['plan', 'spec'])]),
    judges: z.array(someText).default([]),
  }),
  /** Draws the lessons that are still waiting. */
  z.object({ type: z.literal('learn.process') }),
  /** Cancels the supervisor calls above. A run's own calls end with a pause. */
  z.object({ type: z.literal('supervisor.cancel') }),

  /** An empty text skips. A clarifying question can be answered again until there is a plan. */
  z.object({ type: z.literal('question.answer'), ...ofQuestion, text: z.string() }),
  z.object({ type: z.literal('question.approve'), ...ofQuestion }),
  z.object({
    type: z.literal('question.reject'),
    ...ofQuestion,
    comment: z.string().default(''),
    comments: z.array(lineCommentSchema).default([]),
  }),
  z.object({ type: z.literal('plan.undo') }),
  z.object({ type: z.literal('plan.redo') }),
  z.object({ type: z.literal('plan.restore'), version: z.number().int().nonnegative() }),
  z.object({ type: z.literal('task.restore'), ...ofTask }),
  z.object({ type: z.literal('task.revert'), ...ofTask }),
  z.object({ type: z.literal('proof.verify'), task_id: taskIdSchema.optional() }),
  /** `merge` goes ahead in spite of conflicts with uncommitted changes, and marks them in the files. */
  z.object({ type: z.literal('branch.land'), merge: z.boolean().default(false) }),
  z.object({ type: z.literal('worktrees.clean') }),
  z.object({ type: z.literal('checkpoint.save'), name: z.string().optional() }),
  z.object({ type: z.literal('checkpoint.restore'), name: z.string() }),
  /** A workspace that holds the task's change, until this client has gone. Only for the owner. */
  z.object({ type: z.literal('task.workspace'), ...ofTask }),
  /** Opens the user's shell in the task's workspace, or in one that holds its unlanded change, or else in the project. */
  z.object({ type: z.literal('pane.shell'), task_id: taskIdSchema.optional() }),
  z.object({ type: z.literal('pane.close'), ...ofPane }),

  // Queries, which change nothing.
  z.object({ type: z.literal('task.diff'), ...ofTask, lane: z.number().int().nonnegative().optional() }),
  z.object({ type: z.literal('goal.diff') }),
  /** All the projects of this user. Only for the owner. */
  z.object({ type: z.literal('projects.list') }),
  z.object({ type: z.literal('task.attempts'), ...ofTask }),
  z.object({ type: z.literal('plan.history') }),
  z.object({ type: z.literal('plan.snapshot'), version: z.number().int().nonnegative() }),
  z.object({ type: z.literal('journal.tail'), limit: count }),
  /** The pane of a task that has run, rebuilt from its log if this host never had it. */
  z.object({ type: z.literal('pane.reopen'), ...ofTask }),
  z.object({ type: z.literal('pane.search'), ...ofPane, text: z.string().min(1) }),
]);
/** A command as a client writes it, and as the host reads it with the defaults filled in. */
export type Command = z.input<typeof commandSchema>;
export type ParsedCommand = z.output<typeof commandSchema>;

const QUERIES = new Set<Command['type']>([
  'task.diff',
  'goal.diff',
  'projects.list',
  'task.attempts',
  'plan.history',
  'plan.snapshot',
  'journal.tail',
  'pane.reopen',
  'pane.search',
]);

export function isQuery({ type }: Command): boolean {
  return QUERIES.has(type);
}

const OWNER_ONLY = new Set<Command['type']>([
  'settings.edit',
  'trust.pending',
  'trust.confirm',
  'task.workspace',
  'projects.list',
]);

/** These commands are refused to users who sign in to the dashboard. */
export function isForOwner({ type }: Command): boolean {
  return OWNER_ONLY.has(type);
}

/** Most commands answer with a sentence on what they did. */
export interface Done {
  message: string;
}

export interface Reverified {
  tasks: { id: number; title: string; proof: string | null; failing: string[] }[];
  project: { command: string; status: string; already_red: boolean }[];
  /** Nothing went stale, and no project check that used to pass fails. */
  ok: boolean;
}

/** What the supervisor said, and the plan versions before and after if it changed the plan. */
export interface Revised extends Done {
  versions: [before: number, after: number] | null;
}

interface Results {
  'trust.pending': { text: string; digest: string };
  'plan.draft': Proposal;
  /** `offer` is applied by a later message that agrees to it, or by `plan.change`. */
  'plan.amend': Revised & { offer: Proposal | null };
  'plan.critique': Revised;
  'plan.debate': Revised & { approved: boolean };
  'plan.write_checks': Revised;
  'judge.run': CaseScore[];
  'task.add': Done & { task_id: number };
  'task.do': Done & { task_id: number };
  'goal.beside': Done & { name: string };
  'goal.diff': { diff: string };
  'projects.list': ProjectEntry[];
  /** `env` lacks the project's secrets. Null removes a variable. */
  'task.workspace': Done & { dir: string; env: Record<string, string | null> };
  'proof.verify': Reverified;
  'pane.shell': { pane: string; notice?: string };
  'pane.reopen': { pane: string };
  /** `line` counts as in `PaneFrame.top`; `column` and `width` are in cells. */
  'pane.search': { line: number; column: number; width: number }[];
  /** Live while the task runs. */
  'task.diff': { diff: string };
  'task.attempts': Attempt[];
  'plan.history': SnapshotHeader[];
  'plan.snapshot': Snapshot;
  'journal.tail': JournalEntry[];
}
export type ResultOf<Type extends Command['type']> = Type extends keyof Results ? Results[Type] : Done;

/** All that a screen shows. A part that did not change keeps its identity, tasks included. */
export interface View {
  project: Project;
  run: RunView | null;
  panes: PaneInfo[];
  max_parallel: number;
  /** The run in progress works in the user's own files, or the config has the next one do so. */
  in_place: boolean;
  profiles?: string[];
  host_pid: number;
}

export type Event =
  | { type: 'view'; view: View }
  | { type: 'journal'; entry: JournalEntry }
  /** Comes after the view that shows the run as over. */
  | { type: 'run.ended'; end: RunEnd }
  /** The host is gone. Nothing follows, and commands are rejected. */
  | { type: 'disconnected' };

export interface Client {
  view(): View;
  /** Resolves once the result is on disk and in `view()`. A refusal rejects with a `CloopError` giving the reason. */
  send<C extends Command>(command: C): Promise<ResultOf<C['type']>>;
  subscribe(listener: (event: Event) => void): () => void;
  /** Gives a frame at once and another whenever the picture changes. One watch per pane and client. */
  watch(pane: string, viewport: Viewport, onFrame: (frame: PaneFrame) => void): PaneWatch;
  close(): void;
}
