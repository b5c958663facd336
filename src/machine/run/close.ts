/** The end of a run. */

import { plural } from '../../state/model/common/text.ts';
import { openQuestions, type RunEnd } from '../../state/model/project.ts';
import { startQueuedGoal } from '../../state/model/transitions/goal.ts';
import { endRun } from '../../state/model/transitions/run.ts';
import { landCommand } from '../../state/model/views/status.ts';
import { deliver, pending } from '../landing/delivery.ts';
import { tidy } from '../landing/shelf.ts';
import type { Halting } from './chart.ts';
import { causeOf, endForError, endForQuestions } from './endings.ts';
import type { RunScope } from './scope.ts';
import { noticeSpecChange, warnOfUncovered } from './spec.ts';

export async function close(run: RunScope, cause: RunEnd): Promise<RunEnd> {
  const { store, now } = run.ports;
  await run.inFlight.settled();
  await run.stopBackground();
  await run.ports.closeBoxes();
  const end = await clearUp(run, cause).catch(endForError);
  store.update(endRun, end, run.before.status, now());
  return end;
}

/** Delivers what has landed. An open question or undelivered work turns any end into `needs_user`. */
async function clearUp({ ports, workspaces }: RunScope, end: RunEnd): Promise<RunEnd> {
  const { store } = ports;
  store.audit();
  await tidy(ports);
  await noticeSpecChange(ports);
  warnOfUncovered(ports);
  // A run that never started its tasks, such as one that only plans, does not touch the user's branch.
  const { commits, committed } = workspaces ? await deliver(ports) : await pending(ports);
  const project = store.project();
  const asks = openQuestions(project).length > 0 && end.kind !== 'planned';
  const landed = asks ? needing(end, endForQuestions(project).message) : end;
  if (commits.length === 0 || (workspaces && !project.waiting)) return landed;
  const { length } = commits;
  const what = committed
    ? `${plural(length, 'commit')} on ${project.branch} ${length === 1 ? 'is' : 'are'} not on your branch yet.`
    : `The work of ${plural(length, 'task')} is not in your files yet.`;
  const need = [what, project.waiting?.reason, `Finish with: ${landCommand(project)}`].filter(Boolean).join(' ');
  return { ...needing(landed, need), once_landed: { kind: landed.kind, message: landed.message } };
}

function needing(end: RunEnd, need: string): RunEnd {
  return need === end.message ? end : { kind: 'needs_user', message: `${causeOf(end)} ${need}`, limit: end.limit };
}

/** Archives a goal that is complete, and takes the first one off the queue. Work that waits to land ends the run instead. */
export async function startNextGoal(run: RunScope, end: RunEnd): Promise<Halting> {
  const { store, now, isAttended } = run.ports;
  if ((await deliver(run.ports)).obstacle !== null) return { halt: end };
  const finished = store.project();
  if (!finished.queue?.length) return { halt: end };
  run.leaveGoal(finished);
  store.update(startQueuedGoal, end, { attended: isAttended(), supervise: run.policy.supervise, now: now() });
  return {};
}
