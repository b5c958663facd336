import { resolve } from 'node:path';
import type {
  CaughtUp,
  Checkout,
  Collected,
  Committed,
  EarlierWork,
  Executor,
  Merged,
  Opened,
  Stacking,
} from '../../../machine/ports.ts';
import type { Verdict } from '../../../state/model/plan/check.ts';
import { type Change, isEmpty } from '../../../state/model/proof/change.ts';
import type { Mark } from '../../../state/model/run/saved-work.ts';
import { notInstalled } from '../../dependencies/missing.ts';
import { type Context, projectPaths } from '../context.ts';
import type { UserCheckout } from '../delivery/user-checkout.ts';
import { portOf, readMark, type Start, workerIdentity } from '../plumbing/attempt.ts';
import { baseWithCommits, baseWithEdits, withChange, withoutChange } from '../plumbing/attribution.ts';
import type { Head } from '../plumbing/refs.ts';
import { Swap } from '../plumbing/swap.ts';
import { pathsOf } from '../plumbing/trees.ts';
import { collectInPlace, markInPlace } from './attempt.ts';
import { commitInPlace } from './commit.ts';

/** Tasks that work in the user's own files. */
export class InPlaceCheckout implements Checkout {
  readonly dir: string;
  readonly workerEnv = workerIdentity(null);
  readonly exec: Executor;
  readonly swap: Swap;
  private readonly context: Context;

  constructor(private readonly user: UserCheckout) {
    const { context } = user;
    this.context = context;
    this.dir = resolve(context.top, context.prefix);
    this.exec = context.executorAt({ dir: this.dir, env: () => ({ CLOOP_PORT: portOf(context.home, null) }) });
    this.swap = new Swap(context, user.files, user.stateDir);
  }

  async open(ref: string, earlier: EarlierWork | null): Promise<Opened> {
    const head = await this.context.refs.head();
    if (earlier?.applied && !this.wasShelved(earlier.change)) return this.resume(ref, earlier, head);

    this.user.ledger.update({ hidden: [] });
    if (earlier) {
      const merged = await this.unshelve(ref, earlier.change);
      if (merged.kind === 'merged') return { kind: 'ready', change: merged.change };
      return { kind: 'conflict', change: await this.startAfresh(ref, head), files: merged.files };
    }
    return { kind: 'ready', change: await this.startAfresh(ref, head) };
  }

  async begin(ref: string, earlier: Change): Promise<CaughtUp & { mark: Mark }> {
    const started_at = new Date().toISOString();
    const head = await this.context.refs.head();
    const { change } = await this.catchUp(ref, earlier, head);
    const moves = await this.context.trees.diff(earlier.base, change.base);
    const edited = !isEmpty(this.commitsSince(ref, head)) || moves.some(({ from }) => from);
    const { commit, branch } = head;
    const start: Start = { slot: null, started_at, ...change, files: change.tree, head: commit, branch };
    await Promise.all([
      this.user.noteByProducts(earlier.tree, change.tree, head),
      this.user.save(ref, change, head, 'Before an attempt'),
      markInPlace(this.user, start, head),
    ]);
    return { change, edited, mark: start };
  }

  async showAsWorktree(): Promise<() => void> {
    return () => {};
  }

  async collect(ref: string, mark: Mark): Promise<Collected> {
    return collectInPlace(this.user, ref, readMark(mark), { attended: true, endedAt: null });
  }

  /** Does nothing: in place, the packages are the user's own. */
  async installDependencies(): Promise<null> {
    return null;
  }

  async latest(): Promise<string> {
    return this.user.snapshot((await this.context.refs.head()).tree);
  }

  async landLatest(): Promise<boolean> {
    return false;
  }

  current(tree: string): Promise<string> {
    return this.user.files.snapshotTracked(tree);
  }

  async putBack(): Promise<void> {}

  async takeIn(ref: string, _from: string, change: Change): Promise<void> {
    await this.user.save(ref, change, await this.context.refs.head(), 'Edited by a check');
  }

  withTree<T>(from: string, to: string, body: () => Promise<T>): Promise<T> {
    return this.swap.during(from, to, body);
  }

  async uncommitted(base: string): Promise<string[]> {
    if (this.context.withoutGit) return [];
    const deltas = await this.context.trees.diff((await this.context.refs.head()).tree, base);
    return projectPaths(this.context, this.user.ownWork(deltas));
  }

  missing(verdict: Verdict): string | null {
    return notInstalled(verdict, this.dir);
  }

  async merge(_ref: string, change: Change, _pane: string, _signal: AbortSignal, stacking?: Stacking): Promise<Merged> {
    stacking?.onMerged(change.tree);
    return { kind: 'merged', change };
  }

  async unmerge(): Promise<void> {}

  commit(_ref: string, change: Change, message: string, pane: string, signal: AbortSignal): Promise<Committed> {
    return commitInPlace(this.user, change, { exec: this.exec, swap: this.swap, message, pane, signal });
  }

  async shelve(ref: string, change: Change): Promise<{ files: string[]; kept: string[] }> {
    const { trees, refs } = this.context;
    const [head, now] = await Promise.all([refs.head(), this.user.files.snapshotWhere(change.tree, change.base)]);
    const base = await baseWithCommits(trees, change.base, this.commitsSince(ref, head), now);
    const { tree, conflicts } = await withoutChange(trees, { base, tree: change.tree }, now);
    if (now !== change.tree) await refs.save(ref, { base: change.tree, tree: now }, 'Edits made before shelving');
    await refs.save(ref, change, 'Shelved');
    this.user.ledger.update({ shelved: change });
    // Files that only the task's `.gitignore` covered are most likely build output.
    this.user.addByProducts(await this.user.checkoutRevealing(now, tree));
    const files = pathsOf(await trees.diff(now, tree));
    return { files: projectPaths(this.context, files), kept: projectPaths(this.context, conflicts) };
  }

  async unshelve(ref: string, shelved: Change): Promise<Merged> {
    const { trees, refs } = this.context;
    const head = await refs.head();
    const now = await this.user.snapshot(head.tree, [shelved.base, shelved.tree]);
    const { tree, conflicts } = await withChange(trees, shelved, now);
    const blocked = [...conflicts, ...(await this.user.files.obstacles(now, tree))];
    if (blocked.length > 0) return { kind: 'conflict', files: projectPaths(this.context, blocked) };

    // Parts of the change that are already in the files still belong to the task, unless the user has committed them.
    const [without, uncommitted] = await Promise.all([
      withoutChange(trees, shelved, now),
      trees.differingPaths(head.tree, now),
    ]);
    const change = { base: await trees.take(now, without.tree, ({ path }) => uncommitted.has(path)), tree };
    await this.user.save(ref, change, head, 'Taken off the shelf');
    const revealed = await this.user.checkoutRevealing(now, tree);
    this.user.ledger.update({ shelved: null, hidden: [...this.user.ledger.read().hidden, ...revealed] });
    return { kind: 'merged', change };
  }

  private async startAfresh(ref: string, head: Head): Promise<Change> {
    const now = await this.user.snapshot(head.tree);
    const change = { base: now, tree: now };
    await this.user.save(ref, change, head, 'Base');
    return change;
  }

  private async resume(ref: string, earlier: EarlierWork, head: Head): Promise<Opened> {
    const { trees } = this.context;
    const { change, entangled } = await this.catchUp(ref, earlier.change, head);
    if (entangled.length > 0 && !earlier.adopt) {
      const edited = await trees.take(earlier.change.tree, change.tree, ({ path }) => entangled.includes(path));
      const diff = await trees.patch(earlier.change.tree, edited);
      return { kind: 'entangled', files: projectPaths(this.context, entangled), diff };
    }
    await this.user.save(ref, change, head, 'Resumed');
    return { kind: 'ready', change };
  }

  /**
   * Moves into the base what the user has done since the files were `change.tree`. Files that both edited stay in the
   * change.
   */
  private async catchUp(ref: string, change: Change, head: Head): Promise<{ change: Change; entangled: string[] }> {
    const { trees } = this.context;
    const now = await this.user.snapshot(change.tree, [head.tree]);
    const committed = await baseWithCommits(trees, change.base, this.commitsSince(ref, head), now);
    const { tree: base, conflicts } = await baseWithEdits(trees, { base: committed, tree: change.tree }, now);
    return { change: { base, tree: now }, entangled: conflicts };
  }

  private commitsSince(ref: string, head: Head): Change {
    const then = this.context.withoutGit ? undefined : this.user.ledger.read().heads[ref];
    return { base: then ?? head.tree, tree: head.tree };
  }

  private wasShelved(change: Change): boolean {
    const { shelved } = this.user.ledger.read();
    return shelved?.base === change.base && shelved.tree === change.tree;
  }
}
