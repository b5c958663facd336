/** Reverts and checkpoints. Both add commits; neither rewrites one. */
import type { Committed } from '../../../machine/ports.ts';
import { failed, invalid } from '../../../state/model/common/errors.ts';
import { type Context, projectPaths } from '../context.ts';
import { type Moved, moveCheckout } from '../delivery/move-checkout.ts';
import type { RunBranch } from '../delivery/run-branch.ts';
import type { UserCheckout } from '../delivery/user-checkout.ts';
import type { Waiting } from '../delivery/waiting.ts';
import { writeCommit } from '../plumbing/commit.ts';
import { isWithin } from '../plumbing/disk.ts';
import { mergeTrees } from '../plumbing/git-merge.ts';
import { requireNoOperation } from '../plumbing/operations.ts';
import { DISPLACED_REF, type Head, type Tip } from '../plumbing/refs.ts';
import { isIgnoreFile } from '../plumbing/untracked.ts';

export type Reverted = Extract<Committed, { kind: 'committed' | 'conflict' }>;

export interface SavedCheckpoint {
  head: string | null;
  /** The files, uncommitted changes included. */
  tree: string;
}

export class GoingBack {
  private readonly context: Context;

  constructor(private readonly user: UserCheckout) {
    this.context = user.context;
  }

  async revert(revision: string, message: string, branch: RunBranch | null): Promise<Reverted> {
    const { refs, trees } = this.context;
    const [target, head, state] = await Promise.all([refs.tip(revision), refs.head(), branch?.read('head')]);
    const tip = state?.waiting ? state.found : null;
    const onHead = target !== null && (await refs.isAncestor(target.commit, head.commit));
    const onBranch = target !== null && tip !== null && (await refs.isAncestor(target.commit, tip.commit));
    const line = onHead ? head : onBranch && tip;
    if (!target || !line)
      throw invalid(`The commit ${revision} is not in this branch's history. Switch to a branch that has it.`);

    const before = await refs.treeOf(`${target.commit}^`);
    const { tree, conflicts } = await mergeTrees(trees, { base: target.tree, ours: line.tree, theirs: before });
    if (conflicts.length > 0) return this.conflict(conflicts);
    if (tree === line.tree) return { kind: 'committed', commit: null };
    const reverted = await writeCommit(this.context, tree, [line.commit], message);

    // The revert also goes into work that is waiting on the run's branch, or landing would undo a task that was redone
    // there.
    const waiting = branch && onBranch && state?.waiting;
    const forBranch =
      waiting && onHead ? await branch.combine(diverged(waiting), { ...head, ...reverted }) : { tip: reverted };
    if ('conflicts' in forBranch) return this.conflict(forBranch.conflicts);
    const moved = onHead ? await this.moveHead(head, reverted) : null;
    if (moved && !moved.done) return this.conflict(moved.conflicts);
    if (waiting && !(await branch.advance(tip, forBranch.tip, onHead ? reverted.commit : null)))
      throw failed(`${branch.name} moved at the same moment. Pause the run, then revert again.`);
    return { kind: 'committed', commit: reverted.commit };
  }

  async saveCheckpoint(ref: string): Promise<SavedCheckpoint> {
    const { head, now } = await this.present();
    const keep = head.commit === null ? [] : [head.commit];
    await this.context.refs.save(ref, { base: head.tree, tree: now }, 'Checkpoint', keep);
    return { head: head.commit, tree: now };
  }

  async restoreCheckpoint(saved: SavedCheckpoint, message: string): Promise<{ commit: string | null }> {
    const { refs, trees, git, gitDir, ownPaths } = this.context;
    requireNoOperation(gitDir);
    await this.user.index.untilFree();
    const then = saved.head === null ? { tree: trees.empty } : await refs.tip(saved.head);
    if (!then || (await git.ask(['cat-file', '-e', saved.tree])) === null) {
      throw failed('This repository no longer has the files of that checkpoint. Choose another: cloop checkpoint list');
    }

    const { head, now } = await this.present([saved.tree]);
    const tree = await trees.take(head.tree, then.tree, ({ path }) => !isWithin(path, ownPaths));
    const made = tree === head.tree ? null : await writeCommit(this.context, tree, [head.commit], message);
    await refs.save(DISPLACED_REF, { base: await this.stagedTree(head), tree: now }, 'Before restoring a checkpoint');
    if (made && !(await refs.move('HEAD', head.commit, made.commit, 'restore a checkpoint'))) {
      throw failed('HEAD moved at the same moment, so nothing was restored. Run the command again.');
    }
    await this.restoreFiles(head, now, saved.tree);
    await this.unstageAll(tree);
    return { commit: made?.commit ?? null };
  }

  private async present(also: readonly string[] = []): Promise<{ head: Head; now: string }> {
    const head = await this.context.refs.head();
    const now = await this.user.snapshot(head.tree, also);
    return { head: await this.user.recordEdits(head, now), now };
  }

  /** An untracked file is deleted only if the checkpoint's own `.gitignore` would have let it be saved. */
  private async restoreFiles(head: Head, now: string, tree: string): Promise<void> {
    const { trees } = this.context;
    const tracked = this.context.withoutGit ? new Map() : await trees.entries(head.tree);
    const isSpared = (path: string): boolean => !tracked.has(path) && !isIgnoreFile(path);
    await this.user.files.checkoutTree(
      now,
      await trees.take(now, tree, ({ path, to }) => to !== null || !isSpared(path)),
    );

    const [visible, replaced] = await Promise.all([this.user.snapshot(tree), trees.differingPaths(now, tree)]);
    await this.user.files.checkoutTree(visible, await trees.take(visible, tree, ({ path }) => replaced.has(path)));
  }

  private async stagedTree(head: Head): Promise<string> {
    return this.context.withoutGit
      ? head.tree
      : this.context.trees.edit(head.tree, await this.user.index.staged(head.tree));
  }

  private async unstageAll(tree: string): Promise<void> {
    if (this.context.withoutGit) return;
    const staged = await this.user.index.staged(tree);
    const theirs = staged.filter(({ path }) => !isWithin(path, this.context.ownPaths));
    await this.user.index.set(theirs.map(({ path, from }) => ({ path, to: from })));
  }

  private moveHead(head: Head, target: Tip): Promise<Moved> {
    requireNoOperation(this.context.gitDir);
    return this.context.queue(() => moveCheckout(this.user, { head, target, reason: 'revert' }));
  }

  private conflict(paths: readonly string[]): Reverted {
    return { kind: 'conflict', files: projectPaths(this.context, paths) };
  }
}

/** The same work, once the user's branch has one more commit. */
function diverged(waiting: Waiting): Waiting {
  return waiting.relation === 'ahead' ? { ...waiting, relation: 'diverged' } : waiting;
}
