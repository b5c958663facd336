import '../shims/xterm-styles.ts';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { type ITheme, Terminal } from '@xterm/xterm';
import type { PaneFrame } from '../../../machine/protocol.ts';
import { paint } from './paint.ts';

/** The width of a monospaced glyph, in ems. */
const GLYPH_WIDTH = 0.61;
/** Below this the text cannot be read, so a narrow page scrolls sideways instead. */
const SMALLEST_FONT = 11;
const LARGEST_FONT = 13;

/** Dark in both themes, since workers choose their colours for a dark terminal. */
const THEME: ITheme = {
  background: '#12141c',
  foreground: '#dde1ec',
  cursor: '#a9aeff',
  selectionBackground: '#3a4070',
  black: '#2a2e3f',
  red: '#ff8080',
  green: '#62d497',
  yellow: '#f0c060',
  blue: '#8fa8ff',
  magenta: '#d6a0ff',
  cyan: '#6fd0e0',
  white: '#c8cddb',
  brightBlack: '#7d849c',
};

/** An xterm.js that shows frames at the pane's own width, in the largest font that fits its box. */
export class Screen {
  readonly #terminal: Terminal;
  readonly #box: HTMLElement;
  readonly #observer = new ResizeObserver(() => this.#fit());

  constructor(box: HTMLElement, rows: number, onInput: (input: string) => void) {
    this.#box = box;
    this.#terminal = new Terminal({
      rows,
      scrollback: 0,
      disableStdin: true,
      allowProposedApi: true,
      fontFamily: getComputedStyle(box).fontFamily,
      lineHeight: 1.1,
      theme: THEME,
    });
    this.#terminal.loadAddon(new Unicode11Addon());
    this.#terminal.unicode.activeVersion = '11';
    this.#terminal.open(box);
    this.#terminal.onData((input) => {
      // Scroll on the first key, not when Type is pressed, which would move the page under the next click.
      box.scrollIntoView({ block: 'nearest' });
      onInput(input);
    });
    // Until the user asks to type, keys and the wheel belong to the page.
    this.#terminal.attachCustomKeyEventHandler(() => !this.#terminal.options.disableStdin);
    this.#terminal.attachCustomWheelEventHandler(() => false);
    this.#terminal.textarea?.setAttribute('tabindex', '-1');
    this.#observer.observe(box);
  }

  show(frame: PaneFrame): void {
    if (frame.cols !== this.#terminal.cols) {
      this.#terminal.resize(frame.cols, this.#terminal.rows);
      this.#fit();
    }
    this.#terminal.write(paint(frame, this.#terminal.rows));
  }

  setTyping(typing: boolean): void {
    this.#terminal.options.disableStdin = !typing;
    if (typing) this.#terminal.focus();
    else this.#terminal.blur();
  }

  dispose(): void {
    this.#observer.disconnect();
    this.#terminal.dispose();
  }

  #fit(): void {
    const fitting = Math.floor(this.#box.clientWidth / this.#terminal.cols / GLYPH_WIDTH);
    this.#terminal.options.fontSize = Math.min(LARGEST_FONT, Math.max(SMALLEST_FONT, fitting));
  }
}
