/**
 * The screen layout. Panels sit side by side in a wide window, stack in a narrow one and become tabs in a short one.
 */

import type { PaneInfo } from '../../../machine/protocol.ts';
import { openQuestions } from '../../../state/model/project.ts';
import { clamp, type Rect, type Size, splitColumns, splitRows } from '../draw/geometry.ts';
import type { Query } from '../query.ts';
import { hasTasks, isAnswered, lanesOfTask, livePanes, selectedTask, waitingLanes } from '../selectors.ts';
import type { Focus, Model } from '../state.ts';
import { RUN_TABS, TASK_TABS, type Tab } from '../tabs.ts';
import { FEW_PANES, type Grid, gridOf, NO_GRID } from './grid.ts';
import { alertsElsewhere } from './inbox.ts';
import { waitRows } from './waits.ts';

export const MINIMUM: Size = { width: 60, height: 16 };

const SIDE_BY_SIDE_FROM_WIDTH = 100;
const SPLIT_FROM_HEIGHT = 28;
const INBOX_FROM_HEIGHT = 14;
const TERMINALS_SHARE = 0.6;
/** A pane smaller than this fills the window while the user types in it. */
const MIN_TYPING_SIZE: Size = { width: 52, height: 10 };

export interface Layout extends Grid {
  header: Rect;
  banner?: Rect;
  body: Rect;
  waits?: Rect;
  status: Rect;
  footer: Rect;
  /** Takes the place of the panels while there is no plan. */
  welcome?: Rect;
  tasks?: Rect;
  inbox?: Rect;
  /** The row of tab names, shown when the terminals are the open tab. */
  tabBar?: Rect;
  terminals?: Rect;
  tabs?: Rect;
  /** The panes on all pages of the grid. `current` is the one that keys act on. */
  panes: PaneInfo[];
  current?: PaneInfo;
  /** The tabs and focus from the UI state, corrected for what is actually on screen. */
  tabOrder: Tab[];
  tab: Tab;
  focus: Focus;
}

type Regions = Pick<Layout, 'tasks' | 'inbox' | 'tabBar' | 'terminals' | 'tabs'>;

export function fits({ width, height }: Size): boolean {
  return width >= MINIMUM.width && height >= MINIMUM.height;
}

export function layoutOf(model: Model): Layout {
  const { ui } = model;
  const chrome = chromeOf(model);
  if (isAnswered(model.view.project) && livePanes(model.view).length === 0) {
    const tab = RUN_TABS.find((each) => each === ui.tab) ?? 'summary';
    return { ...chrome, tabs: chrome.body, panes: [], ...NO_GRID, tabOrder: [...RUN_TABS], tab, focus: 'tabs' };
  }
  const begun = hasTasks(model) || Boolean(model.view.project.loop?.log.length);
  if (!begun && livePanes(model.view).length === 0 && !RUN_TABS.some((tab) => tab === ui.tab)) {
    const tabOrder: Tab[] = ['details', ...RUN_TABS];
    return { ...chrome, welcome: chrome.body, panes: [], ...NO_GRID, tabOrder, tab: 'details', focus: 'tasks' };
  }
  const split = terminalsAreBusy(model) && sideOf(model, chrome.body).main.height >= SPLIT_FROM_HEIGHT;
  const tabOrder = [...TASK_TABS.slice(split ? 1 : 0), ...RUN_TABS];
  const tab = tabOrder.includes(ui.tab) ? ui.tab : 'details';
  const regions = split ? splitRegions(model, chrome.body) : tabbedRegions(model, chrome.body, tab);
  const panes = regions.terminals ? panesOf(model) : [];
  const current = currentOf(model, panes);
  const focus = focusOf(ui.focus, Boolean(current), Boolean(regions.tabs));
  const grid = regions.terminals ? gridOf(regions.terminals, panes, current) : NO_GRID;
  const common = { ...chrome, panes, current, tabOrder, tab, focus };

  const typedIn = grid.tiles.find(({ pane }) => pane.id === ui.typing)?.rect;
  const cramped = typedIn && (typedIn.width < MIN_TYPING_SIZE.width || typedIn.height < MIN_TYPING_SIZE.height);
  if (!ui.zoomed && !cramped) return { ...common, ...regions, ...grid };
  if (focus === 'terminal' && current) {
    const alone = { tiles: [{ pane: current, rect: chrome.body }], pages: panes.map((pane) => [pane]) };
    return { ...common, ...alone, page: panes.indexOf(current), terminals: chrome.body };
  }
  return { ...common, ...NO_GRID, [focus]: chrome.body };
}

/** With no live pane, the selected task's last terminal is shown. This query has the host rebuild it if necessary. */
export function lastPaneQuery(model: Model): Query<{ type: 'pane.reopen'; task_id: number }> | undefined {
  const task = selectedTask(model);
  if (!task || task.steps.length === 0 || panesOf(model).length > 0) return undefined;
  return { command: { type: 'pane.reopen', task_id: task.id }, stamp: model.view.panes.map(({ id }) => id).join() };
}

function chromeOf(model: Model): Pick<Layout, 'header' | 'banner' | 'body' | 'waits' | 'status' | 'footer'> {
  const { size, banner } = model;
  const waits = waitRows(model).length;
  const line = (y: number): Rect => ({ x: 0, y, width: size.width, height: 1 });
  const top = banner ? 2 : 1;
  return {
    header: line(0),
    banner: banner ? line(1) : undefined,
    body: { ...line(top), height: size.height - top - waits - 2 },
    waits: waits > 0 ? { ...line(size.height - waits - 2), height: waits } : undefined,
    status: line(size.height - 2),
    footer: line(size.height - 1),
  };
}

function sideOf({ view, others }: Model, body: Rect): Regions & { main: Rect } {
  const count = view.project.plan.tasks.length;
  if (body.width < SIDE_BY_SIDE_FROM_WIDTH) {
    const [tasks, main] = splitRows(body, 2 + clamp(count, 1, Math.max(2, Math.floor(body.height * 0.3))));
    return { tasks, main };
  }
  const [side, main] = splitColumns(body, clamp(Math.round(body.width * 0.33), 36, 52));
  const waiting = openQuestions(view.project).length + waitingLanes(view).length + alertsElsewhere({ others }).length;
  if (waiting === 0 || side.height < INBOX_FROM_HEIGHT) return { tasks: side, main };
  const [tasks, inbox] = splitRows(side, side.height - Math.min(3 + 3 * waiting, Math.floor(side.height * 0.45)));
  return { tasks, inbox, main };
}

/** Stays true between two tasks, so that the layout does not jump. */
function terminalsAreBusy({ view }: Model): boolean {
  return livePanes(view).length > 0 || (view.run !== null && ['execute', 'verify'].includes(view.project.phase));
}

/** Several terminals need the full width, so they go under the list and the tabs. A single one sits beside the list. */
function splitRegions(model: Model, body: Rect): Regions {
  const several = model.view.max_parallel > 1 || livePanes(model.view).length > 1;
  if (several && body.width >= SIDE_BY_SIDE_FROM_WIDTH) {
    const [top, terminals] = splitRows(body, Math.round(body.height * (1 - TERMINALS_SHARE)));
    const { main: tabs, ...side } = sideOf(model, top);
    return { ...side, tabs, terminals };
  }
  const { main, ...side } = sideOf(model, body);
  const [terminals, tabs] = splitRows(main, Math.round(main.height * TERMINALS_SHARE));
  return { ...side, terminals, tabs };
}

function tabbedRegions(model: Model, body: Rect, tab: Tab): Regions {
  const { main, ...side } = sideOf(model, body);
  if (tab !== 'terminal') return { ...side, tabs: main };
  const [tabBar, terminals] = splitRows(main, 1);
  return { ...side, tabBar, terminals };
}

function panesOf(model: Model): PaneInfo[] {
  const { view, ui } = model;
  const live = livePanes(view);
  if (live.length > 0) return [...live, ...view.panes.filter((pane) => !pane.live && pane.id === ui.reopened)];
  return view.panes.filter(({ kind, task_id }) => kind === 'task' && task_id === selectedTask(model)?.id);
}

/** The current pane: the one being typed in, else the focused one, else the selected task's. */
function currentOf(model: Model, panes: PaneInfo[]): PaneInfo | undefined {
  const { ui, view } = model;
  const named = (id: string | null): PaneInfo | undefined => panes.find((pane) => pane.id === id);
  const selected = selectedTask(model)?.id;
  const own = lanesOfTask(view, selected).map((lane) => lane.pane);
  // A race can span two pages, so among its panes prefer the one focused last.
  const ofTask = [own.find((id) => id === ui.pane) ?? null, ...own].map(named).find(Boolean);
  const near = panes.length > FEW_PANES ? nearest(panes, selected ?? 0) : undefined;
  const wanted = ui.focus === 'terminal' ? [named(ui.pane), near] : [ofTask, near, named(ui.pane)];
  return [named(ui.typing), ...wanted].find(Boolean) ?? panes[0];
}

/** The task's pane, or else a neighbour's, so that the grid does not jump to its first page when a task ends. */
function nearest(panes: PaneInfo[], task: number): PaneInfo | undefined {
  const ofTasks = panes.filter(({ kind }) => kind === 'task');
  return (
    ofTasks.find(({ task_id }) => task_id === task) ??
    ofTasks.find(({ task_id }) => (task_id ?? 0) > task) ??
    ofTasks.at(-1)
  );
}

function focusOf(wanted: Focus, hasPane: boolean, hasTabs: boolean): Focus {
  if (wanted === 'terminal') return hasPane ? 'terminal' : 'tasks';
  if (wanted === 'tabs' && !hasTabs) return hasPane ? 'terminal' : 'tasks';
  return wanted;
}
