import { type Project, successorOf } from '../project.ts';
import { applyEdit } from './apply-edit.ts';
import { specOf, type TaskSpec } from './task.ts';

/** The tasks that a reset keeps: those of the plan, without repairs or what supervisor mode delegated. */
export function keptByReset({ loop, plan }: Project): TaskSpec[] {
  const kept = loop ? [] : plan.tasks.filter(({ repair }) => !repair);
  const ids = new Set(kept.map(({ id }) => id));
  return kept.map((task) => specOf({ ...task, depends_on: task.depends_on.filter((id) => ids.has(id)) }));
}

export function afterReset(project: Project, now: Date): Project {
  const [fresh, tasks] = [successorOf(project, project, now), keptByReset(project)];
  return tasks.length > 0 ? applyEdit(fresh, { type: 'plan.import', tasks }).project : fresh;
}
