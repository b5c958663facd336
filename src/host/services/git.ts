import { goalDiff } from '../../machine/landing/goal-diff.ts';
import type { Executor } from '../../machine/ports.ts';
import { type Place, readingExecutor } from '../../providers/executors/local.ts';
import { type GitRepository, openRepository } from '../../providers/git/index.ts';
import { configSchema } from '../../state/model/config/config.ts';
import type { Project } from '../../state/model/project.ts';
import type { Change } from '../../state/model/proof/change.ts';
import type { Layout } from '../../state/store/layout.ts';
import { projectRedactor } from './setup/keys.ts';

/** Opens the repository for reading only. Temporary files go to `home`. */
export function readRepository({ root }: Layout, home: string): Promise<GitRepository> {
  const run = (): Promise<never> => Promise.reject(new Error('Reading a repository starts no program'));
  const executorAt = ({ dir }: Place): Executor => readingExecutor({ run, scratch: home }, dir);
  return openRepository({ root, home, executorAt, worktree: configSchema.parse({}).worktree });
}

export async function diffOf(layout: Layout, change: Change): Promise<string> {
  const [redactor, repository] = await Promise.all([
    projectRedactor(layout),
    readRepository(layout, layout.privateDir),
  ]);
  return redactor.text(await repository.diff(change));
}

export async function goalDiffOf(layout: Layout, project: Project): Promise<string> {
  const [redactor, repository] = await Promise.all([
    projectRedactor(layout),
    readRepository(layout, layout.privateDir),
  ]);
  return redactor.text(await goalDiff(repository, project));
}

export async function worktreesOf(layout: Layout): Promise<{ dir: string }[]> {
  return (await readRepository(layout, layout.privateDir)).worktrees();
}

/** Whether the user has merged the waiting work by hand. */
export async function isMerged(layout: Layout, project: Project): Promise<boolean> {
  const repository = await readRepository(layout, layout.privateDir);
  const waits = project.branch !== null && (await repository.delivery(project.branch).pending()).commits.length > 0;
  return !waits && (await commitOfLostBranch(repository, project)) === null;
}

/** If the user has deleted the run's branch while work waited there, the newest commit of that work that HEAD lacks. */
export async function commitOfLostBranch(repository: GitRepository, project: Project): Promise<string | null> {
  const { branch, last_end, waiting, plan } = project;
  if (!last_end?.once_landed || (await repository.isInHead(`refs/heads/${branch}`)) !== null) return null;
  const tasks = plan.tasks.filter(({ id }) => waiting?.tasks.includes(id) ?? true);
  for (const { commit } of tasks.toSorted((a, b) => (b.landed ?? 0) - (a.landed ?? 0))) {
    if (commit && !(await repository.isInHead(commit))) return commit;
  }
  return null;
}
