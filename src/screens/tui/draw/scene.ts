/** The scene: the description of a screen that views build and the adapter paints. */
import type { Span } from '../../../machine/protocol.ts';
import { contains, inset, type Point, type Rect } from './geometry.ts';
import type { Target } from './row.ts';
import { clip, type Row, rowWidth, space } from './row.ts';
import { widthOf } from './width.ts';

export interface Frame {
  tone: 'idle' | 'focus' | 'typing' | 'attention';
  title: Row;
  /** The label at the right end of the top border. */
  aside?: Row;
  /** The labels at the left and right ends of the bottom border. */
  foot?: Row;
  footAside?: Row;
  scroll?: { top: number; shown: number; total: number };
}

/** Cells painted over in another style. */
export interface Highlight extends Point {
  width: number;
  style: string;
}

/** Positions inside a panel are relative to the top left corner of its content. */
export interface Panel {
  rect: Rect;
  frame?: Frame;
  /** A blank column on each side of the content. */
  padded?: boolean;
  /** Dims everything under the panel. */
  modal?: boolean;
  rows: Row[];
  /** A terminal's cells, with the widths that its emulator measured. Drawn instead of `rows`. */
  cells?: Span[][];
  highlights?: Highlight[];
  cursor?: Point;
  /** The mouse target wherever a segment has none of its own. */
  target?: Target;
}

/** Later panels lie on top. */
export type Scene = Panel[];

export function contentOf({ rect, frame, padded }: Pick<Panel, 'rect' | 'frame' | 'padded'>): Rect {
  const border = frame ? 1 : 0;
  return inset(rect, border + (padded ? 1 : 0), border);
}

/** The content area of a framed and padded panel. */
export function textArea(rect: Rect): Rect {
  return inset(rect, 2, 1);
}

/** The width available to the labels on one border. */
export function labelRoom(rect: Rect): number {
  return rect.width - 4;
}

/** A frame's labels with their screen positions. If two do not fit on a border, the left one is clipped. */
export function labelsOf({ rect, frame }: Panel): (Point & { row: Row })[] {
  const edge = (y: number, left: Row = [], right: Row = []): (Point & { row: Row })[] => {
    const end = clip(right, labelRoom(rect));
    const start = clip(left, labelRoom(rect) - (end.length > 0 ? rowWidth(end) + 2 : 0));
    return [
      { x: rect.x + 1, y, row: start },
      { x: rect.x + rect.width - rowWidth(end) - 3, y, row: end },
    ].flatMap((label) => (label.row.length > 0 ? { ...label, row: [space(1), ...label.row, space(1)] } : []));
  };
  if (!frame) return [];
  return [...edge(rect.y, frame.title, frame.aside), ...edge(rect.y + rect.height - 1, frame.foot, frame.footAside)];
}

export interface Hit {
  panel: Panel;
  target: Target | undefined;
}

export function hitTest(scene: Scene, at: Point): Hit | undefined {
  const panel = scene.findLast(({ rect }) => contains(rect, at));
  if (!panel) return undefined;
  const content = contentOf(panel);
  const placed = [...labelsOf(panel), { x: content.x, y: at.y, row: panel.rows[at.y - content.y] ?? [] }];
  const targets = placed.filter(({ y }) => y === at.y).map(({ x, row }) => targetAt(row, at.x - x));
  return { panel, target: targets.find(Boolean) ?? panel.target };
}

function targetAt(row: Row, column: number): Target | undefined {
  let end = 0;
  for (const { text, target } of column < 0 ? [] : row) {
    end += widthOf(text);
    if (column < end) return target;
  }
  return undefined;
}
