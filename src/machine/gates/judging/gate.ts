import { digestOf } from '../../../state/model/common/digest.ts';
import { listSome, oneLine } from '../../../state/model/common/text.ts';
import { goalAnswers, remarksOn } from '../../../state/model/plan/remarks.ts';
import { type Evidence, withNotes } from '../../../state/model/proof/evidence.ts';
import {
  type CaseScore,
  COULD_NOT_RUN,
  FAILED,
  fallsShort,
  isUnsure,
  PASSED,
  VETO,
} from '../../../state/model/proof/score.ts';
import type { TaskRun } from '../../task/task-run.ts';
import { approvalOf, subjectOf, withApproval } from '../approval.ts';
import { inspect } from '../inspection.ts';
import { achievedNothing, CHANGED_NOTHING } from '../proving/gate.ts';
import { type GateResult, PASS } from '../result.ts';
import { scoreAll } from './score.ts';

const EARLIER_ATTEMPTS = 6;

/** Gate 5. A judge can send work back or vouch for it. If it could not run, the user is asked. */
export async function judges(taskRun: TaskRun, before: Evidence, signal: AbortSignal): Promise<GateResult> {
  const { run, task, ports } = taskRun;
  if (run.judges.length === 0) return PASS;
  const { waiver, judged } = taskRun.saved;
  if (waiver) return { kind: 'pass', evidence: overruled(before, judged?.scores ?? [], waiver.by) };
  const diff = await ports.repository.diff(before.change);
  const project = ports.store.project();
  const said = [remarksOn(project, task), project.instructions, goalAnswers(project), ports.store.userNotes(project)];
  const asked = [task.title, task.description, task.acceptance, said, run.judges];
  const subject = digestOf(JSON.stringify([subjectOf(diff, { context: false }), ...asked]));
  // An unchanged diff keeps its scores, so that resubmitting cannot get past a veto by chance.
  const known = judged?.subject === subject ? judged.scores : [];
  const userHasRuled = approvalOf(taskRun, 'judge', subjectOf(diff)) !== undefined;
  const kept = known.filter(({ final_status }) => userHasRuled || final_status !== COULD_NOT_RUN);
  const missing = run.judges.filter(({ name }) => !kept.some(({ case_id }) => case_id === name));

  if (missing.length > 0) {
    const activity = `Judging: ${listSome(missing.map(({ name }) => name))}`;
    taskRun.show({ activity });
    ports.panes.say(taskRun.pane, activity);
  }
  const { tests } = await inspect(taskRun, before);
  const { scores, halt } = await scoreAll(
    run,
    missing,
    { ...before, task, diff, tests: tests.files, dir: taskRun.workspace.files.dir, earlier: earlierScores(taskRun) },
    signal,
  );
  const evidence = { ...before, judges: [...kept, ...scores] };
  taskRun.save({ judged: { subject, scores: evidence.judges } });
  return halt ? { kind: 'halt', end: halt } : resultFor(taskRun, evidence, diff);
}

function resultFor(taskRun: TaskRun, evidence: Evidence, diff: string): GateResult {
  const withStatus = (status: CaseScore['final_status']): CaseScore[] =>
    evidence.judges.filter(({ final_status }) => final_status === status);
  const names = (scores: CaseScore[]): string => listSome(scores.map(({ case_id }) => case_id));
  const [vetoes, absent] = [withStatus(FAILED), withStatus(COULD_NOT_RUN)];
  const unsure = evidence.judges.filter(isUnsure);
  if (withStatus(PASSED).length === evidence.judges.length)
    return unsure.length > 0 ? askAboutDoubts(taskRun, evidence, unsure, diff) : { kind: 'pass', evidence };
  if (vetoes.length > 0 || achievedNothing(evidence)) {
    const reason = achievedNothing(evidence) ? CHANGED_NOTHING : `${VETO}${names(vetoes)} scored it too low.`;
    return { kind: 'setback', setback: { reason, output: vetoes.flatMap(complaintsOf).join('\n') }, evidence };
  }
  const checked = evidence.checks.length > 0 ? 'passed its checks, but' : 'has no checks, and';
  const result = withApproval(taskRun, evidence, {
    topic: 'judge',
    text: `Task ${taskRun.task.id} ${checked} the judge ${names(absent)} could not run. ${absent[0]?.error} Approve to land it unjudged, or run again to retry the judge.`,
    diff,
    note: `The judge ${names(absent)} could not run, and the developer let the work land without it.`,
  });
  return { evidence, ...result };
}

function askAboutDoubts(taskRun: TaskRun, evidence: Evidence, unsure: readonly CaseScore[], diff: string): GateResult {
  const names = listSome(unsure.map(({ case_id }) => case_id));
  const why = unsure.flatMap(({ metrics }) => metrics.flatMap((metric) => (metric.unsure ? metric.justification : [])));
  const result = withApproval(taskRun, evidence, {
    topic: 'doubt',
    text: `Task ${taskRun.task.id} passed its checks, but the judge ${names} cannot tell whether it is right. ${oneLine(why.join(' '), 600)}`,
    diff,
    note: `The judge ${names} could not tell, and the developer let the work land.`,
  });
  return { evidence, ...result };
}

function overruled(evidence: Evidence, scores: CaseScore[], by: string): Evidence {
  const names = listSome(scores.flatMap(({ case_id, final_status }) => (final_status === FAILED ? case_id : [])));
  return withNotes({ ...evidence, judges: scores }, `The judge ${names} refused it, and was overruled by ${by}.`);
}

/** The last verdicts on this task, whichever attempt they were on. */
function earlierScores({ saved, task, ports }: TaskRun): CaseScore[] {
  if (saved.judged || task.steps.length < 2) return saved.judged?.scores ?? [];
  const attempts = ports.store.attempts(task.steps.slice(-EARLIER_ATTEMPTS));
  return attempts.findLast(({ evidence }) => evidence?.judges.length)?.evidence?.judges ?? [];
}

function complaintsOf({ case_id, metrics }: CaseScore): string[] {
  return metrics
    .filter(fallsShort)
    .flatMap(({ metric_name, score, threshold, justification, findings }) => [
      `${case_id}, ${metric_name}: ${score} (needs ${threshold}). ${justification}`,
      ...findings.map(({ path, line, text }) => `  ${path}:${line} ${text}`),
    ]);
}
