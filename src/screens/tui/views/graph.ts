/** The dependency graph, drawn as git draws its log: a row for each task, and a rail down to those that depend on it. */
import { inDependencyOrder } from '../../../state/model/plan/graph.ts';
import type { TaskSpec } from '../../../state/model/plan/task.ts';

type Node = Pick<TaskSpec, 'id' | 'depends_on'>;

export interface GraphRow<T> {
  task: T;
  /** What is drawn before and after the task's own glyph. */
  left: string;
  right: string;
}

interface Rail {
  source: number;
  /** The number of dependants not drawn yet. */
  left: number;
}

/** Beyond this many open rails, a task gets none. Its dependants still list it by id. */
const MAX_RAILS = 10;

export function graphOf<T extends Node>(tasks: readonly T[]): GraphRow<T>[] {
  const dependants = new Map<number, number>();
  for (const task of tasks) for (const id of task.depends_on) dependants.set(id, (dependants.get(id) ?? 0) + 1);
  const rails: (Rail | undefined)[] = [];
  return (isOrdered(tasks) ? tasks : inDependencyOrder(tasks)).map((task) => {
    const joined = rails.flatMap((rail, index) => (rail && task.depends_on.includes(rail.source) ? index : []));
    for (const index of joined) {
      const rail = rails[index];
      if (rail && --rail.left === 0) rails[index] = undefined;
    }
    const column = joined.find((index) => !rails[index]) ?? [...rails, undefined].indexOf(undefined);
    const row = drawRow(rails, joined, column);
    const left = dependants.get(task.id);
    if (left && column < MAX_RAILS) rails[column] = { source: task.id, left };
    return { task, left: row.slice(0, column * 2), right: row.slice(column * 2 + 1).trimEnd() };
  });
}

function drawRow(rails: (Rail | undefined)[], joined: number[], column: number): string {
  const [from, to] = [Math.min(column, ...joined), Math.max(column, ...joined)];
  return Array.from({ length: Math.max(rails.length, column + 1) }, (_, index) => {
    const crossed = index >= from && index < to;
    const junction = (rails[index] ? '├┼┤' : '╰┴╯').charAt(index === from ? 0 : index === to ? 2 : 1);
    const glyph = joined.includes(index) ? junction : rails[index] ? '│' : crossed ? '─' : ' ';
    return glyph + (crossed ? '─' : ' ');
  }).join('');
}

function isOrdered(tasks: readonly Node[]): boolean {
  const seen = new Set<number>();
  return tasks.every(({ id, depends_on }) => depends_on.every((dependency) => seen.has(dependency)) && seen.add(id));
}
