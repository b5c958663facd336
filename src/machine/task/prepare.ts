import { failed } from '../../state/model/common/errors.ts';
import { listSome } from '../../state/model/common/text.ts';
import { marked } from '../../state/model/plan/revise.ts';
import { findProgress, patchTask } from '../../state/model/project.ts';
import { newProgress, rebased, sameLane, withoutMerge } from '../../state/model/run/saved-work.ts';
import { approvalOf, askWhoseEdits, subjectOf } from '../gates/approval.ts';
import { shelve, tidy } from '../landing/shelf.ts';
import type { Opened } from '../ports.ts';
import { runHook } from '../run/hooks.ts';
import { runBaseline } from './baseline.ts';
import type { Prepared } from './chart.ts';
import type { Assignment } from './task-run.ts';

/** Gives the lane its base, with any earlier work on top, and sees how the checks do there. */
export async function prepare(job: Assignment, signal: AbortSignal): Promise<Prepared> {
  const { store } = job.ports;
  const limit = job.run.limit();
  if (limit && !findProgress(store.project(), job.seat)?.claim) return { kind: 'halt', end: limit };
  if (job.isCurrent)
    store.saveSoon(patchTask(store.project(), job.seat.task_id, () => ({ status: 'in_progress', note: null })));
  if (await skippedByHook(job, signal)) return { kind: 'defer' };

  await job.run.shelving(() => clearTheWay(job));
  // An agent CLI continues a conversation only in the folder in which it began.
  if (!job.run.leases.has(job.seat))
    await job.takeWorkspace(findProgress(store.project(), job.seat)?.workspace ?? undefined);
  const saved = findProgress(store.project(), job.seat);
  if (saved?.unmerged) job.update(withoutMerge(saved));
  const opened = await openWorkspace(job, signal);
  if (opened.kind === 'entangled') return { kind: 'ask', question: askWhoseEdits(job.seat.task_id, opened) };
  await takeUp(job, opened);
  const end = job.task.kind === 'build' ? await runBaseline(job, signal) : null;
  if (!end && needsAnotherWorkspace(job)) void job.run.prepareWorkspaceAhead();
  return end ? { kind: 'halt', end } : { kind: 'pass', claimed: job.progress.claim !== null };
}

/** Tasks are still to come, and could then run beside those that have a workspace now. */
function needsAnotherWorkspace({ run, ports }: Assignment): boolean {
  const size = run.workspaces?.size ?? Number.POSITIVE_INFINITY;
  if (size >= run.policy.max_parallel || run.policy.only !== undefined) return false;
  return ports.store.project().plan.tasks.filter(({ status }) => status === 'pending').length > size;
}

/** The hook runs when a task starts afresh, and not again when it resumes. */
async function skippedByHook(job: Assignment, signal: AbortSignal): Promise<boolean> {
  const { store } = job.ports;
  if (job.seat.lane > 1 || findProgress(store.project(), job.seat)) return false;
  const failure = await runHook(job.run, 'pre_task', { pane: job.pane, task: job.task }, signal);
  if (failure && !failure.refused)
    throw failed(`${failure.message} Correct hooks.pre_task in the config, and run again.`);
  if (failure && job.isCurrent) {
    const project = patchTask(store.project(), job.task.id, (task) => ({
      ...marked(task, 'skipped'),
      note: failure.message,
    }));
    store.saveEdit(project, 'hook', `Skipped task ${job.task.id}. ${failure.message}`);
  }
  return failure !== null;
}

/** No task may see another's unfinished files. */
async function clearTheWay({ ports, run, seat }: Assignment): Promise<void> {
  await tidy(
    ports,
    run.lanes().filter((lane) => !sameLane(lane, seat)),
  );
  for (const progress of ports.store.project().progress)
    if (progress.place === 'checkout' && !sameLane(progress, seat)) await shelve(ports, progress);
}

async function openWorkspace(job: Assignment, signal: AbortSignal): Promise<Opened> {
  const { ref, pane, ports } = job;
  const { files } = job.workspace;
  const progress = findProgress(ports.store.project(), job.seat);
  if (!progress) return files.open(ref, null, pane, signal);

  const earlier = {
    change: progress.change,
    applied: progress.place !== 'shelf',
    adopt: progress.place === 'restored',
  };
  const opened = await files.open(ref, earlier, pane, signal);
  if (opened.kind !== 'entangled') return opened;
  const decision = approvalOf(job, 'adopt', subjectOf(opened.diff))?.status;
  if (decision === 'approved') return files.open(ref, { ...earlier, adopt: true }, pane, signal);
  if (decision !== 'rejected') return opened;
  await shelve(ports, progress);
  job.update({ claim: null });
  return files.open(ref, null, pane, signal);
}

async function takeUp(job: Assignment, opened: Exclude<Opened, { kind: 'entangled' }>): Promise<void> {
  const { store } = job.ports;
  const place = job.run.policy.in_place ? 'checkout' : 'shelf';
  const workspace = job.lease.number;
  const earlier = findProgress(store.project(), job.seat);
  if (!earlier) {
    const project = store.project();
    const fresh = {
      ...newProgress(job.seat, opened.change, project.counters.landing),
      place,
      workspace,
      isolated: job.run.isolated,
      detected: job.ports.projectChecks(job.workspace.files.dir),
    } as const;
    store.saveSoon({ ...project, progress: [...project.progress, fresh] });
  } else if (opened.kind === 'conflict') {
    const reason = `Your earlier change conflicts with newer work in ${listSome(opened.files)}, so it was taken out. Make it again.`;
    const diff = await job.earlierDiff(earlier.change);
    // What the last attempt got wrong, or what the user said of it, still holds.
    const also = earlier.setback && !earlier.setback.diff ? `\n\n${earlier.setback.reason}` : '';
    job.update({
      ...rebased(earlier, opened.change),
      place,
      workspace,
      claim: null,
      conversation: null,
      setback: { reason: reason + also, diff },
    });
  } else {
    job.update({ ...rebased(earlier, opened.change), place, workspace });
  }
}
