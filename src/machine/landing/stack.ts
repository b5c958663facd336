/** Moves a lane's change onto those ahead of it in the merge queue, and back. */

import { lanesOf } from '../../state/model/plan/task.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import { rebased } from '../../state/model/run/saved-work.ts';
import { PASS, RECHECK, type Ruling } from '../gates/result.ts';
import type { Merged } from '../ports.ts';
import type { Assignment } from '../task/task-run.ts';
import type { Ticket } from './merge-queue.ts';

/**
 * Joins the queue before the checks, so that they need run only on the tree that will land. A change that conflicts there,
 * or has failed there, is checked by itself instead, which tells whose fault that is.
 */
export async function stack(job: Assignment, signal: AbortSignal): Promise<Ruling> {
  const { change, waiver } = job.progress;
  // Under review, and in a race, most changes would only drop out again.
  const mayWait = job.run.policy.review || lanesOf(job.task).length > 1;
  job.isAlone ||= mayWait || isEmpty(change) || waiver !== undefined;
  if (!job.isAlone) {
    const merged = await mergeInQueue(job, signal);
    job.isAlone = merged.kind === 'conflict' || isEmpty(merged.change);
  }
  if (job.isAlone) await unstack(job, signal);
  job.areGatesStale = job.ticket?.watchBelow() ?? (() => false);
  return PASS;
}

/** Puts the change on top of all that has landed, and of all that is ahead of it. */
export async function mergeInQueue(job: Assignment, signal: AbortSignal): Promise<Merged> {
  const { change, baseline, unmerged = change } = job.progress;
  const place = await ticketOf(job).place(signal);
  const merged = await job.workspace.files.merge(job.ref, change, job.pane, signal, { ...place, unmerged });
  if (merged.kind === 'merged' && merged.change.base !== change.base) {
    if (!job.isMerged) job.ownBaseline = baseline;
    // What checks and hooks had edited since is to be edited again.
    else [job.roundsOfEdits, job.rewrites] = [0, 0];
    job.update({ ...rebased(job.progress, merged.change), unmerged });
  }
  return merged;
}

/** Leaves the queue, with the change and the files as the worker left them. */
export async function unstack(job: Assignment, signal: AbortSignal): Promise<void> {
  const { unmerged } = job.progress;
  job.ticket?.leave('dropped');
  if (!unmerged) return;
  await job.workspace.files.unmerge(job.ref, unmerged, job.pane, signal);
  job.update({ change: unmerged, baseline: job.ownBaseline, unmerged: undefined });
  job.roundsOfEdits = 0;
}

/** For a gate that runs checks. It starts again if a change ahead drops out, and by itself if it fails on a merged tree. */
export async function onTheStack(
  job: Assignment,
  signal: AbortSignal,
  rule: (signal: AbortSignal) => Promise<Ruling>,
): Promise<Ruling> {
  const ruling = job.isAlone ? await rule(signal) : await ticketOf(job).unlessStale(signal, rule);
  if (!ruling) return RECHECK;
  if (!job.isMerged || (ruling.kind !== 'setback' && ruling.kind !== 'breach')) return ruling;
  job.ports.panes.say(job.pane, 'That failed on top of other work, so the change is checked by itself');
  job.isAlone = true;
  return RECHECK;
}

export function ticketOf(job: Assignment): Ticket {
  if (job.ticket?.fate !== 'queued') job.ticket = job.run.mergeQueue.join(job.task);
  return job.ticket;
}
