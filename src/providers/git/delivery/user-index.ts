import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { codeOf, failed } from '../../../state/model/common/errors.ts';
import type { Env } from '../../../state/model/common/values.ts';
import type { Context } from '../context.ts';
import { Cache } from '../plumbing/cache.ts';
import { copyIndex, remedyAt, stampOf, withTempDir } from '../plumbing/disk.ts';
import { nulTerminated, pathspecFor } from '../plumbing/git.ts';
import { mergeTrees } from '../plumbing/git-merge.ts';
import { mergeByPath } from '../plumbing/merge.ts';
import { type Head, type RefMove, refTransaction, type Tip } from '../plumbing/refs.ts';
import { type Delta, type Edit, parseDeltas, pathsOf, sameEntry } from '../plumbing/trees.ts';

const LOCK_PATIENCE_MS = 3000;

/** Each with the tags that `git ls-files -v` gives it. */
const FLAGS = [
  ['--skip-worktree', /^[Ss]/],
  ['--assume-unchanged', /^[a-z]/],
] as const;

const BUSY = 75;
const SWITCHED = 76;
/** This runs in a shell, so that it finishes and releases the lock even if cloop is killed half way. */
const MOVE_WITH_HEAD = `set -C
true > "$INDEX.lock" || exit ${BUSY}
trap 'rm -f "$INDEX.lock"' EXIT
[ ! -e "$INDEX" ] || [ "$(cksum < "$INDEX")" = "$(cksum < "$SEEN")" ] || exit ${BUSY}
[ "$(git symbolic-ref -q HEAD)" = "$BRANCH" ] || exit ${SWITCHED}
"$@" || [ "$(git rev-parse -q --verify HEAD)" = "$TARGET" ] || exit 1
[ ! -e "$NEXT" ] || mv -f "$NEXT" "$INDEX"`;

/** The user's own index. Editors and shell prompts lock it all the time, so every write waits for the lock. */
export class UserIndex {
  private readonly file: string;
  private readonly lock: string;
  private readonly backup: string;
  private readonly sparse = new Cache<ReadonlyMap<string, string>>(1);

  constructor(private readonly context: Context) {
    this.file = join(context.gitDir, 'index');
    this.lock = `${this.file}.lock`;
    this.backup = join(context.home, 'user-index');
  }

  /** Where it differs from `tree`. */
  async staged(tree: string, env?: Env): Promise<Delta[]> {
    const args = ['diff-index', '--cached', '-z', '--raw', '--no-abbrev', '--ignore-submodules=none', tree, '--'];
    return parseDeltas(await this.context.git.records(args, { env }));
  }

  /** The files that a sparse checkout leaves out, each with its blob. */
  async leftOut(): Promise<ReadonlyMap<string, string>> {
    const { git, gitDir, settings } = this.context;
    if (!(await settings()).sparse) return new Map();
    return this.sparse.get(stampOf(gitDir, 'index'), async () => {
      const records = await git.records(['ls-files', '-z', '-t', '--stage']);
      const matches = records.map((record) => /^S \d+ (\w+) \d\t(.*)$/s.exec(record));
      return new Map(matches.flatMap((match) => (match?.[1] && match[2] ? [[match[2], match[1]]] : [])));
    });
  }

  /** The staged changes that would conflict with moving HEAD from one tree to another. */
  async conflictsWith(from: string, to: string): Promise<string[]> {
    return this.context.withoutGit ? [] : (await this.follow(from, to)).conflicts;
  }

  /**
   * Updates the index as HEAD moves from one tree to another, except for the paths in `except`. Staged changes stay
   * staged.
   */
  async carry(from: string, to: string, except: ReadonlySet<string> = new Set()): Promise<void> {
    if (this.context.withoutGit) return;
    await this.set((await this.follow(from, to)).edits.filter(({ path }) => !except.has(path)));
  }

  async set(edits: readonly Edit[]): Promise<void> {
    if (edits.length > 0) await this.whenFree(() => this.write(edits));
  }

  /**
   * Updates the index and moves HEAD and other refs in one step, under the index's lock. A commit by the user in
   * between would include or undo the work. False if HEAD or a ref has moved.
   */
  async moveWithHead(head: Head, target: Tip, also: readonly RefMove[], reason: string): Promise<boolean> {
    const { git, gitDir, refs, top } = this.context;
    const moves = [{ ref: head.branch ?? 'HEAD', from: head.commit, to: target.commit }, ...also];
    if (this.context.withoutGit) return refs.moveAll(moves, reason);
    const { args, options } = refTransaction(moves, reason);
    let moved = false;
    await this.whenFree(() =>
      withTempDir(gitDir, async (drafts) => {
        const [seen, next] = [join(drafts, 'seen'), join(drafts, 'next')];
        if (existsSync(this.file)) copyIndex(this.file, seen);
        if (existsSync(seen)) copyIndex(seen, next);
        const onNext = { GIT_INDEX_FILE: next };
        await this.write((await this.follow(head.tree, target.tree, onNext)).edits, onNext);
        const expected = { INDEX: this.file, SEEN: seen, NEXT: next, BRANCH: head.branch ?? '', TARGET: target.commit };
        const env = { ...options.env, ...expected };
        const { code, stderr } = await git.attempt(args, { ...options, env, script: MOVE_WITH_HEAD });
        moved = code === 0;
        if (code !== 0 && code !== BUSY && !/but expected|already exists/.test(stderr) && code !== SWITCHED)
          throw failed(
            `Git could not move your branch: ${stderr.trim()}\n${remedyAt(top)}, then run the command again.`,
          );
        return code !== BUSY;
      }),
    );
    return moved;
  }

  private async follow(from: string, to: string, env?: Env): Promise<{ edits: readonly Edit[]; conflicts: string[] }> {
    const { trees } = this.context;
    const [deltas, staged] = await Promise.all([trees.diff(from, to), this.staged(to, env)]);
    const before = new Map(deltas.map((delta) => [delta.path, delta.from]));
    const behind = staged.filter(({ path }) => before.has(path));
    if (behind.every((delta) => sameEntry(delta.to, before.get(delta.path) ?? null)))
      return { edits: behind.map((delta) => ({ path: delta.path, to: delta.from })), conflicts: [] };
    const sides = { base: from, ours: await trees.edit(to, staged), theirs: to };
    const { tree, conflicts } = await mergeTrees(trees, sides);
    // Where some files conflict, the others still follow.
    const merged = conflicts.length > 0 ? (await mergeByPath(trees, sides)).tree : tree;
    return { edits: await trees.diff(sides.ours, merged), conflicts };
  }

  /** An entry keeps its flags. False if another process holds the lock. */
  private async write(edits: readonly Edit[], env?: Env): Promise<boolean> {
    const { git, trees } = this.context;
    if (edits.length === 0) return true;
    const kept = new Set(pathsOf(edits.filter(({ to }) => to)));
    const tagged = (await git.records(['ls-files', '-z', '-v', ...pathspecFor(kept)], { env })).filter((record) =>
      kept.has(record.slice(2)),
    );
    const args = ['update-index', '-z', '--index-info'];
    const options = { env, input: trees.indexInfo(edits) };
    const { code, stderr } = await git.attempt(args, options);
    if (stderr.includes('index.lock')) return false;
    if (code !== 0) await git.run(args, options);
    for (const [flag, tag] of FLAGS) {
      const input = nulTerminated(tagged.filter((record) => tag.test(record)).map((record) => record.slice(2)));
      if (input) await git.run(['update-index', flag, '-z', '--stdin'], { env, input });
    }
    // Refresh the new entries, or git's plumbing takes them for modified files.
    const only = pathspecFor(kept);
    if (kept.size > 0)
      await git.attempt(only.length > 0 ? ['add', '--refresh', ...only] : ['update-index', '-q', '--refresh'], { env });
    return true;
  }

  /** Keeps a copy, flags and all, for `restore`. An empty copy stands for no index. */
  backUp(): void {
    this.dropBackup();
    if (existsSync(this.file)) copyIndex(this.file, this.backup);
    else writeFileSync(this.backup, '');
  }

  async restore(): Promise<void> {
    if (contentOf(this.backup).equals(contentOf(this.file))) return;
    await this.whenFree(async () => {
      try {
        copyIndex(this.backup, this.lock);
      } catch (error) {
        if (codeOf(error) === 'EEXIST') return false;
        throw error;
      }
      renameSync(this.lock, this.file);
      if (statSync(this.file).size === 0) rmSync(this.file);
      return true;
    });
  }

  hasBackup(): boolean {
    return existsSync(this.backup);
  }

  dropBackup(): void {
    rmSync(this.backup, { force: true });
  }

  writtenAfter(time: Date): boolean {
    return (statSync(this.file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > time.getTime();
  }

  /** A lock is ours only if `restore` was cut short, and then it is a copy of the backup. */
  removeOurLock(): void {
    const lock = contentOf(this.lock);
    if (lock.length > 0 && lock.equals(contentOf(this.backup))) rmSync(this.lock, { force: true });
  }

  untilFree(): Promise<void> {
    return this.whenFree(async () => true);
  }

  /** `write` returns false if another process took the lock first. */
  private async whenFree(write: () => Promise<boolean>): Promise<void> {
    const deadline = Date.now() + LOCK_PATIENCE_MS;
    while (existsSync(this.lock) || !(await write())) {
      if (Date.now() > deadline) {
        throw failed(`Another git process holds ${this.lock}. Let it finish, or delete that file if none is running.`);
      }
      await pause(25);
    }
  }
}

function contentOf(file: string): Buffer {
  return existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
}
