import { diffLines } from '../../screens/text/diff.ts';
import { note, print, printJson, printRaw } from '../../screens/text/output.ts';
import { graphLines, taskDetailLines, taskLines } from '../../screens/text/tasks.ts';
import type { TaskSpec } from '../../state/model/plan/task.ts';
import { getTask } from '../../state/model/project.ts';
import { nextPlacements } from '../../state/model/run/schedule.ts';
import { changeOf, tasksJson } from '../../state/model/views/status.ts';
import { type JsonFlag, readCurrent, send } from '../project.ts';

export function list({ json, tags = [], graph }: JsonFlag & { tags?: string[]; graph?: boolean }): void {
  const { project } = readCurrent();
  const wanted = (task: TaskSpec): boolean => tags.length === 0 || task.tags.some((tag) => tags.includes(tag));
  const tasks = project.plan.tasks.filter(wanted);
  if (json) printJson(tasksJson(project).filter(wanted));
  else if (tasks.length > 0) print((graph ? graphLines : taskLines)(project, tasks).join('\n'));
  else
    note(
      project.plan.tasks.length > 0
        ? 'No task has such a tag.'
        : 'There is no plan yet. Make one with: cloop run --plan-only',
    );
}

/** Shows the task that the scheduler would start next if no provider had an outage. */
export function next(flags: JsonFlag): void {
  const { project } = readCurrent();
  const running = project.plan.tasks.filter(({ status }) => status === 'in_progress');
  const placed = running.map(({ id, serial, epoch }, slot) => ({
    task_id: id,
    lane: 0,
    serial,
    epoch,
    slot,
    worker: '',
  }));
  const capacity = { slots: placed.length + 1, in_place: false, routing: { worker: 'any', routes: {}, fallback: [] } };
  const [placement] = nextPlacements({ ...project, outages: {} }, placed, capacity, Date.now());
  if (placement) show(placement.task_id, flags);
  else if (flags.json) printJson(null);
  else note('No task is ready to start. See why with: cloop task list');
}

export function show(id: number, { json }: JsonFlag): void {
  const { project, records } = readCurrent();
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

/** Asks the host for a running task's diff, since only the host can snapshot a live workspace. */
async function changeText(task_id: number): Promise<string> {
  const { layout, project } = readCurrent();
  if (getTask(project, task_id).status === 'in_progress') return (await send({ type: 'task.diff', task_id })).diff;
  const change = changeOf(project, task_id);
  return change ? (await import('../../host/services/git.ts')).diffOf(layout, change) : '';
}
