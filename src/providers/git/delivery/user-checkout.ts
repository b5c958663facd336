import { join } from 'node:path';
import { failed } from '../../../state/model/common/errors.ts';
import type { Change } from '../../../state/model/proof/change.ts';
import type { Context } from '../context.ts';
import { Ledger } from '../in-place/ledger.ts';
import { type GitStateBefore, gitStateNote } from '../plumbing/attempt.ts';
import { entryAt, isFileAt, isWithin } from '../plumbing/disk.ts';
import { Files } from '../plumbing/files.ts';
import type { Note } from '../plumbing/note.ts';
import type { Head } from '../plumbing/refs.ts';
import { type Delta, pathsOf } from '../plumbing/trees.ts';
import { isIgnoreFile, onlyIgnored } from '../plumbing/untracked.ts';
import { UserIndex } from './user-index.ts';

const LARGE_BYTES = 5_000_000;

/** The user's own files and index, and what is known about them. */
export class UserCheckout {
  readonly stateDir: string;
  readonly files: Files;
  readonly index: UserIndex;
  readonly ledger: Ledger;
  readonly gitState: Note<GitStateBefore>;

  constructor(readonly context: Context) {
    this.stateDir = join(context.home, 'in-place');
    this.index = new UserIndex(context);
    const sparse = async (): Promise<Set<string>> => new Set((await this.index.leftOut()).keys());
    this.files = new Files(context, context.top, join(this.stateDir, 'index'), sparse);
    this.ledger = new Ledger(this.stateDir);
    this.gitState = gitStateNote(this.stateDir);
  }

  snapshot(known: string, also: readonly string[] = []): Promise<string> {
    return this.files.snapshot(known, { also, skip: this.isHidden() });
  }

  /** A snapshot that copies no large untracked file into git, and names those that it leaves out. */
  async lightSnapshot(known: string, { readOnly = false } = {}): Promise<{ tree: string; large: string[] }> {
    const isHidden = readOnly ? () => false : this.isHidden();
    const large: string[] = [];
    const skip = (path: string): boolean => {
      const isLarge = !isHidden(path) && (entryAt(this.context.top, path)?.size ?? 0) > LARGE_BYTES;
      if (isLarge && !isWithin(path, this.context.ownPaths)) large.push(path);
      return isLarge || isHidden(path);
    };
    const tree = await (readOnly ? this.files.readOnlySnapshot(known, { skip }) : this.files.snapshot(known, { skip }));
    return { tree, large };
  }

  isHidden(): (path: string) => boolean {
    const hidden = new Set(this.ledger.read().hidden);
    return (path) => hidden.has(path);
  }

  /** Saves a change whose base has all that `head` has. */
  async save(ref: string, change: Change, head: Head, message: string, keep: readonly string[] = []): Promise<void> {
    await this.context.refs.save(ref, change, message, keep);
    this.ledger.update({ heads: { [ref]: head.tree } });
  }

  /** Records the untracked files that appeared while checks ran as their by-products. */
  async noteByProducts(before: string, after: string, head: Head): Promise<void> {
    const { trees, top } = this.context;
    this.addByProducts(pathsOf((await trees.diff(before, after)).filter(({ from }) => !from)));
    const candidates = this.ledger.read().by_products;
    if (candidates.length === 0) return;
    const untracked = new Set(pathsOf((await trees.diff(head.tree, after)).filter(({ from }) => !from)));
    this.ledger.update({ by_products: candidates.filter((path) => untracked.has(path) && isFileAt(top, path)) });
  }

  /** A by-product may end up in a commit, so a file of secrets is never recorded as one. */
  addByProducts(paths: readonly string[]): void {
    const { by_products, hidden } = this.ledger.read();
    const fresh = paths.filter((path) => !/(^|\/)\.env(\.[^/]*)?$/.test(path) && !hidden.includes(path));
    if (fresh.length > 0) this.ledger.update({ by_products: [...new Set([...by_products, ...fresh])] });
  }

  /** Once the worker has had git ignore a by-product, building it again is no part of the change. */
  async withoutIgnoredByProducts(tree: string): Promise<string> {
    const { by_products } = this.ledger.read();
    const ignored = by_products.length > 0 ? await onlyIgnored(this.context.git, by_products) : [];
    return this.context.trees.edit(
      tree,
      ignored.map((path) => ({ path, to: null })),
    );
  }

  /** Checks out `to`, and returns the files that were ignored before and no longer are. */
  async checkoutRevealing(from: string, to: string): Promise<string[]> {
    const changesRules = (await this.context.trees.diff(from, to)).some(({ path }) => isIgnoreFile(path));
    const visible = new Set(changesRules ? await this.files.untracked(from) : []);
    await this.files.checkoutTree(from, to);
    return changesRules ? (await this.files.untracked(to)).filter((path) => !visible.has(path)) : [];
  }

  /** Of these differences from HEAD, those that the user made: not cloop, and not a check. */
  ownWork(deltas: readonly Delta[]): string[] {
    const byProducts = new Set(this.ledger.read().by_products);
    const isTheirs = ({ path, from }: Delta): boolean =>
      !isWithin(path, this.context.ownPaths) && !(!from && byProducts.has(path));
    return pathsOf(deltas.filter(isTheirs));
  }

  /** In a folder without git, commits the user's edits to the private history, since nobody else will. */
  async recordEdits(head: Head, tree: string): Promise<Head> {
    if (!this.context.withoutGit || head.tree === tree) return head;
    return this.commitPrivately(head, tree, 'Edits made outside cloop\n');
  }

  async commitPrivately(head: Head, tree: string, message: string): Promise<Head> {
    const { refs } = this.context;
    const commit = await refs.record(tree, [head.commit], message);
    if (await refs.move('HEAD', head.commit, commit, 'commit')) return { ...head, commit, tree };
    throw failed('Another cloop process is writing the history of this folder. Let it finish, then try again.');
  }
}
