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

/** Why an attempt did not get through, as the next one is told. */
export const setbackSchema = z.object({
  reason: z.string(),
  command: z.string().optional(),
  output: z.string().optional(),
  /** An earlier change that no longer applies and has to be made again. */
  diff: z.string().optional(),
});
export type Setback = z.infer<typeof setbackSchema>;

/** How a workspace stood when a worker started. Only the workspace that made it can read it. */
const markSchema = z.record(z.string(), z.string().nullable());
export type Mark = z.infer<typeof markSchema>;

/** Unfinished work in a lane: all that a later run needs to carry on from here. */
export const savedWorkSchema = z.object({
  task_id: z.number(),
  lane: z.number(),
  serial: z.number(),
  change: changeSchema,
  /**
   * The worker's own, while `change` stands on another base. Only this is whole: `change` lacks any edit that a change ahead
   * of it has made too, and that one may never land.
   */
  unmerged: changeSchema.optional(),
  /** `checkout`: in the user's files. `restored`: there because the user asked. `shelf`: only under its ref. */
  place: z.enum(['checkout', 'restored', 'shelf']),
  /** The number of the workspace that it was last in. */
  workspace: z.number().nullish(),
  /** It began from commits alone, so the run that resumes it does too. */
  isolated: z.boolean(),
  /** Set until its change is on record. Found at the start of a run, it means that a crash or an error cut it short. */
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
  /** The learnings in the last prompt, until the gates have ruled on that attempt. */
  carried: z.array(z.string()),
  /** The judges' scores, so that work they have seen is not paid for twice. `subject` names what they saw. */
  judged: z.object({ subject: z.string(), scores: z.array(caseScoreSchema) }).nullable(),
  /** The project checks that were detected on its base. They bind it even if it removes what they were detected by. */
  detected: z.array(z.union([z.string(), projectCheckSchema])),
  /** Verdicts on the base, by check name. They stand when a check's by-products join it. */
  baseline: z.record(z.string(), verdictSchema),
  /** What its last attempt wrote where no commit reaches. In place, what any has. */
  outside: outsideSchema.optional(),
  /** It has been sent back once for tests that look at nothing. */
  told_of_mutants: z.boolean().optional(),
  /** The secrets that it has been sent back for. If one is still there, the user is asked. */
  told_of_secrets: z.array(z.string()).optional(),
  /** How many of its task's annotations its last worker was given. It does not land while there are more. */
  remarks_heard: z.number().optional(),
  /** The user lets this change land over its judges, or over all of its checks. A further attempt ends that. */
  waiver: z.object({ by: z.string(), of: z.enum(['judges', 'checks']) }).optional(),
  /** Attempts that failed a gate, and landings that met a conflict or a red merge. */
  failures: z.number(),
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

/** The change, after others have had their hands on its base. Verdicts on the old base say nothing about a new one. */
export function rebased(saved: SavedWork, change: Change): Pick<SavedWork, 'change' | 'baseline'> {
  return { change, baseline: change.base === saved.change.base ? saved.baseline : {} };
}

/** With the change as its worker left it. */
export function withoutMerge(saved: SavedWork): SavedWork {
  const { unmerged } = saved;
  return unmerged ? { ...saved, ...rebased(saved, unmerged), unmerged: undefined } : saved;
}
