import { centred, type Size, splitRows } from '../draw/geometry.ts';
import { clip, prose, seg } from '../draw/row.ts';
import type { Panel, Scene } from '../draw/scene.ts';
import { STYLE } from '../draw/style.ts';
import type { Model } from '../state.ts';
import { reviewedQuestion, reviewLayout } from './approval/layout.ts';
import { reviewPanels } from './approval/panels.ts';
import { dialogPanel } from './dialogs/index.ts';
import { footerRow } from './footer.ts';
import { headerRow } from './header.ts';
import { inboxPanel } from './inbox.ts';
import { fits, type Layout, layoutOf, MINIMUM } from './layout.ts';
import { terminalPanels } from './panes.ts';
import { statusPanel } from './status.ts';
import { tabBarPanel, tabsPanel } from './tabs/index.ts';
import { tasksPanel } from './tasks.ts';
import { waitRows } from './waits.ts';
import { welcomePanel } from './welcome.ts';

/** The whole screen. */
export function sceneOf(model: Model): Scene {
  if (!fits(model.size)) return [tooSmall(model.size)];
  const layout = layoutOf(model);
  const banner = clip([seg(model.banner ?? '', STYLE.warning)], model.size.width - 2);
  return [
    ...middleOf(model, layout),
    { rect: layout.header, rows: [headerRow(model)] },
    ...(layout.banner ? [{ rect: layout.banner, padded: true, rows: [banner] }] : []),
    ...(layout.waits ? [{ rect: layout.waits, padded: true, rows: waitRows(model) }] : []),
    statusPanel(model, layout),
    { rect: layout.footer, padded: true, rows: [footerRow(model, layout)] },
  ];
}

/** A review replaces the usual panels, and stays visible under any dialog that it opens. */
function middleOf(model: Model, layout: Layout): Panel[] {
  const dialog = dialogPanel(model, layout.body);
  const question = reviewedQuestion(model);
  if (question) {
    if (dialog?.rect.width === layout.body.width && model.ui.dialogs.at(-1)?.kind === 'evidence')
      return [{ ...dialog, rect: layout.body }];
    const review = reviewPanels(model, reviewLayout(model, question, layout.body));
    return dialog ? [...review, { ...dialog, modal: true }] : review;
  }
  const body = bodyPanels(model, layout, Boolean(dialog)).filter((panel) => panel !== undefined);
  return dialog ? withDialog(body, dialog, layout) : body;
}

/** A full-width dialog would cut panels in two, so it replaces them instead. The task list stays if there is room. */
function withDialog(panels: Panel[], dialog: Panel, { body, tasks, welcome }: Layout): Panel[] {
  if (welcome || dialog.rect.width < body.width) return [...panels, { ...dialog, modal: true }];
  const [, under] = splitRows(body, tasks?.height ?? body.height);
  if (dialog.rect.height > under.height) return [{ ...dialog, rect: body }];
  return [...panels.filter(({ rect }) => rect.y < under.y), { ...dialog, rect: under }];
}

function bodyPanels(model: Model, layout: Layout, covered: boolean): (Panel | undefined)[] {
  const { welcome, tasks, inbox, tabBar, terminals, tabs, focus } = layout;
  if (welcome) return covered ? [] : [welcomePanel(model, welcome)];
  return [
    tasks && tasksPanel(model, tasks, !covered && focus === 'tasks'),
    inbox && inboxPanel(model, inbox),
    tabBar && tabBarPanel(model, layout, tabBar),
    ...(terminals ? terminalPanels(model, layout, terminals, !covered) : []),
    tabs && tabsPanel(model, layout, tabs, !covered && focus === 'tabs'),
  ];
}

function tooSmall(size: Size): Panel {
  const text = `The window is too small: ${size.width}x${size.height}. cloop needs ${MINIMUM.width}x${MINIMUM.height}.`;
  const width = Math.min(size.width, 32);
  const rows = prose(text, width, STYLE.warning);
  return { rect: centred({ x: 0, y: 0, ...size }, { width, height: rows.length }), rows };
}
