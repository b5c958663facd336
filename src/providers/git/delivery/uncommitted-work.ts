import type { Change } from '../../../state/model/proof/change.ts';
import type { Context } from '../context.ts';
import type { Head, Tip } from '../plumbing/refs.ts';
import type { Line, LineTip } from './line.ts';
import { type LoggedCommit, logCommits } from './waiting.ts';

export interface WaitingEdits {
  tip: Tip;
  /** All that has landed and is not in the user's files. */
  change: Change;
  commits: LoggedCommit[];
}

/**
 * Where tasks land in a run that makes no commits: as private commits on top of the user's files. Two refs mark the
 * undelivered range, and exist only while there is one.
 */
export class UncommittedWork {
  private readonly tipRef: string;
  private readonly deliveredRef: string;

  constructor(
    private readonly context: Context,
    branch: string,
  ) {
    this.tipRef = `refs/cloop/uncommitted/${branch}/tip`;
    this.deliveredRef = `refs/cloop/uncommitted/${branch}/delivered`;
  }

  async waiting(): Promise<WaitingEdits | null> {
    const known = await this.context.refs.read([this.tipRef, this.deliveredRef]);
    const [tip, delivered] = [known.get(this.tipRef), known.get(this.deliveredRef)];
    if (!tip || !delivered) return null;
    const commits = await logCommits(this.context.git, [tip.commit, `^${delivered.commit}`]);
    return { tip, change: { base: delivered.tree, tree: tip.tree }, commits };
  }

  async markDelivered(): Promise<void> {
    const moves = [this.tipRef, this.deliveredRef].map((ref) => ({ ref, to: null }));
    await this.context.refs.moveAll(moves, 'deliver');
  }

  /** Starts from the work that still waits, or else from `files`. */
  async open(head: Head, files: string): Promise<Line> {
    const { refs, queue } = this.context;
    let latest: Tip = (await this.waiting())?.tip ?? {
      commit: await refs.record(files, [head.commit], 'Uncommitted changes\n'),
      tree: files,
    };
    const add = async (onto: Tip, next: Tip): Promise<boolean> => {
      if (onto !== latest) return false;
      const isFirst = (await refs.read([this.deliveredRef])).size === 0;
      const start = isFirst ? [{ ref: this.deliveredRef, to: onto.commit }] : [];
      await refs.moveAll([...start, { ref: this.tipRef, to: next.commit }], 'land a task');
      latest = next;
      return true;
    };
    const tipAt = (onto: Tip): LineTip => ({
      commit: onto.commit,
      tree: onto.tree,
      branch: head.branch,
      committed: head.tree,
      isCombined: false,
      isCurrent: async () => onto === latest,
      add: (next) => queue(() => add(onto, next)),
    });
    return { makesCommits: false, tip: async () => tipAt(latest) };
  }
}
