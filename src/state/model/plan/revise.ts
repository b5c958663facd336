/** What follows when the user changes one task: for its status, its proof, its questions and its unfinished work. */

import { getTask, type Project, patchTask, type RunEnd, withdrawQuestions, withTasks } from '../project.ts';
import { dependantsOf } from './graph.ts';
import { changedFields } from './history.ts';
import { isOpen, specOf, type Task, type TaskSpec, type UserMark, userMark, withLesson } from './task.ts';

const IN_THE_PROOF = new Set<keyof TaskSpec>(['acceptance', 'checks']);
const IN_THE_BRIEF = new Set<keyof TaskSpec>([
  ...IN_THE_PROOF,
  'title',
  'description',
  'depends_on',
  'may_edit',
  'worker',
]);

/**
 * The task with a new spec. Its proof goes stale if it proved something else, and a worker with an outdated prompt
 * restarts.
 */
export function revised(task: Task, spec: TaskSpec): Task {
  const changed = changedFields(task, spec);
  if (changed.length === 0) return task;
  const next = { ...task, ...specOf(spec) };
  if (task.status === 'done' && changed.some((field) => IN_THE_PROOF.has(field))) return { ...next, proof: 'stale' };
  if (!isOpen(task) || !changed.some((field) => IN_THE_BRIEF.has(field))) return next;
  const note = task.status === 'in_progress' ? 'Restarted because it was edited' : task.note;
  return { ...next, status: 'pending', epoch: task.epoch + 1, note };
}

export function marked(task: Task, mark: UserMark): Task {
  const proof = mark === 'done' ? 'unverified' : null;
  const result = mark === 'skipped' ? task.result : `Marked ${mark} by the user.`;
  return {
    ...task,
    status: mark,
    epoch: task.epoch + 1,
    proof,
    earned: proof,
    evidence: null,
    result,
    failure_output: null,
    note: null,
    finished_at: null,
    race: [],
    lost: [],
  };
}

function landingOf({ earned, evidence, proof_step, result, commit, landed, change }: Task): Task['earlier'] {
  return landed === null ? null : { proof: earned, evidence, proof_step, result, commit, landed, change };
}

export function reopened(task: Task): Task {
  const unlanded = {
    proof: null,
    earned: null,
    evidence: null,
    proof_step: null,
    commit: null,
    landed: null,
    finished_at: null,
  };
  const change = task.status === 'done' ? null : task.change;
  const result = userMark(task) === 'done' ? null : task.result;
  return {
    ...task,
    ...unlanded,
    change,
    result,
    earlier: landingOf(task) ?? task.earlier,
    status: 'pending',
    epoch: task.epoch + 1,
    attempts: 0,
    lost: [],
    note: null,
  };
}

/** Pending again with a full set of retries. Unfinished work keeps its files. */
export function retryTask(project: Project, id: number, note?: { text: string; time: string }): Project {
  getTask(project, id);
  const next = patchTask(project, id, (task) => ({
    ...reopened(task),
    ...(note && {
      guidance: [task.guidance, note.text].filter(Boolean).join('\n\n'),
      guided: [...(task.guidance ? (task.guided ?? []) : []), { time: note.time, start: task.guidance?.length ?? 0 }],
      ...withLesson(task, `The developer told the worker: ${note.text}`),
    }),
  }));
  const afresh = {
    claim: null,
    conversation: null,
    judged: null,
    waiver: undefined,
    failures: 0,
    clashes: 0,
    worked_ms: 0,
  };
  const progress = next.progress.map((each) => (each.task_id === id ? { ...each, ...afresh } : each));
  return withdrawQuestions({ ...next, progress }, (question) => question.task_id === id);
}

/** Drops the claims and questions of tasks that an edit interrupted or removed. */
export function settleInterrupted(before: Project, after: Project): Project {
  const now = new Map(after.plan.tasks.map((task) => [task.id, task]));
  const gone = before.plan.tasks.filter(
    ({ id, serial, epoch }) => now.get(id)?.serial !== serial || now.get(id)?.epoch !== epoch,
  );
  const ids = new Set<number | null>(gone.map((task) => task.id));
  const replaced = new Set<number | null>(
    gone.filter(({ id, serial }) => now.get(id)?.serial !== serial).map(({ id }) => id),
  );
  const progress = after.progress.map((each) =>
    ids.has(each.task_id) ? { ...each, claim: null, conversation: null } : each,
  );
  const questions = after.questions.filter((question) => !replaced.has(question.task_id));
  return withdrawQuestions({ ...after, progress, questions }, (question) => ids.has(question.task_id));
}

/** The task's commit was reverted: it is pending again, and the proofs built on it are stale. */
export function revertTask(project: Project, id: number): { project: Project; stale: number[] } {
  const dependants = new Set(dependantsOf(project.plan.tasks, id));
  const next = retryTask(project, id);
  const undermined = (task: Task): boolean => dependants.has(task.id) && task.status === 'done';
  const tasks = next.plan.tasks.map((task): Task => {
    if (task.id === id) return { ...task, result: null, earlier: null, note: 'Its commit was reverted' };
    return undermined(task) ? { ...task, proof: 'stale' } : task;
  });
  const resumable = { status: 'paused', phase: 'execute', last_end: endAfterRevert(project, id) } as const;
  return {
    project: withTasks({ ...next, ...resumable }, tasks),
    stale: tasks.filter(undermined).map((task) => task.id),
  };
}

/** How the last run ended no longer holds, except that its work may still wait to land. */
function endAfterRevert({ last_end, branch }: Project, id: number): RunEnd | null {
  if (!last_end?.once_landed) return null;
  return {
    kind: 'needs_user',
    message: `Finished work still waits on ${branch}. Finish with: cloop land`,
    once_landed: { kind: 'paused', message: `Task ${id} was reverted. Continue with: cloop run` },
  };
}
