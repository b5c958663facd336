export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

export function contains(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

export function inset({ x, y, width, height }: Rect, dx: number, dy: number): Rect {
  return { x: x + dx, y: y + dy, width: width - 2 * dx, height: height - 2 * dy };
}

/** The first `height` rows, and the rest. */
export function splitRows(rect: Rect, height: number): [Rect, Rect] {
  return [
    { ...rect, height },
    { ...rect, y: rect.y + height, height: rect.height - height },
  ];
}

/** The first `width` columns, and the rest. */
export function splitColumns(rect: Rect, width: number): [Rect, Rect] {
  return [
    { ...rect, width },
    { ...rect, x: rect.x + width, width: rect.width - width },
  ];
}

/** Centres horizontally, and places slightly above the middle vertically. */
export function centred(within: Rect, size: Size): Rect {
  const width = Math.min(size.width, within.width);
  const height = Math.min(size.height, within.height);
  const x = within.x + Math.floor((within.width - width) / 2);
  return { x, y: within.y + Math.floor((within.height - height) * 0.4), width, height };
}

/** The first row to show so that `index` is in view, moving `top` as little as it can. */
export function reveal(index: number, top: number, height: number, total: number): number {
  const margin = height > 4 ? 1 : 0;
  const moved = clamp(top, index + margin + 1 - height, index - margin);
  return clamp(moved, 0, Math.max(0, total - height));
}
