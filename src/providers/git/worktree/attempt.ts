/** The start and the end of an attempt in a workspace. Nobody else works there, so every change is the worker's. */
import type { Collected } from '../../../machine/ports.ts';
import { listSome } from '../../../state/model/common/text.ts';
import type { Change } from '../../../state/model/proof/change.ts';
import { projectPaths } from '../context.ts';
import { WorkerGitUndo } from '../in-place/undo-worker-git.ts';
import {
  type GitStateBefore,
  gitStateBefore,
  gitStateOf,
  Revealed,
  type Start,
  workerEmail,
} from '../plumbing/attempt.ts';
import { withChange, withWipedPutBack } from '../plumbing/attribution.ts';
import { newRescueDir, setAside } from '../plumbing/disk.ts';
import { type Head, privateRef } from '../plumbing/refs.ts';
import { editedSubmodules, readSubmodules, whyUncommittable } from '../plumbing/submodules.ts';
import { untilLaterThan } from '../plumbing/unsaved.ts';
import { readReflog, resetTargetIn, undoReset } from '../plumbing/worker-reset.ts';
import { agentWorktrees, nestedGitDirs } from './only-copies.ts';
import type { Slot } from './slot.ts';
import { rescueSubmodules } from './submodules.ts';
import { undoUnsaved } from './undo-unsaved.ts';

export async function markWorktree(slot: Slot, change: Change, { commit, branch }: Head): Promise<Start> {
  const started_at = new Date().toISOString();
  const files = await slot.secure();
  const start = { slot: String(slot.number), started_at, ...change, files, head: commit, branch };
  const [ignored, submodules] = await Promise.all([slot.files.ignored(files), readSubmodules(slot.git)]);
  slot.gitState.write(gitStateBefore({ start, ignored, submodules }));
  await untilLaterThan(slot.gitState.file);
  return start;
}

export async function collectWorktree(slot: Slot, ref: string, start: Start): Promise<Collected> {
  const { context } = slot;
  const { trees, refs } = context;
  const before = slot.exists() ? gitStateOf(slot.gitState, start) : null;
  if (!before) {
    const tree = (await refs.tip(privateRef(ref)))?.tree ?? start.tree;
    return {
      change: { base: start.base, tree },
      notes: ['The workspace is gone. The change is as it was last saved.'],
    };
  }

  slot.unhideWrittenSince(Date.parse(start.started_at));
  const revealed = new Revealed(slot.top, before);
  const { keep, resetTarget } = await readWorkerGit(slot, start, before);
  const [now, headTree, submodules] = await Promise.all([
    slot.snapshot(start.base, revealed.catches),
    refs.treeOf(start.head),
    before.submodules ? editedSubmodules(slot.git, before.submodules) : [],
  ]);
  slot.hide([...revealed.paths]);
  const withoutReset = await undoReset(context, resetTarget, headTree, now);
  const whole = await withWipedPutBack(trees, headTree, { base: start.base, tree: withoutReset });
  const files = await trees.take(whole, start.files, ({ path }) =>
    submodules.some((each) => `${each}/`.startsWith(`${path}/`)),
  );
  const change = { base: start.base, tree: await withoutLeftovers(slot, start, files) };
  if (files !== now) await refs.save(ref, { base: start.tree, tree: now }, 'As the worker left it');
  await refs.save(ref, change, 'After an attempt', keep);

  const rescueDir = newRescueDir(context.home);
  const strays = [...agentWorktrees(slot.top), ...nestedGitDirs(slot.top, await trees.diff(start.base, files))];
  for (const path of strays) setAside(slot.top, path, rescueDir);
  await rescueSubmodules(slot.git, submodules, rescueDir);
  await slot.files.checkoutTree(now, files);
  slot.markSaved(files);
  const outside = await undoUnsaved(slot, files, rescueDir);

  const named = (paths: readonly string[]): string => listSome(projectPaths(context, paths));
  const notes = [
    keep.length > 0 && "The worker made commits of its own. Its edits count as the task's change.",
    strays.length > 0 && `Left out of the change, and moved to ${rescueDir}: ${named(strays)}.`,
  ].filter((note) => note !== false);
  if (submodules.length === 0) return { change, notes, outside };
  return {
    change,
    notes,
    outside,
    uncommittable: whyUncommittable(projectPaths(context, submodules), `kept in ${rescueDir}`),
  };
}

/** The worker's commits, copied into the user's repository, and the commit that it reset to, if any. */
async function readWorkerGit(
  slot: Slot,
  start: Start,
  before: GitStateBefore,
): Promise<{ keep: string[]; resetTarget: string | null }> {
  const worker = workerEmail(slot.number);
  const keep = await slot.adoptCommits();
  const shared = Object.keys(before.tips).length > 0 && slot.registration.shown();
  if (!shared)
    return { keep, resetTarget: slot.isDisturbed() ? resetTargetIn(await readReflog(slot.git, 'HEAD'), worker) : null };

  // Format 1 left this attempt in an ordinary worktree, so its worker's branches and stashes are among the user's.
  const undoing = new WorkerGitUndo(slot.context, slot.git.movedTo(slot.top, shared), worker);
  const undo = await undoing.plan(start, before, false);
  await slot.context.refs.save(slot.rescueRef, { base: start.tree, tree: start.tree }, "A worker's commits", undo.keep);
  await undoing.apply(undo);
  return undo;
}

/** Removes what checks had left before the worker started, except for files that the worker then changed. */
export async function withoutLeftovers(slot: Slot, start: Start, files: string): Promise<string> {
  return (await withChange(slot.context.trees, { base: start.files, tree: start.tree }, files)).tree;
}
