import * as z from 'zod';
import { projectCheckSchema, verdictSchema } from '../plan/check.ts';
import { type Change, changeSchema, outsideSchema } from '../proof/change.ts';
import { caseScoreSchema } from '../proof/score.ts';
import { usageSchema } from './usage.ts';

/** One line of work on a task. An ordinary task has lane 0; in a race each worker has its own, from 1. */
export interface Lane {
  task_id: number;
  lane: number;
}

export function sameLane(a: Lane, b: Lane): boolean {
  return a.task_id === b.task_id && a.lane === b.lane;
}

/** Names a lane's pane and its git ref: `task-3`, or `task-3-2` in a race. */
export function laneName({ task_id, lane }: Lane): string {
  return lane === 0 ? `task-${task_id}` : `task-${task_id}-${lane}`;
}

/** Why an attempt failed, for the next attempt's prompt. */
export const setbackSchema = z.object({
  reason: z.string(),
  command: z.string().optional(),
  output: z.string().optional(),
  /** An earlier change that no longer applies and has to be made again. */
  diff: z.string().optional(),
});
export type Setback = z.infer<typeof setbackSchema>;

/** The state of a workspace when a worker started. Only the git provider can interpret it. */
const markSchema = z.record(z.string(), z.string().nullable());
export type Mark = z.infer<typeof markSchema>;

/** Unfinished work in a lane: all that a later run needs to carry on from here. */
export const savedWorkSchema = z.object({
  task_id: z.number(),
  lane: z.number(),
  serial: z.number(),
  change: changeSchema,
  /**
   * The worker's own change, kept while `change` is merged onto another base. `change` lacks any edit that a change
   * ahead has also made, and that change may never land.
   */
  unmerged: changeSchema.optional(),
  /** `checkout`: in the user's files. `restored`: there because the user asked. `shelf`: only under its ref. */
  place: z.enum(['checkout', 'restored', 'shelf']),
  /** The number of the workspace that it was last in. */
  workspace: z.number().nullish(),
  /** It began from commits alone, so the run that resumes it does too. */
  isolated: z.boolean(),
  /** Set while an attempt runs. If it is set at the start of a run, a crash or an error cut the attempt short. */
  attempt: z
    .object({
      step: z.number(),
      worker: z.string(),
      started_at: z.string(),
      /** When its worker was gone, if that is known. What was written later is the user's. */
      ended_at: z.string().optional(),
      /** Its worker waits for the user. It is saved for those who read the project without its host. */
      needs_you: z.boolean().optional(),
      /** What it has used so far. The project has been charged for that. */
      spent: z.object({ usage: usageSchema, model: z.string().optional() }).optional(),
      mark: markSchema,
    })
    .nullable(),
  /** The worker said it was done, so the gates come next. */
  claim: z.object({ step: z.number(), summary: z.string() }).nullable(),
  setback: setbackSchema.nullable(),
  /** The worker's own name for its conversation, which the next attempt continues after a pause or a question. */
  conversation: z.object({ worker: z.string(), id: z.string() }).nullable(),
  /** The learnings in the last prompt, kept until that attempt has passed or failed. */
  carried: z.array(z.string()),
  /** The judges' scores, so that unchanged work is not judged twice. `subject` is a digest of what they saw. */
  judged: z.object({ subject: z.string(), scores: z.array(caseScoreSchema) }).nullable(),
  /**
   * The project checks that were detected on its base. They still apply if the change removes the files they were
   * detected from.
   */
  detected: z.array(z.union([z.string(), projectCheckSchema])),
  /** Verdicts on the base, by check name. They stay valid when a check's by-products join the base. */
  baseline: z.record(z.string(), verdictSchema),
  /** What its last attempt wrote that no commit would hold. In place, what all its attempts wrote. */
  outside: outsideSchema.optional(),
  /** It has been sent back once for tests that look at nothing. */
  told_of_mutants: z.boolean().optional(),
  /** The secrets that it has been sent back for. If one is still there, the user is asked. */
  told_of_secrets: z.array(z.string()).optional(),
  /** How many of its task's annotations its last worker was given. It cannot land while there are more. */
  remarks_heard: z.number().optional(),
  /** The user lets this change land despite its judges, or despite all its checks. Another attempt cancels that. */
  waiver: z.object({ by: z.string(), of: z.enum(['judges', 'checks']) }).optional(),
  /** Attempts that failed a gate. */
  failures: z.number(),
  /** Merge conflicts. The name is that of the stored format. */
  clashes: z.number(),
  worked_ms: z.number(),
  /** How many tasks had landed when its first base was taken. */
  landings_seen: z.number(),
});
export type SavedWork = z.infer<typeof savedWorkSchema>;

export function newSavedWork(
  { task_id, lane, serial }: Pick<SavedWork, 'task_id' | 'lane' | 'serial'>,
  change: Change,
  landings_seen: number,
): SavedWork {
  const blank = {
    isolated: false,
    attempt: null,
    claim: null,
    setback: null,
    conversation: null,
    carried: [],
    judged: null,
    detected: [],
    baseline: {},
    failures: 0,
    clashes: 0,
    worked_ms: 0,
  };
  return { task_id, lane, serial, change, place: 'shelf', ...blank, landings_seen };
}

/** The fields to save when a change has moved to a new base. Verdicts on the old base are dropped. */
export function rebased(saved: SavedWork, change: Change): Pick<SavedWork, 'change' | 'baseline'> {
  return { change, baseline: change.base === saved.change.base ? saved.baseline : {} };
}

/** With the change as its worker left it. */
export function withoutMerge(saved: SavedWork): SavedWork {
  const { unmerged } = saved;
  return unmerged ? { ...saved, ...rebased(saved, unmerged), unmerged: undefined } : saved;
}
