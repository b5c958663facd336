import type { Committed } from '../../../machine/ports.ts';
import { failed } from '../../../state/model/common/errors.ts';
import { type Change, isEmpty } from '../../../state/model/proof/change.ts';
import { projectPaths } from '../context.ts';
import type { UserCheckout } from '../delivery/user-checkout.ts';
import { withoutUsersChanges } from '../plumbing/attribution.ts';
import { withoutSweptIn } from '../plumbing/commit.ts';
import { commitWithHooks, type HookedCommit } from '../plumbing/hooks.ts';
import { requireNoOperation } from '../plumbing/operations.ts';
import type { Head, Tip } from '../plumbing/refs.ts';

const TRIES = 5;

type Details = Pick<HookedCommit, 'exec' | 'swap' | 'message' | 'pane' | 'signal'>;

/** Commits the change, and nothing else that is in the user's files, on whatever HEAD is by now. */
export async function commitInPlace(user: UserCheckout, change: Change, details: Details): Promise<Committed> {
  const { context } = user;
  if (context.withoutGit) return commitPrivately(user, change, details.message);

  for (let tries = 0; tries < TRIES; tries++) {
    const [head, now] = await Promise.all([context.refs.head(), user.snapshot(change.tree)]);
    await user.noteByProducts(change.tree, now, head);
    if (isEmpty(change)) return { kind: 'committed', commit: null };
    requireNoOperation(context.gitDir);
    const adopted = await adoptByProducts(user, change, head);
    const { tree, conflicts } = await withoutUsersChanges(context.trees, adopted, head.tree);
    if (conflicts.length > 0) return { kind: 'conflict', files: projectPaths(context, conflicts) };
    if (tree === head.tree) return { kind: 'committed', commit: null };

    await user.index.untilFree();
    const request = { ...details, git: context.git, files: user.files, change, head, tree };
    const outcome = await commitWithHooks(context, request);
    if (outcome.kind === 'overtaken') continue;
    if (outcome.kind !== 'made') return outcome;
    const made = await withoutUncommitted(user, outcome, request, now);
    await user.index.carry(head.tree, made.tree);
    return { kind: 'committed', commit: made.commit };
  }
  throw failed('HEAD kept moving while cloop tried to commit. Stop whatever else is committing, then run cloop again.');
}

async function commitPrivately(user: UserCheckout, change: Change, message: string): Promise<Committed> {
  if (isEmpty(change)) return { kind: 'committed', commit: null };
  const head = await user.recordEdits(await user.context.refs.head(), change.base);
  const { commit } = await user.commitPrivately(head, change.tree, `${message.trim()}\n`);
  return { kind: 'committed', commit };
}

/** A by-product that the worker changed is the task's new file, not an edit of something that HEAD lacks. */
async function adoptByProducts(user: UserCheckout, change: Change, head: Head): Promise<Change> {
  const { trees } = user.context;
  const byProducts = new Set(user.ledger.read().by_products);
  if (byProducts.size === 0) return change;
  const changed = await trees.differingPaths(change.base, change.tree);
  const base = await trees.take(change.base, head.tree, ({ path }) => byProducts.has(path) && changed.has(path));
  return { base, tree: change.tree };
}

/** Removes from the commit on HEAD any of the user's uncommitted changes that a hook staged. */
async function withoutUncommitted(user: UserCheckout, made: Tip, asked: HookedCommit, now: string): Promise<Tip> {
  const { context } = user;
  if (made.tree === asked.tree) return made;
  const theirs = new Set([...(await context.trees.differingPaths(asked.tree, now)), ...user.ledger.read().hidden]);
  const cleaned = await withoutSweptIn(context, made, { parent: asked.head.commit, tree: asked.tree }, (path) =>
    theirs.has(path),
  );
  if (cleaned === made) return made;
  return (await context.refs.move('HEAD', made.commit, cleaned.commit, 'leave out uncommitted changes'))
    ? cleaned
    : made;
}
