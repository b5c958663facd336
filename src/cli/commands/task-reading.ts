import { diffLines } from '../../screens/text/diff.ts';
import { note, print, printJson, printRaw } from '../../screens/text/output.ts';
import { taskDetailLines, taskLines } from '../../screens/text/tasks.ts';
import { getTask } from '../../state/model/project.ts';
import { changeOf, tasksJson } from '../../state/model/status.ts';
import { type JsonFlag, read, send } from '../project.ts';

export function list({ json }: JsonFlag): void {
  const { project } = read();
  if (json) printJson(tasksJson(project));
  else if (project.plan.tasks.length > 0) print(...taskLines(project));
  else note('There is no plan yet. Make one with: cloop run --plan-only');
}

export function show(id: number, { json }: JsonFlag): void {
  const { project, records } = read();
  const task = getTask(project, id);
  if (json) printJson(tasksJson(project).find((each) => each.id === id));
  else print(...taskDetailLines(project, task, records.attempts(task.steps)));
}

export async function diff(task_id: number, { json }: JsonFlag): Promise<void> {
  const text = await changeText(task_id);
  if (json) printJson({ task_id, diff: text });
  else if (!text) note(`Task ${task_id} has changed nothing.`);
  else if (process.stdout.isTTY) print(...diffLines(text));
  else printRaw(text);
}

/** Only the host knows the files of a worker at work. */
async function changeText(task_id: number): Promise<string> {
  const { layout, project } = read();
  if (getTask(project, task_id).status === 'in_progress') return (await send({ type: 'task.diff', task_id })).diff;
  const change = changeOf(project, task_id);
  return change ? (await import('../../host/services/git.ts')).diffOf(layout, change) : '';
}
