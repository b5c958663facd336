import type { Config } from '../../state/model/config/config.ts';
import { type Context, type Logger, openContext } from './context.ts';
import { GitRepository } from './repository.ts';

export type { SavedCheckpoint } from './history/going-back.ts';
export { initRepository, isRepository } from './plumbing/init.ts';
export type { GitRepository };

export interface RepositoryOptions extends Partial<Logger> {
  /** The project's folder: a repository, a folder inside one, or neither. */
  root: string;
  /** A folder of this project's alone, for indexes, recovery notes, workspaces and a private git directory. */
  home: string;
  /** Gives each checkout the way to run what is not git's own code. */
  executorAt: Context['executorAt'];
  worktree: Config['worktree'];
}

export async function openRepository({
  root,
  home,
  executorAt,
  worktree,
  ...logger
}: RepositoryOptions): Promise<GitRepository> {
  return new GitRepository(await openContext(root, home, executorAt, logger), worktree);
}
