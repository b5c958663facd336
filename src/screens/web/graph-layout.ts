/** Places the tasks in rows, each below all that it depends on, since a page scrolls best downwards. */
import { inDependencyOrder } from '../../state/model/plan/graph.ts';
import type { TaskSpec } from '../../state/model/plan/task.ts';

const NODE_HEIGHT = 58;
const ROW = NODE_HEIGHT + 40;
const GAP = 14;

type Node = Pick<TaskSpec, 'id' | 'depends_on'>;

interface Cell {
  row: number;
  column: number;
}

export interface GraphLayout<T> {
  width: number;
  height: number;
  nodes: { task: T; left: number; top: number; width: number; height: number }[];
  /** `path` is SVG path data. */
  edges: { from: number; to: number; path: string }[];
}

export function layOut<T extends Node>(tasks: readonly T[], nodeWidth: number): GraphLayout<T> {
  const { cells, routes, columns, rows } = arrange(tasks);
  const leftOf = ({ column }: Cell): number => column * (nodeWidth + GAP);
  const middleOf = (cell: Cell): number => leftOf(cell) + nodeWidth / 2;
  const pathOf = (route: Cell[]): string =>
    route
      .map((cell, index) => {
        const [above, x, y] = [route[index - 1], middleOf(cell), cell.row * ROW];
        if (!above) return `M${x} ${y + NODE_HEIGHT}`;
        const bend = y - (ROW - NODE_HEIGHT) / 2;
        return `C${middleOf(above)} ${bend} ${x} ${bend} ${x} ${y}${index < route.length - 1 ? `v${NODE_HEIGHT}` : ''}`;
      })
      .join('');
  return {
    width: columns * (nodeWidth + GAP) - GAP,
    height: (rows - 1) * ROW + NODE_HEIGHT,
    nodes: tasks.flatMap((task) => {
      const cell = cells.get(task.id);
      return cell ? { task, left: leftOf(cell), top: cell.row * ROW, width: nodeWidth, height: NODE_HEIGHT } : [];
    }),
    edges: routes.map(({ from, to, route }) => ({ from, to, path: pathOf(route) })),
  };
}

interface Arrangement {
  cells: Map<number, Cell>;
  routes: { from: number; to: number; route: Cell[] }[];
  columns: number;
  rows: number;
}

function arrange(tasks: readonly Node[]): Arrangement {
  const result: Arrangement = { cells: new Map(), routes: [], columns: 1, rows: 1 };
  const { cells, routes } = result;
  const taken = new Set<string>();
  const claim = (row: number, wanted: number): Cell => {
    let column = wanted;
    while (taken.has(`${row} ${column}`)) column++;
    taken.add(`${row} ${column}`);
    result.columns = Math.max(result.columns, column + 1);
    result.rows = Math.max(result.rows, row + 1);
    return { row, column };
  };

  for (const { id, depends_on } of inDependencyOrder(tasks)) {
    const parents = depends_on.flatMap((each) => cells.get(each) ?? []);
    const middle = parents.reduce((sum, { column }) => sum + column, 0) / (parents.length || 1);
    cells.set(id, claim(Math.max(-1, ...parents.map(({ row }) => row)) + 1, Math.floor(middle)));
  }

  // An edge that skips a row takes a free cell in it, so that it never runs behind a task. Edges from one task share
  // cells.
  const trails = new Map([...cells].map(([id, cell]) => [id, [cell]]));
  for (const { id: to, depends_on } of tasks) {
    for (const from of depends_on) {
      const [trail, end] = [trails.get(from), cells.get(to)];
      if (!trail || !end) continue;
      for (let last = trail.at(-1); last && last.row + 1 < end.row; last = trail.at(-1)) {
        trail.push(claim(last.row + 1, last.column));
      }
      routes.push({ from, to, route: [...trail.filter(({ row }) => row < end.row), end] });
    }
  }
  return result;
}
