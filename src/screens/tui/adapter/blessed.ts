/** The part of blessed that the adapter uses, and the patches it needs. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { PassThrough, type Writable } from 'node:stream';
import Tput from 'neo-blessed/lib/tput.js';
import unicode from 'neo-blessed/lib/unicode.js';
import BoxWidget from 'neo-blessed/lib/widgets/box.js';
import ScreenWidget from 'neo-blessed/lib/widgets/screen.js';

/** blessed stores a cell's style as a number. The cells that cloop fills hold a string of SGR parameters instead. */
export type Cell = [style: number | string, text: string];

/** The text of the second cell of a wide character. */
export const WIDE_TAIL = '';

export interface Box {
  position: { left: number; top: number; width: number; height: number };
  /** The box's last rendered position. `ileft` and `itop` are the offset of its content, from border and padding. */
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
  program: { flush(): void; clear(): void; cols: number; rows: number };
  draw(): void;
  render(): void;
  clearRegion(xi: number, xl: number, yi: number, yl: number): void;
  enter(): void;
  leave(): void;
  alloc(): void;
  destroy(): void;
}

/** The modules of blessed in use. They are imported one by one, because its index loads thirty more widgets. */
export interface Blessed {
  Screen: Record<'_sigintHandler' | '_sigquitHandler' | '_sigtermHandler', () => void> & {
    new (options: object): Screen;
    prototype: Screen;
  };
  Box: new (options: object) => Box;
  Tput: { prototype: Terminfo };
  unicode: { chars: Record<string, RegExp> };
}

type Compile = (info: unknown, name: string, capability: unknown) => (...args: unknown[]) => string;

interface Terminfo {
  readTerminfo(): unknown;
  parseTerminfo(data: Buffer, name: string): unknown;
  _compile: Compile;
}

export type Output = Writable & { columns: number; rows: number };

const TERMINAL = 'xterm-256color';

export const NEO_BLESSED: Blessed = patched({ Screen: ScreenWidget, Box: BoxWidget, Tput, unicode });

export function patched(blessed: Blessed): Blessed {
  patchTerminfo(blessed.Tput.prototype);
  // These patterns are slow to compile and serve only blessed's own content rendering, which cloop does not use.
  Object.assign(blessed.unicode.chars, { all: /$^./, combining: /$^./, surrogate: /$^./ });
  blessed.Screen.prototype.alloc = alloc;
  return blessed;
}

function patchTerminfo(tput: Terminfo): void {
  // blessed misreads modern terminfo files, then falls back to eight colours and warns on stderr. Use its bundled copy.
  tput.readTerminfo = function () {
    const file = createRequire(import.meta.url).resolve(`neo-blessed/usr/${TERMINAL}`);
    return this.parseTerminfo(readFileSync(file), TERMINAL);
  };
  // Compile capabilities on first use: blessed would compile two hundred up front and use a dozen.
  const compile = tput._compile;
  tput._compile = function (info, name, capability) {
    if (typeof capability !== 'string' || capability === '') return compile.call(this, info, name, capability);
    let compiled: ReturnType<Compile> | undefined;
    const compiler = this;
    return function (this: unknown, ...args) {
      compiled ??= compile.call(compiler, info, name, capability);
      return compiled.apply(this, args);
    };
  };
}

/**
 * Replaces blessed's `alloc`, which recreates every cell on each call and keeps a second buffer for its own painter.
 */
function alloc(this: Screen): void {
  const { rows, cols, lines } = this;
  if (lines?.length !== rows || lines[0]?.length !== cols)
    this.lines = Array.from({ length: rows }, () => new Array(cols).fill(0).map((): Cell => ['', ' ']));
  this.program.clear();
}

/** Opens a screen cut off from resize events and from input, because blessed drops paste markers and misreads keys. */
export function openScreen(blessed: Blessed, output: Output): Screen {
  const { columns, rows } = output;
  const relay = Object.assign(new PassThrough(), { columns, rows, write: (text: string) => output.write(text) });
  const screen = new blessed.Screen({
    input: new PassThrough(),
    output: relay,
    terminal: TERMINAL,
    forceUnicode: true,
  });
  // Remove blessed's signal handlers, which would exit with code 0.
  const { _sigintHandler, _sigquitHandler, _sigtermHandler } = blessed.Screen;
  process.off('SIGINT', _sigintHandler).off('SIGQUIT', _sigquitHandler).off('SIGTERM', _sigtermHandler);
  return screen;
}
