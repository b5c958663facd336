/** The only writes to the user's checkout outside a run in place. The user may be at work there at the same time. */

import { failed } from '../../../state/model/common/errors.ts';
import type { Change } from '../../../state/model/proof/change.ts';
import { stampOf } from '../plumbing/disk.ts';
import { mergeTrees } from '../plumbing/git-merge.ts';
import { DISPLACED_REF, type Head, type RefMove, type Tip } from '../plumbing/refs.ts';
import type { UserCheckout } from './user-checkout.ts';

const TRIES = 5;

class SavedMeanwhile extends Error {}

export interface Moved {
  /** The files in which the user's uncommitted changes are in the way. */
  conflicts: string[];
  /** False if the conflicts stopped it, in which case nothing was touched. */
  done: boolean;
}

export interface MoveOptions {
  /** Go ahead in spite of conflicts, and mark them in the files. */
  markers?: boolean;
}

/** Merges a change into the user's files. Repeating it changes nothing. */
export async function moveFiles(user: UserCheckout, change: Change, options: MoveOptions = {}): Promise<Moved> {
  for (let tries = 0; tries < TRIES; tries++) {
    try {
      return await tryToMoveFiles(user, change, options);
    } catch (error) {
      if (!(error instanceof SavedMeanwhile)) throw error;
    }
  }
  throw failed('Something keeps writing to the files that the work changes. Stop it, then run the command again.');
}

async function tryToMoveFiles(user: UserCheckout, change: Change, { markers }: MoveOptions): Promise<Moved> {
  const { files, context } = user;
  const { trees, refs, top } = context;
  const paths = [...(await trees.differingPaths(change.base, change.tree))];
  const stamps = (): string => paths.map((path) => stampOf(top, path)).join();
  const seen = stamps();

  // A file that is missing may have been renamed, and only a look at all the files would find it.
  const partly = await files.snapshotWhere(change.base, change.tree);
  const misses = (await trees.diff(change.base, partly)).some(({ to }) => !to);
  const now = misses ? (await user.lightSnapshot(partly)).tree : partly;
  const merged = await mergeTrees(trees, { base: change.base, ours: now, theirs: change.tree }, { markers });
  const conflicts = [...merged.conflicts, ...(await files.obstacles(now, merged.tree))];
  if (conflicts.length > 0 && !markers) return { conflicts, done: false };

  if (conflicts.length > 0) await refs.save(DISPLACED_REF, { base: change.base, tree: now }, 'Before landing');
  await files.checkoutTree(now, merged.tree, () => {
    if (stamps() !== seen) throw new SavedMeanwhile();
  });
  return { conflicts: merged.conflicts, done: true };
}

export interface CheckoutMove extends MoveOptions {
  head: Head;
  target: Tip;
  reason: string;
  /** Other refs, to move in the same step as HEAD. */
  also?: readonly RefMove[];
}

/**
 * Moves the user's files, index and HEAD to `target`, and keeps their staged and unstaged changes as such. The files go
 * first, so after a crash the move can simply be made again.
 */
export async function moveCheckout(user: UserCheckout, move: CheckoutMove): Promise<Moved> {
  const { index, context } = user;
  const { head, target, reason, markers, also = [] } = move;
  await index.untilFree();
  const staged = await index.conflictsWith(head.tree, target.tree);
  if (staged.length > 0 && !markers) return { conflicts: staged, done: false };
  const moved = await moveFiles(user, { base: head.tree, tree: target.tree }, { markers });
  if (!moved.done) return moved;

  try {
    if (await index.moveWithHead(head, target, also, reason)) return moved;
    throw failed('You moved HEAD at the same moment, so cloop left it alone.');
  } catch (error) {
    // The user may have just committed some of the new files. Those stay.
    const taken = await context.trees.differingPaths(head.tree, (await context.refs.head()).tree);
    const back = await context.trees.take(target.tree, head.tree, ({ path }) => !taken.has(path));
    await moveFiles(user, { base: target.tree, tree: back });
    throw error;
  }
}
