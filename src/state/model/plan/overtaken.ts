/** Two writers never overwrite each other: an edit is refused if what it touches has changed since it was drafted. */

import type { Project } from '../project.ts';
import { getTask } from '../project.ts';
import type { PlanChanges } from './changes.ts';
import { changedFields } from './history.ts';
import type { TaskSpec } from './task.ts';

/** With no fields, the edit depends on all of them. */
export interface Touched {
  id: number;
  fields?: object;
}

export function touchedByChanges({ edit, skip, remove }: PlanChanges): Touched[] {
  return [...edit.map((fields) => ({ id: fields.id, fields })), ...[...skip, ...remove].map((id) => ({ id }))];
}

/** Such as `Task 2 has changed (title)`, or null if nothing that the edit touches has changed. */
export function overtaken(
  base: readonly (TaskSpec & { serial: number })[],
  project: Project,
  touched: readonly Touched[],
): string | null {
  for (const { id, fields } of touched) {
    const task = getTask(project, id);
    const was = base.find(({ serial }) => serial === task.serial);
    const edited = was && changedFields(was, task).filter((field) => !fields || field in fields);
    if (!edited || edited.length > 0) return `Task ${id} has changed${edited ? ` (${edited.join(', ')})` : ''}`;
  }
  return null;
}
