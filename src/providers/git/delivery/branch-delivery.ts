/** Brings commits to the user's branch and files, without ever touching what they have not committed. */
import type { Followed } from '../../../machine/ports.ts';
import { CloopError, failed, invalid } from '../../../state/model/errors.ts';
import { listSome } from '../../../state/model/text.ts';
import { type Context, projectPaths } from '../context.ts';
import { differing, withChange } from '../in-place/attribution.ts';
import { writeCommit } from '../plumbing/commit.ts';
import { type Merge, mergeTrees } from '../plumbing/merge.ts';
import { requireNoOperation, unfinishedOperation } from '../plumbing/operations.ts';
import { branchName, branchRef, type Head, type Tip } from '../plumbing/refs.ts';
import { type Edit, pathsOf, sameEntry } from '../plumbing/trees.ts';
import type { RunBranches } from './run-branch.ts';
import type { UserCheckout } from './user-checkout.ts';

export class Landing {
  private readonly context: Context;

  constructor(
    private readonly user: UserCheckout,
    private readonly branches: RunBranches,
  ) {
    this.context = user.context;
  }

  follow(branch: string): Promise<Followed> {
    return this.context.queue.run(async () => {
      const ahead = await this.ahead(branch);
      if (!ahead) return { waiting: 0 };
      const reason = await this.tryToFollow(branch, ahead.head, ahead.tip).catch(messageIfActionable);
      return reason === null ? { waiting: 0 } : { waiting: await this.count(ahead.head, ahead.tip), reason };
    });
  }

  land(branch: string): Promise<{ commits: number; merged: boolean }> {
    return this.context.queue.run(async () => {
      if (!(await this.branches.find(branch))) throw invalid(`There is no branch ${branch}, so nothing waits to land.`);
      const ahead = await this.ahead(branch);
      if (!ahead) return { commits: 0, merged: false };
      const { head, tip } = ahead;
      requireNoOperation(this.context.gitDir);
      const commits = await this.count(head, tip);
      const target = (await this.isFastForward(head, tip)) ? tip : await this.mergeCommit(branch, head, tip);
      const blocked = await this.moveIfClear(head, target, `land ${branch}`);
      if (blocked.length > 0) {
        throw failed(
          `Landing would touch your uncommitted changes to ${this.named(blocked)}. Commit them or \`git stash -u -- FILES\`, then run: cloop land`,
        );
      }
      this.branches.setFollower(branch, head);
      return { commits, merged: target !== tip };
    });
  }

  release(branch: string): Promise<void> {
    const { refs, queue } = this.context;
    return queue.run(async () => {
      const [tip, head] = await Promise.all([this.branches.find(branch), refs.head()]);
      if (!tip || !(await this.branches.isBehind(tip, head))) return;
      if (!(await refs.checkoutOf(branchRef(branch)))) await refs.move(branchRef(branch), tip.commit, null, 'release');
    });
  }

  /** Null unless the branch has commits that HEAD lacks. */
  private async ahead(branch: string): Promise<{ head: Head; tip: Tip } | null> {
    const [tip, head] = await Promise.all([this.branches.find(branch), this.context.refs.head()]);
    return tip && !(await this.branches.isBehind(tip, head)) ? { head, tip } : null;
  }

  /** Null if it did; otherwise why not. */
  private async tryToFollow(branch: string, head: Head, tip: Tip): Promise<string | null> {
    const name = head.branch ? branchName(head.branch) : 'your detached HEAD';
    const operation = unfinishedOperation(this.context.gitDir);
    if (operation) return operation;
    if (!this.branches.mayFollow(branch, head)) return `You have switched branches since ${branch} was made.`;
    if (!(await this.isFastForward(head, tip))) return `There are commits on ${name} that ${branch} lacks.`;
    const blocked = await this.moveIfClear(head, tip, `follow ${branch}`);
    return blocked.length > 0
      ? `You have uncommitted changes to ${this.named(blocked)}, to commit or \`git stash -u -- FILES\` first.`
      : null;
  }

  /** Returns the files that kept it from moving. */
  private async moveIfClear(head: Head, target: Tip, reason: string): Promise<string[]> {
    const { files, index } = this.user;
    await index.untilFree();
    const [now, staged] = await Promise.all([files.snapshotWhere(head.tree, target.tree), index.staged(head.tree)]);
    const blocked = await this.inTheWay(head, target, now, staged);
    return blocked.length > 0 ? blocked : moveCheckout(this.user, { head, target, now, reason });
  }

  private async isFastForward(head: Head, tip: Tip): Promise<boolean> {
    return head.commit === null || this.context.refs.isAncestor(head.commit, tip.commit);
  }

  private async mergeCommit(branch: string, head: Head, tip: Tip): Promise<Tip> {
    const { tree, conflicts } = await mergeCommits(this.context, head, tip);
    if (conflicts.length > 0) {
      throw failed(
        `Your commits and those on ${branch} conflict in ${this.named(conflicts)}. Resolve that with: git merge ${branch}\nThen have the result checked with: cloop run`,
      );
    }
    return writeCommit(this.context, tree, [head.commit, tip.commit], `Merge branch '${branch}'`);
  }

  /** Files that `target` changes and that the user has edited, staged or created. One that is as in `target` is not. */
  private async inTheWay(head: Head, target: Tip, now: string, staged: readonly Edit[]): Promise<string[]> {
    const { trees } = this.context;
    const [edited, toWrite] = await Promise.all([differing(trees, head.tree, now), trees.diff(now, target.tree)]);
    const incoming = new Map((await trees.diff(head.tree, target.tree)).map(({ path, to }) => [path, to]));
    const clashing = staged.filter(({ path, to }) => incoming.has(path) && !sameEntry(to, incoming.get(path) ?? null));
    const overwritten = pathsOf(toWrite).filter((path) => edited.has(path));
    return [...new Set([...overwritten, ...pathsOf(clashing)])];
  }

  /** Commits that change something. Merges and an empty first commit are only plumbing. */
  private async count(head: Head, tip: Tip): Promise<number> {
    const range = head.commit === null ? tip.commit : `${head.commit}..${tip.commit}`;
    const work = ['--no-merges', '--full-history', range, '--', '.'];
    return Math.max(1, Number(await this.context.git.run(['rev-list', '--count', ...work])));
  }

  private named(paths: readonly string[]): string {
    return listSome(projectPaths(this.context, paths));
  }
}

export async function mergeCommits({ git, refs, trees }: Context, ours: Head | Tip, theirs: Tip): Promise<Merge> {
  const fork = ours.commit && (await git.ask(['merge-base', ours.commit, theirs.commit]));
  return mergeTrees(trees, { base: await refs.treeOf(fork), ours: ours.tree, theirs: theirs.tree });
}

interface Move {
  head: Head;
  target: Tip;
  /** A fresh snapshot of the files in which the two differ. */
  now: string;
  reason: string;
}

/**
 * Moves the user's files, index and HEAD to `target`, keeping their uncommitted changes. If those conflict with it,
 * it touches nothing and returns the files. HEAD goes last, so after a crash the move can simply be made again.
 */
export async function moveCheckout(user: UserCheckout, { head, target, now, reason }: Move): Promise<string[]> {
  const { files, index, context } = user;
  const { tree, conflicts } = await withChange(context.trees, { base: head.tree, tree: target.tree }, now);
  const blocked = [...conflicts, ...(await files.obstacles(now, tree))];
  if (blocked.length > 0) return blocked;

  await files.checkoutTree(now, tree);
  await index.carry(head.tree, target.tree);
  if (await context.refs.move(head.branch ?? 'HEAD', head.commit, target.commit, reason)) return [];
  await index.carry(target.tree, head.tree);
  await files.checkoutTree(tree, now);
  throw failed('HEAD moved at the same moment, so cloop left it alone. Run the command again.');
}

function messageIfActionable(error: unknown): string {
  if (error instanceof CloopError) return error.message;
  throw error;
}
