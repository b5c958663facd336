/** The two ends of an attempt in a worktree. Nobody else works there, so its base is always a commit's tree. */
import type { Change } from '../../../state/model/change.ts';
import { withChange } from '../in-place/attribution.ts';
import { readTips, undoReset, WorkerGitUndo } from '../in-place/undo-worker-git.ts';
import { gitStateOf, Revealed, type Start, workerEmail } from '../plumbing/attempt.ts';
import { privateRef } from '../plumbing/refs.ts';
import type { Slot } from './slot.ts';

export async function markWorktree(slot: Slot, change: Change, head: string): Promise<Start> {
  const started_at = new Date().toISOString();
  const { gitDir } = await slot.enter(head);
  const [files, tips] = await Promise.all([slot.secure(), readTips(slot.context, gitDir)]);
  const start = { slot: String(slot.number), started_at, ...change, files, head, branch: null };
  slot.gitState.write({
    start,
    ...tips,
    ignored: await slot.files.ignored(files),
    mid_operation: false,
    put_back: [],
  });
  return start;
}

export async function collectWorktree(
  slot: Slot,
  ref: string,
  start: Start,
): Promise<{ change: Change; notes: string[] }> {
  const { context } = slot;
  const before = slot.exists() ? gitStateOf(slot.gitState, start) : null;
  if (!before || !start.head) {
    const tree = (await context.refs.tip(privateRef(ref)))?.tree ?? start.tree;
    return { change: { base: start.base, tree }, notes: ['The worktree is gone. The change is as it was last saved.'] };
  }

  const { git } = await slot.enter(start.head);
  const undoing = new WorkerGitUndo(context, git, workerEmail(slot.number));
  const revealed = new Revealed(slot.top, before);
  const [undo, now] = await Promise.all([
    undoing.plan(start, before, false),
    slot.snapshot(start.base, revealed.catches),
  ]);
  slot.hide([...revealed.paths]);
  const files = await undoReset(context, undo, now);
  const change = { base: start.base, tree: await withoutLeftovers(slot, start, files) };
  await context.refs.save(ref, change, 'After an attempt', undo.keep);
  await slot.files.checkoutTree(now, files);
  slot.markSaved(files);
  if (undo.movesHead) {
    await slot.standOn({ commit: start.head, tree: undo.head.tree });
  }
  await undoing.apply({ ...undo, found: undo.head });
  await slot.provide(start.base);
  return { change, notes: undo.notes };
}

/** Takes out what checks had left before the worker started, but for files that the worker then changed. */
export async function withoutLeftovers(slot: Slot, start: Start, files: string): Promise<string> {
  return (await withChange(slot.context.trees, { base: start.files, tree: start.tree }, files)).tree;
}
