import type { Change } from '../../../state/model/change.ts';
import { withChange } from '../plumbing/attribution.ts';
import { Queue } from '../plumbing/queue.ts';
import type { Trees } from '../plumbing/trees.ts';

/** The user's uncommitted changes as they were when the run began, carried along as commits land beneath them. */
export class UsersChanges {
  private readonly queue = new Queue();

  constructor(
    private readonly trees: Trees,
    /** From a committed tree to the same with those changes. */
    private change: Change,
  ) {}

  /** A committed tree with them on top. Where they no longer apply, the user has committed something newer, which wins. */
  on(committed: string): Promise<string> {
    return this.queue.run(async () => {
      const { tree } = await withChange(this.trees, this.change, committed);
      this.change = { base: committed, tree };
      return tree;
    });
  }

  /** A task was committed as `committed`, from files that held `files`. */
  carryTo(committed: string, files: string): Promise<void> {
    return this.queue.run(async () => {
      this.change = { base: committed, tree: files };
    });
  }
}
