import * as z from 'zod';
import { oneLine } from '../common/text.ts';
import { passed, verdictSchema } from '../plan/check.ts';
import { changeSchema } from './change.ts';
import { caseScoreSchema, doubtsOf, isUnsure, PASSED } from './score.ts';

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
  /** It is red, and test by test no worse than on the base. */
  compared: z.boolean().optional(),
});
export type CheckRecord = z.infer<typeof checkRecordSchema>;

/** What running the checks has shown about a change. */
const basisSchema = z.object({
  /** Something that failed without the change passes with it, and looks at the result. */
  proven: z.boolean(),
  /** Such as `3 tests red → green, 412 still pass, 7 of 7 mutants caught`. */
  summary: z.string(),
  /** The mutants that no test noticed. */
  survivors: z.array(z.string()),
});

/** What the gates found in one attempt. For a done task, the last attempt's evidence is its proof. */
export const evidenceSchema = z.object({
  change: changeSchema,
  /** See `SavedWork.unmerged`. */
  unmerged: changeSchema.optional(),
  files: z.array(z.string()),
  /** The worker's summary. */
  summary: z.string().optional(),
  checks: z.array(checkRecordSchema),
  /** Absent until the checks have been weighed. */
  basis: basisSchema.optional(),
  judges: z.array(caseScoreSchema),
  /** What a reader of the proof should know, such as a check that was already red. */
  notes: z.array(z.string()),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export function turnedGreen(record: CheckRecord): boolean {
  return record.before !== null && !passed(record.before) && passed(record.after);
}

export function withNotes(evidence: Evidence, ...notes: string[]): Evidence {
  return { ...evidence, notes: [...new Set([...evidence.notes, ...notes])] };
}

export function proofOf({ basis, judges }: Evidence): Proof {
  if (basis?.proven) return 'verified';
  const vouched = judges.length > 0 && judges.every((score) => score.final_status === PASSED && !isUnsure(score));
  return vouched ? 'reviewed' : 'unverified';
}

/** What its label rests on, in one line. */
export function groundsOf(evidence: Evidence): string | null {
  const summary = evidence.basis?.summary ?? null;
  return summary !== null && proofOf(evidence) === 'reviewed' ? `the judges' word; ${summary}` : summary;
}

/** What its worker warns of, and what its judges doubt. */
export function caveatsOf({ summary = '', judges }: Evidence): string[] {
  return [
    ...caveatsIn(summary).map((caveat) => `The worker warns: ${caveat}`),
    ...judges
      .flatMap(doubtsOf)
      .slice(0, 10)
      .map((doubt) => oneLine(doubt, 500)),
  ];
}

const CAVEAT = /^(?:caveats?|limitations?|known issues?|not done|untested)\b[*_\s]*(?::[*_\s]*(.*)|$)/i;

/** The caveats in a worker's summary: after `Caveat:`, or listed under a heading of that kind. */
export function caveatsIn(summary: string): string[] {
  const caveats: string[] = [];
  let isListing = false;
  for (const line of summary.replace(/(?<=[.!?]) +(?=caveats?:)/gi, '\n').split('\n')) {
    const text = line.replace(/^[\s#>*_-]+|^\s*\d+[.)]\s+/, '').trim();
    const marked = CAVEAT.exec(text);
    if (marked) isListing = !marked[1];
    else if (text) isListing &&= /^\s*([-*]|\d+[.)])\s/.test(line) || caveats.length === 0;
    const caveat = marked ? marked[1] : isListing && text;
    if (caveat && !/^none\.?$/i.test(caveat)) caveats.push(oneLine(caveat, 500));
  }
  return caveats.slice(0, 10);
}
