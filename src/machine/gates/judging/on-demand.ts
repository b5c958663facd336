import { invalid } from '../../../state/model/common/errors.ts';
import { getTask } from '../../../state/model/project.ts';
import type { CaseScore } from '../../../state/model/proof/score.ts';
import { changeOf } from '../../../state/model/views/status.ts';
import type { Runtime } from '../../run/policy.ts';
import { inspectTask } from '../inspection.ts';
import { gatingJudges, judgesNamed, judgesOf } from './panel.ts';
import { scoreAll, type Work } from './score.ts';

/** Scores that gate nothing. With judges turned off in the config, a task still gets the acceptance judge. */
export async function judgeOnDemand(
  runtime: Runtime,
  subject: number | 'plan' | 'spec',
  names: readonly string[],
  signal: AbortSignal,
): Promise<CaseScore[]> {
  const { plan, spec } = runtime.ports.store.project();
  if (subject === 'spec' && !spec) throw invalid('The project has no spec. Start one with: cloop init --spec FILE');
  if (subject === 'plan' && plan.tasks.length === 0)
    throw invalid('There is no plan yet. Make one with: cloop run --plan-only');
  const usual = typeof subject === 'string' ? judgesOf(runtime, subject) : gatingJudges(runtime);
  const judges =
    [judgesNamed(runtime, names), usual].find((each) => each.length > 0) ?? judgesNamed(runtime, ['acceptance']);
  return (
    await scoreAll(runtime, judges, typeof subject === 'string' ? subject : await workOf(runtime, subject), signal)
  ).scores;
}

async function workOf(runtime: Runtime, id: number): Promise<Work> {
  const { store, repository } = runtime.ports;
  const task = getTask(store.project(), id);
  const change = changeOf(store.project(), id);
  if (!change) throw invalid(`Task ${id} has no change to judge yet.`);
  const [proving] = store.attempts(task.proof_step === null ? [] : [task.proof_step]);
  const [diff, { tests }] = await Promise.all([repository.diff(change), inspectTask(runtime, task, change, [])]);
  return {
    task,
    checks: proving?.evidence?.checks ?? [],
    basis: proving?.evidence?.basis,
    summary: proving?.evidence?.summary,
    diff,
    tests: tests.files,
  };
}
