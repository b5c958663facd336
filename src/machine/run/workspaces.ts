/** Decides where a run's tasks work, just before the first of them starts. */

import { listSome, plural, slug } from '../../state/model/common/text.ts';
import { openQuestions, type RunEnd } from '../../state/model/project.ts';
import { rebased, type SavedWork } from '../../state/model/run/saved-work.ts';
import { nameBranch } from '../../state/model/transitions/landing.ts';
import { askUser } from '../../state/model/transitions/questions.ts';
import { saveWork } from '../../state/model/transitions/task.ts';
import { inform, warn } from '../effects.ts';
import { approvalOf, askWhoseEdits, subjectOf } from '../gates/approval.ts';
import { deliver } from '../landing/delivery.ts';
import { refOf, shelve } from '../landing/shelf.ts';
import type { Ports, Workspaces, WorkspacesRequest } from '../ports.ts';
import { endForQuestions } from './endings.ts';
import { WorkspacePool } from './pool.ts';
import type { RunScope } from './scope.ts';

/** Returns an end if the user has to answer or fix something first. */
export async function prepareWorkspaces(run: RunScope, signal: AbortSignal): Promise<RunEnd | null> {
  const { ports, policy } = run;
  if (policy.in_place) return announceInPlace(ports).then(() => null);

  for (const saved of ports.store.project().progress)
    if (saved.place !== 'shelf' && !(await takeOutOfCheckout(ports, saved, signal)))
      return endForQuestions(ports.store.project());
  await deliver(ports);
  const workspaces = await openWorkspaces(ports, { isolated: run.isolated, commit: policy.commit }, signal);
  run.workspaces = new WorkspacePool(workspaces);
  announce(run, workspaces);
  return null;
}

/** Opens workspaces whose work is delivered to the user's current branch. */
export async function openWorkspaces(
  { store, repository }: Ports,
  request: Omit<WorkspacesRequest, 'branch'>,
  signal: AbortSignal,
): Promise<Workspaces> {
  const { beside, goal } = store.project();
  const branch = store.project().branch ?? (await repository.newBranchName(beside ?? slug(goal)));
  if (store.project().branch === null) store.update(nameBranch, branch);
  await repository.delivery(branch).aimAtHead();
  return repository.workspaces({ ...request, branch }, signal);
}

/**
 * Shelves work that an in-place run left in the user's files. False if the user must first say whose edits are in it.
 */
async function takeOutOfCheckout(ports: Ports, saved: SavedWork, signal: AbortSignal): Promise<boolean> {
  const { store, repository } = ports;
  const { task_id, lane, change, place } = saved;
  const open = (adopt: boolean) =>
    repository.userCheckout().files.open(refOf(store.project(), saved), { change, applied: true, adopt }, '', signal);
  const found = await open(place === 'restored');
  const decision =
    found.kind === 'entangled' && approvalOf({ ports, placement: saved }, 'adopt', subjectOf(found.diff))?.status;
  if (found.kind === 'entangled' && decision !== 'approved' && decision !== 'rejected') {
    const question = { ...askWhoseEdits(task_id, found), diff: ports.redact(found.diff), task_id, lane };
    if (!openQuestions(store.project()).some(({ subject }) => subject === question.subject))
      store.update(askUser, question);
    return false;
  }

  const opened = decision === 'approved' ? await open(true) : found;
  const caughtUp = opened.kind === 'ready' ? { ...saved, ...rebased(saved, opened.change) } : saved;
  store.update(saveWork, saved, caughtUp);
  await shelve(ports, caughtUp);
  if (decision === 'rejected')
    store.update(saveWork, saved, { claim: null, change: { base: change.base, tree: change.base } });
  return true;
}

function announce({ ports: { store }, policy }: RunScope, { uncommitted, fromFiles }: Workspaces): void {
  const arrives = policy.commit ? 'Only checked work arrives there' : 'Checked work arrives there uncommitted';
  inform(store, `Workers get workspaces of their own, so you can keep working in your checkout. ${arrives}.`);
  if (uncommitted.length === 0) return;
  if (fromFiles) inform(store, `They start with your ${counted(uncommitted)}, which no commit will hold.`);
  else warn(store, `They start from your commits, without your ${counted(uncommitted)}. Commit what the workers need.`);
}

async function announceInPlace({ store, repository }: Ports): Promise<void> {
  const unfinished = store.project().progress.filter(({ place }) => place !== 'shelf');
  const ofTasks = (await Promise.all(unfinished.map(({ change }) => repository.changedFiles(change)))).flat();
  const own = (await repository.uncommitted()).filter((file) => !ofTasks.some(({ path }) => path === file));
  inform(store, "Working in place: edits made while a worker runs count as the worker's.");
  if (own.length > 0) inform(store, `Your ${counted(own)} will be neither committed nor lost.`);
}

function counted(files: readonly string[]): string {
  return `${plural(files.length, 'uncommitted file')} (${listSome(files, 3)})`;
}
