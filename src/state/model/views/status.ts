import { listSome } from '../common/text.ts';
import { blockers } from '../plan/graph.ts';
import { coverageOf } from '../plan/spec.ts';
import { groundsFor, isSettled, specOf, type Task, type TaskSpec } from '../plan/task.ts';
import { getTask, isPlanned, openQuestions, type Project, type RunEnd } from '../project.ts';
import { type Change, isEmpty } from '../proof/change.ts';
import { kindOf } from '../run/question.ts';

/** A task's status as screens show it. It refines `pending` by what the task is waiting for. */
export type DisplayStatus =
  'ready' | 'waiting' | 'blocked' | 'asks' | 'running' | 'undelivered' | 'done' | 'skipped' | 'failed' | 'timed_out';

export interface TaskState {
  display: DisplayStatus;
  /** Such as `verified`, `after 3, 4` or `blocked by 2`. */
  word: string;
  blocked_by: number[];
}

export function taskStates(project: Project): Map<number, TaskState> {
  const { tasks } = project.plan;
  const blocked = blockers(tasks);
  const settled = new Set(tasks.filter(isSettled).map((task) => task.id));
  const asking = new Set(openQuestions(project).map((question) => question.task_id));
  const waiting = waitingWorkers(project);
  const undelivered = new Set(project.waiting?.tasks);

  const stateOf = (task: Task): [DisplayStatus, string] => {
    if (task.status === 'done' && undelivered.has(task.id)) return ['undelivered', 'waits to land'];
    if (task.status === 'done') return ['done', task.proof ?? 'done'];
    if (task.status === 'in_progress') return ['running', waiting.includes(task.id) ? 'needs you' : 'running'];
    if (task.status !== 'pending') return [task.status, task.status.replace('_', ' ')];
    if (asking.has(task.id)) return ['asks', 'asks'];
    const failures = blocked.get(task.id);
    if (failures) return ['blocked', `blocked by ${listSome(failures, 3)}`];
    const awaited = task.depends_on.filter((id) => !settled.has(id));
    return awaited.length > 0 ? ['waiting', `after ${listSome(awaited, 3)}`] : ['ready', 'pending'];
  };
  return new Map(
    tasks.map((task) => {
      const [display, word] = stateOf(task);
      return [task.id, { display: display, word, blocked_by: blocked.get(task.id) ?? [] }];
    }),
  );
}

/** The project as shown when it has no host: an interrupted run is paused, and its tasks are pending. */
export function atRest(project: Project): Project {
  if (project.status !== 'running') return project;
  const note = 'Interrupted when the host died';
  const tasks = project.plan.tasks.map(
    (task): Task => (task.status === 'in_progress' ? { ...task, status: 'pending', note } : task),
  );
  const last_end = { kind: 'paused', message: 'The last run was cut short. Continue with: cloop run' } as const;
  return { ...project, status: 'paused', last_end, plan: { ...project.plan, tasks } };
}

/**
 * The project after its waiting work has been delivered. `asChecked` is true if no other commits were merged with it.
 */
export function landed(before: Project, asChecked: boolean): Project {
  const project = { ...before, waiting: null };
  if (!project.last_end?.once_landed) return project;
  const last_end = project.last_end.once_landed;
  if (last_end.kind !== 'complete') return { ...project, last_end };
  if (asChecked && project.plan.tasks.every((task) => isSettled(task) && task.proof !== 'stale'))
    return { ...project, status: 'complete', last_end, repair_rounds: 0 };
  const message = 'The work has landed. The final checks have yet to run on your branch as it is now.';
  return { ...project, last_end: { kind: 'paused', message } };
}

export function landCommand({ beside }: Project): string {
  return beside ? `cloop land ${beside}` : 'cloop land';
}

export function hasWorkToLand({ waiting, last_end }: Project): boolean {
  return Boolean(waiting ?? last_end?.once_landed);
}

/** The goal was complete, and `cloop verify` has since found a check failing. */
export function isFailingSince({ status, last_end }: Project): boolean {
  return status === 'complete' && last_end?.kind === 'failed';
}

/** What to tell the user of a worker that waits for them. */
export function waitWords(held: boolean): string {
  return held
    ? 'Its worker has finished. Let go of its keyboard to have the work checked.'
    : 'Its worker waits at a dialog of its own.';
}

/** The tasks whose worker waits at a dialog of its own, or for the user to stop typing. */
export function waitingWorkers({ status, progress }: Project): number[] {
  const ids = progress.flatMap(({ task_id, attempt }) => (attempt?.needs_you ? task_id : []));
  return status === 'running' ? [...new Set(ids)] : [];
}

/** A task's change: the one in progress, or else the one that landed or was shelved. */
export function changeOf(project: Project, id: number, lane?: number): Change | null {
  const task = getTask(project, id);
  const inHand = project.progress.find((each) => each.serial === task.serial && each.lane === (lane ?? each.lane));
  return task.landed === null && inHand ? inHand.change : task.change;
}

/** The task has a shelved change, and no worker is running on it. */
export function hasUnlandedWork(project: Project, id: number): boolean {
  const [{ landed, status }, change] = [getTask(project, id), changeOf(project, id)];
  return landed === null && status !== 'in_progress' && change !== null && !isEmpty(change);
}

/** What to say before a task that has landed is tried again. */
export function retryWarning({ id, landed, proof, commit }: Task): string | null {
  const display = [proof, commit?.slice(0, 7)].filter(Boolean).join(', ');
  return landed === null
    ? null
    : `Task ${id} has landed (${display}), and its work stays. A worker will look at it again. If it finds nothing to do, the proof stands.`;
}

export type TaskJson = TaskSpec &
  Pick<
    Task,
    | 'kind'
    | 'status'
    | 'attempts'
    | 'proof'
    | 'evidence'
    | 'result'
    | 'note'
    | 'commit'
    | 'steps'
    | 'usage'
    | 'duration_ms'
    | 'annotations'
    | 'caveats'
  > & {
    blocked_by: number[];
  };

/** Tasks as scripts see them. Only what is named here is promised to stay. */
export function tasksJson(project: Project): TaskJson[] {
  const blocked = blockers(project.plan.tasks);
  return project.plan.tasks.map((task) => {
    const { kind, status, attempts, proof, result, note, commit, steps, usage, duration_ms, annotations } = task;
    const blocked_by = blocked.get(task.id) ?? [];
    return {
      ...specOf(task),
      kind,
      status,
      blocked_by,
      attempts,
      proof,
      evidence: groundsFor(task),
      result,
      note,
      commit,
      steps,
      usage,
      duration_ms,
      annotations,
      caveats: task.caveats,
    };
  });
}

/** What the config says of the next run. */
export interface Configured {
  provider: string;
  in_place: boolean;
}

/** The run in progress, the last one or the next works in the user's own files. */
export function isInPlace({ status, in_place = false }: Project, configured: Pick<Configured, 'in_place'>): boolean {
  return status === 'running' ? in_place : in_place || configured.in_place;
}

export function statusJson(project: Project, configured: Configured, hostPid: number | null): object {
  const { goal, status, phase, totals, plan, created_at, updated_at } = project;
  const questions = openQuestions(project).map((question) => {
    const { id, task_id, text, options, recommended, diff, context, review } = question;
    return { id, task_id, kind: kindOf(question), text, options, recommended, diff, context, review };
  });
  return {
    goal,
    answer: project.answer ?? null,
    queue: project.queue ?? [],
    status,
    phase,
    provider: configured.provider,
    host_pid: hostPid,
    total_input_tokens: totals.usage.input_tokens,
    total_output_tokens: totals.usage.output_tokens,
    total_cost_usd: totals.usage.cost_usd,
    unpriced_calls: totals.usage.unpriced,
    api_equivalent: totals.usage.subscription ?? false,
    plan: { version: plan.version, tasks: tasksJson(project) },
    questions,
    needs_you: waitingWorkers(project),
    waiting: project.waiting?.tasks ?? [],
    in_place: isInPlace(project, configured),
    mode: project.loop ? 'supervise' : 'plan',
    iteration: project.loop?.log.at(-1)?.number ?? 0,
    outages: Object.entries(project.outages).map(([name, { kind, message, until }]) => ({
      provider: name,
      kind,
      message,
      until,
    })),
    spec: project.spec && { path: project.spec.path, criteria: coverageOf(project.spec, plan.tasks) },
    created_at,
    updated_at,
  };
}

/** Nothing is left to do for its goal, so the next goal starts a new plan. */
export function isFinished(project: Project): boolean {
  const { status, loop, plan } = project;
  return status === 'complete' || (loop === null && isPlanned(project) && plan.tasks.every(isSettled));
}

/** Skipped tasks are counted apart from done ones. */
export function tally(tasks: readonly Task[]): { done: number; skipped: number; total: number } {
  const count = (status: Task['status']): number => tasks.filter((task) => task.status === status).length;
  return { done: count('done'), skipped: count('skipped'), total: tasks.length };
}

const WAITING = /Waiting for you on q\d[^.]*\./;

export function waitingForAnswers(project: Project): string {
  return `Waiting for you on ${listSome(openQuestions(project).map(({ id }) => id))}.`;
}

/** How the last run ended, without the questions that have been settled since. */
export function currentEnd(project: Project): RunEnd | null {
  const end = project.last_end;
  if (end?.kind !== 'needs_user' || !WAITING.test(end.message)) return end;
  if (openQuestions(project).length > 0)
    return { ...end, message: end.message.replace(WAITING, waitingForAnswers(project)) };
  const message = end.message.replace(WAITING, 'No question is open now.');
  return { ...end, kind: end.once_landed ? 'needs_user' : 'paused', message };
}
