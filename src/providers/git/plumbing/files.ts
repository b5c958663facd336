import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import pLimit from 'p-limit';
import type { Context } from '../context.ts';
import {
  copyIndex,
  entryAt,
  filesUnder,
  foldersOf,
  isFileAt,
  isWithin,
  moveOver,
  newRescueDir,
  setAside,
  stampOf,
  withTempDir,
} from './disk.ts';
import { type Git, nulTerminated, pathspecFor } from './git.ts';
import { type Delta, isRegular, parseDeltas, pathsOf, SUBMODULE_MODE, WRITE_TREE } from './trees.ts';
import { listIgnored, listUntracked } from './untracked.ts';

export interface SnapshotOptions {
  /** Trees whose files are included too, even if ignored. */
  also?: readonly string[];
  /** Untracked files to leave out. */
  skip?: (path: string) => boolean;
}

/** The files of one checkout, read into trees and written from trees through an index of our own. */
export class Files {
  private readonly git: Git;
  private readonly queue = pLimit(1);
  private loaded: { tree: string; stamp: string } | null = null;
  /** The permissions of the user's files that were removed, for when they come back. Git keeps only one bit of them. */
  private readonly permissions = new Map<string, number>();

  constructor(
    private readonly context: Context,
    readonly top: string,
    private readonly index: string,
    /** The paths that a sparse checkout leaves out. Their absence is no deletion. */
    private readonly sparse: () => Promise<ReadonlySet<string>>,
  ) {
    this.git = context.git.movedTo(top, context.gitDir).onIndex(index);
  }

  private get isUsers(): boolean {
    return this.top === this.context.top;
  }

  /**
   * The files as a tree. Those in `known` are included even if ignored, and cloop's own stay as in `known`. It is
   * faster the closer `known` is to the files.
   */
  snapshot(known: string, { also = [], skip }: SnapshotOptions = {}): Promise<string> {
    return this.on(known, async () => {
      const [changed, untracked, ...others] = await Promise.all([
        this.changed(),
        listUntracked(this.git),
        ...also.map((tree) => this.presentFrom(known, tree)),
      ]);
      return this.record(known, changed, [...untracked.filter((path) => !skip?.(path)), ...others.flat()]);
    });
  }

  /** `known`, updated from disk only at the paths where `other` differs from it, ignored or not. */
  snapshotWhere(known: string, other: string): Promise<string> {
    return this.on(known, async () => {
      const paths = await this.context.trees.differingPaths(known, other);
      const wanted = (await this.changed(pathspecFor(paths))).filter(({ path }) => paths.has(path));
      return this.record(known, wanted, await this.presentFrom(known, other));
    });
  }

  /** `known`, with its files updated from disk. New files are not included. */
  snapshotTracked(known: string): Promise<string> {
    return this.on(known, async () => this.record(known, await this.changed(), []));
  }

  /** A snapshot that neither waits for the index nor changes it, so any process may take one. */
  readOnlySnapshot(known: string, options: SnapshotOptions = {}): Promise<string> {
    return withTempDir(this.context.trees.tempDir, (dir) => {
      const index = join(dir, 'index');
      if (existsSync(this.index)) copyIndex(this.index, index);
      return new Files(this.context, this.top, index, this.sparse).snapshot(known, options);
    });
  }

  untracked(known: string): Promise<string[]> {
    return this.on(known, () => listUntracked(this.git));
  }

  ignored(known: string): Promise<string[]> {
    return this.on(known, () => listIgnored(this.git));
  }

  /**
   * The paths on disk that `known` lacks, ignored or not. A folder that it lacks entirely is one path, ending in a
   * slash.
   */
  outside(known: string): Promise<string[]> {
    return this.on(known, () =>
      this.git.records(['ls-files', '-z', '--others', '--directory', '--no-empty-directory']),
    );
  }

  /** Writes an index that holds `tree` and knows which files match it, so that git need not read them all again. */
  exportIndex(tree: string, file: string): Promise<void> {
    return this.on(tree, async () => {
      rmSync(file, { force: true });
      copyIndex(this.index, file);
      const input = nulTerminated([...(await this.absentFrom(tree))]);
      if (input) await this.git.onIndex(file).run(['update-index', '--skip-worktree', '-z', '--stdin'], { input });
    });
  }

  /**
   * Changes the files from `from`, a fresh snapshot, to `to`, touching only those that differ. In the user's checkout,
   * `lastLook` is called just before the first write, and may throw to prevent all writes.
   */
  async checkoutTree(from: string, to: string, lastLook = (): void => {}): Promise<void> {
    const deltas = await this.deltasToWrite(from, to);
    if (deltas.length === 0) return;
    await this.on(to, async () => {
      const written = deltas.filter((delta) => delta.to);
      const [groups, obstacles] = await Promise.all([this.byLineEnding(pathsOf(written)), this.obstacles(from, to)]);
      const checkOut = async (flag: string): Promise<void> => {
        for (const { paths, config } of groups)
          await this.git.run(['checkout-index', '-f', flag, '-z', '--stdin'], { input: nulTerminated(paths), config });
      };
      const makeWay = (): void => {
        for (const path of obstacles) this.setAside(path);
        for (const delta of deltas) if (!delta.to) this.remove(delta.path);
      };
      if (this.isUsers) {
        // Write drafts first. Git deletes a file and then writes it, so a full disk would leave what looks like a
        // user's edit.
        await withTempDir(this.context.gitDir, async (drafts) => {
          await checkOut(`--prefix=${drafts}/`);
          lastLook();
          makeWay();
          for (const delta of written) this.replace(delta, join(drafts, delta.path));
        });
      } else {
        makeWay();
        // A name that is not UTF-8 cannot be handed back to git, which has to find it by itself.
        if (written.some(({ path }) => path.includes('\uFFFD')))
          await this.git.run(['checkout-index', '-f', '-u', '-a']);
        else await checkOut('-u');
      }
      this.remember(to);
    });
  }

  permissionsOf(paths: Iterable<string>): Record<string, number> {
    const found = [...paths].map((path) => [path, entryAt(this.top, path)] as const);
    return Object.fromEntries(found.flatMap(([path, entry]) => (entry?.isFile() ? [[path, entry.mode & 0o7777]] : [])));
  }

  /** Restores the permissions, except for the executable bit, which stays as it is. */
  restorePermissions(paths: readonly string[], earlier: Readonly<Record<string, number>>): void {
    for (const [path, now] of Object.entries(this.permissionsOf(paths)))
      chmodSync(join(this.top, path), withExecutable(earlier[path] ?? now, Boolean(now & 0o100)));
  }

  /** Files that `from` knows nothing of, such as ignored ones, and that lie where `to` needs room. */
  async obstacles(from: string, to: string): Promise<string[]> {
    const deltas = await this.deltasToWrite(from, to);
    const known = new Set(pathsOf(deltas.filter((delta) => delta.from && delta.from.mode !== SUBMODULE_MODE)));
    const found = deltas.flatMap(({ path, to: entry }) => {
      if (!entry || known.has(path)) return [];
      const file = [...foldersOf(path), path].find((part) => entryAt(this.top, part)?.isDirectory() === false);
      if (file !== undefined) return [file];
      return entry.mode === SUBMODULE_MODE ? [] : filesUnder(join(this.top, path)).map((inner) => `${path}/${inner}`);
    });
    return [...new Set(found)].filter((path) => !known.has(path));
  }

  /** The index is only a cache, so a call that fails is tried once more on a new one. */
  private on<T>(tree: string, act: () => Promise<T>): Promise<T> {
    const attempt = async (): Promise<T> => {
      if (this.loaded?.tree !== tree || this.loaded.stamp !== this.stamp()) {
        mkdirSync(dirname(this.index), { recursive: true });
        await this.git.run(['read-tree', '--reset', '-i', tree]);
        this.remember(tree);
      }
      return act();
    };
    return this.queue(() =>
      attempt().catch(() => {
        for (const file of [this.index, `${this.index}.lock`]) rmSync(file, { force: true });
        return attempt();
      }),
    );
  }

  private remember(tree: string): void {
    this.loaded = { tree, stamp: this.stamp() };
  }

  private stamp(): string {
    return stampOf(dirname(this.index), basename(this.index));
  }

  private async changed(pathspec: readonly string[] = []): Promise<Delta[]> {
    const [records, sparse] = await Promise.all([
      this.git.records(['diff-files', '-z', '--raw', '--ignore-submodules=dirty', ...pathspec]),
      this.sparse(),
    ]);
    return parseDeltas(records).filter(({ path, to }) => to || !sparse.has(path));
  }

  private async absentFrom(tree: string): Promise<string[]> {
    const sparse = await this.sparse();
    const entries = sparse.size > 0 ? await this.context.trees.entries(tree) : new Map();
    return [...sparse].filter((path) => entries.has(path) && !entryAt(this.top, path));
  }

  /** The files on disk that `other` has and `known` lacks. */
  private async presentFrom(known: string, other: string): Promise<string[]> {
    const deltas = await this.context.trees.diff(known, other);
    return pathsOf(deltas.filter(({ path, from }) => !from && isFileAt(this.top, path)));
  }

  private async record(known: string, changed: readonly Delta[], added: readonly string[]): Promise<string> {
    const counts = (path: string): boolean => !isWithin(path, this.context.ownPaths);
    const removed = pathsOf(changed.filter(({ to }) => !to)).filter(counts);
    const present = [...pathsOf(changed.filter(({ to }) => to)), ...added].filter(counts);
    if (removed.length + present.length === 0) return known;
    await this.update(['--force-remove'], removed);
    await this.update(['--add', '--remove', '--replace'], present);
    const tree = await this.git.run(WRITE_TREE);
    this.remember(tree);
    return tree;
  }

  private async update(flags: readonly string[], paths: readonly string[]): Promise<void> {
    if (paths.length > 0)
      await this.git.run(['update-index', ...flags, '-z', '--stdin'], { input: nulTerminated(paths) });
  }

  /** A worktree's `.cloop/` is a copy like any other file; the project's own is never written. */
  private async deltasToWrite(from: string, to: string): Promise<readonly Delta[]> {
    const deltas = await this.context.trees.diff(from, to);
    if (this.isUsers) return deltas.filter(({ path }) => !isWithin(path, this.context.ownPaths));
    const sparse = await this.sparse();
    return deltas.filter(({ path }) => !sparse.has(path) || entryAt(this.top, path));
  }

  /** With `core.autocrlf` on, a tree does not say which line endings a file had, so each keeps those it has. */
  private async byLineEnding(paths: readonly string[]): Promise<{ paths: readonly string[]; config: string[] }[]> {
    if (!(await this.context.settings()).autocrlf) return [{ paths, config: [] }];
    const usesCrlf = (path: string): boolean =>
      entryAt(this.top, path)?.isFile() === true && readFileSync(join(this.top, path)).includes('\r\n');
    const crlf = new Set(paths.filter(usesCrlf));
    return [
      { paths: [...crlf], config: ['core.autocrlf=true'] },
      { paths: paths.filter((path) => !crlf.has(path)), config: ['core.autocrlf=input'] },
    ];
  }

  private setAside(path: string): void {
    const rescueDir = setAside(this.top, path, newRescueDir(this.context.home));
    if (this.isUsers) this.context.warn(`${path} was in the way, and is now at ${rescueDir}`);
  }

  /** The new file keeps the permissions of the old, unless the change is to whether it is executable. */
  private replace({ path, to }: Delta, draft: string): void {
    this.notePermissions(path);
    const old = this.permissions.get(path);
    this.permissions.delete(path);
    if (old !== undefined && to && isRegular(to)) chmodSync(draft, withExecutable(old, to.mode === '100755'));
    moveOver(draft, join(this.top, path));
  }

  private notePermissions(path: string): void {
    const now = this.permissionsOf([path])[path];
    if (now !== undefined) this.permissions.set(path, now);
  }

  /** Removes the folders that this empties too, but never the project's. A submodule that holds files stays. */
  private remove(path: string): void {
    if (this.isUsers) this.notePermissions(path);
    if (isFileAt(this.top, path)) rmSync(join(this.top, path));
    for (const folder of [...foldersOf(path), path].reverse()) {
      if (this.context.prefix.startsWith(`${folder}/`) || !entryAt(this.top, folder)?.isDirectory()) continue;
      if (readdirSync(join(this.top, folder)).length > 0) return;
      rmdirSync(join(this.top, folder));
    }
  }
}

function withExecutable(permissions: number, executable: boolean): number {
  if (executable === Boolean(permissions & 0o100)) return permissions;
  return executable ? permissions | ((permissions & 0o444) >> 2) : permissions & ~0o111;
}
