import { failed } from '../../../state/model/common/errors.ts';
import type { Change } from '../../../state/model/proof/change.ts';
import { withChange } from '../plumbing/attribution.ts';
import { remade, runsUsersPrograms, withoutSweptIn, writeCommit } from '../plumbing/commit.ts';
import { commitWithHooks, type HookedCommit, type HookedOutcome } from '../plumbing/hooks.ts';
import type { Tip } from '../plumbing/refs.ts';
import { importCommits } from './git-dir.ts';
import type { Slot } from './slot.ts';

type Request = Pick<HookedCommit, 'change' | 'head' | 'tree' | 'message' | 'pane' | 'signal'>;
type Outcome = Exclude<HookedOutcome, { kind: 'overtaken' }>;

/** Makes a task's commit in the user's repository, on no ref yet. Their hooks run in the workspace. */
export class Committer {
  /** A commit that the hooks accepted with edits. Once those are checked it lands as it is, as not every hook is idempotent. */
  private edited: { parent: string | null; message: string; commit: Tip } | null = null;

  constructor(
    private readonly slot: Slot,
    /** False for a private commit, for which no hooks run. */
    private readonly isUsers: boolean,
  ) {}

  async commit(request: Request): Promise<Outcome> {
    const { context } = this.slot;
    const { head, tree, message } = request;
    const { edited } = this;
    if (edited?.parent === head.commit && edited.message === message && edited.commit.tree === tree)
      return { kind: 'made', ...edited.commit };
    if (!this.isUsers) return { kind: 'made', tree, commit: await context.refs.record(tree, [head.commit], message) };
    if (await runsUsersPrograms(context)) return this.withHooks(request);
    return { kind: 'made', ...(await writeCommit(context, tree, [head.commit], message)) };
  }

  private async withHooks(request: Request): Promise<Outcome> {
    const { slot } = this;
    const { context, git, exec, files, swap } = slot;
    const { change, head, tree, message } = request;
    // Ignore anything that the worker did to the workspace's hooks or git config.
    const before = await slot.secure();
    await slot.resetGitDir(head);
    try {
      const outcome = await commitWithHooks(context, { ...request, git, exec, files, swap });
      if (outcome.kind === 'overtaken')
        throw failed(
          'A commit hook made a commit of its own, which cloop cannot land. Change the hook, then run again.',
        );
      if (outcome.kind !== 'made') return outcome;

      await importCommits(context, slot.top, [outcome.commit], head.commit);
      const [uncommitted, isHidden] = [await context.trees.differingPaths(tree, before), slot.isHidden()];
      const isForeign = (path: string): boolean => uncommitted.has(path) || isHidden(path);
      const made = exec.remote ? await remade(context, outcome, head.commit) : outcome;
      const commit = await withoutSweptIn(context, made, { parent: head.commit, tree }, isForeign);
      if (commit.tree === tree) return { kind: 'made', commit: commit.commit, tree };
      this.edited = { parent: head.commit, message, commit };
      return { kind: 'rewritten', change: await this.withEdits(change, { base: tree, tree: commit.tree }), output: '' };
    } finally {
      if (slot.exists()) await slot.resetGitDir(head);
    }
  }

  private async withEdits(change: Change, edits: Change): Promise<Change> {
    return { ...change, tree: (await withChange(this.slot.context.trees, edits, change.tree)).tree };
  }
}
