import { failed } from '../../state/model/common/errors.ts';
import { listSome } from '../../state/model/common/text.ts';
import { findSavedWork } from '../../state/model/project.ts';
import { rebased, sameLane, withoutMerge } from '../../state/model/run/saved-work.ts';
import { skipByHook } from '../../state/model/transitions/plan.ts';
import { openSavedWork, startTask } from '../../state/model/transitions/task.ts';
import { approvalOf, askWhoseEdits, subjectOf } from '../gates/approval.ts';
import { shelve, tidy } from '../landing/shelf.ts';
import type { Opened } from '../ports.ts';
import { runHook } from '../run/hooks.ts';
import type { Prepared } from './chart.ts';
import type { TaskRun } from './task-run.ts';

/** Gives the lane a workspace that holds its base, with any earlier work on top. */
export async function prepare(taskRun: TaskRun, signal: AbortSignal): Promise<Prepared> {
  const { store } = taskRun.ports;
  const limit = taskRun.run.limit();
  if (limit && !findSavedWork(store.project(), taskRun.placement)?.claim) return { kind: 'halt', end: limit };
  store.update(startTask, taskRun.placement);
  if (await skippedByHook(taskRun, signal)) return { kind: 'defer' };

  await taskRun.run.shelving(() => clearTheWay(taskRun));
  // An agent CLI continues a conversation only in the folder in which it began.
  if (!taskRun.run.leases.has(taskRun.placement))
    await taskRun.takeWorkspace(findSavedWork(store.project(), taskRun.placement)?.workspace ?? undefined);
  const saved = findSavedWork(store.project(), taskRun.placement);
  if (saved?.unmerged) taskRun.save(withoutMerge(saved));
  const opened = await openWorkspace(taskRun, signal);
  if (opened.kind === 'entangled') return { kind: 'ask', question: askWhoseEdits(taskRun.placement.task_id, opened) };
  await takeUp(taskRun, opened);
  return { kind: 'pass', claimed: taskRun.saved.claim !== null };
}

/** The hook runs when a task starts afresh, and not again when it resumes. */
async function skippedByHook(taskRun: TaskRun, signal: AbortSignal): Promise<boolean> {
  const { store } = taskRun.ports;
  if (taskRun.placement.lane > 1 || findSavedWork(store.project(), taskRun.placement)) return false;
  const failure = await runHook(taskRun.run, 'pre_task', { pane: taskRun.pane, task: taskRun.task }, signal);
  if (failure && !failure.refused)
    throw failed(`${failure.message} Correct hooks.pre_task in the config, and run again.`);
  if (failure && taskRun.isCurrent) store.update(skipByHook, taskRun.task.id, failure.message);
  return failure !== null;
}

/** Shelves other tasks' unfinished work, which this task must not see. */
async function clearTheWay({ ports, run, placement }: TaskRun): Promise<void> {
  await tidy(
    ports,
    run.lanes().filter((lane) => !sameLane(lane, placement)),
  );
  for (const saved of ports.store.project().progress)
    if (saved.place === 'checkout' && !sameLane(saved, placement)) await shelve(ports, saved);
}

async function openWorkspace(taskRun: TaskRun, signal: AbortSignal): Promise<Opened> {
  const { ref, pane, ports } = taskRun;
  const { files } = taskRun.workspace;
  const saved = findSavedWork(ports.store.project(), taskRun.placement);
  if (!saved) return files.open(ref, null, pane, signal);

  const earlier = {
    change: saved.change,
    applied: saved.place !== 'shelf',
    adopt: saved.place === 'restored',
  };
  const opened = await files.open(ref, earlier, pane, signal);
  if (opened.kind !== 'entangled') return opened;
  const decision = approvalOf(taskRun, 'adopt', subjectOf(opened.diff))?.status;
  if (decision === 'approved') return files.open(ref, { ...earlier, adopt: true }, pane, signal);
  if (decision !== 'rejected') return opened;
  await shelve(ports, saved);
  taskRun.save({ claim: null });
  return files.open(ref, null, pane, signal);
}

async function takeUp(taskRun: TaskRun, opened: Exclude<Opened, { kind: 'entangled' }>): Promise<void> {
  const { store } = taskRun.ports;
  const place = taskRun.run.policy.in_place ? 'checkout' : 'shelf';
  const workspace = taskRun.lease.number;
  const earlier = findSavedWork(store.project(), taskRun.placement);
  if (!earlier) {
    const detected = taskRun.ports.projectChecks(taskRun.workspace.files.dir);
    const { isolated } = taskRun.run;
    store.update(openSavedWork, taskRun.placement, { change: opened.change, place, workspace, isolated, detected });
  } else if (opened.kind === 'conflict') {
    const reason = `Your earlier change conflicts with newer work in ${listSome(opened.files)}, so it was taken out. Make it again.`;
    const diff = await taskRun.earlierDiff(earlier.change);
    // Keep the last attempt's failure, or the user's comment on it, in the next prompt.
    const also = earlier.setback && !earlier.setback.diff ? `\n\n${earlier.setback.reason}` : '';
    taskRun.save({
      ...rebased(earlier, opened.change),
      place,
      workspace,
      claim: null,
      conversation: null,
      setback: { reason: reason + also, diff },
    });
  } else {
    taskRun.save({ ...rebased(earlier, opened.change), place, workspace });
  }
}
