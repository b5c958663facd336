import { hasFailed, isSettled, type Task, type TaskSpec } from './task.ts';

type Node = Pick<TaskSpec, 'id' | 'depends_on'>;

/** Names the first duplicate id, unknown dependency or cycle. Null for a valid graph. */
export function graphProblem(tasks: readonly Node[]): { task_id: number; message: string } | null {
  const ids = new Set<number>();
  for (const { id } of tasks) {
    if (ids.has(id)) return { task_id: id, message: `Two tasks have the id ${id}. Give each its own.` };
    ids.add(id);
  }
  for (const { id, depends_on } of tasks) {
    const unknown = depends_on.find((dependency) => !ids.has(dependency));
    if (unknown === undefined) continue;
    const message = `Task ${id} depends on task ${unknown}, which does not exist. Name an existing task or drop the dependency.`;
    return { task_id: id, message };
  }
  const cycle = findCycle(tasks);
  if (cycle[0] === undefined) return null;
  const message = `These tasks depend on each other in a cycle: ${cycle.join(' → ')}. Drop one of these dependencies.`;
  return { task_id: cycle[0], message };
}

/** Dependencies before their dependants. Tasks in or behind a cycle are left out. */
export function inDependencyOrder<T extends Node>(tasks: readonly T[]): T[] {
  const dependants = dependantsById(tasks);
  const unmet = new Map(tasks.map((task) => [task.id, task.depends_on.length]));
  const order = tasks.filter((task) => task.depends_on.length === 0);
  for (const task of order) {
    for (const dependant of dependants.get(task.id) ?? []) {
      const left = (unmet.get(dependant.id) ?? 0) - 1;
      unmet.set(dependant.id, left);
      if (left === 0) order.push(dependant);
    }
  }
  return order;
}

/** For each waiting task, the failed tasks in its way, however far up the graph they are. */
export function blockers(tasks: readonly Task[]): Map<number, number[]> {
  const blocked = new Map<number, number[]>();
  const failures = new Set(tasks.filter(hasFailed).map((task) => task.id));
  if (failures.size === 0) return blocked;
  for (const task of inDependencyOrder(tasks)) {
    if (isSettled(task) || failures.has(task.id)) continue;
    const causes = new Set(task.depends_on.flatMap((id) => (failures.has(id) ? [id] : (blocked.get(id) ?? []))));
    if (causes.size > 0) blocked.set(task.id, [...causes].sort(ascending));
  }
  return blocked;
}

/** Every task that depends on `id`, directly or not. */
export function dependantsOf(tasks: readonly Node[], id: number): number[] {
  const dependants = dependantsById(tasks);
  const found = new Set([id]);
  for (const each of found) for (const dependant of dependants.get(each) ?? []) found.add(dependant.id);
  return [...found].slice(1).sort(ascending);
}

function ascending(a: number, b: number): number {
  return a - b;
}

function dependantsById<T extends Node>(tasks: readonly T[]): Map<number, T[]> {
  const dependants = new Map<number, T[]>(tasks.map((task) => [task.id, []]));
  for (const task of tasks) for (const id of task.depends_on) dependants.get(id)?.push(task);
  return dependants;
}

/** Every task left out of the order has a dependency that was left out too, so following them must loop. */
function findCycle(tasks: readonly Node[]): number[] {
  const stuck = new Map(tasks.map((task) => [task.id, task]));
  for (const task of inDependencyOrder(tasks)) stuck.delete(task.id);
  const path = new Set<number>();
  let [id] = stuck.keys();
  while (id !== undefined && !path.has(id)) {
    path.add(id);
    id = stuck.get(id)?.depends_on.find((dependency) => stuck.has(dependency));
  }
  const ids = [...path];
  return id === undefined ? [] : [...ids.slice(ids.indexOf(id)), id];
}
