import { join } from 'node:path';
import * as z from 'zod';
import { failed, invalid } from '../../../state/model/errors.ts';
import type { Context } from '../context.ts';
import { writeCommit } from '../plumbing/commit.ts';
import { Note } from '../plumbing/note.ts';
import { branchRef, type Head, type Tip } from '../plumbing/refs.ts';

const DETACHED = 'HEAD';

/** The branches that tasks in worktrees land on, and which branch of the user's may follow each. */
export class RunBranches {
  /** Null once a run's branch holds commits of more than one of the user's branches. */
  private readonly followers: Note<Record<string, string | null>>;

  constructor(private readonly context: Context) {
    this.followers = new Note(join(context.home, 'branches.json'), z.record(z.string(), z.string().nullable()));
  }

  find(branch: string): Promise<Tip | null> {
    return this.context.refs.tip(branchRef(branch));
  }

  /** Makes the branch if need be, and first lets it catch up with the user's commits if it has none of its own. */
  tip(branch: string): Promise<Tip> {
    const { refs, queue } = this.context;
    return queue.run(async () => {
      for (;;) {
        const [tip, head] = await Promise.all([this.find(branch), refs.head()]);
        if (!tip || this.followerOf(branch) === undefined) this.setFollower(branch, head);
        if (tip && (tip.commit === head.commit || !head.commit || !(await this.isBehind(tip, head)))) return tip;
        if (!tip) await this.requireValidName(branch);
        if (!this.mayFollow(branch, head)) this.setFollower(branch, null);
        const next = head.commit ? { commit: head.commit, tree: head.tree } : await this.emptyStart();
        if (await refs.move(branchRef(branch), tip?.commit ?? null, next.commit, 'catch up with HEAD')) return next;
      }
    });
  }

  /** False if the branch is no longer at `from`. */
  advance(branch: string, from: string, to: string): Promise<boolean> {
    const { refs, queue } = this.context;
    return queue.run(async () => {
      const checkout = await refs.checkoutOf(branchRef(branch));
      if (checkout)
        throw failed(
          `cloop cannot add to ${branch} while ${checkout} has it checked out. Switch to another branch there.`,
        );
      return refs.move(branchRef(branch), from, to, 'land a task');
    });
  }

  /** Whether HEAD has all that the branch has. */
  async isBehind(tip: Tip, head: Head): Promise<boolean> {
    const { refs, trees } = this.context;
    if (await refs.isAncestor(tip.commit, head.commit)) return true;
    return tip.tree === trees.empty && (await refs.tip(`${tip.commit}^`)) === null;
  }

  mayFollow(branch: string, head: Head): boolean {
    return this.followerOf(branch) === (head.branch ?? DETACHED);
  }

  setFollower(branch: string, head: Head | null): void {
    this.followers.write({ ...this.followers.read(), [branch]: head && (head.branch ?? DETACHED) });
  }

  private followerOf(branch: string): string | null | undefined {
    return this.followers.read()?.[branch];
  }

  /** A worktree needs a commit to stand on. */
  private emptyStart(): Promise<Tip> {
    return writeCommit(this.context, this.context.trees.empty, [], 'Start the history');
  }

  private async requireValidName(branch: string): Promise<void> {
    if ((await this.context.git.ask(['check-ref-format', branchRef(branch)])) !== null) return;
    throw invalid(`Git does not allow "${branch}" as the name of a branch. Choose another.`);
  }
}
