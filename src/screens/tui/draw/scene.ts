/** What views make and the adapter paints. */
import type { Span } from '../../../machine/protocol.ts';
import type { Target } from '../target.ts';
import { contains, inset, type Point, type Rect } from './geometry.ts';
import { clip, type Row, rowWidth, space } from './row.ts';
import { widthOf } from './width.ts';

export interface Frame {
  tone: 'idle' | 'focus' | 'typing' | 'attention';
  title: Row;
  /** At the right end of the top edge. */
  aside?: Row;
  /** At the left and right ends of the bottom edge. */
  foot?: Row;
  footAside?: Row;
  scroll?: { top: number; shown: number; total: number };
}

/** Cells painted over in another style. */
export interface Highlight extends Point {
  width: number;
  style: string;
}

/** Positions inside a panel count from the corner of its content. */
export interface Panel {
  rect: Rect;
  frame?: Frame;
  /** A blank column on each side of the content. */
  padded?: boolean;
  /** Dims all that lies under it. */
  modal?: boolean;
  rows: Row[];
  /** A terminal's cells, as its emulator measured them. */
  cells?: Span[][];
  highlights?: Highlight[];
  cursor?: Point;
  /** What the mouse means anywhere on it that has no target of its own. */
  target?: Target;
}

/** Later panels lie on top. */
export type Scene = Panel[];

export function contentOf({ rect, frame, padded }: Pick<Panel, 'rect' | 'frame' | 'padded'>): Rect {
  const border = frame ? 1 : 0;
  return inset(rect, border + (padded ? 1 : 0), border);
}

/** The content of a framed and padded panel. */
export function textArea(rect: Rect): Rect {
  return inset(rect, 2, 1);
}

/** The cells that the labels on one edge of a frame can share. */
export function labelRoom(rect: Rect): number {
  return rect.width - 4;
}

/** The labels on a frame's edges, placed on the screen. A left one gives way to a right one. */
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
