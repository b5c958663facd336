import type { HelpDialog } from '../../dialog.ts';
import type { Rect } from '../../draw/geometry.ts';
import { hanging, padTo, paragraphs, type Row, seg } from '../../draw/row.ts';
import type { Panel } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import type { Keymap } from '../../keys/keymap.ts';
import { GROUPS } from '../../keys/table.ts';
import type { Model } from '../../state.ts';
import { dialogWidth, pagerBox } from './box.ts';

const KEYS_WIDTH = 16;

function helpRows(keymap: Keymap, body: Rect): Row[] {
  const groups = GROUPS.map(({ title, bindings }) => [
    [seg(title, STYLE.strong)],
    ...bindings.flatMap(({ id, description }) => {
      const all = keymap.labels(id).join(' ');
      const keys = all !== '' && all.length < KEYS_WIDTH ? all : keymap.label(id);
      return hanging(padTo([seg(`  ${keys}`, STYLE.accent)], KEYS_WIDTH + 2), description, dialogWidth(body));
    }),
  ]);
  return paragraphs(...groups);
}

export function helpPanel({ keymap }: Model, dialog: HelpDialog, body: Rect): Panel {
  return pagerBox(body, 'Keys', helpRows(keymap, body), dialog.top);
}
