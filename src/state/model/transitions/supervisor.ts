/** What the supervisor decides: a plan, an answer, an amendment, or in supervisor mode one action at a time. */

import { listSome, trimMiddle } from '../common/text.ts';
import type { PlanFile } from '../formats/plan-file.ts';
import type { NewTask } from '../plan/apply-edit.ts';
import { addTask, applyEdit } from '../plan/apply-edit.ts';
import type { Proposal } from '../plan/changes.ts';
import { planChangesSchema } from '../plan/changes.ts';
import { checkName } from '../plan/check.ts';
import { marked } from '../plan/revise.ts';
import type { Task } from '../plan/task.ts';
import { isSettled } from '../plan/task.ts';
import type { Project } from '../project.ts';
import { withTasks } from '../project.ts';
import { failedDelegations, loopOf } from '../run/iterations.ts';
import type { Action, Iteration, Loop } from '../run/loop.ts';
import { askUser } from './questions.ts';
import type { PlanUpdate, Update } from './update.ts';
import { nextPlanVersion, notice } from './update.ts';

const KEPT_EXCHANGES = 6;
const KEPT_ITERATIONS = 100;
const LONGEST_TEXT = 2000;
const LONGEST_OUTPUT = 8000;

/** Merging keeps any task that the user added by hand while the supervisor was thinking. */
export function adoptPlan(before: Project, tasks: PlanFile['tasks'], mode: 'merge' | 'replace'): PlanUpdate {
  const { project, reason } = applyEdit(before, { type: 'plan.import', tasks, mode });
  return nextPlanVersion(before, { ...project, answer: null }, { author: 'supervisor', reason });
}

/** The goal needs no change. With `replan`, the open tasks that a new plan would have replaced are skipped. */
export function answerGoal(before: Project, answer: string, replan: boolean): Update {
  const skip = before.plan.tasks.flatMap((task) => (replan && !isSettled(task) ? task.id : []));
  if (skip.length === 0) return { project: { ...before, answer } };
  const reason = 'Found that the goal needs no change';
  const { project } = applyEdit(before, { type: 'plan.change', changes: planChangesSchema.parse({ skip }), reason });
  return nextPlanVersion(before, { ...project, answer }, { author: 'supervisor', reason });
}

/** One exchange of `plan amend`, with the offer that now waits for the user's yes. */
export function recordExchange(project: Project, message: string, reply: string, offer: Proposal | null): Update {
  const exchange = { message: trimMiddle(message, LONGEST_TEXT), reply: trimMiddle(reply, LONGEST_TEXT) };
  const exchanges = [...project.amendment.exchanges, exchange].slice(-KEPT_EXCHANGES);
  return { project: { ...project, amendment: { exchanges, offer } } };
}

/** The supervisor's next action. What it leaves out of its checkpoint stays as it was. */
export interface Choice {
  action: Action;
  /** What it asks for: the task, the question, or the call. */
  subject: string;
  reasoning?: string;
  phase?: Loop['phase'];
  checkpoint_update?: Partial<Pick<Loop, 'next_steps' | 'blockers'>>;
}

/** Logs an iteration. `link` names the task or the question that it has become. */
export function recordChoice(
  project: Project,
  choice: Choice,
  link?: Partial<Pick<Iteration, 'task_id' | 'question_id'>>,
): Required<Pick<Update, 'project' | 'events'>> {
  const loop = loopOf(project);
  const { action, subject, phase = loop.phase, reasoning = '' } = choice;
  const { next_steps = loop.next_steps, blockers = loop.blockers } = choice.checkpoint_update ?? {};
  const number = (loop.log.at(-1)?.number ?? 0) + 1;
  const words = { reasoning: trimMiddle(reasoning, LONGEST_TEXT), subject: trimMiddle(subject, LONGEST_TEXT) };
  const iteration = { number, action, phase, ...words, task_id: null, question_id: null, result: null, ...link };
  const log = [...loop.log, iteration].slice(-KEPT_ITERATIONS);
  return {
    project: withLoop(project, { phase, next_steps, blockers, log }),
    events: [{ type: 'supervisor.decided', iteration: number, action, phase, subject, reasoning }],
  };
}

/** Adds the task and logs its iteration in one write. */
export function delegateTask(before: Project, choice: Choice, task: NewTask, kind: Task['kind']): PlanUpdate {
  const { project, reason } = addTask(before, task, { kind });
  const logged = recordChoice(project, choice, { task_id: project.counters.task });
  const update = nextPlanVersion(before, logged.project, { author: 'supervisor', reason });
  return { ...update, events: [...logged.events, ...(update.events ?? [])] };
}

/** Opens the question and logs its iteration in one write. */
export function askForSupervisor(before: Project, choice: Choice): Update {
  const { project, events = [] } = askUser(before, { topic: 'supervisor', text: choice.subject });
  const logged = recordChoice(project, choice, { question_id: project.questions.at(-1)?.id });
  return { project: logged.project, events: [...logged.events, ...events] };
}

/** Records what came of the latest iteration, for an action that became neither a task nor a question. */
export function concludeIteration(project: Project, ok: boolean, output: string): Update {
  const { log } = loopOf(project);
  const result = { ok, output: trimMiddle(output, LONGEST_OUTPUT) };
  return { project: withLoop(project, { log: log.map((each) => (each === log.at(-1) ? { ...each, result } : each)) }) };
}

/** The failures up to this iteration have stopped a run, and will not stop the next. */
export function markFailuresReported(project: Project, iteration: number): Update {
  return { project: withLoop(project, { reported: iteration }) };
}

/** Refutes the claim that the goal is met. The `excused` checks were never green, and do not refute a later claim. */
export function refuseCompletion(
  before: Project,
  { failing, outputs, excused }: { failing: string[]; outputs: string[]; excused: string[] },
): Update {
  const project = withLoop(before, { excused: [...loopOf(before).excused, ...excused] });
  return {
    ...concludeIteration(project, false, ['Not complete: these checks fail.', ...outputs].join('\n\n')),
    events: [notice('warning', `The supervisor's "complete" is refused. Failing: ${listSome(failing)}`)],
  };
}

/**
 * Accepts that claim, and skips the failed tasks that later work has made up for: those with a later done task, and with
 * none of their checks among the `failing`.
 */
export function acceptCompletion(before: Project, failing: readonly string[]): Update {
  const { project } = concludeIteration(before, true, 'No check fails on the final tree that did not before.');
  const { tasks } = project.plan;
  const lastBuilt = tasks.findLastIndex(({ kind, status }) => kind === 'build' && status === 'done');
  const isMadeUpFor = (task: Task): boolean =>
    tasks.indexOf(task) < lastBuilt && !task.checks.some((check) => failing.includes(checkName(check)));
  const superseded = failedDelegations(project).filter((task) => task.kind !== 'build' || isMadeUpFor(task));
  if (superseded.length === 0) return { project };
  const note = 'It failed, and the supervisor took another way';
  const next = tasks.map((task) => (superseded.includes(task) ? { ...marked(task, 'skipped'), note } : task));
  const reason = `Set aside the failed tasks: ${listSome(superseded.map(({ id }) => id))}`;
  return nextPlanVersion(before, withTasks(project, next), { author: 'cloop', reason });
}

function withLoop(project: Project, patch: Partial<Loop>): Project {
  return { ...project, loop: { ...loopOf(project), ...patch } };
}
