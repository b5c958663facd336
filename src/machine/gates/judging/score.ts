import * as z from 'zod';
import { listSome, trimMiddle } from '../../../state/model/common/text.ts';
import { mention } from '../../../state/model/plan/check.ts';
import { remarksOn } from '../../../state/model/plan/remarks.ts';
import { criteriaOf } from '../../../state/model/plan/spec.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import type { RunEnd } from '../../../state/model/project.ts';
import type { Evidence } from '../../../state/model/proof/evidence.ts';
import { type CaseScore, COULD_NOT_RUN, caseScore, findingSchema, unscored } from '../../../state/model/proof/score.ts';
import { VERDICTS } from '../../../state/model/views/narrate.ts';
import { allOver } from '../../effects.ts';
import answers from '../../prompts/answers.md?raw';
import template from '../../prompts/judge.md?raw';
import presentPlan from '../../prompts/present-plan.md?raw';
import { renderPrompt } from '../../prompts/render.ts';
import workShown from '../../prompts/work.md?raw';
import type { Runtime } from '../../run/policy.ts';
import { consult, readerOf, reasonOf } from '../../supervisor/consult.ts';
import type { Judge } from './panel.ts';

const LONGEST_DIFF = 120_000;

const metric = z.object({ metric_name: z.string().trim().min(1), score: z.number().min(0).max(1) });
const shape = z.object({
  metrics: z.array(
    metric.extend({
      justification: z.string(),
      unsure: z.boolean().optional(),
      findings: z.array(findingSchema).optional(),
    }),
  ),
});
const replySchema = z.object({
  final_status: z.unknown().optional(),
  metrics: z
    .array(
      metric.extend({
        justification: z.string().default(''),
        unsure: z.boolean().optional().catch(undefined),
        findings: z.array(findingSchema).catch([]),
      }),
    )
    .min(1, 'expected at least one score'),
});

/** Rejects a reply that omits a metric with its own threshold, since omitting it would bypass that threshold. */
function objectionTo({ final_status, metrics }: z.infer<typeof replySchema>, judge: Judge): string | null {
  if (final_status === COULD_NOT_RUN) return 'The reply says that the work could not be graded.';
  const missing = Object.keys(judge.metrics).filter((name) => !metrics.some(({ metric_name }) => metric_name === name));
  return missing.length > 0 ? `The reply has no score for ${missing.join(', ')}.` : null;
}

export interface Work {
  task: Task;
  checks: Evidence['checks'];
  basis?: Evidence['basis'];
  summary?: string;
  /** The judges' last verdicts on this task. */
  earlier?: readonly CaseScore[];
  diff: string;
  /** The test files that the change wrote or touched. */
  tests: readonly string[];
  /** A folder that holds the changed files. */
  dir?: string;
}

/** `halt` is set if a judge's provider needs a sign-in or a wait, which a retry would not fix. */
export async function scoreAll(
  runtime: Runtime,
  judges: readonly Judge[],
  subject: Work | 'plan' | 'spec',
  signal: AbortSignal,
): Promise<{ scores: CaseScore[]; halt?: RunEnd }> {
  const work = typeof subject === 'string' ? undefined : subject;
  const view = work ? { task: viewOf(runtime, work), spec: null } : {};
  const shared = [answers, subject === 'plan' ? presentPlan : workShown];
  let halt: RunEnd | undefined;

  async function score(judge: Judge, triesLeft = 1): Promise<CaseScore> {
    const prompt = renderPrompt(runtime, shared, template, {
      ...view,
      judge,
      lastVerdict: work?.earlier?.find(({ case_id }) => case_id === judge.name)?.metrics,
    });
    const read = readerOf(replySchema, (reply) => objectionTo(reply, judge));
    const asking = { by: judge.by, task: work?.task, dir: work?.dir };
    const result = await consult(runtime, { purpose: 'judge', ...prompt, shape, read, ...asking }, signal);
    if ('value' in result) {
      const thresholds = new Map(Object.entries(judge.metrics));
      const metrics = result.value.metrics.map((each) => ({
        ...each,
        threshold: thresholds.get(each.metric_name) ?? judge.threshold,
      }));
      return caseScore(judge.name, metrics);
    }
    if ('halt' in result && result.halt.kind !== 'failed') halt ??= result.halt;
    else if ('halt' in result && triesLeft > 0) return score(judge, triesLeft - 1);
    return unscored(judge.name, reasonOf(result));
  }

  const scores = await allOver(judges.map((judge) => score(judge)));
  for (const each of scores)
    runtime.ports.store.note({ type: 'judge.scored', task_id: work?.task.id ?? null, score: each });
  return { scores, halt };
}

function viewOf({ ports }: Runtime, { task, checks, basis, summary, diff, tests }: Work): object {
  return {
    ...task,
    covered: criteriaOf(ports.store.project().spec, task),
    checks: checks.map(({ before, after }) => ({
      // Do not show a hidden check's command, since a judge's reply is passed on to the worker.
      command: mention(after),
      before: before ? VERDICTS[before.status] : 'not run',
      after: VERDICTS[after.status],
    })),
    basis,
    remarks: remarksOn(ports.store.project(), task),
    workerSays: summary,
    tests: listSome(tests, 30),
    diff: trimMiddle(ports.redact(diff), LONGEST_DIFF),
  };
}
