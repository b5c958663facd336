import * as z from 'zod';
import { formatDuration } from '../common/text.ts';
import { phaseSchema, runEndSchema } from '../project.ts';
import { evidenceSchema, proofSchema } from '../proof/evidence.ts';
import { caseScoreSchema } from '../proof/score.ts';
import { actionSchema, stageSchema } from './loop.ts';
import { outageSchema } from './outage.ts';
import { setbackSchema } from './saved-work.ts';
import { usageSchema } from './usage.ts';

export const JOURNAL_FORMAT = 1;
export const ATTEMPT_FORMAT = 1;

const task = { task_id: z.number(), title: z.string() };
const step = { ...task, step: z.number(), attempt: z.number(), worker: z.string() };

const journalEventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('run.started'),
    supervisor: z.string(),
    worker: z.string(),
    permissions: z.string(),
    /** Who pays for the worker, if that can be told. */
    billing: z.string().optional(),
    checks: z.array(z.string()),
  }),
  z.object({ type: z.literal('run.phase'), phase: phaseSchema }),
  z.object({ type: z.literal('run.ended'), ...runEndSchema.shape }),
  z.object({
    type: z.literal('supervisor.replied'),
    purpose: z.string(),
    provider: z.string(),
    model: z.string().optional(),
    usage: usageSchema,
    refused: z.boolean(),
  }),
  z.object({
    type: z.literal('supervisor.decided'),
    iteration: z.number(),
    action: actionSchema,
    phase: stageSchema,
    subject: z.string(),
    reasoning: z.string(),
  }),
  z.object({
    type: z.literal('provider.refused'),
    provider: z.string(),
    ...outageSchema.omit({ refusals: true }).shape,
  }),
  z.object({ type: z.literal('judge.scored'), task_id: z.number().nullable(), score: caseScoreSchema }),
  z.object({ type: z.literal('plan.edited'), version: z.number(), author: z.string(), reason: z.string() }),
  z.object({
    type: z.literal('question.asked'),
    id: z.string(),
    kind: z.enum(['question', 'approval']),
    task_id: z.number().nullable(),
    text: z.string(),
  }),
  z.object({ type: z.literal('question.settled'), id: z.string(), status: z.string(), answer: z.string() }),
  z.object({ type: z.literal('worker.waiting'), ...task }),
  z.object({ type: z.literal('step.started'), ...step }),
  z.object({
    type: z.literal('step.ended'),
    ...step,
    /** What the worker said of its work, or what ended it. Only the gates make a task done. */
    outcome: z.enum(['claimed', 'failed', 'question', 'timed_out', 'refused', 'stopped']),
    output: z.string(),
    exit_code: z.number().nullable(),
    model: z.string().optional(),
    duration_ms: z.number(),
    usage: usageSchema,
  }),
  z.object({
    type: z.literal('check.ran'),
    task_id: z.number().nullable(),
    /**
     * The tree: the task's base, its change, the base with only its tests, the change without its edits to protected
     * files, or the project as it stands.
     */
    on: z.enum(['base', 'change', 'tests_only', 'unedited', 'emptied', 'final']),
    command: z.string(),
    status: z.enum(['passed', 'failed', 'could_not_run']),
    duration_ms: z.number(),
  }),
  z.object({ type: z.literal('task.setback'), ...task, reason: z.string() }),
  z.object({ type: z.literal('task.done'), ...task, proof: proofSchema.nullable(), commit: z.string().nullable() }),
  z.object({ type: z.literal('task.failed'), ...task, reason: z.string() }),
  z.object({ type: z.literal('task.interrupted'), ...task, reason: z.string() }),
  z.object({ type: z.literal('task.shelved'), task_id: z.number(), files: z.array(z.string()), ref: z.string() }),
  z.object({ type: z.literal('command.sent'), user: z.string(), command: z.string(), target: z.string().nullable() }),
  z.object({ type: z.literal('notice'), level: z.enum(['info', 'warning']), message: z.string() }),
]);
export type JournalEvent = z.infer<typeof journalEventSchema>;

export const journalEntrySchema = z.intersection(
  z.object({ format: z.literal(JOURNAL_FORMAT), time: z.string() }),
  journalEventSchema,
);
export type JournalEntry = z.infer<typeof journalEntrySchema>;

/** The verdicts kept beside an attempt's prompt and terminal log. */
export const attemptVerdictsSchema = z.object({
  format: z.literal(ATTEMPT_FORMAT),
  evidence: evidenceSchema.nullable(),
  setback: setbackSchema.nullable(),
});
export type AttemptVerdicts = z.infer<typeof attemptVerdictsSchema>;

/** All that is on record about one attempt. `ended` is null while its worker runs. */
export interface Attempt extends Omit<AttemptVerdicts, 'format'> {
  step: number;
  prompt: string;
  ended: Extract<JournalEntry, { type: 'step.ended' }> | null;
}

/** A finished attempt, as scripts see it. */
export interface LoggedStep {
  step: number;
  task_id: number;
  task: string;
  attempt: number;
  worker: string;
  outcome: Extract<JournalEntry, { type: 'step.ended' }>['outcome'];
  output: string;
  exit_code: number | null;
  /** Such as `1m42s`. */
  duration: string;
  duration_ms: number;
  time: string;
  input_tokens: number;
  output_tokens: number;
}

export function stepsIn(entries: readonly JournalEntry[]): LoggedStep[] {
  return entries
    .filter((entry) => entry.type === 'step.ended')
    .map(({ step, task_id, title, attempt, worker, outcome, output, exit_code, duration_ms, time, usage }) => ({
      ...{ step, task_id, task: title, attempt, worker, outcome, output, exit_code },
      ...{ duration: formatDuration(duration_ms), duration_ms, time },
      input_tokens: usage.input_tokens,
      output_tokens: usage.output_tokens,
    }))
    .sort((a, b) => a.step - b.step);
}
