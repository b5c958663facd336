import * as z from 'zod';

/** `final_status`, as CaseScore numbers it. */
export const PASSED = 1;
export const FAILED = 2;
export const COULD_NOT_RUN = 3;

/** The start of the reason given for a judge's refusal. */
export const VETO = 'The judge ';

/** A passing score below this is reported as a doubt. */
const SURE_ENOUGH = 0.9;

export const findingSchema = z.object({ path: z.string(), line: z.number().int().positive(), text: z.string() });

const metricSchema = z.object({
  metric_name: z.string(),
  threshold: z.number(),
  score: z.number(),
  justification: z.string(),
  /** The judge cannot tell. The score then decides nothing, and the user is asked. */
  unsure: z.boolean().optional(),
  /** Places in the changed files that the score rests on. */
  findings: z.array(findingSchema),
});
export type Metric = z.infer<typeof metricSchema>;

/** One judge's verdict, in the CaseScore shape. cloop sets the thresholds and the status; a model only scores. */
export const caseScoreSchema = z.object({
  type: z.literal('case_score'),
  /** The judge's name. */
  case_id: z.string(),
  final_status: z.literal([PASSED, FAILED, COULD_NOT_RUN]),
  metrics: z.array(metricSchema),
  /** Why it could not run. */
  error: z.string().optional(),
});
export type CaseScore = z.infer<typeof caseScoreSchema>;

export const SCORE_WORDS = { [PASSED]: 'passed', [FAILED]: 'failed', [COULD_NOT_RUN]: 'could not run' } as const;

export function caseScore(case_id: string, metrics: Metric[]): CaseScore {
  const passes = metrics.length > 0 && !metrics.some(fallsShort);
  return { type: 'case_score', case_id, final_status: passes ? PASSED : FAILED, metrics };
}

export function unscored(case_id: string, error: string): CaseScore {
  return { type: 'case_score', case_id, final_status: COULD_NOT_RUN, metrics: [], error };
}

export function fallsShort({ score, threshold, unsure }: Metric): boolean {
  return !unsure && score < threshold;
}

export function isUnsure({ metrics }: CaseScore): boolean {
  return metrics.some(({ unsure }) => unsure);
}

/** What a judge could not tell, found wanting or pointed at. */
export function doubtsOf({ case_id, metrics }: CaseScore): string[] {
  return metrics.flatMap((metric) => {
    const lead = metric.unsure
      ? 'cannot tell'
      : fallsShort(metric)
        ? 'objects'
        : metric.score < SURE_ENOUGH && 'has doubts';
    return [
      ...(lead ? [`Judge ${case_id} ${lead} (${metric.metric_name}): ${metric.justification}`] : []),
      ...metric.findings.map(({ path, line, text }) => `Judge ${case_id} at ${path}:${line}: ${text}`),
    ];
  });
}

export function lowestScore({ metrics }: CaseScore): number | null {
  return metrics.length > 0 ? Math.min(...metrics.map(({ score }) => score)) : null;
}
