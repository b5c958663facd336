/** Reverts and checkpoints. Both add commits; neither rewrites one. */
import type { Committed } from '../../../machine/ports.ts';
import { failed, invalid } from '../../../state/model/errors.ts';
import { type Context, projectPaths } from '../context.ts';
import { mergeCommits, moveCheckout } from '../delivery/branch-delivery.ts';
import type { RunBranches } from '../delivery/run-branch.ts';
import type { UserCheckout } from '../delivery/user-checkout.ts';
import { differing, withChange } from '../in-place/attribution.ts';
import { writeCommit } from '../plumbing/commit.ts';
import { isWithin } from '../plumbing/disk.ts';
import { requireNoOperation } from '../plumbing/operations.ts';
import { DISPLACED_REF, type Head, type Tip } from '../plumbing/refs.ts';
import { isIgnoreFile } from '../plumbing/untracked.ts';

export interface SavedCheckpoint {
  head: string | null;
  /** The files, uncommitted changes included. */
  tree: string;
}

export class GoingBack {
  private readonly context: Context;

  constructor(
    private readonly user: UserCheckout,
    private readonly branches: RunBranches,
  ) {
    this.context = user.context;
  }

  async revert(revision: string, message: string, branch: string | null): Promise<Committed> {
    const { refs, trees } = this.context;
    const [target, head, tip] = await Promise.all([
      refs.tip(revision),
      refs.head(),
      branch ? this.branches.find(branch) : null,
    ]);
    const onHead = target !== null && (await refs.isAncestor(target.commit, head.commit));
    const onBranch = target !== null && tip !== null && (await refs.isAncestor(target.commit, tip.commit));
    const line = onHead ? head : onBranch && tip;
    if (!target || !line)
      throw invalid(`The commit ${revision} is not in this branch's history. Switch to a branch that has it.`);

    const undoing = { base: target.tree, tree: await refs.treeOf(`${target.commit}^`) };
    const { tree, conflicts } = await withChange(trees, undoing, line.tree);
    if (conflicts.length > 0) return this.conflict(conflicts);
    if (tree === line.tree) return { kind: 'committed', commit: null };
    const reverted = await writeCommit(this.context, tree, [line.commit], message);

    // Work still waiting on the run's branch takes the revert in too, or landing would undo a task done again there.
    const waiting = branch && tip && onBranch && !(await this.branches.isBehind(tip, head)) ? { branch, tip } : null;
    const forBranch = waiting && onHead ? await this.mergeInto(waiting.tip, reverted) : reverted;
    if (Array.isArray(forBranch)) return this.conflict(forBranch);
    const blocked = onHead ? await this.moveHead(head, reverted) : [];
    if (blocked.length > 0) return this.conflict(blocked);
    if (waiting && !(await this.branches.advance(waiting.branch, waiting.tip.commit, forBranch.commit))) {
      throw failed(`${waiting.branch} moved at the same moment. Pause the run, then revert again.`);
    }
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

  /** An untracked file goes only if the checkpoint's own `.gitignore` would have let it be saved. */
  private async restoreFiles(head: Head, now: string, tree: string): Promise<void> {
    const { trees } = this.context;
    const tracked = this.context.private ? new Map() : await trees.entries(head.tree);
    const isSpared = (path: string): boolean => !tracked.has(path) && !isIgnoreFile(path);
    await this.user.files.checkoutTree(
      now,
      await trees.take(now, tree, ({ path, to }) => to !== null || !isSpared(path)),
    );

    const [visible, replaced] = await Promise.all([this.user.snapshot(tree), differing(trees, now, tree)]);
    await this.user.files.checkoutTree(visible, await trees.take(visible, tree, ({ path }) => replaced.has(path)));
  }

  private async stagedTree(head: Head): Promise<string> {
    return this.context.private
      ? head.tree
      : this.context.trees.edit(head.tree, await this.user.index.staged(head.tree));
  }

  private async unstageAll(tree: string): Promise<void> {
    if (this.context.private) return;
    const staged = await this.user.index.staged(tree);
    const theirs = staged.filter(({ path }) => !isWithin(path, this.context.ownPaths));
    await this.user.index.set(theirs.map(({ path, from }) => ({ path, to: from })));
  }

  private moveHead(head: Head, target: Tip): Promise<string[]> {
    requireNoOperation(this.context.gitDir);
    return this.context.queue.run(async () => {
      await this.user.index.untilFree();
      const now = await this.user.files.snapshotWhere(head.tree, target.tree);
      return moveCheckout(this.user, { head, target, now, reason: 'revert' });
    });
  }

  /** The merge commit, or else the files that conflict. */
  private async mergeInto(tip: Tip, reverted: Tip): Promise<Tip | string[]> {
    const { tree, conflicts } = await mergeCommits(this.context, tip, reverted);
    return conflicts.length > 0
      ? conflicts
      : writeCommit(this.context, tree, [tip.commit, reverted.commit], 'Merge a revert');
  }

  private conflict(paths: readonly string[]): Committed {
    return { kind: 'conflict', files: projectPaths(this.context, paths) };
  }
}
