import { printListing } from '../../screens/text/listing.ts';
import { note } from '../../screens/text/output.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { enter } from '../folder.ts';
import { type JsonFlag, read, tell } from '../project.ts';

export async function land(name: string | undefined, { merge }: { merge?: boolean }): Promise<void> {
  if (name !== undefined) enter((await import('../../host/services/projects.ts')).projectNamed(name).folder);
  await tell({ type: 'branch.land', merge });
}

export const saveCheckpoint = (name?: string): Promise<void> => tell({ type: 'checkpoint.save', name });
export const restoreCheckpoint = (name: string): Promise<void> => tell({ type: 'checkpoint.restore', name });
export const cleanWorktrees = (): Promise<void> => tell({ type: 'worktrees.clean' });

export function listCheckpoints({ json }: JsonFlag): void {
  const checkpoints = read()
    .records.checkpoints()
    .map(({ name, time, code, project: { plan } }) => ({
      name,
      time,
      commit: code.head,
      tasks: plan.tasks.length,
      done: plan.tasks.filter((task) => task.status === 'done').length,
    }));
  printListing(checkpoints, {
    json,
    row: ({ name, time, commit, tasks, done }) => [name, time, commit?.slice(0, 7) ?? '', `${done}/${tasks} done`],
    none: 'There are no checkpoints. Make one with: cloop checkpoint save',
  });
}

export async function listWorktrees({ json }: JsonFlag): Promise<void> {
  const { worktreesOf } = await import('../../host/services/git.ts');
  const worktrees = await worktreesOf(read().layout);
  printListing(worktrees, { json, row: ({ dir }) => [oneLine(dir)], none: 'There are no worktrees.' });
  if (!json && worktrees.length > 0) note('Runs reuse them. Remove them with: cloop worktrees clean');
}
