import { type GitRepository, openRepository } from '../../providers/git/index.ts';
import type { Change } from '../../state/model/change.ts';
import { configSchema } from '../../state/model/config.ts';
import type { Project } from '../../state/model/project.ts';
import type { Task } from '../../state/model/task.ts';
import type { Layout } from '../../state/store/layout.ts';
import { projectRedactor } from '../setup/keys.ts';

/** The repository, for reading alone. Its private files go to `home`. */
export function readRepository({ root }: Layout, home: string): Promise<GitRepository> {
  const run = (): Promise<never> => Promise.reject(new Error('Reading a repository runs no hooks'));
  return openRepository({ root, home, run, worktree: configSchema.parse({}).worktree });
}

export async function diffOf(layout: Layout, change: Change): Promise<string> {
  return projectRedactor(layout).text(await (await readRepository(layout, layout.privateDir)).diff(change));
}

export async function worktreesOf(layout: Layout): Promise<{ dir: string }[]> {
  return (await readRepository(layout, layout.privateDir)).worktrees();
}

/** Whether the user has merged the run's branch themselves. If they have deleted it too, the tasks' commits tell. */
export async function isMerged(layout: Layout, { branch, plan }: Project): Promise<boolean> {
  const repository = await readRepository(layout, layout.privateDir);
  const merged = await repository.isInHead(`refs/heads/${branch}`);
  return merged ?? (await lastCommitOutsideHead(repository, plan.tasks)) === null;
}

export async function lastCommitOutsideHead(repository: GitRepository, tasks: readonly Task[]): Promise<string | null> {
  for (const { commit } of tasks.toSorted((a, b) => (b.landed ?? 0) - (a.landed ?? 0))) {
    if (commit && !(await repository.isInHead(commit))) return commit;
  }
  return null;
}
