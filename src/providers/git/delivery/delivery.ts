/** Brings finished work to the user's branch and files. */
import type { Delivered, Delivery, Pending } from '../../../machine/ports.ts';
import { CloopError, failed } from '../../../state/model/common/errors.ts';
import { listSome } from '../../../state/model/common/text.ts';
import type { Change } from '../../../state/model/proof/change.ts';
import { isLockFile } from '../../dependencies/ecosystems.ts';
import { type Context, projectPaths } from '../context.ts';
import { requireNoOperation, unfinishedOperation } from '../plumbing/operations.ts';
import { branchName, type FoundRef, type Head } from '../plumbing/refs.ts';
import { pathsOf, SUBMODULE_MODE } from '../plumbing/trees.ts';
import { type Moved, type MoveOptions, moveCheckout, moveFiles } from './move-checkout.ts';
import { type BranchState, RunBranch } from './run-branch.ts';
import { UncommittedWork, type WaitingEdits } from './uncommitted-work.ts';
import type { UserCheckout } from './user-checkout.ts';
import { type LoggedCommit, logCommits, type Waiting } from './waiting.ts';

const NOTHING: Pending = { committed: true, commits: [] };

export interface Landed extends Pending {
  /** It was combined with commits of the user's, and no check has seen the result. */
  merged: boolean;
  /** The files that now hold conflict markers. */
  marked: string[];
}

export class GitDelivery implements Delivery {
  readonly branch: RunBranch;
  readonly uncommitted: UncommittedWork;
  private readonly context: Context;

  constructor(
    private readonly user: UserCheckout,
    name: string,
  ) {
    this.context = user.context;
    this.branch = new RunBranch(this.context, name);
    this.uncommitted = new UncommittedWork(this.context, name);
  }

  async pending(): Promise<Pending> {
    const [{ waiting }, edits] = await Promise.all([this.branch.read(), this.uncommitted.waiting()]);
    if (waiting && (await this.isMergedByHand())) return NOTHING;
    return waiting ? pendingOf(waiting.commits) : edits ? pendingOf(edits.commits, false) : NOTHING;
  }

  async aimAtHead(): Promise<void> {
    const [{ waiting }, head] = await Promise.all([this.branch.read(), this.context.refs.head()]);
    if (!waiting || (await this.isMergedByHand())) this.branch.aimAt(head);
  }

  /** Only ever fast-forwards the user's branch, so that nothing arrives that the checks have not seen. */
  deliver(): Promise<Delivered> {
    return this.context.queue(async () => {
      const state = await this.branch.read();
      const { found, waiting } = state;
      if (found && waiting && (state.target.isHead || !(await this.isMergedByHand()))) {
        const obstacle = await this.fastForward(state, found, waiting).catch(messageIfActionable);
        return { ...pendingOf(waiting.commits), obstacle };
      }
      if (found) await this.forget(found);
      const edits = await this.uncommitted.waiting();
      if (!edits) return { ...NOTHING, obstacle: null };
      const obstacle = await this.moveEdits(edits, {}).then((moved) => this.obstacleIn(moved), messageIfActionable);
      return { ...pendingOf(edits.commits, false), obstacle };
    });
  }

  /** Merges the waiting work into the user's current branch. If it cannot, it throws and changes nothing. */
  land(options: MoveOptions = {}): Promise<Landed> {
    return this.context.queue(async () => {
      const { target, found, waiting } = await this.branch.read('head');
      if (target.branch === this.branch.ref)
        throw failed(`You are on ${this.branch.name} itself. Switch to the branch that is to get the work.`);
      if (found && waiting) return this.landCommits(target, found, waiting, options);
      if (found) await this.forget(found);
      const edits = await this.uncommitted.waiting();
      const marked = edits ? this.required(await this.moveEdits(edits, options)) : [];
      return { ...pendingOf(edits?.commits ?? [], false), merged: false, marked };
    });
  }

  /** Deletes the run's branch if nothing waits on it. */
  forgetIfDelivered(): Promise<void> {
    return this.context.queue(async () => {
      const { found, waiting } = await this.branch.read();
      if (found && (!waiting || (await this.isMergedByHand()))) await this.forget(found);
    });
  }

  /** The user may have merged it into another branch than the one that it was meant for. */
  private async isMergedByHand(): Promise<boolean> {
    const { target, waiting } = await this.branch.read('head');
    return !waiting && target.branch !== this.branch.ref;
  }

  /** Returns null on success, or else the reason why not. */
  private async fastForward({ target }: BranchState, found: FoundRef, waiting: Waiting): Promise<string | null> {
    const { refs, gitDir, inform } = this.context;
    const obstacle = unfinishedOperation(gitDir) ?? target.unreachable ?? (await this.divergence(waiting, target));
    if (obstacle) return obstacle;
    const also = this.branch.deliveredMoves(found);
    if (target.isHead) {
      const moved = await moveCheckout(this.user, { head: target, target: found, reason: 'deliver', also });
      if (moved.done) await this.noticeDependencies({ base: target.tree, tree: found.tree });
      return this.obstacleIn(moved);
    }
    const ref = target.branch ?? 'HEAD';
    if (!(await refs.moveAll([{ ref, from: target.commit, to: found.commit }, ...also], 'deliver')))
      return `You moved ${branchName(ref)} at the same moment.`;
    inform(`Delivered to ${branchName(ref)}, on which the run began. You have since left that branch.`);
    return null;
  }

  private async divergence(waiting: Waiting, target: Head): Promise<string | null> {
    if (waiting.relation === 'ahead') return null;
    const combined = await this.branch.combine(waiting, target);
    return 'conflicts' in combined
      ? `It conflicts with your commits in ${this.named(combined.conflicts)}.`
      : 'It has yet to be checked together with your latest commits.';
  }

  private async landCommits(head: Head, found: FoundRef, waiting: Waiting, options: MoveOptions): Promise<Landed> {
    const { name } = this.branch;
    requireNoOperation(this.context.gitDir);
    const combined = await this.branch.combine(waiting, head);
    if ('conflicts' in combined) {
      const ids = waiting.commits.map(({ id }) => id.slice(0, 12)).join(' ');
      const remedy = waiting.relation === 'rewritten' ? `git cherry-pick ${ids}` : `git merge ${name}`;
      throw failed(
        `Your commits and those on ${name} conflict in ${this.named(combined.conflicts)}. Resolve that with: ${remedy}\nThen have the result checked with: cloop run`,
      );
    }
    const { tip } = combined;
    const also = this.branch.deliveredMoves(found);
    const marked = this.required(
      await moveCheckout(this.user, { ...options, head, target: tip, reason: 'land', also }),
    );
    this.branch.aimAt(head);
    await this.noticeDependencies({ base: head.tree, tree: tip.tree });
    const remade = waiting.relation === 'rewritten' && head.commit;
    const commits = remade ? await logCommits(this.context.git, [tip.commit, `^${head.commit}`]) : waiting.commits;
    return { ...pendingOf(commits), merged: waiting.relation !== 'ahead', marked };
  }

  private async moveEdits({ change }: WaitingEdits, options: MoveOptions): Promise<Moved> {
    requireNoOperation(this.context.gitDir);
    const moved = await moveFiles(this.user, change, options);
    if (!moved.done) return moved;
    await this.uncommitted.markDelivered();
    await this.noticeDependencies(change);
    return moved;
  }

  private async forget(found: FoundRef): Promise<void> {
    await this.context.refs.moveAll(this.branch.deliveredMoves(found), 'deliver');
  }

  private async noticeDependencies({ base, tree }: Change): Promise<void> {
    const deltas = await this.context.trees.diff(base, tree);
    const submodules = pathsOf(deltas.filter(({ to }) => to?.mode === SUBMODULE_MODE));
    if (submodules.length > 0)
      this.context.inform(
        `The work moved the submodule ${this.named(submodules)}. Follow it with: git submodule update --init`,
      );
    const locks = pathsOf(deltas).filter(isLockFile);
    if (locks.length > 0)
      this.context.inform(
        `The work changed ${this.named(locks)}. cloop leaves your own packages alone, so install them anew.`,
      );
  }

  private obstacleIn({ done, conflicts }: Moved): string | null {
    return done ? null : `It conflicts with your uncommitted changes to ${this.named(conflicts)}.`;
  }

  /** Returns the files with conflict markers. Throws if nothing was moved. */
  private required({ done, conflicts }: Moved): string[] {
    if (done) return projectPaths(this.context, conflicts);
    const makeWay = this.context.withoutGit ? 'Undo them' : 'Commit them or `git stash -u -- FILES`';
    throw failed(
      `The work conflicts with your uncommitted changes to ${this.named(conflicts)}. ${makeWay}, and land again. To get both versions in your files, with conflict markers: cloop land --merge`,
    );
  }

  private named(paths: readonly string[]): string {
    return listSome(projectPaths(this.context, paths));
  }
}

function pendingOf(commits: readonly LoggedCommit[], committed = true): Pending {
  return { committed, commits: commits.map(({ id, task_id }) => ({ id, task_id })) };
}

function messageIfActionable(error: unknown): string {
  if (error instanceof CloopError) return error.message;
  throw error;
}
