import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { codeOf, failed } from '../../../state/model/errors.ts';
import type { Context } from '../context.ts';
import { copyIndex } from '../plumbing/disk.ts';
import { mergeTrees } from '../plumbing/merge.ts';
import { type Delta, type Edit, parseDeltas, sameEntry } from '../plumbing/trees.ts';

const LOCK_PATIENCE_MS = 3000;

/** The user's own index. Editors and prompts take its lock all the time, so every write waits for its turn. */
export class UserIndex {
  private readonly file: string;
  private readonly lock: string;
  private readonly backup: string;

  constructor(private readonly context: Context) {
    this.file = join(context.gitDir, 'index');
    this.lock = `${this.file}.lock`;
    this.backup = join(context.home, 'user-index');
  }

  /** Where it differs from `tree`. */
  async staged(tree: string): Promise<Delta[]> {
    const args = ['diff-index', '--cached', '-z', '--raw', '--no-abbrev', '--ignore-submodules=none', tree, '--'];
    return parseDeltas(await this.context.git.records(args));
  }

  /** Follows HEAD from one tree to another, less the paths in `except`. What the user has staged stays staged. */
  async carry(from: string, to: string, except: ReadonlySet<string> = new Set()): Promise<void> {
    const { trees } = this.context;
    if (this.context.private) return;
    const [deltas, staged] = await Promise.all([trees.diff(from, to), this.staged(to)]);
    const before = new Map(deltas.map((delta) => [delta.path, delta.from]));
    const behind = staged.filter(({ path }) => before.has(path) && !except.has(path));
    if (behind.every((delta) => sameEntry(delta.to, before.get(delta.path) ?? null))) {
      return this.set(behind.map((delta) => ({ path: delta.path, to: delta.from })));
    }
    const ours = await trees.edit(to, behind);
    const merged = await mergeTrees(trees, { base: from, ours, theirs: to });
    return this.set(await trees.diff(ours, merged.tree));
  }

  async set(edits: readonly Edit[]): Promise<void> {
    const { git, trees } = this.context;
    if (edits.length === 0) return;
    await this.whenFree(async () => {
      const args = ['update-index', '-z', '--index-info'];
      const input = trees.indexInfo(edits);
      const { code, stderr } = await git.attempt(args, { input });
      if (stderr.includes('index.lock')) return false;
      if (code !== 0) await git.run(args, { input });
      return true;
    });
    // Until then, git's plumbing takes the new entries for modified files.
    await git.attempt(['update-index', '-q', '--refresh']);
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

  /** `write` answers false if another process took the lock first. */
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
