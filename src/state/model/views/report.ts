import { type Coverage, coverageOf } from '../plan/spec.ts';
import type { Task } from '../plan/task.ts';
import { openQuestions, type Project } from '../project.ts';
import type { CheckRecord } from '../proof/evidence.ts';
import { type CaseScore, lowestScore, PASSED } from '../proof/score.ts';
import type { Attempt } from '../run/journal.ts';
import { isFailingSince, type TaskJson, tasksJson } from './status.ts';
import { neverGreen } from './summary.ts';

const REPORT_FORMAT = 1;

export interface TaskReport extends Omit<TaskJson, 'evidence'> {
  /** What the gates saw in the attempt that landed, or else in the last one they judged. */
  evidence: {
    summary: string | null;
    files: string[];
    checks: CheckRecord[];
    judges: CaseScore[];
    notes: string[];
  } | null;
  history: { step: number; worker: string | null; outcome: string; setback: string | null; duration_ms: number }[];
}

/** A report of a run, for someone who did not watch it. */
export interface Report extends Pick<Project, 'goal' | 'answer' | 'status' | 'created_at' | 'updated_at' | 'totals'> {
  format: typeof REPORT_FORMAT;
  /** The run's branch, if the last run left commits there that the user's lacked. */
  unlanded_on: string | null;
  /** The goal was complete, and `cloop verify` has since found a check failing. */
  failing_since: boolean;
  /** The project's checks that have never passed, and so have guarded nothing. */
  never_green: string[];
  /** What waits for the user's answer or approval. */
  questions: { id: string; task_id: number | null; text: string }[];
  tasks: TaskReport[];
  spec: { path: string; criteria: Coverage[] } | null;
  judges: Trend[];
}

/** How one judge has graded this plan's attempts. */
export interface Trend {
  judge: string;
  /** Its lowest score for each, oldest first. */
  scores: number[];
  mean: number;
  passed: number;
}

export function reportOf(project: Project, attempts: readonly Attempt[]): Report {
  const { goal, answer, status, created_at, updated_at, totals, plan } = project;
  const byStep = new Map(attempts.map((attempt) => [attempt.step, attempt]));
  const tasks = tasksJson(project).map((json, index): TaskReport => {
    const own = json.steps.flatMap((step) => byStep.get(step) ?? []);
    const evidence = decisiveAttempt(plan.tasks[index], own)?.evidence;
    return {
      ...json,
      evidence: evidence
        ? {
            summary: json.evidence,
            files: evidence.files,
            checks: evidence.checks,
            judges: evidence.judges,
            notes: evidence.notes,
          }
        : null,
      history: own.map(({ step, ended, setback }) => ({
        step,
        worker: ended?.worker ?? null,
        outcome: ended?.outcome ?? 'running',
        setback: setback?.reason ?? null,
        duration_ms: ended?.duration_ms ?? 0,
      })),
    };
  });
  const spec = project.spec && { path: project.spec.path, criteria: coverageOf(project.spec, plan.tasks) };
  return {
    format: REPORT_FORMAT,
    goal,
    answer,
    status,
    created_at,
    updated_at,
    totals,
    unlanded_on: project.last_end?.once_landed ? project.branch : null,
    failing_since: isFailingSince(project),
    never_green: neverGreen(project),
    questions: openQuestions(project).map(({ id, task_id, text }) => ({ id, task_id, text })),
    tasks,
    spec,
    judges: trendsIn(attempts),
  };
}

function trendsIn(attempts: readonly Attempt[]): Trend[] {
  // Unchanged work keeps its scores, which count only once.
  const judged = new Map(
    attempts
      .toSorted((a, b) => a.step - b.step)
      .map(({ evidence }) => [JSON.stringify(evidence?.change), evidence?.judges ?? []]),
  );
  const all = [...judged.values()].flat();
  return [...new Set(all.map(({ case_id }) => case_id))].flatMap((judge) => {
    const own = all.filter(({ case_id }) => case_id === judge);
    const scores = own.flatMap((score) => lowestScore(score) ?? []);
    const passed = own.filter(({ final_status }) => final_status === PASSED).length;
    return scores.length > 0 ? { judge, scores, mean: scores.reduce((a, b) => a + b) / scores.length, passed } : [];
  });
}

/** The attempt whose evidence counts. A task that the user marked done has none. */
export function decisiveAttempt(task: Task | undefined, attempts: readonly Attempt[]): Attempt | undefined {
  if (task?.status === 'done') return attempts.find(({ step }) => step === task.proof_step);
  // After a reset or a revert, earlier attempts no longer count.
  return task?.attempts === 0 ? undefined : attempts.findLast(({ evidence }) => evidence !== null);
}
