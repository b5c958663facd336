import { join } from 'node:path';
import * as z from 'zod';
import { failed } from '../../../state/model/common/errors.ts';
import type { Context } from '../context.ts';
import { Cache } from '../plumbing/cache.ts';
import { Note } from '../plumbing/note.ts';
import { branchName, branchRef, type FoundRef, type Head, type RefMove, type Tip } from '../plumbing/refs.ts';
import type { Line, LineTip } from './line.ts';
import { type Combined, combine, findWaiting, type Waiting } from './waiting.ts';

const DETACHED = 'HEAD';

/** For each run's branch, the user's branch that it is delivered to. Null means that it waits for `cloop land`. */
const targetsSchema = z.record(z.string(), z.string().nullable());

/** The user's branch that gets the work. */
export interface Target extends Head {
  /** The user is on it. */
  isHead: boolean;
  /** Why cloop may not move it. */
  unreachable: string | null;
}

export interface BranchState {
  target: Target;
  found: FoundRef | null;
  waiting: Waiting | null;
}

/**
 * The branch on which finished work waits. It exists only while work waits: a task's commit creates it, and delivery
 * deletes it. A private ref records how much of its history has been delivered.
 */
export class RunBranch implements Line {
  readonly ref: string;
  readonly makesCommits: boolean;
  private readonly deliveredRef: string;
  private readonly targets: Note<z.infer<typeof targetsSchema>>;
  private readonly combined = new Cache<Combined>(4);
  /** The last known target, used if the user deletes their branch or leaves a detached HEAD. */
  private lastTarget: Head | null = null;

  constructor(
    private readonly context: Context,
    readonly name: string,
  ) {
    this.ref = branchRef(name);
    this.makesCommits = !context.withoutGit;
    this.deliveredRef = `refs/cloop/delivered/${name}`;
    this.targets = new Note(join(context.home, 'branches.json'), targetsSchema);
  }

  /** With `onto: 'head'`, the branch that the user is on stands in for the target. */
  async read(onto: 'target' | 'head' = 'target'): Promise<BranchState> {
    const { refs } = this.context;
    const recorded = this.targets.read()?.[this.name];
    const branches = recorded && recorded !== DETACHED ? [recorded] : [];
    const [head, known] = await Promise.all([refs.head(), refs.read([this.ref, this.deliveredRef, ...branches])]);
    const target =
      onto === 'head' || recorded === undefined
        ? { ...head, isHead: true, unreachable: null }
        : this.targetOf(recorded, head, known);
    const found = known.get(this.ref) ?? null;
    const received = {
      upTo: known.get(this.deliveredRef)?.commit ?? null,
      branches: [...new Set([...branches, target.branch ?? []].flat())],
    };
    return { target, found, waiting: found && (await findWaiting(this.context, found, target, received)) };
  }

  aimAt(head: Head): void {
    this.targets.write({ ...this.targets.read(), [this.name]: head.branch ?? DETACHED });
    this.lastTarget = head;
  }

  /** The user's branch with the waiting work on top, or the waiting work alone if the two conflict. */
  async tip(): Promise<LineTip> {
    const { target, found, waiting } = await this.read();
    const combined = waiting && (await this.combine(waiting, target));
    const isApart = combined !== null && 'conflicts' in combined;
    const { commit, tree } = combined && 'tip' in combined ? combined.tip : (waiting?.tip ?? target);
    return {
      commit,
      tree,
      branch: target.branch ?? this.ref,
      committed: tree,
      isCombined: waiting !== null && commit !== waiting.tip.commit,
      isCurrent: async () => {
        const now = await this.read();
        return now.target.commit === target.commit && now.found?.commit === found?.commit;
      },
      add: (next) => this.advance(found, next, isApart ? null : target.commit),
    };
  }

  combine(waiting: Waiting, head: Head): Promise<Combined> {
    const key = `${waiting.tip.commit} ${head.commit}`;
    return this.combined.get(key, () => combine(this.context, waiting, head, this.name));
  }

  /**
   * Moves the branch to `to`. False if it is no longer at `from`. `received` is the user's commit that `to` builds on.
   */
  async advance(from: FoundRef | null, to: Tip, received: string | null): Promise<boolean> {
    const { refs, queue } = this.context;
    if (from?.checkout)
      throw failed(
        `cloop cannot add to ${this.name} while ${from.checkout} has it checked out. Switch to another branch there.`,
      );
    const moves: RefMove[] = [{ ref: this.ref, from: from?.commit ?? null, to: to.commit }];
    if (received || !from) moves.push({ ref: this.deliveredRef, to: received });
    return queue(() => refs.moveAll(moves, 'land a task'));
  }

  /** The ref moves that record the whole branch as delivered. */
  deliveredMoves({ commit, checkout }: FoundRef): RefMove[] {
    if (checkout) return [{ ref: this.deliveredRef, to: commit }];
    return [
      { ref: this.ref, from: commit, to: null },
      { ref: this.deliveredRef, to: null },
    ];
  }

  private targetOf(recorded: string | null, head: Head, known: ReadonlyMap<string, FoundRef>): Target {
    const found = recorded === null ? undefined : known.get(recorded);
    if (recorded === (head.branch ?? DETACHED)) {
      this.lastTarget = head;
      return { ...head, isHead: true, unreachable: null };
    }
    if (recorded && found) {
      this.lastTarget = { commit: found.commit, tree: found.tree, branch: recorded };
      const unreachable = found.checkout && `${branchName(recorded)} is checked out in ${found.checkout}.`;
      return { ...this.lastTarget, isHead: false, unreachable };
    }
    const unreachable =
      recorded && recorded !== DETACHED
        ? `The branch ${branchName(recorded)}, on which the run began, is gone.`
        : 'You have switched branches since the run began.';
    return { ...(this.lastTarget ?? head), isHead: false, unreachable };
  }
}
