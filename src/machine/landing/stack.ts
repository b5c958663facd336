/** Moves a lane's change onto those ahead of it in the merge queue, and back. */

import { lanesOf } from '../../state/model/plan/task.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import { rebased } from '../../state/model/run/saved-work.ts';
import { type GateResult, PASS, RECHECK } from '../gates/result.ts';
import type { Merged } from '../ports.ts';
import type { TaskRun } from '../task/task-run.ts';
import type { Ticket } from './merge-queue.ts';

/**
 * Joins the merge queue before the checks, so that they run only once, on the tree that will land. A change that
 * conflicts or has failed there is checked alone instead, to show which change is at fault.
 */
export async function stack(taskRun: TaskRun, signal: AbortSignal): Promise<GateResult> {
  const { change, waiver } = taskRun.saved;
  // Do not stack under review or in a race, where most changes would drop out of the queue again.
  const mayWait = taskRun.run.policy.review || lanesOf(taskRun.task).length > 1;
  taskRun.isAlone ||= mayWait || isEmpty(change) || waiver !== undefined;
  if (!taskRun.isAlone) {
    const merged = await mergeInQueue(taskRun, signal);
    taskRun.isAlone = merged.kind === 'conflict' || isEmpty(merged.change);
  }
  if (taskRun.isAlone) await unstack(taskRun, signal);
  taskRun.areGatesStale = taskRun.ticket?.watchBelow() ?? (() => false);
  return PASS;
}

/** Puts the change on top of all that has landed, and of all that is ahead of it. */
export async function mergeInQueue(taskRun: TaskRun, signal: AbortSignal): Promise<Merged> {
  const { change, baseline, unmerged = change } = taskRun.saved;
  const place = await ticketOf(taskRun).place(signal);
  const merged = await taskRun.workspace.files.merge(taskRun.ref, change, taskRun.pane, signal, { ...place, unmerged });
  if (merged.kind === 'merged' && merged.change.base !== change.base) {
    if (!taskRun.isMerged) taskRun.ownBaseline = baseline;
    // The merge starts from the worker's change again, so checks and hooks may edit it again.
    else [taskRun.roundsOfEdits, taskRun.rewrites] = [0, 0];
    taskRun.save({ ...rebased(taskRun.saved, merged.change), unmerged });
  }
  return merged;
}

/** Leaves the queue, with the change and the files as the worker left them. */
export async function unstack(taskRun: TaskRun, signal: AbortSignal): Promise<void> {
  const { unmerged } = taskRun.saved;
  taskRun.ticket?.leave('dropped');
  if (!unmerged) return;
  await taskRun.workspace.files.unmerge(taskRun.ref, unmerged, taskRun.pane, signal);
  taskRun.save({ change: unmerged, baseline: taskRun.ownBaseline, unmerged: undefined });
  taskRun.roundsOfEdits = 0;
}

/**
 * Runs a gate's checks on the stacked change. They run again if a change ahead drops out, and on the change alone if
 * they fail on a merged tree.
 */
export async function onTheStack(
  taskRun: TaskRun,
  signal: AbortSignal,
  rule: (signal: AbortSignal) => Promise<GateResult>,
): Promise<GateResult> {
  const result = taskRun.isAlone ? await rule(signal) : await ticketOf(taskRun).unlessStale(signal, rule);
  if (!result) return RECHECK;
  if (!taskRun.isMerged || (result.kind !== 'setback' && result.kind !== 'breach')) return result;
  taskRun.ports.panes.say(taskRun.pane, 'That failed on top of other work, so the change is checked by itself');
  taskRun.isAlone = true;
  return RECHECK;
}

export function ticketOf(taskRun: TaskRun): Ticket {
  if (taskRun.ticket?.fate !== 'queued') taskRun.ticket = taskRun.run.mergeQueue.join(taskRun.task);
  return taskRun.ticket;
}
