import { printListing } from '../../screens/text/listing.ts';
import { note } from '../../screens/text/output.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { changeDirectory } from '../folder.ts';
import { type JsonFlag, readCurrent, sendAndPrint } from '../project.ts';

export async function land(name: string | undefined, { merge }: { merge?: boolean }): Promise<void> {
  if (name !== undefined) changeDirectory((await import('../../host/services/projects.ts')).projectNamed(name).folder);
  await sendAndPrint({ type: 'branch.land', merge });
}

export const saveCheckpoint = (name?: string): Promise<void> => sendAndPrint({ type: 'checkpoint.save', name });
export const restoreCheckpoint = (name: string): Promise<void> => sendAndPrint({ type: 'checkpoint.restore', name });
export const cleanWorktrees = (): Promise<void> => sendAndPrint({ type: 'worktrees.clean' });

export function listCheckpoints({ json }: JsonFlag): void {
  const checkpoints = readCurrent()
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
  const worktrees = await worktreesOf(readCurrent().layout);
  printListing(worktrees, { json, row: ({ dir }) => [oneLine(dir)], none: 'There are no worktrees.' });
  if (!json && worktrees.length > 0) note('Runs reuse them. Remove them with: cloop worktrees clean');
}
