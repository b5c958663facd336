import { failed } from '../../state/model/errors.ts';
import { newProgress, rebased, sameLane } from '../../state/model/progress.ts';
import { findProgress, patchTask } from '../../state/model/project.ts';
import { marked } from '../../state/model/revise.ts';
import { listSome, plural } from '../../state/model/text.ts';
import { inform, warn } from '../effects.ts';
import { approvalOf, subjectOf } from '../gates/approval.ts';
import { runHook } from '../hooks.ts';
import type { Opened } from '../ports.ts';
import { shelve, tidy } from '../shelf.ts';
import type { Assignment } from './assignment.ts';
import { runBaseline } from './baseline.ts';
import type { Prepared } from './chart.ts';

/** Gives the lane its base, with any earlier work on top, and sees how the checks do there. */
export async function prepare(job: Assignment, signal: AbortSignal): Promise<Prepared> {
  const { store } = job.ports;
  const limit = job.run.limit();
  if (limit && !findProgress(store.project(), job.seat)?.claim) return { kind: 'halt', end: limit };
  if (job.isCurrent)
    store.saveSoon(patchTask(store.project(), job.seat.task_id, () => ({ status: 'in_progress', note: null })));
  if (await skippedByHook(job, signal)) return { kind: 'defer' };

  await job.run.shelving(() => clearTheWay(job));
  await announceWorkspace(job);
  const opened = await openWorkspace(job, signal);
  if (opened.kind === 'entangled') {
    const text = `You edited lines that task ${job.seat.task_id} had written, in ${listSome(opened.files)}. Approve to commit your edits with the task. Reject to keep those files as your own, and have the task start again.`;
    return { kind: 'ask', question: { topic: 'adopt', text, diff: opened.diff, subject: subjectOf(opened.diff) } };
  }
  await takeUp(job, opened);
  const end = job.task.kind === 'build' ? await runBaseline(job, signal) : null;
  return end ? { kind: 'halt', end } : { kind: 'pass', claimed: job.progress.claim !== null };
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

async function announceWorkspace({ run, workspace, ports: { store, repository } }: Assignment): Promise<void> {
  if (run.announced.has(workspace.kind)) return;
  run.announced.add(workspace.kind);
  const survey = await repository.survey();
  const unfinished = store.project().progress.filter(({ place }) => place !== 'shelf');
  const ofTasks = (await Promise.all(unfinished.map(({ change }) => repository.changedFiles(change)))).flat();
  const own = survey.uncommitted.filter((file) => !ofTasks.some(({ path }) => path === file));
  const dirty = own.length > 0;
  const uncommitted = `${plural(own.length, 'uncommitted file')} (${listSome(own, 3)})`;
  const attribution = "edits made while a worker runs count as the worker's";
  if (workspace.kind === 'worktree') {
    inform(
      store,
      `Working in worktrees. Tasks land on ${store.project().branch}, and your branch follows when it can.`,
    );
    if (dirty) warn(store, `Worktrees do not see your ${uncommitted}. Commit what the workers need.`);
  } else if (survey.private) {
    inform(store, `This folder is no git repository, so cloop keeps its history privately, and ${attribution}.`);
  } else {
    inform(store, `Working in place: ${attribution}. To keep working meanwhile, use --isolate.`);
    if (dirty) inform(store, `Your ${uncommitted} will be neither committed nor lost.`);
  }
}

/** No task may see another's unfinished files. */
async function clearTheWay({ ports, run, seat }: Assignment): Promise<void> {
  await tidy(
    ports,
    run.lanes().filter((lane) => !sameLane(lane, seat)),
  );
  for (const progress of ports.store.project().progress) {
    const inTheWay = sameLane(progress, seat) ? seat.slot !== null : progress.place === 'checkout';
    if (inTheWay) await shelve(ports, progress);
  }
}

async function openWorkspace(job: Assignment, signal: AbortSignal): Promise<Opened> {
  const { workspace, ref, pane, ports } = job;
  const progress = findProgress(ports.store.project(), job.seat);
  if (!progress) return workspace.open(ref, null, pane, signal);

  const earlier = {
    change: progress.change,
    applied: progress.place !== 'shelf',
    adopt: progress.place === 'restored',
  };
  const opened = await workspace.open(ref, earlier, pane, signal);
  if (opened.kind !== 'entangled') return opened;
  const decision = approvalOf(job, 'adopt', subjectOf(opened.diff))?.status;
  if (decision === 'approved') return workspace.open(ref, { ...earlier, adopt: true }, pane, signal);
  if (decision !== 'rejected') return opened;
  await shelve(ports, progress);
  job.update({ claim: null });
  return workspace.open(ref, null, pane, signal);
}

async function takeUp(job: Assignment, opened: Exclude<Opened, { kind: 'entangled' }>): Promise<void> {
  const { store } = job.ports;
  const place = job.workspace.kind === 'in_place' ? 'checkout' : 'shelf';
  const earlier = findProgress(store.project(), job.seat);
  if (!earlier) {
    const project = store.project();
    const fresh = {
      ...newProgress(job.seat, opened.change, project.counters.landing),
      place,
      isolated: job.workspace.kind === 'worktree',
      detected: job.ports.projectChecks(job.workspace.dir),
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
      claim: null,
      conversation: null,
      setback: { reason: reason + also, diff },
    });
  } else {
    job.update({ ...rebased(earlier, opened.change), place });
  }
}
