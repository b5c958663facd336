import { invalid } from '../../../state/model/common/errors.ts';
import type { Unit } from '../diff/read.ts';
import { clamp } from '../draw/geometry.ts';
import { layoutOf } from '../views/layout.ts';
import { historySelection } from '../views/tabs/history.ts';
import { openPage } from '../views/tabs/index.ts';
import type { App } from './app.ts';
import { moveSelection, turnPage } from './navigate.ts';
import { scrollPane } from './panes.ts';

/**
 * Moves within the focused panel. In the task list, a page turns the grid of panes if it has another page. In the
 * History tab, a page scrolls the diff and the other units select a snapshot.
 */
export function moveBy(app: App, direction: 1 | -1, unit: 'line' | 'page' | 'end'): void {
  const { focus, tab, tabs, tasks, tiles, current, pages, page } = layoutOf(app.model);
  const rect = { tasks, tabs, terminal: tiles.find(({ pane }) => pane === current)?.rect }[focus];
  const by = direction * { line: 1, page: Math.max(1, (rect?.height ?? 0) - 4), end: Number.MAX_SAFE_INTEGER }[unit];
  const turns = unit === 'page' && app.ui.filter === '' && pages[page + direction]?.[0]?.kind === 'task';
  if (focus === 'tasks' && turns) turnPage(app, direction);
  else if (focus === 'tasks') moveSelection(app, by);
  else if (focus === 'terminal') scrollPane(app, current?.id ?? '', by);
  else if (tab === 'history' && unit !== 'page') moveInHistory(app, by);
  else scrollTab(app, by);
}

export function scrollTab(app: App, by: number): void {
  const { tab, tabs } = layoutOf(app.model);
  if (!tabs) return;
  const { top, lastTop } = openPage(app.model, tab, tabs);
  app.ui.tabTop = tab === 'log' && top + by >= lastTop ? null : clamp(top + by, 0, lastTop);
}

export function jumpInDiff(app: App, unit: Unit, by: 1 | -1): void {
  const { tab, tabs } = layoutOf(app.model);
  if (!tabs) return;
  const { starts, top, lastTop } = openPage(app.model, tab, tabs);
  const rows = (starts?.[unit] ?? []).map((row) => Math.min(row, lastTop));
  const row = by === 1 ? rows.find((each) => each > top) : rows.findLast((each) => each < top);
  if (row === undefined && (by === 1 || top === 0))
    throw invalid(`There is no ${unit} further ${by === 1 ? 'down' : 'up'}.`);
  app.ui.tabTop = row ?? 0;
}

export function showFileInTab(app: App, file: number): void {
  const { tab, tabs } = layoutOf(app.model);
  if (tabs) app.ui.tabTop = openPage(app.model, tab, tabs).starts?.file[file] ?? 0;
}

export function chooseSnapshot({ ui }: App, version: number | null): void {
  ui.history.version = version;
  ui.tabTop = null;
}

export function moveInHistory(app: App, by: number): void {
  const { headers = [], index = 0 } = historySelection(app.model) ?? {};
  const next = clamp(index + by, 0, headers.length - 1);
  chooseSnapshot(app, next === 0 ? null : (headers[next]?.version ?? null));
}
