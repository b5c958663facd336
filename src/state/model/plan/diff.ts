import { changedFields, type Snapshot } from './history.ts';
import type { TaskSpec } from './task.ts';

type Plan = Pick<Snapshot, 'goal' | 'tasks'>;

export interface FieldDiff {
  field: keyof TaskSpec | 'status';
  before: unknown;
  after: unknown;
}

export interface PlanDiff {
  goal: { before: string; after: string } | null;
  added: TaskSpec[];
  removed: TaskSpec[];
  changed: { task: TaskSpec; fields: FieldDiff[] }[];
  /** The tasks that both plans have stand in another order. */
  reordered: boolean;
}

export function diffPlans(before: Plan, after: Plan): PlanDiff {
  const old = new Map(before.tasks.map((task) => [task.serial, task]));
  const kept = new Set(after.tasks.map((task) => task.serial));
  const changed = after.tasks.flatMap((task) => {
    const was = old.get(task.serial);
    if (!was) return [];
    const names = [...changedFields(was, task), ...(isStatusEdit(was, task) ? (['status'] as const) : [])];
    const fields = names.map((field) => ({ field, before: was[field], after: task[field] }));
    return fields.length > 0 ? [{ task, fields }] : [];
  });
  return {
    goal: before.goal === after.goal || !before.goal ? null : { before: before.goal, after: after.goal },
    added: after.tasks.filter((task) => !old.has(task.serial)),
    removed: before.tasks.filter((task) => !kept.has(task.serial)),
    changed,
    reordered:
      [...old.keys()].filter((serial) => kept.has(serial)).join() !==
      [...kept].filter((serial) => old.has(serial)).join(),
  };
}

/** Whether the user changed the status. A task that has started, finished or failed by itself is not an edit. */
function isStatusEdit(before: Plan['tasks'][number], after: Plan['tasks'][number]): boolean {
  const isReopened = after.status === 'pending' && before.status !== 'in_progress';
  return before.status !== after.status && (before.mark !== after.mark || isReopened);
}
