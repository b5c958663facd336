/**
 * Git's record of a workspace as a worktree of the user's repository. Never `git worktree prune`, which would also
 * forget the user's absent ones.
 */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { failed, messageOf } from '../../../state/model/common/errors.ts';
import type { Context } from '../context.ts';
import { copyIndex, entryAt, readLine, withTempDir } from '../plumbing/disk.ts';
import { CLOOP_IDENTITY } from '../plumbing/refs.ts';

export class Registration {
  constructor(
    private readonly context: Context,
    private readonly top: string,
    /** Where the workspace's own git directory waits while it is shown as a worktree. */
    private readonly parked: string,
  ) {}

  /**
   * Registers the worktree at this commit, which also keeps the commit from being pruned. Returns the record's folder.
   */
  async registerAt(commit: string): Promise<string> {
    const record = this.records().find(isWhole);
    if (!record) return this.add(commit);
    const args = ['update-ref', '--no-deref', 'HEAD', commit];
    const options = { env: CLOOP_IDENTITY.COMMITTER, config: ['core.logAllRefUpdates=false'] };
    if (readLine(join(record, 'HEAD')) !== commit) await this.context.git.movedTo(this.top, record).run(args, options);
    return record;
  }

  /** Makes it an ordinary worktree, sharing the user's git directory, until `hide`. */
  async show(commit: string): Promise<void> {
    this.hide();
    const record = await this.registerAt(commit);
    const own = join(this.top, '.git');
    rmSync(join(record, 'index'), { force: true });
    if (existsSync(join(own, 'index'))) copyIndex(join(own, 'index'), join(record, 'index'));
    mkdirSync(dirname(this.parked), { recursive: true });
    renameSync(own, this.parked);
    writeFileSync(own, `gitdir: ${record}\n`);
  }

  /** Gives it its own git directory back, also after a crash. */
  hide(): void {
    if (!existsSync(this.parked) || !existsSync(this.top)) return;
    rmSync(join(this.top, '.git'), { recursive: true, force: true });
    renameSync(this.parked, join(this.top, '.git'));
    for (const record of this.records()) rmSync(join(record, 'index'), { force: true });
  }

  /** The record's folder, if `.git` in the workspace points there. */
  shown(): string | null {
    const pointer = readLine(join(this.top, '.git'))?.match(/^gitdir: (.+)$/)?.[1];
    return this.records().find((record) => pointer && record === resolve(this.top, pointer) && isWhole(record)) ?? null;
  }

  remove(): Promise<void> {
    return this.context.queue(async () => this.forget());
  }

  private add(commit: string): Promise<string> {
    const { git, queue, trees } = this.context;
    const add = async (parent: string): Promise<string> => {
      // Git wants an empty folder, so the worktree is added elsewhere and its record pointed here.
      const spot = join(parent, basename(this.top));
      this.forget();
      await git.run(['worktree', 'add', '--quiet', '--detach', '--no-checkout', spot, commit], {
        config: ['core.logAllRefUpdates=false'],
      });
      const record = resolve(spot, readLine(join(spot, '.git'))?.replace(/^gitdir: /, '') ?? '');
      writeFileSync(join(record, 'gitdir'), `${join(this.top, '.git')}\n`);
      return record;
    };
    return queue(() => withTempDir(trees.tempDir, add)).catch((error: unknown) => {
      throw cannotMake(this.top, error);
    });
  }

  private records(): string[] {
    const parent = join(this.context.commonDir, 'worktrees');
    const names = entryAt(this.context.commonDir, 'worktrees')?.isDirectory() ? readdirSync(parent) : [];
    const belongs = (record: string): boolean =>
      resolve(record, readLine(join(record, 'gitdir')) ?? '') === join(this.top, '.git');
    return names.map((name) => join(parent, name)).filter(belongs);
  }

  private forget(): void {
    for (const record of this.records()) rmSync(record, { recursive: true, force: true });
  }
}

export function cannotMake(top: string, error: unknown): Error {
  return failed(`Could not make the worktree ${top}: ${messageOf(error)}\nTo work without one, run with --in-place.`);
}

function isWhole(record: string): boolean {
  return (
    /^(ref: refs\/|[0-9a-f]{40})/.test(readLine(join(record, 'HEAD')) ?? '') && existsSync(join(record, 'commondir'))
  );
}
