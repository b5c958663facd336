import { note } from '../../screens/text/output.ts';
import { taskStates } from '../../state/model/views/status.ts';
import { EXIT } from '../exit.ts';
import { runOneTask } from '../foreground.ts';
import { projectToChange, readCurrent, sendAndPrint } from '../project.ts';
import { ensureTrusted } from '../trust.ts';

/** Leaves the race to the run in progress. If there is no run and the task is ready, races it in the foreground. */
export async function race(task_id: number, { workers }: { workers: string[] }): Promise<number> {
  await ensureTrusted(projectToChange());
  await sendAndPrint({ type: 'task.race', task_id, workers });
  const { layout, project } = readCurrent();
  if (project.status === 'running') return EXIT.ok;
  if (taskStates(project).get(task_id)?.display !== 'ready') {
    note('The race starts once the tasks before it are done. Continue with: cloop run');
    return EXIT.ok;
  }
  return runOneTask(layout, task_id, { in_place: false });
}
