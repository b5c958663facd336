/** Selection, focus and tabs. */
import { clamp } from '../draw/geometry.ts';
import { listedTasks, selectedIndex, selectedTask } from '../selectors.ts';
import type { Focus } from '../state.ts';
import { TASK_TABS, type Tab } from '../tabs.ts';
import { layoutOf } from '../views/layout.ts';
import type { App } from './app.ts';

export function select(app: App, id: number): void {
  const { ui } = app;
  if (ui.selected === id) return;
  ui.selected = id;
  ui.selectedIndex = selectedIndex(app.model);
  ui.reopened = null;
  ui.search = null;
  if (ui.tab === 'plan' || TASK_TABS.some((tab) => tab === ui.tab)) ui.tabTop = null;
}

export function moveSelection(app: App, by: number): void {
  const tasks = listedTasks(app.model);
  const task = tasks[clamp(selectedIndex(app.model) + by, 0, tasks.length - 1)];
  if (task) select(app, task.id);
}

export function showTab({ ui }: App, tab: Tab): void {
  if (ui.tab !== tab) Object.assign(ui, { tab, tabTop: null, search: null });
}

/** Shows a tab at the user's request, moving the focus to it if another panel would hide it. */
export function openTab(app: App, tab: Tab): void {
  const { ui } = app;
  showTab(app, tab);
  if (ui.zoomed || (ui.focus === 'terminal' && !layoutOf(app.model).terminals)) ui.focus = 'tabs';
}

export function cycleTabs(app: App, by: 1 | -1): void {
  const { tabOrder, tab } = layoutOf(app.model);
  openTab(app, atWrapped(tabOrder, tabOrder.indexOf(tab) + by) ?? tab);
}

/** Also selects the pane's task, so that task keys act on what the user is watching. */
export function focusPane(app: App, id: string): void {
  const pane = app.view.panes.find((each) => each.id === id);
  const { reopened } = app.ui;
  if (pane?.kind === 'task' && pane.task_id !== null) select(app, pane.task_id);
  Object.assign(app.ui, { focus: 'terminal', pane: id, reopened });
}

/** Selects the first task of the next or the previous page of panes, which brings that page into view. */
export function turnPage(app: App, by: 1 | -1): void {
  const { pages, page, focus } = layoutOf(app.model);
  const [pane] = atWrapped(pages, page + by) ?? [];
  if (!pane) return;
  focusPane(app, pane.id);
  // Restore the focus, except for a shell or a filtered-out task, which stays in view only while its pane is focused.
  if (pane.kind === 'task' && selectedTask(app.model)?.id === pane.task_id) app.ui.focus = focus;
}

/** Cycles the focus through the task list, each terminal and the tabs. */
export function cycleFocus(app: App, by: 1 | -1): void {
  const { model, ui } = app;
  const { focus, current } = layoutOf(model);
  const { panes, tabs, welcome } = layoutOf({ ...model, ui: { ...ui, zoomed: false } });
  if (welcome) return;
  const stops: { focus: Focus; pane?: string }[] = [
    { focus: 'tasks' },
    ...panes.map(({ id }) => ({ focus: 'terminal' as const, pane: id })),
    ...(tabs ? [{ focus: 'tabs' as const }] : []),
  ];
  const index = stops.findIndex((stop) => stop.focus === focus && (!stop.pane || stop.pane === current?.id));
  const next = atWrapped(stops, index + by);
  ui.search = null;
  if (next?.pane) focusPane(app, next.pane);
  else ui.focus = next?.focus ?? 'tasks';
}

/** From the task list, zooms the current pane or else the tabs. Zooming out focuses the task list. */
export function toggleZoom(app: App): void {
  const { ui } = app;
  const { focus, current } = layoutOf(app.model);
  ui.zoomed = !ui.zoomed;
  if (!ui.zoomed) ui.focus = 'tasks';
  else if (focus === 'tasks') Object.assign(ui, current ? { focus: 'terminal', pane: current.id } : { focus: 'tabs' });
}

/** Undoes one level: first the search, then zoom and focus, then the filter. */
export function back(app: App): void {
  const { ui } = app;
  if (ui.search) ui.search = null;
  else if (ui.zoomed || layoutOf(app.model).focus !== 'tasks') Object.assign(ui, { zoomed: false, focus: 'tasks' });
  else Object.assign(ui, { filter: '', reopened: null });
}

export function atWrapped<T>(items: readonly T[], index: number): T | undefined {
  return items[(index + items.length) % items.length];
}
