import type { PaneFrame, PaneInfo, Viewport } from '../../../machine/protocol.ts';
import { formatDuration, plural } from '../../../state/model/common/text.ts';
import { findTask } from '../../../state/model/project.ts';
import { elapsed } from '../../words.ts';
import type { Rect } from '../draw/geometry.ts';
import { clickable, prose, type Row, rowWidth, seg } from '../draw/row.ts';
import { type Frame, type Highlight, labelRoom, type Panel, textArea } from '../draw/scene.ts';
import { STYLE } from '../draw/style.ts';
import { widthOf } from '../draw/width.ts';
import { replyTo } from '../query.ts';
import { isDeciding, laneInPane, selectedTask } from '../selectors.ts';
import type { Model, Search } from '../state.ts';
import { knownCost, laneBadge, taskBadge } from './badges.ts';
import type { Tile } from './grid.ts';
import { type Layout, lastPaneQuery } from './layout.ts';

export function viewportOf({ ui }: Model, { pane, rect }: Tile): Viewport {
  const top = ui.paneTops.get(pane.id) ?? null;
  return {
    cols: Math.min(1000, rect.width - 2),
    rows: Math.min(500, rect.height - 2),
    top,
    typing: ui.typing === pane.id,
  };
}

export function terminalPanels(model: Model, layout: Layout, area: Rect, active: boolean): Panel[] {
  if (layout.tiles.length === 0) return [emptyPanel(model, area)];
  return layout.tiles.map((tile) => {
    const isCurrent = tile.pane.id === layout.current?.id;
    const paging = tile === layout.tiles.at(-1) ? pageLabel(layout) : [];
    return panePanel(model, tile, active && isCurrent && layout.focus === 'terminal', paging);
  });
}

/** The page indicator. Clicking it turns the page. */
function pageLabel({ page, pages }: Layout): Row {
  if (pages.length < 2) return [];
  const word = pages.every((panes) => panes.length === 1) ? 'pane' : 'page';
  return clickable([seg(`${word} ${page + 1}/${pages.length}`, STYLE.accent)], {
    kind: 'action',
    id: 'pane.next_page',
  });
}

function panePanel(model: Model, { pane, rect }: Tile, focused: boolean, paging: Row): Panel {
  const { ui, view } = model;
  const picture = model.frames.get(pane.id);
  const typing = focused && ui.typing === pane.id;
  const needsYou = laneInPane(view, pane.id)?.needs_you;
  const state = stateOf(model, pane, picture);
  const held = picture && ui.paneTops.has(pane.id);
  const frame: Frame = {
    tone: typing ? 'typing' : focused ? 'focus' : needsYou ? 'attention' : 'idle',
    title: [
      seg(
        titleOf(model, pane),
        focused || (pane.kind === 'task' && pane.task_id === selectedTask(model)?.id) ? STYLE.heading : STYLE.strong,
      ),
    ],
    aside: state,
    foot: factsOf(model, pane, labelRoom(rect) - (paging.length > 0 ? rowWidth(paging) + 2 : 0)),
    footAside: paging,
    scroll: held
      ? {
          top: picture.top - picture.oldest,
          shown: rect.height - 2,
          total: picture.tail - picture.oldest + rect.height - 2,
        }
      : undefined,
  };
  return {
    rect,
    frame,
    rows: [],
    cells: picture?.lines,
    highlights: picture && ui.search?.pane === pane.id ? highlightsOf(ui.search, picture.top) : [],
    cursor: (typing && picture?.cursor) || undefined,
    target: { kind: 'pane', id: pane.id },
  };
}

export function highlightsOf({ matches, current }: Search, top: number): Highlight[] {
  return matches.map(({ line, column, width }, index) => ({
    x: column,
    y: line - top,
    width,
    style: index === current ? STYLE.currentMatch : STYLE.match,
  }));
}

export function titleOf({ view, ui }: Model, { id, kind, task_id }: PaneInfo): string {
  if (kind === 'checks') return 'Final verification';
  if ([...ui.changeShells.values()].includes(id)) return `Shell in a copy of #${task_id}'s change`;
  if (kind === 'shell') return task_id === null ? 'Shell' : `Shell in the workspace of #${task_id}`;
  const racer = laneInPane(view, id)?.lane;
  return `#${task_id}${racer ? `.${racer}` : ''} ${findTask(view.project, task_id ?? 0)?.title ?? ''}`;
}

/** The pane's state label. Empty while it is simply running. */
function stateOf(model: Model, pane: PaneInfo, picture: PaneFrame | undefined): Row {
  if (picture && model.ui.paneTops.has(pane.id)) {
    const behind = picture.tail - picture.top;
    return [seg(behind > 0 ? `↑ ${plural(behind, 'line')}` : 'held', STYLE.warning)];
  }
  const lane = laneInPane(model.view, pane.id);
  const task = pane.kind === 'task' ? findTask(model.view.project, pane.task_id ?? 0) : undefined;
  const badge = lane ? laneBadge(lane) : task && taskBadge(model, task);
  return badge && badge.word !== 'running' ? [seg(badge.word, badge.style)] : [];
}

/** Worker, attempt, time and cost, in the longest form that fits. */
function factsOf({ view, now, journal }: Model, pane: PaneInfo, room: number): Row {
  const task = pane.kind === 'task' ? findTask(view.project, pane.task_id ?? 0) : undefined;
  if (!task) return [];
  const lane = laneInPane(view, pane.id);
  const step = lane ?? journal.findLast((entry) => entry.type === 'step.started' && entry.step === task.steps.at(-1));
  const [worker, attempt] = step && 'attempt' in step ? [step.worker, step.attempt] : ['', task.attempts];
  const rest = [lane ? elapsed(lane.started_at, now) : formatDuration(task.duration_ms), knownCost(task.usage)];
  const nth = attempt > 0 ? `attempt ${attempt}` : '';
  const shortLabel = attempt > 1 && task.race.length === 0 ? nth : worker;
  const forms = [
    [worker, nth, ...rest],
    [shortLabel, ...rest],
    [shortLabel, rest[0]],
  ].map((parts) => parts.filter(Boolean).join(' · '));
  return [seg(forms.find((form) => widthOf(form) <= room) ?? shortLabel, STYLE.muted)];
}

function emptyPanel(model: Model, rect: Rect): Panel {
  const rows = prose(emptyText(model), textArea(rect).width, STYLE.muted);
  return { rect, frame: { tone: 'idle', title: [] }, padded: true, rows };
}

function emptyText(model: Model): string {
  const query = lastPaneQuery(model);
  const reply = query && replyTo(model.replies, query);
  if (reply && 'error' in reply) return reply.error;
  if (isDeciding(model.view, model.now)) return 'The supervisor is choosing its next action.';
  if (model.view.run) return 'No worker is running just now.';
  const { keymap } = model;
  const task = selectedTask(model);
  const start = `Press ${keymap.label('run.toggle')} to run the plan, or ${keymap.label('pane.shell')} for a shell.`;
  return task?.steps.length === 0
    ? `Task ${task.id} has not run yet. ${start}`
    : query && model.link === 'online'
      ? ''
      : start;
}
