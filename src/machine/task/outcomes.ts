/** Saves what the task chart has decided: a retry, a question or a failure. */

import { failed, LostBox } from '../../state/model/common/errors.ts';
import { isOpen } from '../../state/model/plan/task.ts';
import { findSavedWork, openQuestions } from '../../state/model/project.ts';
import { type Setback, withoutMerge } from '../../state/model/run/saved-work.ts';
import { askUser } from '../../state/model/transitions/questions.ts';
import { failLane, recordSetback } from '../../state/model/transitions/task.ts';
import { warn } from '../effects.ts';
import type { GateResult } from '../gates/result.ts';
import { isAbandoned, retire } from '../landing/shelf.ts';
import { runHook } from '../run/hooks.ts';
import { drawLesson, hasLesson, rateLearnings } from '../supervisor/learning.ts';
import type { Tally, TaskContext } from './chart.ts';
import type { TaskRun } from './task-run.ts';

/** How many lines of a failing check's output are shown in the pane. */
const SHOWN_LINES = 12;
const MOST_LOSSES = 3;

export function sendBack(taskRun: TaskRun, { result, evidence }: TaskContext): Tally {
  const { store, panes } = taskRun.ports;
  const { saved, placement, run } = taskRun;
  const setback = setbackOf(result);
  const conflicted = result.kind === 'mergeConflict';
  if (taskRun.judgedStep !== null) store.saveVerdicts(taskRun.judgedStep, { evidence, setback });
  if (setback.command && setback.output)
    panes.say(taskRun.pane, setback.output.trim().split('\n').slice(-SHOWN_LINES).join('\n'));
  panes.say(taskRun.pane, `Not done: ${setback.reason}`);
  // A merge conflict says nothing about the worker, or about the learnings in its prompt.
  if (!conflicted) rateLearnings(taskRun.ports, saved.carried, false);
  store.update(recordSetback, placement, setback, { conflicted, learns: run.policy.learns });
  return { failures: taskRun.saved.failures, conflicts: taskRun.saved.clashes };
}

export function askAboutTask(taskRun: TaskRun, { result, evidence }: TaskContext): void {
  if (result.kind !== 'ask') throw new Error(`A ${result.kind} holds no question`);
  const { store, panes } = taskRun.ports;
  const { task_id, lane } = taskRun.placement;
  if (evidence && taskRun.judgedStep !== null) store.saveVerdicts(taskRun.judgedStep, { evidence, setback: null });
  const diff = result.question.diff ? taskRun.ports.redact(result.question.diff) : null;
  panes.say(taskRun.pane, `Waiting for you: ${result.question.text}`);
  store.update(askUser, { ...result.question, diff, task_id, lane });
}

/** Turns a lost box into a `lost` result. It rethrows any other error, and a loss that keeps happening. */
export function afterLoss(taskRun: TaskRun, error: unknown): GateResult {
  if (!(error instanceof LostBox)) throw error;
  if (++taskRun.losses > MOST_LOSSES)
    throw failed(
      `The container or job of task ${taskRun.task.id} keeps failing. ${error.message} Put that right, then: cloop run`,
    );
  const message = `#${taskRun.task.id} lost its container or job, and goes on in another. ${error.message}`;
  taskRun.ports.panes.say(taskRun.pane, message);
  warn(taskRun.ports.store, message);
  return { kind: 'lost' };
}

export function giveUp(taskRun: TaskRun, { result }: TaskContext): void {
  const { store, now } = taskRun.ports;
  store.update(
    failLane,
    taskRun.placement,
    setbackOf(result),
    result.kind === 'timeout' ? 'timed_out' : 'failed',
    now(),
  );
}

/** Runs the hook and draws a lesson once a task is over. Neither can change the task's status. */
export async function wrapUp(taskRun: TaskRun, signal: AbortSignal): Promise<void> {
  const { run, task, pane } = taskRun;
  if (isOpen(task)) return;
  const failure = await runHook(run, 'post_task', { pane, task }, signal);
  if (failure) warn(taskRun.ports.store, `#${task.id} ${failure.message}`);
  if (!run.policy.learns || !hasLesson(task) || run.spendingLimit()) return;
  taskRun.show({ activity: 'Drawing a lesson' });
  await drawLesson(run, task, signal);
}

/** Waits for all that the lane started, then shelves its work if that will not be resumed. */
export async function leave(taskRun: TaskRun): Promise<void> {
  const { store, panes } = taskRun.ports;
  try {
    await taskRun.inFlight.settled();
    taskRun.ticket?.leave('dropped');
    const left = findSavedWork(store.project(), taskRun.placement);
    // Keep the merged change while a question is open, since comments refer to the lines of its diff.
    const isAsked = openQuestions(store.project()).some(({ task_id }) => task_id === taskRun.placement.task_id);
    if (left?.unmerged && !isAsked) taskRun.save(withoutMerge(left));
    await taskRun.run.shelving(async () => {
      const saved = findSavedWork(store.project(), taskRun.placement);
      if (saved && !saved.attempt && isAbandoned(store.project(), saved)) await retire(taskRun.ports, saved);
    });
    // Saved once more, now with the checks that followed the worker.
    if (taskRun.step !== null) store.saveTerminalLog(taskRun.step, (await panes.log(taskRun.pane)).styled);
  } finally {
    taskRun.releaseWorkspace();
    taskRun.hide();
  }
}

function setbackOf(result: GateResult): Setback {
  if ('setback' in result) return result.setback;
  throw new Error(`A ${result.kind} is no setback`);
}
