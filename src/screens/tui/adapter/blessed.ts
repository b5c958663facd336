/** The part of blessed that the adapter uses, and the patches it needs. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { PassThrough, type Writable } from 'node:stream';

/** blessed keeps a number as a cell's attribute. The cells that we fill hold SGR parameters instead. */
export type Cell = [style: number | string, text: string];

/** The text of the second cell of a wide character. */
export const WIDE_TAIL = '';

export interface Box {
  position: { left: number; top: number; width: number; height: number };
  /** Where it was last rendered, and how far border and padding put its content from there. */
  lpos: { xi: number; xl: number; yi: number; yl: number };
  ileft: number;
  itop: number;
  on(event: 'prerender' | 'render', listener: () => void): void;
  destroy(): void;
}

export interface Screen {
  cols: number;
  rows: number;
  lines: Cell[][];
  program: { flush(): void; cols: number; rows: number };
  draw(): void;
  render(): void;
  clearRegion(xi: number, xl: number, yi: number, yl: number): void;
  enter(): void;
  leave(): void;
  alloc(): void;
  destroy(): void;
}

export interface Blessed {
  screen(options: object): Screen;
  box(options: object): Box;
  Screen: Record<'_sigintHandler' | '_sigquitHandler' | '_sigtermHandler', () => void>;
  Tput: { prototype: { readTerminfo(): unknown; parseTerminfo(data: Buffer, name: string): unknown } };
}

export type Library = 'neo-blessed' | 'blessed';

export type Output = Writable & { columns: number; rows: number };

const TERMINAL = 'xterm-256color';

export function loadBlessed(library: Library): Blessed {
  const load = createRequire(import.meta.url);
  const blessed: Blessed = load(library);
  // blessed misreads today's terminfo files, falls back to eight colours and complains on stderr. Its own copy works.
  const terminfo = readFileSync(load.resolve(`${library}/usr/${TERMINAL}`));
  blessed.Tput.prototype.readTerminfo = function () {
    return this.parseTerminfo(terminfo, TERMINAL);
  };
  return blessed;
}

/** blessed gets no input, since it drops paste markers and misreads keys, and no resize events. */
export function openScreen(blessed: Blessed, output: Output): Screen {
  const { columns, rows } = output;
  const relay = Object.assign(new PassThrough(), { columns, rows, write: (text: string) => output.write(text) });
  const screen = blessed.screen({ input: new PassThrough(), output: relay, terminal: TERMINAL, forceUnicode: true });
  // These would end the process with code 0.
  const { _sigintHandler, _sigquitHandler, _sigtermHandler } = blessed.Screen;
  process.off('SIGINT', _sigintHandler).off('SIGQUIT', _sigquitHandler).off('SIGTERM', _sigtermHandler);
  return screen;
}
