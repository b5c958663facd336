import type { Project } from '../../state/model/project.ts';
import type { Repository } from '../ports.ts';

/** The files that the goal's tasks changed, from before the first landing to after the last. */
export async function goalDiff(
  repository: Pick<Repository, 'changedFiles' | 'diff'>,
  { plan, removed }: Project,
): Promise<string> {
  const changes = [...plan.tasks, ...removed]
    .flatMap((task) => [task.earlier, task])
    .flatMap((landing) => (landing?.landed && landing.change ? { order: landing.landed, change: landing.change } : []))
    .sort((a, b) => a.order - b.order)
    .map(({ change }) => change);
  const [first, last] = [changes[0], changes.at(-1)];
  if (!first || !last) return '';
  const paths = new Set<string>();
  for (const change of changes) for (const { path } of await repository.changedFiles(change)) paths.add(path);
  return repository.diff({ base: first.base, tree: last.tree }, [...paths]);
}
