/**
 * The start and the end of an in-place attempt: recording the checkout's state, and working out what the worker did.
 */
import type { Collected } from '../../../machine/ports.ts';
import { CloopError } from '../../../state/model/common/errors.ts';
import { listSome } from '../../../state/model/common/text.ts';
import { type Change, isBuildOutput, type Outside } from '../../../state/model/proof/change.ts';
import { projectPaths } from '../context.ts';
import type { UserCheckout } from '../delivery/user-checkout.ts';
import {
  type GitStateBefore,
  gitStateBefore,
  gitStateOf,
  Revealed,
  type Start,
  workerEmail,
} from '../plumbing/attempt.ts';
import { baseWithCommits, baseWithEdits, withWipedPutBack } from '../plumbing/attribution.ts';
import { entryAt, isWithin } from '../plumbing/disk.ts';
import { abandonOperations, unfinishedOperation } from '../plumbing/operations.ts';
import type { Head } from '../plumbing/refs.ts';
import { editedSubmodules, readSubmodules, whyUncommittable } from '../plumbing/submodules.ts';
import { pathsOf } from '../plumbing/trees.ts';
import { findUnsaved, untilLaterThan } from '../plumbing/unsaved.ts';
import { undoReset } from '../plumbing/worker-reset.ts';
import { readTips, type UndoPlan, WorkerGitUndo } from './undo-worker-git.ts';

export interface Ending {
  /** False after a crash, when the user may have been at work here since. */
  attended: boolean;
  endedAt: Date | null;
}

export async function markInPlace(user: UserCheckout, start: Start, head: Head): Promise<void> {
  const { context } = user;
  const [tips, ignored, submodules, uncommitted] = await Promise.all([
    readTips(context, context.gitDir),
    user.files.ignored(start.files),
    readSubmodules(context.git),
    context.trees.differingPaths(head.tree, start.files),
  ]);
  const mid_operation = unfinishedOperation(context.gitDir) !== null;
  const permissions = user.files.permissionsOf(uncommitted);
  user.gitState.write(gitStateBefore({ start, ...tips, mid_operation, ignored, submodules, permissions }));
  user.index.backUp();
  await untilLaterThan(user.gitState.file);
}

/**
 * Saves the change first, then writes the files, the refs and the index, in that order. It can be repeated if
 * interrupted.
 */
export async function collectInPlace(
  user: UserCheckout,
  ref: string,
  start: Start,
  ending: Ending,
): Promise<Collected> {
  const { context } = user;
  const { trees, refs } = context;
  const before = gitStateOf(user.gitState, start);
  const undoing = new WorkerGitUndo(context, context.git, workerEmail(null));
  const [undo, known] = await Promise.all([
    undoing.plan(start, before, ending.attended),
    user.withoutIgnoredByProducts(start.base),
  ]);
  const headThen = undo.head.commit === start.head ? undo.head.tree : await refs.treeOf(start.head);
  const { now, revealed } = await snapshotAfterWorker(user, known, before, undo);

  // A private history has no uncommitted changes, and no git command of the worker's reaches it.
  const inRepository = !context.withoutGit;
  const files = await undoReset(context, undo.resetTarget, undo.head.tree, now);
  const commits = { base: inRepository ? headThen : undo.head.tree, tree: undo.head.tree };
  const committed = await baseWithCommits(trees, known, commits, files);
  const base = await baseWithLateEdits(user, { base: committed, tree: files }, start, before, ending.endedAt);
  const tree = inRepository ? await withWipedPutBack(trees, undo.head.tree, { base, tree: files }) : files;
  const outside = before && ending.attended ? await writtenOutside(user, now) : undefined;
  const change = { base, tree };

  const putBack = pathsOf(await trees.diff(now, tree));
  if (putBack.length > 0) await refs.save(ref, { base: start.tree, tree: now }, 'As the worker left it');
  await user.save(ref, change, undo.head, 'After an attempt', undo.keep);
  if (before) user.gitState.write({ ...before, put_back: [...new Set([...before.put_back, ...putBack])] });
  await user.files.checkoutTree(now, tree);
  user.files.restorePermissions(putBack, before?.permissions ?? {});
  // A rebase that the worker left half done makes no sense once HEAD is back.
  if (undo.movesHead && before?.mid_operation === false) abandonOperations(context.gitDir);
  await undoing.apply(undo);
  const indexNotes = before ? await restoreIndex(user, headThen, undo, ending.endedAt) : [];

  const named = (paths: string[]): string => listSome(projectPaths(context, paths));
  const notes = [...undo.notes, ...indexNotes];
  if (putBack.length > 0) notes.push(`Put back your changes that the worker wiped: ${named(putBack)}.`);
  if (revealed.length > 0) notes.push(`No longer ignored, but yours, so left out of the change: ${named(revealed)}.`);
  const submodules = before?.submodules ? await editedSubmodules(context.git, before.submodules) : [];
  const uncommittable = submodules.length > 0 ? whyUncommittable(submodules, 'still in your files') : undefined;
  return { change, edited: commits.base !== commits.tree, notes, uncommittable, outside };
}

async function writtenOutside({ context, files, gitState }: UserCheckout, now: string): Promise<Outside> {
  const untracked = (await files.outside(now)).filter((path) => !isWithin(path.replace(/\/$/, ''), context.ownPaths));
  const { files: ignored, packages } = await findUnsaved(context.top, untracked, gitState.file);
  const paths = [...ignored, ...packages].filter((path) => !isBuildOutput(path) && !isWithin(path, context.ownPaths));
  return { paths: projectPaths(context, paths), kept_in: null };
}

async function snapshotAfterWorker(
  user: UserCheckout,
  known: string,
  before: GitStateBefore | null,
  undo: UndoPlan,
): Promise<{ now: string; revealed: string[] }> {
  const hidden = new Set(user.ledger.read().hidden);
  const revealed = new Revealed(user.context.top, before);
  const skip = (path: string): boolean => hidden.has(path) || revealed.catches(path);
  const now = await user.files.snapshot(known, { also: [undo.head.tree], skip });
  user.ledger.update({ hidden: [...hidden, ...revealed.paths] });
  return { now, revealed: [...revealed.paths] };
}

/** Files written after the worker ended are the user's. */
async function baseWithLateEdits(
  user: UserCheckout,
  { base, tree }: Change,
  start: Start,
  before: GitStateBefore | null,
  endedAt: Date | null,
): Promise<string> {
  if (endedAt === null) return base;
  const { trees, top } = user.context;
  const ours = new Set(before?.put_back);
  const unsettled = await trees.differingPaths(base, tree);
  const isLate = (path: string): boolean => Math.floor(entryAt(top, path)?.mtimeMs ?? 0) > endedAt.getTime();
  const atEnd = await trees.take(
    tree,
    start.tree,
    ({ path }) => unsettled.has(path) && !ours.has(path) && isLate(path),
  );
  return (await baseWithEdits(trees, { base, tree: atEnd }, tree)).tree;
}

/** The index goes back to how it was, but for the paths that the user has committed since. */
async function restoreIndex(
  user: UserCheckout,
  headThen: string,
  undo: UndoPlan,
  endedAt: Date | null,
): Promise<string[]> {
  const { index, context } = user;
  const userWroteLast = endedAt !== null && index.writtenAfter(endedAt) && !undo.movesHead;
  try {
    if (index.hasBackup() && !userWroteLast && !context.withoutGit && !unfinishedOperation(context.gitDir)) {
      await index.restore();
      await index.set(await context.trees.diff(headThen, undo.head.tree));
    }
    index.dropBackup();
    return [];
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    return [`What the worker staged is still staged. ${error.message}`];
  }
}
