import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Checkout, Committed, EarlierWork, Merged, Opened } from '../../../machine/ports.ts';
import { type Change, isEmpty } from '../../../state/model/change.ts';
import type { Verdict } from '../../../state/model/check.ts';
import type { Mark } from '../../../state/model/progress.ts';
import { type Context, projectPaths } from '../context.ts';
import type { RunBranches } from '../delivery/run-branch.ts';
import { withChange } from '../in-place/attribution.ts';
import { readMark } from '../plumbing/attempt.ts';
import { commitWithHooks, withoutSweptIn } from '../plumbing/commit.ts';
import type { Tip } from '../plumbing/refs.ts';
import { pathsOf } from '../plumbing/trees.ts';
import { collectWorktree, markWorktree } from './attempt.ts';
import type { Slot } from './slot.ts';

/** Tasks that work in a slot's worktree and land on the run's branch. */
export class Worktree implements Checkout {
  readonly kind = 'worktree';
  readonly dir: string;
  readonly env: Readonly<Record<string, string>>;
  private readonly context: Context;

  constructor(
    private readonly slot: Slot,
    private readonly branches: RunBranches,
    private readonly branch: string,
  ) {
    this.context = slot.context;
    this.dir = slot.dir;
    this.env = slot.env;
  }

  async open(ref: string, earlier: EarlierWork | null, pane: string, signal: AbortSignal): Promise<Opened> {
    const tip = await this.branches.tip(this.branch);
    const merged = earlier && (await this.onto(tip, earlier.change));
    const change = merged?.kind === 'merged' ? merged.change : { base: tip.tree, tree: tip.tree };
    await Promise.all([this.context.refs.save(ref, change, 'Opened'), this.slot.reset(tip, change.tree)]);
    await this.slot.furnish(change.tree, pane, signal);
    await this.slot.borrowPackages(change.tree, signal);
    return merged?.kind === 'conflict' ? { ...merged, change } : { kind: 'ready', change };
  }

  async begin(ref: string, change: Change): Promise<{ change: Change; mark: Mark }> {
    const [head] = await Promise.all([this.restore(change), this.context.refs.save(ref, change, 'Before an attempt')]);
    return { change, mark: await markWorktree(this.slot, change, head) };
  }

  async collect(ref: string, mark: Mark): Promise<{ change: Change; notes: string[] }> {
    const collected = await collectWorktree(this.slot, ref, readMark(mark));
    if (!this.slot.exists()) await this.restore(collected.change);
    return collected;
  }

  async latest(pane: string, signal: AbortSignal): Promise<string> {
    const tip = await this.branches.tip(this.branch);
    await this.slot.reset(tip, tip.tree);
    await this.slot.furnish(tip.tree, pane, signal);
    await this.slot.borrowPackages(tip.tree, signal);
    return tip.tree;
  }

  withTree<T>(from: string, to: string, body: () => Promise<T>): Promise<T> {
    return this.slot.swap.during(from, to, body);
  }

  async uncommitted(): Promise<string[]> {
    return [];
  }

  missingPackages(verdict: Verdict): string[] {
    return this.slot.missingPackages(verdict);
  }

  async merge(ref: string, change: Change, pane: string, signal: AbortSignal): Promise<Merged> {
    const tip = await this.branches.tip(this.branch);
    const merged = await this.onto(tip, change);
    if (merged.kind === 'conflict') return merged;
    if (tip.tree !== change.base || !this.slot.exists()) {
      await Promise.all([
        this.context.refs.save(ref, merged.change, 'Merged'),
        this.slot.reset(tip, merged.change.tree),
      ]);
    }
    await this.slot.furnish(merged.change.tree, pane, signal);
    return merged;
  }

  async commit(change: Change, message: string, pane: string, signal: AbortSignal): Promise<Committed> {
    const { slot, context } = this;
    const [head, found] = await Promise.all([this.restore(change), this.branches.find(this.branch)]);
    const tip = found ?? (await this.branches.tip(this.branch));
    if (isEmpty(change) || tip.tree === change.tree) return { kind: 'committed', commit: null };
    if (tip.tree !== change.base) return this.overtaken(change);
    if (head !== tip.commit) await slot.standOn(tip);

    const { git } = await slot.enter(tip.commit);
    const request = { git, files: slot.files, parent: tip.commit, tree: change.tree, message, pane, signal };
    const hooks = { env: { CLOOP_PORT: this.env.CLOOP_PORT }, config: await this.hooksConfig() };
    const outcome = await commitWithHooks(context, { ...request, ...hooks });
    if (outcome.kind === 'rejected') return outcome;
    if (outcome.kind === 'overtaken') return this.overtaken(change);
    const made = await withoutSweptIn(context, outcome, request, slot.isHidden());
    const landed = await this.branches.advance(this.branch, tip.commit, made.commit);
    context.refs.noteParent(made.commit, tip.commit);
    await (landed && made === outcome ? slot.resetIndex(made) : slot.standOn(landed ? made : tip));
    return landed ? { kind: 'committed', commit: made.commit } : this.overtaken(change);
  }

  private async onto(tip: Tip, change: Change): Promise<Merged> {
    const { tree, conflicts } = await withChange(this.context.trees, change, tip.tree);
    if (conflicts.length > 0) return { kind: 'conflict', files: projectPaths(this.context, conflicts) };
    return { kind: 'merged', change: { base: tip.tree, tree } };
  }

  private async overtaken(change: Change): Promise<Committed> {
    const tip = await this.branches.find(this.branch);
    const landed = await this.context.trees.diff(change.base, tip?.tree ?? change.base);
    return { kind: 'conflict', files: projectPaths(this.context, pathsOf(landed)) };
  }

  /** Returns the worktree's HEAD. One that was deleted or broken in mid-task is first made again around the change. */
  private async restore(change: Change): Promise<string> {
    const standing = await this.slot.head();
    if (standing) return standing;
    const tip = await this.branches.tip(this.branch);
    await this.slot.reset(tip, change.tree);
    await this.slot.provide(change.tree);
    return tip.commit;
  }

  /** Tools such as husky generate their hooks into an ignored folder, which only the user's checkout has. */
  private async hooksConfig(): Promise<string[]> {
    const { hooksPath } = await this.context.settings();
    if (!hooksPath || hooksPath.startsWith('~') || existsSync(resolve(this.slot.top, hooksPath))) return [];
    return [`core.hooksPath=${resolve(this.context.top, hooksPath)}`];
  }
}
