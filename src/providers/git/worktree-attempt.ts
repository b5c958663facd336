/** The two ends of an attempt in a worktree. Nobody else works there, so its base is always a commit's tree. */
import type { Change } from '../../state/model/change.ts';
import { Revealed, type Start, surroundingsOf, workerEmail } from './attempt.ts';
import { withChange } from './attribution.ts';
import { Folding, readTips, undoFooting } from './fold.ts';
import { privateRef } from './refs.ts';
import type { Slot } from './slot.ts';

export async function markWorktree(slot: Slot, change: Change, head: string): Promise<Start> {
  const started_at = new Date().toISOString();
  const { gitDir } = await slot.enter(head);
  const [files, tips] = await Promise.all([slot.secure(), readTips(slot.context, gitDir)]);
  const start = { slot: String(slot.number), started_at, ...change, files, head, branch: null };
  slot.surroundings.write({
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
  const before = slot.exists() ? surroundingsOf(slot.surroundings, start) : null;
  if (!before || !start.head) {
    const tree = (await context.refs.tip(privateRef(ref)))?.tree ?? start.tree;
    return { change: { base: start.base, tree }, notes: ['The worktree is gone. The change is as it was last saved.'] };
  }

  const { git } = await slot.enter(start.head);
  const folding = new Folding(context, git, workerEmail(slot.number));
  const revealed = new Revealed(slot.top, before);
  const [fold, now] = await Promise.all([
    folding.plan(start, before, false),
    slot.snapshot(start.base, revealed.catches),
  ]);
  slot.hide([...revealed.paths]);
  const files = await undoFooting(context, fold, now);
  const change = { base: start.base, tree: await withoutLeftovers(slot, start, files) };
  await context.refs.save(ref, change, 'After an attempt', fold.keep);
  await slot.files.turn(now, files);
  slot.markSaved(files);
  if (fold.movesHead) {
    await slot.standOn({ commit: start.head, tree: fold.head.tree });
  }
  await folding.apply({ ...fold, found: fold.head });
  await slot.provide(start.base);
  return { change, notes: fold.notes };
}

/** Takes out what checks had left before the worker started, but for files that the worker then changed. */
export async function withoutLeftovers(slot: Slot, start: Start, files: string): Promise<string> {
  return (await withChange(slot.context.trees, { base: start.files, tree: start.tree }, files)).tree;
}
