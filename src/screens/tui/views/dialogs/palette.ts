import type { PaletteDialog } from '../../dialog.ts';
import { clamp, type Rect } from '../../draw/geometry.ts';
import { clip, type Row, seg, spread } from '../../draw/row.ts';
import type { Panel } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import { whyNot } from '../../keys/availability.ts';
import { BINDINGS, type Binding, isMain, type MainAction } from '../../keys/table.ts';
import type { Model } from '../../state.ts';
import { dialogBox, dialogWidth, GUTTER, inputRows, itemRows } from './box.ts';

const MAX_SHOWN = 12;
const COMMANDS = BINDINGS.filter(isMain).filter(({ id }) => !/^move\.|^app\.palette$/.test(id));

/** The commands that contain every typed word. Name matches rank first, then the commands that are available now. */
export function paletteMatches(model: Model, text: string): Binding<MainAction>[] {
  const query = text.toLowerCase().trim();
  const rank = ({ id, description }: Binding<MainAction>): number => {
    const named = query !== '' && (id.endsWith(`.${query}`) || description.toLowerCase().startsWith(query));
    return (named ? 0 : 2) + (whyNot(id, model) ? 1 : 0);
  };
  const matches = COMMANDS.filter(({ id, description }) =>
    query.split(/\s+/).every((word) => `${description} ${id}`.toLowerCase().includes(word)),
  );
  return matches.sort((a, b) => rank(a) - rank(b));
}

export function palettePanel(model: Model, { field, index }: PaletteDialog, body: Rect): Panel {
  const width = dialogWidth(body, 76);
  const matches = paletteMatches(model, field.text);
  const shown = Math.min(MAX_SHOWN, body.height - 5);
  const top = clamp(index - Math.floor(shown / 2), 0, Math.max(0, matches.length - shown));
  const list = Array.from({ length: shown }, (_, y): Row => {
    const match = matches[top + y];
    if (!match) return y === 0 ? [seg('  No command matches.', STYLE.muted)] : [];
    const name = [seg(match.description, whyNot(match.id, model) ? STYLE.muted : STYLE.plain)];
    const row = spread(name, [seg(model.keymap.labels(match.id)[0] ?? '', STYLE.accent)], width - GUTTER);
    return itemRows([row], top + y, top + y === index, width).flat();
  });
  const chosen = matches[index];
  const reason = clip([seg((chosen && whyNot(chosen.id, model)) ?? '', STYLE.warning)], width);
  const { rows, cursor } = inputRows(field, 0, width, 1, 'Type to find a command');
  return dialogBox(body, { title: 'Commands', width, rows: [...rows, [], ...list, reason], cursor });
}
