import unicode11 from '@xterm/addon-unicode11';
import headless from '@xterm/headless';
import { spawn } from 'node-pty';
import { onTestFinished } from 'vitest';
import { waitFor } from './wait.ts';

const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  'shift+tab': '\x1b[Z',
  space: ' ',
  backspace: '\x7f',
  delete: '\x1b[3~',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageup: '\x1b[5~',
  pagedown: '\x1b[6~',
};

/** What a terminal sends for a key: `enter`, `ctrl+c`, `alt+b`, or a character. */
export function bytesOf(key: string): string {
  if (key in KEYS) return KEYS[key];
  if (key.startsWith('alt+')) return `\x1b${bytesOf(key.slice(4))}`;
  if (/^ctrl\+.$/.test(key)) return String.fromCharCode(key.toUpperCase().charCodeAt(5) & 0x1f);
  if ([...key].length !== 1) throw new Error(`There is no key called ${key}`);
  return key;
}

/** A terminal with no window, and the means to read it. */
export function emulator(cols: number, rows: number) {
  const xterm = new headless.Terminal({ cols, rows, allowProposedApi: true, scrollback: 2000 });
  xterm.loadAddon(new unicode11.Unicode11Addon());
  xterm.unicode.activeVersion = '11';
  const line = (y: number) => xterm.buffer.active.getLine(y);
  const textFrom = (first: number) =>
    Array.from({ length: xterm.buffer.active.length - first }, (_, y) =>
      (line(first + y)?.translateToString(true) ?? '').trimEnd(),
    ).join('\n');
  const cell = (x: number, y: number) => line(xterm.buffer.active.baseY + y)?.getCell(x);
  const screen = () => textFrom(xterm.buffer.active.baseY);
  return {
    xterm,
    /** The visible rows, without trailing blanks. */
    screen,
    /** The same, after the rows that scrolled away. */
    history: () => textFrom(0),
    cell,
    cursor: () => ({ x: xterm.buffer.active.cursorX, y: xterm.buffer.active.cursorY }),
    /** The cell where `text` first starts on screen. */
    find(text: string) {
      for (const [y, row] of screen().split('\n').entries()) {
        if (!row.includes(text)) continue;
        const from = (x: number) => line(xterm.buffer.active.baseY + y).translateToString(false, x);
        for (let x = 0; x < xterm.cols; x++) if (cell(x, y).getWidth() > 0 && from(x).startsWith(text)) return { x, y };
      }
      throw new Error(`"${text}" is not on this screen:\n${screen()}`);
    },
  };
}

export interface TerminalOptions {
  cwd: string;
  /** The whole environment, but for TERM, LANG and PATH, which have defaults. */
  env?: Record<string, string | undefined>;
  cols?: number;
  rows?: number;
}

type Expected = string | RegExp | ((screen: string) => unknown);

function shows(screen: string, expected: Expected) {
  if (typeof expected === 'function') return expected(screen);
  return typeof expected === 'string' ? screen.includes(expected) : expected.test(screen);
}

/** Runs a command in a PTY as a user's terminal would. It is killed when the test ends, if it still runs. */
export function startTerminal([file, ...args]: string[], { cwd, env = {}, cols = 80, rows = 24 }: TerminalOptions) {
  const view = emulator(cols, rows);
  const defaults = { TERM: 'xterm-256color', LANG: 'C.UTF-8', PATH: process.env.PATH };
  const full = Object.fromEntries(Object.entries({ ...defaults, ...env }).filter(([, value]) => value !== undefined));
  const pty = spawn(file, args, { cwd, env: full, name: full.TERM, cols, rows });
  let output = '';
  let title = '';
  let bells = 0;
  let running = true;

  pty.onData((data) => {
    output += data;
    view.xterm.write(data);
  });
  view.xterm.onData((reply) => running && pty.write(reply));
  view.xterm.onTitleChange((next) => {
    title = next;
  });
  view.xterm.onBell(() => bells++);
  const exited = new Promise<{ code: number; signal: number }>((resolve) => {
    pty.onExit(({ exitCode, signal = 0 }) => {
      running = false;
      view.xterm.write('', () => resolve({ code: exitCode, signal }));
    });
  });
  const kill = (signal: string) => running && pty.kill(signal);
  onTestFinished(async () => {
    kill('SIGKILL');
    await exited;
  });

  // A program that marks its frames is read only between them.
  const whole = () => !view.xterm.modes.synchronizedOutputMode;
  const until = (probe: () => unknown, what: string, patience?: number) =>
    waitFor(
      () => whole() && probe(),
      () => `${what} on this screen:\n${view.screen()}`,
      patience,
    ).then(view.screen);
  const mouse = (button: number, { x, y }, end = 'M') => pty.write(`\x1b[<${button};${x + 1};${y + 1}${end}`);

  return {
    ...view,
    pid: pty.pid,
    /** Resolves once the command has ended and the screen shows all that was read from it. */
    exited,
    kill,
    /** Closes the terminal, as closing its window does. */
    hangUp: () => pty.destroy(),
    /** Every byte the command wrote. */
    output: () => output,
    title: () => title,
    bells: () => bells,
    /** Esc followed at once by another key reads as Alt, so wait for its effect before the next press. */
    press: (...keys: string[]) => pty.write(keys.map(bytesOf).join('')),
    type: (text: string | Buffer) => pty.write(text),
    paste(text: string) {
      const body = text.replace(/\r?\n/g, '\r');
      pty.write(view.xterm.modes.bracketedPasteMode ? `\x1b[200~${body}\x1b[201~` : body);
    },
    click(at: { x: number; y: number }) {
      mouse(0, at);
      mouse(0, at, 'm');
    },
    wheel: (direction: 'up' | 'down', at: { x: number; y: number }) => mouse(direction === 'up' ? 64 : 65, at),
    resize(nextCols: number, nextRows: number) {
      view.xterm.resize(nextCols, nextRows);
      pty.resize(nextCols, nextRows);
    },
    /** Both resolve with the screen. */
    waitFor: (expected: Expected, patience?: number) =>
      until(() => shows(view.screen(), expected), String(expected), patience),
    waitForGone: (expected: Expected, patience?: number) =>
      until(() => !shows(view.screen(), expected), `the end of ${expected}`, patience),
  };
}

export type Terminal = ReturnType<typeof startTerminal>;
