import type { PaneFrame, Viewport } from '../../state/model/views/pane.ts';
import { spansOf, usedRows } from './cells.ts';
import type { Emulator } from './emulator.ts';

/** What a viewport shows of a pane. */
export function frameOf(pane: string, emulator: Emulator, viewport: Viewport): PaneFrame {
  const { buffer, oldest, terminal } = emulator;
  const cursorRow = buffer.baseY + buffer.cursorY;
  // Another client may have made the terminal taller than this viewport, which then shows the lowest rows in use.
  const tail = Math.max(buffer.baseY, Math.max(cursorRow + 1, usedRows(buffer)) - viewport.rows);
  const top = viewport.top === null ? tail : Math.min(tail, Math.max(0, viewport.top - oldest));
  const length = Math.min(viewport.rows, buffer.length - top);
  const cursor = { x: Math.min(buffer.cursorX, terminal.cols - 1), y: cursorRow - top };
  return {
    pane,
    cols: terminal.cols,
    lines: Array.from({ length }, (_, row) => spansOf(buffer, top + row, terminal.cols)),
    top: oldest + top,
    oldest,
    tail: oldest + tail,
    cursor: emulator.cursorHidden || cursor.y < 0 || cursor.y >= length ? null : cursor,
    modes: emulator.modes,
  };
}
