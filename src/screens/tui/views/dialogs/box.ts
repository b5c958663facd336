import { drawField, type Field } from '../../draw/field.ts';
import { centred, clamp, type Point, type Rect } from '../../draw/geometry.ts';
import { clickable, hanging, padTo, type Row, restyle, seg } from '../../draw/row.ts';
import type { Frame, Panel } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';

const MAX_WIDTH = 92;
/** The width of the marker before a choice or a text field. */
export const GUTTER = 2;

/**
 * The width of a dialog's text. In a narrow window the dialog is full width, so no sliver of a panel shows beside it.
 */
export function dialogWidth(body: Pick<Rect, 'width'>, widest = MAX_WIDTH): number {
  return (body.width < MAX_WIDTH + 8 ? body.width : widest) - 4;
}

export interface Content extends Pick<Frame, 'aside' | 'scroll'> {
  title: string;
  width: number;
  rows: Row[];
  cursor?: Point;
}

export function dialogBox(body: Rect, { title, width, rows, cursor, aside, scroll }: Content): Panel {
  return {
    rect: centred(body, { width: width + 4, height: rows.length + 2 }),
    frame: { tone: 'focus', title: [seg(title, STYLE.heading)], aside, scroll },
    padded: true,
    rows,
    cursor,
    target: { kind: 'dialog' },
  };
}

/** A dialog of read-only rows, scrolled to `wantedTop` or as near to it as they allow. */
export function pagerBox(body: Rect, title: string, rows: Row[], wantedTop: number): Panel {
  const shown = Math.min(rows.length, body.height - 2);
  const top = clamp(wantedTop, 0, rows.length - shown);
  const scroll = { top, shown, total: rows.length };
  return dialogBox(body, { title, width: dialogWidth(body), rows: rows.slice(top, top + shown), scroll });
}

export function itemRows(rows: Row[], index: number, chosen: boolean, width: number): Row[] {
  return rows.map((row, y) => {
    const whole = padTo([seg(chosen && y === 0 ? '▸ ' : '  '), ...row], width);
    return clickable(chosen ? restyle(whole, STYLE.selected) : whole, { kind: 'item', index });
  });
}

/** A text field that starts at row `y` of its dialog. */
export function inputRows(
  field: Field,
  y: number,
  width: number,
  height: number,
  example: string,
): { rows: Row[]; cursor: Point } {
  const { rows, cursor } = drawField(field, width - GUTTER, height, example);
  return {
    rows: rows.map((row, index) => [seg(index === 0 ? '› ' : '  ', STYLE.heading), ...row]),
    cursor: { x: cursor.x + GUTTER, y: cursor.y + y },
  };
}

export function errorRows(error: string | null, width: number): Row[] {
  return error ? [[], ...hanging([seg('✗ ', STYLE.bad)], error, width, STYLE.bad)] : [];
}
