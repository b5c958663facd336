import { join } from 'node:path';
import type { Checkout, Collected, Committed, EarlierWork, Merged, Opened, Stacking } from '../../../machine/ports.ts';
import { CloopError, LostBox } from '../../../state/model/common/errors.ts';
import type { Env } from '../../../state/model/common/values.ts';
import type { Verdict } from '../../../state/model/plan/check.ts';
import { type Change, isEmpty } from '../../../state/model/proof/change.ts';
import type { Mark } from '../../../state/model/run/saved-work.ts';
import { type Inventory, inventoryFor } from '../../dependencies/inventory.ts';
import { type Context, projectPaths } from '../context.ts';
import type { Line, LineTip } from '../delivery/line.ts';
import { readMark, workerIdentity } from '../plumbing/attempt.ts';
import { withoutUsersChanges } from '../plumbing/attribution.ts';
import { newRescueDir } from '../plumbing/disk.ts';
import { mergeTrees } from '../plumbing/git-merge.ts';
import { pathsOf } from '../plumbing/trees.ts';
import { collectWorktree, markWorktree } from './attempt.ts';
import { Committer } from './commit.ts';
import type { Slot } from './slot.ts';
import type { UsersChanges } from './users-changes.ts';

export interface RunStart {
  line: Line;
  /** False for a run without commits, whose private commits are not reported as the tasks' own. */
  recordsCommits: boolean;
  /** The workspaces hold the user's uncommitted changes. */
  fromFiles: boolean;
  usersChanges: UsersChanges;
  /**
   * The user's uncommitted files, and those that no tree holds (large files, and submodules with changes), from the top
   * of the checkout.
   */
  uncommitted: readonly string[];
  inNoTree: readonly string[];
  inventory: Inventory;
  setup: string | undefined;
  leftOut(): Promise<ReadonlyMap<string, string>>;
}

/**
 * How often a task is rechecked because the user has committed meanwhile. After that it lands on the run's branch
 * anyway.
 */
const MOST_CATCH_UPS = 2;

/** Tasks that work in a slot's workspace and land on the run's line. */
export class Worktree implements Checkout {
  readonly dir: string;
  readonly workerEnv: Env;
  private readonly context: Context;
  private readonly inventory: Inventory;
  private readonly committer: Committer;
  private checkedOut: LineTip | null = null;
  /** What the worker's base was built on. */
  private opened: LineTip | null = null;
  /** While the change is stacked, the base that it would otherwise have. */
  private landedBase: string | null = null;
  private catchUps = 0;

  constructor(
    private readonly slot: Slot,
    private readonly start: RunStart,
  ) {
    this.context = slot.context;
    this.dir = slot.dir;
    // A worker that adds a package expects uv to install it.
    this.workerEnv = { ...workerIdentity(slot.number), UV_NO_SYNC: process.env.UV_NO_SYNC };
    this.inventory = inventoryFor(slot.exec, start.inventory);
    this.committer = new Committer(slot, start.line.makesCommits);
    slot.inventory = this.inventory;
  }

  /** What the files were last built on. */
  private get tip(): LineTip {
    if (!this.checkedOut) throw new Error(`${this.dir} has not been opened`);
    return this.checkedOut;
  }

  async open(ref: string, earlier: EarlierWork | null, pane: string, signal: AbortSignal): Promise<Opened> {
    const { tip, base } = await this.newest();
    const merged = earlier && (await this.onto(base, earlier.change));
    const change = merged?.kind === 'merged' ? merged.change : { base, tree: base };
    this.catchUps = 0;
    this.opened = tip;
    this.landedBase = null;
    await this.context.refs.save(ref, change, 'Opened');
    await this.reset(tip, change.tree);
    await this.install(change.tree, pane, signal);
    return merged?.kind === 'conflict' ? { ...merged, change } : { kind: 'ready', change };
  }

  async begin(ref: string, change: Change): Promise<{ change: Change; mark: Mark }> {
    await Promise.all([this.mend(change), this.context.refs.save(ref, change, 'Before an attempt')]);
    return { change, mark: await markWorktree(this.slot, change, this.tip) };
  }

  async showAsWorktree(): Promise<() => void> {
    const { registration, exec } = this.slot;
    if (exec.remote) return () => {};
    const { commit, tree } = this.tip;
    await registration.show(commit ?? (await this.context.refs.record(tree, [], 'No commit yet\n')));
    return () => registration.hide();
  }

  async collect(ref: string, mark: Mark): Promise<Collected> {
    const { slot } = this;
    const collected = await collectWorktree(slot, ref, readMark(mark));
    const { tree } = collected.change;
    if (!slot.exists()) await this.reset(this.tip, tree);
    const rescueDir = newRescueDir(this.context.home);
    await this.provide(tree, rescueDir);
    if (slot.isDisturbed() || slot.hasIndexChanged()) await slot.resetGitDir(this.tip);
    await slot.checkOutSubmodules(tree, this.start.fromFiles, rescueDir);
    return collected;
  }

  async installDependencies(change: Change, pane: string, signal: AbortSignal): Promise<string | null> {
    try {
      await this.install(change.tree, pane, signal);
      return null;
    } catch (error) {
      if (error instanceof CloopError && !(error instanceof LostBox)) return error.message;
      throw error;
    }
  }

  async latest(pane: string, signal: AbortSignal): Promise<string> {
    const { tip, base } = await this.newest();
    await this.reset(tip, base);
    await this.install(base, pane, signal);
    return base;
  }

  async landLatest(): Promise<boolean> {
    const { commit, tree, isCombined } = this.tip;
    return commit !== null && isCombined && this.tip.add({ commit, tree });
  }

  withTree<T>(from: string, to: string, body: () => Promise<T>): Promise<T> {
    return this.slot.swap.during(from, to, body);
  }

  current(tree: string): Promise<string> {
    return this.slot.files.snapshotTracked(tree);
  }

  putBack(left: string, tree: string): Promise<void> {
    return this.slot.files.checkoutTree(left, tree);
  }

  async takeIn(ref: string, from: string, change: Change): Promise<void> {
    await this.context.refs.save(ref, change, 'Edited by a check');
    await this.slot.files.checkoutTree(from, change.tree);
    this.slot.markSaved(await this.slot.snapshot(change.tree));
  }

  async uncommitted(base: string): Promise<string[]> {
    const { trees } = this.context;
    const paths = this.context.withoutGit
      ? []
      : await trees.differingPaths(this.tip.committed, this.landedBase ?? base);
    return projectPaths(this.context, [...paths, ...(this.start.fromFiles ? this.start.inNoTree : [])]);
  }

  missing(verdict: Verdict): string | null {
    const { fromFiles, uncommitted } = this.start;
    return this.slot.dependencies.missing(verdict, this.inventory, fromFiles ? [] : uncommitted);
  }

  async merge(ref: string, change: Change, pane: string, signal: AbortSignal, stacking?: Stacking): Promise<Merged> {
    const { tip, base: landed } = await this.newest();
    const base = stacking?.onto ?? landed;
    const merged = await this.onto(base, base === change.base ? change : (stacking?.unmerged ?? change));
    if (merged.kind === 'conflict') return merged;
    stacking?.onMerged(merged.change.tree);
    this.landedBase = stacking?.onto ? landed : null;
    if (base !== change.base || !this.slot.exists()) {
      await this.context.refs.save(ref, merged.change, 'Merged');
      await this.reset(tip, merged.change.tree);
      await this.install(merged.change.tree, pane, signal);
    } else if (tip.commit !== this.tip.commit) await this.slot.resetGitDir(tip);
    this.checkedOut = tip;
    return merged;
  }

  async unmerge(ref: string, change: Change, pane: string, signal: AbortSignal): Promise<void> {
    this.landedBase = null;
    await this.context.refs.save(ref, change, 'Unmerged');
    await this.reset(this.opened ?? this.tip, change.tree);
    await this.install(change.tree, pane, signal);
  }

  async commit(ref: string, change: Change, message: string, pane: string, signal: AbortSignal): Promise<Committed> {
    const { tip, context } = this;
    if (this.landedBase !== null) throw new Error('A change that is stacked on unlanded work cannot be committed');
    if (isEmpty(change)) return { kind: 'committed', commit: null };
    const { tree, conflicts } = await withoutUsersChanges(context.trees, change, tip.tree);
    if (conflicts.length > 0) return { kind: 'conflict', files: projectPaths(context, conflicts) };
    if (tree === tip.tree) return { kind: 'committed', commit: null };

    await this.mend(change);
    const made = await this.committer.commit({ change, head: tip, tree, message, pane, signal });
    if (made.kind === 'rewritten') {
      await context.refs.save(ref, made.change, 'Edited by a hook');
      this.slot.markSaved(await this.slot.snapshot(made.change.tree));
      await this.reset(tip, made.change.tree);
    }
    if (made.kind !== 'made') return made;

    signal.throwIfAborted();
    if (this.catchUps < MOST_CATCH_UPS && !(await tip.isCurrent())) {
      this.catchUps++;
      return { kind: 'outdated' };
    }
    if (!(await tip.add(made))) return { kind: 'outdated' };
    await this.start.usersChanges.carryTo(made.tree, change.tree);
    return { kind: 'committed', commit: this.start.recordsCommits ? made.commit : null };
  }

  /** `base` is the tip's tree with the user's uncommitted changes. */
  private async newest(): Promise<{ tip: LineTip; base: string }> {
    const tip = await this.start.line.tip();
    return { tip, base: await this.start.usersChanges.on(tip.tree) };
  }

  private async onto(base: string, change: Change): Promise<Merged> {
    const { tree, conflicts } = await mergeTrees(this.context.trees, {
      base: change.base,
      ours: base,
      theirs: change.tree,
    });
    if (conflicts.length > 0) return { kind: 'conflict', files: projectPaths(this.context, conflicts) };
    return { kind: 'merged', change: { base, tree } };
  }

  private async reset(tip: LineTip, tree: string): Promise<void> {
    const { slot, start } = this;
    // Checks change such files all the time, so only the latest version of each is kept.
    const rescueDir = join(this.context.home, 'displaced', `slot-${slot.number}`);
    await slot.checkOut(tree, await start.leftOut());
    await this.provide(tree, rescueDir);
    await slot.resetGitDir(tip);
    await slot.checkOutSubmodules(tree, start.fromFiles, rescueDir);
    this.checkedOut = tip;
  }

  /** Recreates a workspace that was deleted or broken in mid-task, with the change in it. */
  private async mend(change: Change): Promise<void> {
    if (!this.slot.exists()) await this.reset(this.tip, change.tree);
  }

  private async provide(tree: string, rescueDir: string): Promise<void> {
    const { dependencies } = this.slot;
    const { inventory } = this;
    const paths = new Set([...inventory.files.map(({ path }) => path), ...dependencies.files.given()]);
    if (paths.size === 0) return;
    const tracked = await this.context.trees.entries(tree, paths);
    await dependencies.files.provide({
      provisions: inventory.files,
      tracked,
      relocation: dependencies.relocation(inventory),
      rescueDir,
    });
  }

  /** Files that the set-up command leaves are not part of any change. */
  private async install(tree: string, pane: string, signal: AbortSignal): Promise<void> {
    const { slot, inventory } = this;
    const { setup } = this.start;
    const { files, packages } = slot.dependencies;
    const installing = { inventory, setup, relocation: slot.dependencies.relocation(inventory), pane, signal };
    const ran = await packages.install(installing).catch((error: unknown) => {
      files.distrust(() => true);
      throw error;
    });
    if (!ran) return;
    const deltas = await this.context.trees.diff(tree, await slot.snapshot(tree));
    slot.hide(pathsOf(deltas.filter(({ from }) => !from)));
    slot.markSaved(await slot.snapshot(tree));
    await slot.noteSubmodules();
  }
}
