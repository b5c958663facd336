import { existsSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type {
  Collected,
  Merged,
  Repository,
  TreeEdit,
  Workspace,
  Workspaces,
  WorkspacesRequest,
} from '../../machine/ports.ts';
import { digestOf } from '../../state/model/common/digest.ts';
import { invalid } from '../../state/model/common/errors.ts';
import type { Config } from '../../state/model/config/config.ts';
import type { Change, FileChange } from '../../state/model/proof/change.ts';
import type { Mark } from '../../state/model/run/saved-work.ts';
import { type Context, projectPath, projectPaths } from './context.ts';
import { GitDelivery } from './delivery/delivery.ts';
import { UserCheckout } from './delivery/user-checkout.ts';
import { addedLines, commitHolds } from './history/additions.ts';
import { exportRefs, type RefsExport } from './history/export.ts';
import { GoingBack, type Reverted, type SavedCheckpoint } from './history/going-back.ts';
import * as reading from './history/reading.ts';
import { usesConventionalCommits } from './history/reading.ts';
import { collectInPlace } from './in-place/attempt.ts';
import { InPlaceCheckout } from './in-place/checkout.ts';
import { Revealed, readMark } from './plumbing/attempt.ts';
import { removeLocksUnder, removeStaleTempDirs } from './plumbing/disk.ts';
import { branchRef } from './plumbing/refs.ts';
import { collectWorktree, withoutLeftovers } from './worktree/attempt.ts';
import { existingSlots, Slot } from './worktree/slot.ts';
import { openSpare, openWorkspaces } from './worktree/workspaces.ts';

export class GitRepository implements Repository {
  private readonly user: UserCheckout;
  private readonly checkout: InPlaceCheckout;
  private readonly goingBack: GoingBack;
  private readonly slots = new Map<number, Slot>();
  private readonly deliveries = new Map<string, GitDelivery>();

  constructor(
    private readonly context: Context,
    private readonly config: Config['worktree'],
  ) {
    this.user = new UserCheckout(context);
    this.checkout = new InPlaceCheckout(this.user);
    this.goingBack = new GoingBack(this.user);
  }

  /** The git directory that all checkouts of the repository share. */
  get commonDir(): string {
    return this.context.commonDir;
  }

  userCheckout(): Workspace {
    return { files: this.checkout, exec: this.checkout.exec };
  }

  workspaces(request: WorkspacesRequest, signal: AbortSignal): Promise<Workspaces> {
    const { user, config, checkout } = this;
    const slot = (number: number): Slot => this.slot(number);
    return openWorkspaces(
      { user, config, slot, exec: checkout.exec, delivery: this.delivery(request.branch) },
      request,
      signal,
    );
  }

  spare(tree: string, pane: string, signal: AbortSignal, slot = 0): Promise<Workspace> {
    const { user, config, checkout } = this;
    return openSpare({ user, config, exec: checkout.exec }, this.slot(slot), tree, pane, signal);
  }

  delivery(branch: string): GitDelivery {
    const delivery = this.deliveries.get(branch) ?? new GitDelivery(this.user, branch);
    this.deliveries.set(branch, delivery);
    return delivery;
  }

  async newBranchName(goal: string): Promise<string> {
    const { gitDir, commonDir, prefix, home } = this.context;
    // The branch exists only while work waits, so other projects in this repository get a suffix to avoid its name.
    const stem = gitDir === commonDir && prefix === '' ? goal : `${goal}-${digestOf(home).slice(0, 6)}`;
    const taken = [...(await this.context.refs.read(['refs/heads/cloop', 'refs/heads/cloop-*'])).keys()];
    // Git cannot have both a branch and a folder of branches under one name.
    const first = taken.includes(branchRef('cloop')) ? `cloop-${stem}` : `cloop/${stem}`;
    for (let count = 1; ; count++) {
      const name = count === 1 ? first : `${first}-${count}`;
      if (!taken.some((ref) => `${ref}/`.startsWith(`${branchRef(name)}/`))) return name;
    }
  }

  async uncommitted(): Promise<string[]> {
    const { context, user } = this;
    if (context.withoutGit) return [];
    const { tree } = await context.refs.head();
    const now = await user.lightSnapshot(tree, { readOnly: true });
    return projectPaths(context, [...user.ownWork(await context.trees.diff(tree, now.tree)), ...now.large]);
  }

  usesConventionalCommits(): Promise<boolean> {
    return usesConventionalCommits(this.context);
  }

  /** Null if there is no such revision. */
  async isInHead(revision: string): Promise<boolean | null> {
    const { refs } = this.context;
    const [tip, head] = await Promise.all([refs.tip(revision), refs.head()]);
    return tip && refs.isAncestor(tip.commit, head.commit);
  }

  async worktrees(): Promise<{ dir: string }[]> {
    return this.existingSlots().map(({ dir }) => ({ dir }));
  }

  /** Returns the refs and folders where their unsaved work was put. */
  async removeWorktrees(): Promise<string[]> {
    const rescued: string[] = [];
    for (const slot of this.existingSlots()) rescued.push(...(await slot.remove()));
    return rescued;
  }

  exportRefs(request: RefsExport): Promise<string[]> {
    return exportRefs(this.context, request);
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
    for (const slot of slots) slot.registration.hide();
    for (const dir of [...ours, ...slots.map(({ stateDir }) => stateDir)]) removeLocksUnder(dir);
    if (this.context.withoutGit)
      for (const name of ['HEAD.lock', 'refs/heads/main.lock']) rmSync(join(commonDir, name), { force: true });
    this.user.index.removeOurLock();
    for (const dir of [trees.tempDir, gitDir]) removeStaleTempDirs(dir);
    for (const { swap } of [this.checkout, ...slots]) await swap.undo();
  }

  async salvage(ref: string, mark: Mark, endedAt: Date | null): Promise<Collected> {
    const start = readMark(mark);
    if (start.slot !== null) return collectWorktree(this.slot(Number(start.slot)), ref, start);
    return collectInPlace(this.user, ref, start, { attended: false, endedAt });
  }

  async findLanding(trailer: string, branch: string | null): Promise<{ commit: string | null } | null> {
    const { refs, trees } = this.context;
    const delivery = branch ? this.delivery(branch) : null;
    const [head, state, edits] = await Promise.all([
      refs.head(),
      delivery?.branch.read(),
      delivery?.uncommitted.waiting(),
    ]);
    if (edits && (await refs.findLine(trailer, [edits.tip.commit]))) return { commit: null };
    const commit = await refs.findLine(trailer, [head.commit, state?.found?.commit ?? null]);
    if (commit === null) return null;
    // An interrupted in-place commit may have left the user's index out of date.
    if (await refs.isAncestor(commit, head.commit)) {
      const [before, after] = await Promise.all([refs.treeOf(`${commit}^`), refs.treeOf(commit)]);
      await this.user.index.carry(before, after, await trees.differingPaths(after, head.tree));
    }
    return { commit };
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
  revert(commit: string, message: string, branch: string | null): Promise<Reverted> {
    return this.goingBack.revert(commit, message, branch ? this.delivery(branch).branch : null);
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

  /** A diff names files from the top of the repository. */
  projectPathOf(pathInDiff: string): string {
    return projectPath(this.context.prefix, pathInDiff);
  }

  readFile(tree: string, path: string): Promise<string | null> {
    return reading.readTreeFile(this.context, tree, path);
  }

  editTree(tree: string, edits: readonly TreeEdit[]): Promise<string> {
    return reading.editTree(this.context, tree, edits);
  }

  async additions({ base, tree }: Change): Promise<Map<string, string>> {
    const { git, prefix } = this.context;
    const added = base === tree ? [] : await addedLines(git, base, tree);
    return new Map([...added].map(([path, text]) => [projectPath(prefix, path), text]));
  }

  isCommitted(text: string): Promise<boolean> {
    return commitHolds(this.context.git, 'HEAD', text);
  }

  listTree(tree: string): Promise<string[]> {
    return reading.listTree(this.context, tree);
  }

  listFiles(): Promise<string[]> {
    return reading.listFiles(this.context);
  }

  filesMentioning(text: string): Promise<string[]> {
    return reading.filesMentioning(this.context, text);
  }

  readWorkingFile(path: string): Promise<string | null> {
    return reading.readWorkingFile(this.context, path);
  }

  private slot(number: number): Slot {
    const slot = this.slots.get(number) ?? new Slot(this.context, number);
    this.slots.set(number, slot);
    return slot;
  }

  private existingSlots(): Slot[] {
    return existingSlots(this.context).map((number) => this.slot(number));
  }
}
