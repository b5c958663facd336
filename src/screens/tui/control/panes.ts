import { invalid } from '../../../state/model/common/errors.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import type { Input } from '../adapter/input.ts';
import { encodeForPane } from '../adapter/pane-input.ts';
import { lanesOfTask } from '../selectors.ts';
import { layoutOf } from '../views/layout.ts';
import type { App } from './app.ts';
import { focusPane, showTab } from './navigate.ts';

/** Hands the keyboard to a pane. */
export function typeTo(app: App, pane: string): void {
  reveal(app, pane);
  Object.assign(app.ui, { typing: pane, search: null });
  // Start watching the pane now, not at the next frame: keys for it may already be queued.
  app.renderer.syncWithHost();
}

export function sendToPane(app: App, pane: string, input: Input): void {
  if (input.type !== 'mouse') app.ui.paneTops.delete(pane);
  app.watches.write(pane, encodeForPane(input, app.watches.frames.get(pane)?.modes));
}

export async function reopenPane(app: App, task: Task): Promise<void> {
  const [lane] = lanesOfTask(app.view, task.id);
  if (lane) return reveal(app, lane.pane);
  const { pane } = await app.send({ type: 'pane.reopen', task_id: task.id });
  app.ui.reopened = pane;
  reveal(app, pane);
}

export async function closePane(app: App): Promise<void> {
  const { current, panes } = layoutOf(app.model);
  Object.assign(app.ui, { focus: 'tasks', zoomed: false });
  if (current?.kind === 'shell') await app.send({ type: 'pane.close', pane: current.id });
  else app.ui.reopened = null;
  if (panes.length === 1 && app.ui.tab === 'terminal') showTab(app, 'details');
}

/** Scrolling to the end makes the pane follow new output again. */
export function scrollPane(app: App, pane: string, by: number): void {
  const frame = app.watches.frames.get(pane);
  if (!frame) return;
  if (frame.modes.alternate_screen) {
    throw invalid(`A full-screen program keeps no scrollback. Press ${app.keymap.label('task.open')} to type to it.`);
  }
  const top = Math.max(frame.oldest, Math.max(frame.oldest, app.ui.paneTops.get(pane) ?? frame.tail) + by);
  if (top >= frame.tail) app.ui.paneTops.delete(pane);
  else app.ui.paneTops.set(pane, top);
}

export function toggleFollow(app: App): void {
  const { ui } = app;
  const { focus, current } = layoutOf(app.model);
  if (focus === 'tabs') ui.tabTop = null;
  else if (current && !ui.paneTops.delete(current.id))
    ui.paneTops.set(current.id, app.watches.frames.get(current.id)?.top ?? 0);
}

function reveal(app: App, pane: string): void {
  if (layoutOf(app.model).tabOrder.includes('terminal')) showTab(app, 'terminal');
  focusPane(app, pane);
}
