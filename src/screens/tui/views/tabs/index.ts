import { capitalised } from '../../../words.ts';
import { clamp, type Rect } from '../../draw/geometry.ts';
import { clickable, clip, join, type Row, rowWidth, seg, slice, space } from '../../draw/row.ts';
import { labelRoom, type Panel, textArea } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import type { Query } from '../../query.ts';
import { selectedTask } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { RUN_TABS, TASK_TABS, type Tab } from '../../tabs.ts';
import type { Layout } from '../layout.ts';
import { highlightsOf } from '../panes.ts';
import { attempts, prompt } from './attempts.ts';
import { details } from './details.ts';
import { diff, goal } from './diff.ts';
import { history } from './history.ts';
import { log } from './log.ts';
import { plan } from './plan.ts';
import { proof } from './proof.ts';
import { summary } from './summary.ts';
import type { Page, TabView } from './tab.ts';

const VIEWS: Partial<Record<Tab, TabView>> = {
  details,
  diff,
  proof,
  prompt,
  attempts,
  plan,
  history,
  log,
  summary,
  goal,
};

export function tabQueries(model: Model, { tabs, tab }: Layout): Query[] {
  return (tabs && VIEWS[tab]?.queries?.(model)) ?? [];
}

/** The open tab's page, and which part of its body is in view. */
export function openPage(
  model: Model,
  tab: Tab,
  rect: Rect,
): Omit<Page, 'anchor'> & { head: Row[]; top: number; height: number; lastTop: number } {
  const area = textArea(rect);
  const { head = [], body, anchor = 0, starts } = VIEWS[tab]?.page(model, area) ?? { body: [] };
  const height = Math.max(1, area.height - head.length);
  const lastTop = Math.max(0, body.length - height);
  const anchored = anchor < height - 1 ? 0 : anchor - Math.floor(height / 2);
  return { head, body, starts, top: clamp(model.ui.tabTop ?? anchored, 0, lastTop), height, lastTop };
}

export function tabsPanel(model: Model, layout: Layout, rect: Rect, focused: boolean): Panel {
  const { head, body, top, height } = openPage(model, layout.tab, rect);
  const { search } = model.ui;
  const task =
    TASK_TABS.some((tab) => tab === layout.tab) && layout.tab !== 'details' ? selectedTask(model) : undefined;
  const subject = task ? `#${task.id} ${task.title}` : layout.tab === 'goal' && 'All that has landed for the goal';
  const highlights = search && search.pane === null ? highlightsOf(search, top - head.length) : [];
  return {
    rect,
    frame: {
      tone: focused ? 'focus' : 'idle',
      title: tabNames(model, layout, labelRoom(rect)),
      foot: subject ? [seg(subject, STYLE.muted)] : [],
      scroll: { top, shown: height, total: body.length },
    },
    padded: true,
    rows: [...head, ...slice(body, top, height)].map((row) => clip(row, textArea(rect).width)),
    highlights: highlights.filter(({ y }) => y >= head.length),
    target: { kind: 'tabs' },
  };
}

/** Draws the tab names at the same position that they have on the other tabs' frame. */
export function tabBarPanel(model: Model, layout: Layout, rect: Rect): Panel {
  return { rect, rows: [[space(2), ...tabNames(model, layout, labelRoom(rect))]] };
}

/** In a narrow window, shows only the open tab's group (task tabs or run tabs) and an arrow to the other group. */
function tabNames({ view }: Model, { tabOrder, tab: open }: Layout, room: number): Row {
  const link = (tab: Tab, text: string, style: string = STYLE.muted): Row =>
    clickable([seg(text, style)], { kind: 'tab', tab });
  const word = (tab: Tab): string => (tab === 'plan' && view.project.loop ? 'Loop' : capitalised(tab));
  const name = (tab: Tab): Row =>
    tab === open ? link(tab, `[${word(tab)}]`, STYLE.heading) : link(tab, word(tab), STYLE.plain);
  const ofTask = tabOrder.slice(0, -RUN_TABS.length);
  if (ofTask.length === 0) return join(RUN_TABS.map(name), space(2));
  const all = [...ofTask.map(name), [seg('│', STYLE.muted)], ...RUN_TABS.map(name)];
  const group = ofTask.includes(open)
    ? [...ofTask.map(name), link('plan', '›')]
    : [link('attempts', '‹'), ...RUN_TABS.map(name)];
  const tight = join(
    [ofTask, RUN_TABS].map((tabs) => join(tabs.map(name), space(1))),
    seg('│', STYLE.muted),
  );
  return (
    [join(all, space(2)), join(all, space(1)), tight].find((row) => rowWidth(row) <= room) ?? join(group, space(1))
  );
}
