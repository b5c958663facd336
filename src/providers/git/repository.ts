import { existsSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout, Committed, Followed, Merged, Repository, Survey, TreeEdit } from '../../machine/ports.ts';
import type { Change, FileChange } from '../../state/model/change.ts';
import type { Config } from '../../state/model/config.ts';
import { failed, invalid } from '../../state/model/errors.ts';
import type { Mark } from '../../state/model/progress.ts';
import { type Context, projectPaths } from './context.ts';
import { Landing } from './delivery/branch-delivery.ts';
import { RunBranches } from './delivery/run-branch.ts';
import { UserCheckout } from './delivery/user-checkout.ts';
import { GoingBack, type SavedCheckpoint } from './history/going-back.ts';
import * as reading from './history/reading.ts';
import { collectInPlace } from './in-place/attempt.ts';
import { differing } from './in-place/attribution.ts';
import { InPlace } from './in-place/checkout.ts';
import { Revealed, readMark } from './plumbing/attempt.ts';
import { removeLocksUnder, removeStaleTempDirs } from './plumbing/disk.ts';
import { collectWorktree, withoutLeftovers } from './worktree/attempt.ts';
import { Worktree } from './worktree/checkout.ts';
import { existingSlots, Slot } from './worktree/slot.ts';

export class GitRepository implements Repository<Checkout> {
  private readonly user: UserCheckout;
  private readonly checkout: InPlace;
  private readonly branches: RunBranches;
  private readonly landing: Landing;
  private readonly goingBack: GoingBack;
  private readonly slots = new Map<number, Slot>();

  constructor(
    private readonly context: Context,
    private readonly config: Config['worktree'],
  ) {
    this.user = new UserCheckout(context);
    this.checkout = new InPlace(this.user);
    this.branches = new RunBranches(context);
    this.landing = new Landing(this.user, this.branches);
    this.goingBack = new GoingBack(this.user, this.branches);
  }

  /** Writes no index, so it is safe beside a running host. */
  async survey(): Promise<Survey> {
    const { context, user } = this;
    if (context.private) return { private: true, uncommitted: [] };
    const { tree } = await context.refs.head();
    const deltas = await context.trees.diff(tree, await user.files.readOnlySnapshot(tree));
    return { private: false, uncommitted: projectPaths(context, await user.ownWork(deltas)) };
  }

  inPlace(): Checkout {
    return this.checkout;
  }

  worktree(slot: number, branch: string): Checkout {
    if (!this.context.private) return new Worktree(this.slot(slot), this.branches, branch);
    throw failed(
      `Worktrees need a git repository, and ${this.context.top} is none. Run "git init" there and commit its files, or run with -j 1.`,
    );
  }

  follow(branch: string): Promise<Followed> {
    return this.landing.follow(branch);
  }

  /** Fast-forwards HEAD to the branch, or merges the two. If it cannot, it throws and nothing has changed. */
  land(branch: string): Promise<{ commits: number; merged: boolean }> {
    return this.landing.land(branch);
  }

  /** Null if there is no such revision. */
  async isInHead(revision: string): Promise<boolean | null> {
    const { refs } = this.context;
    const [tip, head] = await Promise.all([refs.tip(revision), refs.head()]);
    return tip && refs.isAncestor(tip.commit, head.commit);
  }

  /** Deletes the run's branch if HEAD has all of it. */
  release(branch: string): Promise<void> {
    return this.landing.release(branch);
  }

  async worktrees(): Promise<{ dir: string }[]> {
    return this.existingSlots().map(({ dir }) => ({ dir }));
  }

  /** Returns the refs under which unsaved work was saved first. */
  async removeWorktrees(): Promise<string[]> {
    const refs: string[] = [];
    for (const slot of this.existingSlots()) if (await slot.remove()) refs.push(slot.rescueRef);
    return refs;
  }

  shelve(ref: string, change: Change): Promise<{ files: string[]; kept: string[] }> {
    return this.checkout.shelve(ref, change);
  }

  unshelve(ref: string, change: Change): Promise<Merged> {
    return this.checkout.unshelve(ref, change);
  }

  async recover(): Promise<void> {
    const { commonDir, gitDir, trees } = this.context;
    const slots = this.existingSlots();
    const ours = [join(commonDir, 'refs', 'cloop'), join(commonDir, 'refs', 'heads', 'cloop'), this.user.stateDir];
    for (const dir of [...ours, ...slots.map(({ stateDir }) => stateDir)]) removeLocksUnder(dir);
    if (this.context.private)
      for (const name of ['HEAD.lock', 'refs/heads/main.lock']) rmSync(join(commonDir, name), { force: true });
    this.user.index.removeOurLock();
    for (const dir of [trees.tempDir, gitDir]) removeStaleTempDirs(dir);
    for (const { swap } of [this.checkout, ...slots]) await swap.undo();
  }

  async salvage(ref: string, mark: Mark, endedAt: Date | null): Promise<{ change: Change; notes: string[] }> {
    const start = readMark(mark);
    if (start.slot !== null) return collectWorktree(this.slot(Number(start.slot)), ref, start);
    return collectInPlace(this.user, ref, start, { attended: false, endedAt });
  }

  async findCommit(trailer: string, branch: string | null): Promise<string | null> {
    const { refs, trees } = this.context;
    const [head, tip] = await Promise.all([refs.head(), branch ? this.branches.find(branch) : null]);
    const commit = await refs.findLine(trailer, [head.commit, tip?.commit ?? null]);
    if (commit === null || !(await refs.isAncestor(commit, head.commit))) return commit;
    const [before, after] = await Promise.all([refs.treeOf(`${commit}^`), refs.treeOf(commit)]);
    await this.user.index.carry(before, after, await differing(trees, after, head.tree));
    return commit;
  }

  /** The files at `dir` right now, against `base`. It changes no index, ref or file, so a worker may be running. */
  async peek(dir: string, base: string): Promise<Change> {
    const real = existsSync(dir) ? realpathSync(dir) : dir;
    const slot = this.existingSlots().find((candidate) => candidate.dir === real || candidate.top === real);
    if (!slot && real !== this.checkout.dir) throw invalid(`${dir} is neither the project nor one of its worktrees.`);
    const { files, gitState } = slot ?? this.user;
    const before = gitState.read();
    const revealed = new Revealed(files.top, before);
    const isHidden = (slot ?? this.user).isHidden();
    const now = await files.readOnlySnapshot(base, { skip: (path) => isHidden(path) || revealed.catches(path) });
    return { base, tree: slot && before?.start.base === base ? await withoutLeftovers(slot, before.start, now) : now };
  }

  /** A commit that undoes `commit`: on HEAD, or on the run's branch if only that has it. No hook runs. */
  revert(commit: string, message: string, branch: string | null): Promise<Committed> {
    return this.goingBack.revert(commit, message, branch);
  }

  saveCheckpoint(ref: string): Promise<SavedCheckpoint> {
    return this.goingBack.saveCheckpoint(ref);
  }

  /** `commit` is null if HEAD already had the tree that it had then. */
  restoreCheckpoint(saved: SavedCheckpoint, message: string): Promise<{ commit: string | null }> {
    return this.goingBack.restoreCheckpoint(saved, message);
  }

  changedFiles(change: Change): Promise<FileChange[]> {
    return reading.changedFiles(this.context, change);
  }

  diff(change: Change, paths?: readonly string[]): Promise<string> {
    return reading.diff(this.context, change, paths);
  }

  readFile(tree: string, path: string): Promise<string | null> {
    return reading.readTreeFile(this.context, tree, path);
  }

  editTree(tree: string, edits: readonly TreeEdit[]): Promise<string> {
    return reading.editTree(this.context, tree, edits);
  }

  listTree(tree: string): Promise<string[]> {
    return reading.listTree(this.context, tree);
  }

  listFiles(): Promise<string[]> {
    return reading.listFiles(this.context);
  }

  readWorkingFile(path: string): Promise<string | null> {
    return reading.readWorkingFile(this.context, path);
  }

  private slot(number: number): Slot {
    const slot = this.slots.get(number) ?? new Slot(this.context, number, this.config);
    this.slots.set(number, slot);
    return slot;
  }

  private existingSlots(): Slot[] {
    return existingSlots(this.context).map((number) => this.slot(number));
  }
}
