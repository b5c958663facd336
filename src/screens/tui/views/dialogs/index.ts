import type { MenuDialog, PromptDialog } from '../../dialog.ts';
import { clamp, type Rect } from '../../draw/geometry.ts';
import { paragraphs, prose, seg, spread } from '../../draw/row.ts';
import type { Panel } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import type { Model } from '../../state.ts';
import { answerPanel } from './answer.ts';
import { dialogBox, dialogWidth, errorRows, GUTTER, inputRows, itemRows } from './box.ts';
import { formPanel } from './form.ts';
import { helpPanel } from './help.ts';
import { evidencePanel, questionPanel } from './inbox.ts';
import { palettePanel } from './palette.ts';

const MENU_WIDTH = 68;
const WIDE_MENU_WIDTH = 100;

export function dialogPanel(model: Model, body: Rect): Panel | undefined {
  const dialog = model.ui.dialogs.at(-1);
  switch (dialog?.kind) {
    case 'menu':
      return menuPanel(dialog, body);
    case 'answer':
      return answerPanel(model, dialog, body);
    case 'prompt':
      return promptPanel(dialog, body);
    case 'palette':
      return palettePanel(model, dialog, body);
    case 'help':
      return helpPanel(model, dialog, body);
    case 'form':
      return formPanel(dialog, body);
    case 'inbox':
      return questionPanel(model, dialog, body);
    case 'evidence':
      return evidencePanel(model, dialog, body);
    default:
      return undefined;
  }
}

/** A menu that does not fit scrolls to keep the selected choice in view. */
function menuPanel({ title, text, choices, index, wide }: MenuDialog, body: Rect): Panel {
  const width = dialogWidth(body, wide ? WIDE_MENU_WIDTH : MENU_WIDTH);
  const shown = Math.min(choices.length, body.height - 4);
  const top = clamp(index - Math.floor(shown / 2), 0, choices.length - shown);
  const items = choices.slice(top, top + shown).flatMap(({ key = ' ', label, aside }, y) => {
    const end = aside ? [seg(aside, STYLE.attention)] : [];
    const row = spread([seg(key, STYLE.heading), seg(`  ${label}`)], end, width - GUTTER);
    return itemRows([row], top + y, top + y === index, width);
  });
  const intro = text ? prose(text, width).slice(0, body.height - items.length - 3) : [];
  return dialogBox(body, {
    title,
    width,
    rows: paragraphs(intro, items),
    scroll: { top, shown, total: choices.length },
  });
}

function promptPanel({ title, text, example, field, error }: PromptDialog, body: Rect): Panel {
  const width = dialogWidth(body);
  const above = [...prose(text, width).slice(0, Math.max(1, body.height - 6)), []];
  const below = errorRows(error, width);
  const room = Math.max(1, body.height - 2 - above.length - below.length);
  const { rows, cursor } = inputRows(field, above.length, width, room, example);
  const spare = field.multiline && rows.length < Math.min(2, room) ? [[]] : [];
  return dialogBox(body, { title, width, rows: [...above, ...rows, ...spare, ...below], cursor });
}
