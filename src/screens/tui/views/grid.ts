import type { PaneInfo } from '../../../machine/protocol.ts';
import type { Rect, Size } from '../draw/geometry.ts';

export interface Tile {
  pane: PaneInfo;
  rect: Rect;
}

const SMALLEST: Size = { width: 26, height: 6 };
/** The shape that a pane is pulled towards: this many columns for each row. */
const ASPECT = 2.6;

/** As many panes as fit. With more than that, the page that holds the current one. */
export function gridOf(area: Rect, panes: PaneInfo[], current: PaneInfo | undefined): Tile[] {
  const most = { columns: Math.floor(area.width / SMALLEST.width), rows: Math.floor(area.height / SMALLEST.height) };
  const perPage = Math.max(1, most.columns) * Math.max(1, most.rows);
  const first = Math.floor((current ? panes.indexOf(current) : 0) / perPage) * perPage;
  const page = panes.slice(first, first + perPage);
  const columns = bestColumns(area, page.length, most);
  const rows = Math.ceil(page.length / columns);
  return page.map((pane, index) => {
    const row = Math.floor(index / columns);
    const [y, height] = share(area.y, area.height, row, rows);
    const [x, width] = share(area.x, area.width, index % columns, Math.min(columns, page.length - row * columns));
    return { pane, rect: { x, y, width, height } };
  });
}

function bestColumns(area: Size, count: number, most: { columns: number; rows: number }): number {
  let best = { columns: 1, score: 0 };
  for (let columns = 1; columns <= Math.min(count, most.columns); columns++) {
    const rows = Math.ceil(count / columns);
    const score = Math.min(area.width / columns - 2, (area.height / rows - 2) * ASPECT);
    if (rows <= Math.max(1, most.rows) && score > best.score) best = { columns, score };
  }
  return best.columns;
}

function share(start: number, length: number, index: number, parts: number): [start: number, length: number] {
  const edge = (at: number): number => Math.round((length * at) / parts);
  return [start + edge(index), edge(index + 1) - edge(index)];
}
