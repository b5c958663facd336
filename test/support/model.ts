import { applyEdit } from '../../src/state/model/plan/apply-edit.ts';
import { newSpec } from '../../src/state/model/plan/task.ts';
import { newProject, patchTask } from '../../src/state/model/project.ts';

/** A project with these tasks, numbered from 1. `state` sets what a plan file cannot, such as a status. */
export function projectOf(...tasks) {
  const empty = newProject({ goal: 'Build the thing' }, new Date(0));
  if (tasks.length === 0) return empty;
  const specs = tasks.map((fields, index) => newSpec(index + 1, { title: `Task ${index + 1}`, ...fields }));
  const { project } = applyEdit(empty, { type: 'plan.import', tasks: specs });
  return tasks.reduce((all, { state }, index) => (state ? patchTask(all, index + 1, () => state) : all), project);
}
