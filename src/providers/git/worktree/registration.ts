/** Git's record of a worktree of ours. Never `git worktree prune`, which would also forget the user's absent ones. */
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { failed, messageOf } from '../../../state/model/errors.ts';
import type { Context } from '../context.ts';
import { readLine, withTempDir } from '../plumbing/disk.ts';

/** The worktree's own git directory. Null unless the two point at each other and it is whole. */
export function gitDirOf({ commonDir }: Context, top: string): string | null {
  const pointer = readLine(join(top, '.git'))?.match(/^gitdir: (.+)$/)?.[1];
  const gitDir = pointer && resolve(top, pointer);
  if (!gitDir || dirname(gitDir) !== join(commonDir, 'worktrees') || !belongsTo(gitDir, top)) return null;
  const hasHead = /^(ref: refs\/|[0-9a-f]{40})/.test(readLine(join(gitDir, 'HEAD')) ?? '');
  return hasHead && existsSync(join(gitDir, 'commondir')) ? gitDir : null;
}

/** Makes `top` a worktree with a detached HEAD, and returns its git directory. Files that are there stay. */
export function register(context: Context, top: string, commit: string): Promise<string> {
  const add = async (parent: string): Promise<string> => {
    // Git wants an empty folder, so the worktree is added elsewhere and its link moved.
    const spot = join(parent, basename(top));
    forget(context, top);
    mkdirSync(top, { recursive: true });
    await context.git.run(['worktree', 'add', '--quiet', '--detach', '--no-checkout', spot, commit]);
    const gitDir = gitDirOf(context, spot);
    if (!gitDir) throw new Error('git left no record of it');
    writeFileSync(join(gitDir, 'gitdir'), `${join(top, '.git')}\n`);
    writeFileSync(join(top, '.git'), `gitdir: ${gitDir}\n`);
    return gitDir;
  };
  return context.queue
    .run(() => withTempDir(context.trees.tempDir, add))
    .catch((error: unknown) => {
      throw failed(
        `Could not make the worktree ${top}: ${messageOf(error)}\nTo work without worktrees, run with -j 1.`,
      );
    });
}

export function unregister(context: Context, top: string): Promise<void> {
  return context.queue.run(async () => forget(context, top));
}

function forget({ commonDir }: Context, top: string): void {
  const records = join(commonDir, 'worktrees');
  for (const name of existsSync(records) ? readdirSync(records) : []) {
    if (belongsTo(join(records, name), top)) rmSync(join(records, name), { recursive: true, force: true });
  }
  rmSync(join(top, '.git'), { recursive: true, force: true });
}

function belongsTo(gitDir: string, top: string): boolean {
  const pointer = readLine(join(gitDir, 'gitdir'));
  return pointer !== null && resolve(gitDir, pointer) === join(top, '.git');
}
