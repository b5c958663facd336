import type { Config } from '../../state/model/config.ts';
import type { RunProgram } from '../process/types.ts';
import { type Logger, openContext } from './context.ts';
import { GitRepository } from './repository.ts';

export type { SavedCheckpoint } from './history/going-back.ts';
export { initRepository, isRepository } from './plumbing/init.ts';
export type { GitRepository };

export interface RepositoryOptions extends Partial<Logger> {
  /** The project's folder: a repository, a folder inside one, or neither. */
  root: string;
  /** A folder of this project's alone, for indexes, recovery notes, worktrees and a private git directory. */
  home: string;
  /** Runs what is not git's own code: hooks and the setup command. */
  run: RunProgram;
  worktree: Config['worktree'];
}

export async function openRepository({
  root,
  home,
  run,
  worktree,
  ...logger
}: RepositoryOptions): Promise<GitRepository> {
  return new GitRepository(await openContext(root, home, run, logger), worktree);
}
