import type { Point, Rect, Size } from '../draw/geometry.ts';
import type { Panel, Scene } from '../draw/scene.ts';
import { type Blessed, type Box, type Library, loadBlessed, type Output, openScreen, type Screen } from './blessed.ts';
import { fillPanel, makeWay } from './cells.ts';
import type { Looks } from './looks.ts';
import { Painter } from './painter.ts';

/** Shows scenes on the alternate screen, each panel as a blessed box. */
export class Display {
  private readonly blessed: Blessed;
  private readonly screen: Screen;
  private readonly painter: Painter;
  private boxes: Box[] = [];
  private shape = '';
  private scene: Scene = [];
  private cursor: Point | undefined;

  constructor(
    private readonly output: Output,
    looks: Looks,
    library: Library = 'neo-blessed',
  ) {
    this.blessed = loadBlessed(library);
    this.screen = openScreen(this.blessed, output);
    this.painter = new Painter(looks);
    this.screen.draw = () => this.write(this.painter.paint(this.screen.lines, this.cursor));
  }

  get size(): Size {
    return { width: this.output.columns, height: this.output.rows };
  }

  show(scene: Scene): void {
    const { width, height } = this.size;
    if (width !== this.screen.cols || height !== this.screen.rows) this.reset();
    this.scene = scene;
    this.cursor = undefined;
    this.arrangeBoxes();
    this.screen.clearRegion(0, width, 0, height);
    this.screen.render();
  }

  /** Takes the terminal's size anew and assumes nothing about what it shows. */
  reset(): void {
    Object.assign(this.screen.program, { cols: this.output.columns, rows: this.output.rows });
    this.screen.alloc();
    this.painter.forget();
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

  /** After whatever blessed still holds back. */
  write(bytes: string): void {
    this.screen.program.flush();
    if (bytes !== '') this.output.write(bytes);
  }

  /** Border and padding are fixed when a box is made, so boxes are made again only when those change. */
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
    const box = this.blessed.box({ parent: this.screen, border, padding: { left: side, right: side } });
    box.on('prerender', () => {
      const panel = this.scene[index];
      if (panel) makeWay(this.screen.lines, panel);
    });
    box.on('render', () => {
      const panel = this.scene[index];
      if (panel) this.fill(panel, contentOfBox(box));
    });
    return box;
  }

  private fill(panel: Panel, content: Rect): void {
    fillPanel(this.screen.lines, panel, content);
    const { cursor } = panel;
    if (!cursor || cursor.x >= content.width || cursor.y < 0 || cursor.y >= content.height) return;
    this.cursor = { x: content.x + cursor.x, y: content.y + cursor.y };
  }
}

function contentOfBox({ lpos: { xi, xl, yi, yl }, ileft, itop }: Box): Rect {
  return { x: xi + ileft, y: yi + itop, width: xl - xi - 2 * ileft, height: yl - yi - 2 * itop };
}
