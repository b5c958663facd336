import type { MouseInput } from '../adapter/input.ts';
import type { Dialog } from '../dialog.ts';
import { clamp, contains } from '../draw/geometry.ts';
import type { Target } from '../draw/row.ts';
import { contentOf, type Hit, hitTest, type Panel } from '../draw/scene.ts';
import { modeOf } from '../keys/mode.ts';
import type { App } from './app.ts';
import { clickItem, scrollDialog } from './dialogs.ts';
import { dispatch, leaveTyping } from './keyboard.ts';
import { focusPane, moveSelection, openTab, select } from './navigate.ts';
import { scrollPane, sendToPane, typeTo } from './panes.ts';
import { clickLine, showFile } from './review.ts';
import { chooseSnapshot, moveInHistory, scrollTab, showFileInTab } from './scroll.ts';

const WHEEL_LINES = 3;

export function onMouse(app: App, mouse: MouseInput): unknown {
  const hit = hitTest(app.renderer.scene, mouse);
  const dialog = app.ui.dialogs.at(-1);
  if (!hit || (!dialog && forwardToPane(app, hit, mouse))) return undefined;
  // Ignore the horizontal wheel, codes 66 and 67.
  if (mouse.action === 'wheel') return (mouse.code & 2) === 0 && onWheel(app, dialog, hit, mouse.code & 1 ? 1 : -1);
  if (mouse.action !== 'press' || (mouse.code & 3) !== 0 || !hit.target) return undefined;
  app.ui.message = null;
  // A review stays visible behind a comment or a search, but its buttons are disabled then.
  if (hit.target.kind === 'action' && /^(review|approval)\./.test(hit.target.id) && dialog?.kind !== 'inbox')
    return undefined;
  const reviewing = modeOf(app.model) === 'review';
  if (reviewing && hit.target.kind === 'line') return clickLine(app, hit.target.index);
  if (reviewing && hit.target.kind === 'file') return showFile(app, hit.target.index);
  if (hit.target.kind === 'action' && (dialog || hit.target.id === 'typing.leave')) return dispatch(app, hit.target.id);
  if (dialog) return hit.target.kind === 'item' && clickItem(app, dialog, hit.target.index);
  return onClick(app, hit.target, hit.panel);
}

/**
 * Forwards the event to a pane's program if it is meant for it. Clicks go to the pane that has the keyboard. The wheel
 * goes there too if the program is full-screen or uses the mouse, and to any other pane if both hold.
 */
function forwardToPane(app: App, { target, panel }: Hit, mouse: MouseInput): boolean {
  const frame = target?.kind === 'pane' ? app.watches.frames.get(target.id) : undefined;
  if (!frame) return false;
  const content = contentOf(panel);
  const typing = app.ui.typing === frame.pane;
  const wanted = frame.modes.mouse !== 'none';
  const isForProgram =
    mouse.action === 'wheel'
      ? typing
        ? wanted || frame.modes.alternate_screen
        : wanted && frame.modes.alternate_screen
      : typing;
  if (!isForProgram || (mouse.action === 'press' && !contains(content, mouse))) return false;
  const at = {
    x: clamp(mouse.x - content.x, 0, content.width - 1),
    y: clamp(mouse.y - content.y, 0, content.height - 1),
  };
  sendToPane(app, frame.pane, { ...mouse, ...at });
  return true;
}

function onWheel(app: App, dialog: Dialog | undefined, { panel, target }: Hit, direction: 1 | -1): void {
  if (dialog) scrollDialog(app, dialog, direction * ('top' in dialog ? WHEEL_LINES : 1));
  else if (target?.kind === 'version') moveInHistory(app, direction);
  else if (panel.target?.kind === 'pane') scrollPane(app, panel.target.id, direction * WHEEL_LINES);
  else if (panel.target?.kind === 'tabs') scrollTab(app, direction * WHEEL_LINES);
  else if (panel.target?.kind === 'tasks') moveSelection(app, direction);
}

/** A click focuses its target. A second click on a live pane gives it the keyboard. */
function onClick(app: App, target: Target, panel: Panel): unknown {
  const { ui } = app;
  if (ui.typing) leaveTyping(app);
  if (ui.dialogs.length > 0) return undefined;
  if (panel.target?.kind === 'tasks' || (panel.target?.kind === 'tabs' && target.kind !== 'tab'))
    ui.focus = panel.target.kind;
  switch (target.kind) {
    case 'action':
      return dispatch(app, target.id);
    case 'task':
      return select(app, target.id);
    case 'tab':
      return openTab(app, target.tab);
    case 'file':
      return showFileInTab(app, target.index);
    case 'version':
      return chooseSnapshot(app, target.version);
    case 'pane': {
      const live = app.view.panes.some((pane) => pane.id === target.id && pane.live);
      return live && ui.focus === 'terminal' && ui.pane === target.id
        ? typeTo(app, target.id)
        : focusPane(app, target.id);
    }
    default:
      return undefined;
  }
}
