import * as z from 'zod';
import { changeSchema } from './change.ts';
import { passed, verdictSchema } from './check.ts';
import { caseScoreSchema, PASSED } from './score.ts';

export const proofSchema = z.enum(['verified', 'reviewed', 'unverified', 'stale']);
export type Proof = z.infer<typeof proofSchema>;

const checkRecordSchema = z.object({
  /** `neighbour`: a check of a task that landed while this one was at work, run on the merged tree. */
  scope: z.enum(['task', 'project', 'neighbour']),
  /** On the base. Null when it was not needed or the check did not exist there. */
  before: verdictSchema.nullable(),
  after: verdictSchema,
  /** It failed once and passed when run again. */
  flaky: z.boolean(),
  /** On the base plus only the change's own tests. Null when the change brought none. */
  tests_only: verdictSchema.nullable(),
});
export type CheckRecord = z.infer<typeof checkRecordSchema>;

/** What the gates found in one attempt. That of a done task's last attempt is its proof. */
export const evidenceSchema = z.object({
  change: changeSchema,
  files: z.array(z.string()),
  checks: z.array(checkRecordSchema),
  judges: z.array(caseScoreSchema),
  /** What a reader of the proof should know, such as a check that was already red. */
  notes: z.array(z.string()),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export function turnedGreen(record: CheckRecord): boolean {
  return record.before !== null && !passed(record.before) && passed(record.after);
}

/** A run that never came to an exit, as after a timeout, has shown nothing. */
function bites(testsOnly: CheckRecord['tests_only']): boolean {
  return testsOnly === null || (testsOnly.exit_code !== null && !passed(testsOnly));
}

export function proofOf(evidence: Evidence): Proof {
  const proves = (record: CheckRecord): boolean =>
    record.scope === 'task' && turnedGreen(record) && bites(record.tests_only);
  if (evidence.checks.some(proves)) return 'verified';
  const vouched = evidence.judges.length > 0 && evidence.judges.every(({ final_status }) => final_status === PASSED);
  return vouched ? 'reviewed' : 'unverified';
}
