import { FORM_FIELDS } from '../../../task-form.ts';
import type { FormDialog } from '../../dialog.ts';
import { drawField, newField } from '../../draw/field.ts';
import { clamp, type Rect } from '../../draw/geometry.ts';
import { clickable, padTo, type Row, seg } from '../../draw/row.ts';
import type { Panel } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import { dialogBox, dialogWidth, errorRows } from './box.ts';

export const LABEL_WIDTH = 15;

export function formPanel({ base, fields, index, error }: FormDialog, body: Rect): Panel {
  const width = dialogWidth(body);
  const rows: Row[] = [];
  let cursor = { x: 0, y: 0 };
  for (const [at, { label, example }] of FORM_FIELDS.entries()) {
    const drawn = drawField(fields[at] ?? newField(), width - LABEL_WIDTH, Number.POSITIVE_INFINITY, example);
    if (at === index) cursor = { x: LABEL_WIDTH + drawn.cursor.x, y: rows.length + drawn.cursor.y };
    const name = at === index ? seg(`▸ ${label}`, STYLE.heading) : seg(`  ${label}`, STYLE.strong);
    for (const [y, row] of drawn.rows.entries()) {
      rows.push(
        clickable(padTo([...padTo(y === 0 ? [name] : [], LABEL_WIDTH), ...row], width), {
          kind: 'item',
          index: at,
        }),
      );
    }
  }
  const below = errorRows(error, width);
  const shown = clamp(body.height - 2 - below.length, 1, rows.length);
  const top = clamp(cursor.y - Math.floor(shown / 2), 0, rows.length - shown);
  return dialogBox(body, {
    title: base ? `Edit task ${base.task.id}` : 'Add a task',
    width,
    rows: [...rows.slice(top, top + shown), ...below],
    cursor: { x: cursor.x, y: cursor.y - top },
    scroll: { top, shown, total: rows.length },
  });
}
