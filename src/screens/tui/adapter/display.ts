import { contains, type Point, type Rect, type Size } from '../draw/geometry.ts';
import type { Panel, Scene } from '../draw/scene.ts';
import { type Blessed, type Box, NEO_BLESSED, type Output, openScreen, type Screen } from './blessed.ts';
import type { Capabilities } from './capabilities.ts';
import { BoxContent, prepareBackground, thumbOf } from './cells.ts';
import { Painter } from './painter.ts';

/**
 * Shows scenes on the alternate screen, with a blessed box for each panel. While the layout is unchanged, only rows
 * whose text changed are refilled, so a ticking clock is cheap.
 */
export class Display {
  private readonly screen: Screen;
  private readonly painter: Painter;
  private boxes: Box[] = [];
  private shape = '';
  /** The `outlineOf` the last scene drawn. Null forces a full redraw. */
  private outline: string | null = null;
  private scene: Scene = [];
  private contents: BoxContent[] = [];

  constructor(
    private readonly output: Output,
    capabilities: Capabilities,
    private readonly blessed: Blessed = NEO_BLESSED,
  ) {
    this.screen = openScreen(this.blessed, output);
    this.painter = new Painter(capabilities);
    this.screen.draw = () => this.paint(this.screen.lines.keys());
  }

  get size(): Size {
    return { width: this.output.columns, height: this.output.rows };
  }

  /** Returns false if nothing on screen changed. */
  show(scene: Scene): boolean {
    const { width, height } = this.size;
    if (width !== this.screen.cols || height !== this.screen.rows) this.reset();
    this.scene = scene;
    const outline = outlineOf(scene);
    if (outline !== null && outline === this.outline) {
      const rows = new Set(scene.flatMap((panel, index) => this.contents[index]?.fill(panel) ?? []));
      this.paint(rows);
      return rows.size > 0;
    }
    if (this.contents.length > 0) this.screen.clearRegion(0, width, 0, height);
    this.outline = outline;
    this.contents = [];
    this.arrangeBoxes();
    this.screen.render();
    return true;
  }

  /** Re-reads the terminal's size and clears the screen. */
  reset(): void {
    Object.assign(this.screen.program, { cols: this.output.columns, rows: this.output.rows });
    this.screen.alloc();
    this.painter.cleared();
    this.outline = null;
  }

  enter(): void {
    this.screen.enter();
    this.reset();
  }

  leave(): void {
    this.screen.leave();
  }

  destroy(): void {
    this.screen.destroy();
  }

  /** Flushes blessed's buffered output first, to keep the order. */
  write(bytes: string): void {
    this.screen.program.flush();
    if (bytes !== '') this.output.write(bytes);
  }

  private paint(rows: Iterable<number>): void {
    const cursors = this.scene.map(({ cursor }, index) => cursorIn(this.contents[index]?.content, cursor));
    this.write(this.painter.paint(this.screen.lines, rows, cursors.findLast(Boolean)));
  }

  /**
   * Moves the boxes into place. Recreates them only when border or padding changes, which blessed fixes at creation.
   */
  private arrangeBoxes(): void {
    const shape = this.scene.map(({ frame, padded }) => `${Boolean(frame)} ${Boolean(padded)}`).join();
    if (shape !== this.shape) {
      for (const box of this.boxes) box.destroy();
      this.boxes = this.scene.map((panel, index) => this.makeBox(panel, index));
      this.shape = shape;
    }
    for (const [index, { rect }] of this.scene.entries()) {
      const box = this.boxes[index];
      if (box) box.position = { left: rect.x, top: rect.y, width: rect.width, height: rect.height };
    }
  }

  private makeBox({ frame, padded }: Panel, index: number): Box {
    const side = padded ? 1 : 0;
    const border = frame ? 'line' : undefined;
    const box = new this.blessed.Box({ parent: this.screen, border, padding: { left: side, right: side } });
    box.on('prerender', () => {
      const panel = this.scene[index];
      if (panel) prepareBackground(this.screen.lines, panel);
    });
    box.on('render', () => {
      const panel = this.scene[index];
      if (panel) this.contents[index] = new BoxContent(this.screen.lines, panel, contentOfBox(box));
    });
    return box;
  }
}

/**
 * A key for a scene's layout, without its text. Null if panels overlap: refilling a row would overwrite the upper one.
 */
function outlineOf(scene: Scene): string | null {
  const covers = (panel: Panel, index: number): boolean =>
    panel.modal === true || scene.slice(0, index).some(({ rect }) => overlap(rect, panel.rect));
  if (scene.some(covers)) return null;
  return JSON.stringify(scene.map((panel) => [panel.rect, panel.padded, panel.frame?.tone, thumbOf(panel)]));
}

function overlap(a: Rect, b: Rect): boolean {
  const corner = { x: Math.max(a.x, b.x), y: Math.max(a.y, b.y) };
  return contains(a, corner) && contains(b, corner);
}

function cursorIn(content: Rect | undefined, cursor: Point | undefined): Point | undefined {
  if (!content || !cursor) return undefined;
  const point = { x: content.x + cursor.x, y: content.y + cursor.y };
  return contains(content, point) ? point : undefined;
}

function contentOfBox({ lpos: { xi, xl, yi, yl }, ileft, itop }: Box): Rect {
  return { x: xi + ileft, y: yi + itop, width: xl - xi - 2 * ileft, height: yl - yi - 2 * itop };
}
