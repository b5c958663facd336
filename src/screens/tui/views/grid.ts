import type { PaneInfo } from '../../../machine/protocol.ts';
import type { Rect, Size } from '../draw/geometry.ts';

export interface Tile {
  pane: PaneInfo;
  rect: Rect;
}

export interface Grid {
  tiles: Tile[];
  /** The panes on each page. `page` is the one that `tiles` shows. */
  pages: PaneInfo[][];
  page: number;
}

interface Capacity {
  columns: number;
  rows: number;
}

export const NO_GRID: Grid = { tiles: [], pages: [], page: 0 };

/** Up to this many panes may shrink to `SMALLEST` to fit on one page. More panes stay `READABLE` and are paged. */
export const FEW_PANES = 4;
const SMALLEST: Size = { width: 26, height: 6 };
const READABLE: Size = { width: 40, height: 7 };
/** The preferred shape of a pane, in columns per row. */
const ASPECT = 2.6;

/** Lays out the page that holds the current pane. */
export function gridOf(area: Rect, panes: PaneInfo[], current: PaneInfo | undefined): Grid {
  const [tight, roomy] = [capacityOf(area, SMALLEST), capacityOf(area, READABLE)];
  const perPage = Math.max(roomy.columns * roomy.rows, Math.min(FEW_PANES, tight.columns * tight.rows));
  const pages = Array.from({ length: Math.ceil(panes.length / perPage) }, (_, page) =>
    panes.slice(page * perPage, (page + 1) * perPage),
  );
  const page = Math.floor((current ? panes.indexOf(current) : 0) / perPage);
  const shown = pages[page] ?? [];
  const crowded = panes.length > FEW_PANES && shown.length <= roomy.columns * roomy.rows;
  return { tiles: tilesOf(area, shown, crowded ? roomy : tight), pages, page };
}

function capacityOf(area: Size, pane: Size): Capacity {
  return {
    columns: Math.max(1, Math.floor(area.width / pane.width)),
    rows: Math.max(1, Math.floor(area.height / pane.height)),
  };
}

function tilesOf(area: Rect, page: PaneInfo[], most: Capacity): Tile[] {
  const columns = bestColumns(area, page.length, most);
  const rows = Math.ceil(page.length / columns);
  return page.map((pane, index) => {
    const row = Math.floor(index / columns);
    const [y, height] = share(area.y, area.height, row, rows);
    const [x, width] = share(area.x, area.width, index % columns, Math.min(columns, page.length - row * columns));
    return { pane, rect: { x, y, width, height } };
  });
}

function bestColumns(area: Size, count: number, most: Capacity): number {
  let best = { columns: 1, score: 0 };
  for (let columns = 1; columns <= Math.min(count, most.columns); columns++) {
    const rows = Math.ceil(count / columns);
    const score = Math.min(area.width / columns - 2, (area.height / rows - 2) * ASPECT);
    if (rows <= most.rows && score > best.score) best = { columns, score };
  }
  return best.columns;
}

function share(start: number, length: number, index: number, parts: number): [start: number, length: number] {
  const edge = (at: number): number => Math.round((length * at) / parts);
  return [start + edge(index), edge(index + 1) - edge(index)];
}
