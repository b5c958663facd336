/** Parses terminal input into keys, pastes and mouse events, however the bytes are split across reads. */
import { StringDecoder } from 'node:string_decoder';
import type { Point } from '../draw/geometry.ts';

export interface KeyInput {
  type: 'key';
  /** Such as `a`, `J`, `enter`, `ctrl+c` or `alt+left`. Empty for an unknown sequence. */
  name: string;
  /** The text that the key types. Empty for a control key. */
  text: string;
  raw: string;
}

export interface MouseInput extends Point {
  type: 'mouse';
  action: 'press' | 'release' | 'drag' | 'move' | 'wheel';
  /** xterm's button code, with its modifier and motion bits. */
  code: number;
}

export type Input = KeyInput | MouseInput | { type: 'paste'; text: string };

const ESC = '\x1b';
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;

/** How long to wait for more bytes after a lone Esc, a partial escape sequence and an unfinished paste. */
const TIMEOUT_MS = { escape: 25, sequence: 250, paste: 5000 };

export class InputReader {
  private readonly decoder = new StringDecoder('utf8');
  private pending = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly emit: (input: Input) => void) {}

  feed(chunk: Buffer): void {
    clearTimeout(this.timer);
    this.pending += this.decoder.write(chunk);
    this.drain(false);
    if (this.pending === '') return;
    const waitingFor = this.pending.startsWith(PASTE_START) ? 'paste' : this.pending === ESC ? 'escape' : 'sequence';
    this.timer = setTimeout(() => this.drain(true), TIMEOUT_MS[waitingFor]);
  }

  /** Drops any partial input. */
  clear(): void {
    clearTimeout(this.timer);
    this.pending = '';
  }

  private drain(final: boolean): void {
    while (this.pending !== '') {
      const next = read(this.pending, final);
      if (!next) return;
      this.pending = this.pending.slice(next.length);
      this.emit(next.input);
    }
  }
}

interface Read {
  input: Input;
  length: number;
}

/**
 * Parses one input from the start of `bytes`. Returns null if it is incomplete, unless `final` says no more is coming.
 */
function read(bytes: string, final: boolean): Read | null {
  if (bytes.startsWith(PASTE_START)) return readPaste(bytes, final);
  if (!bytes.startsWith(ESC)) return readCharacter(bytes);
  const rest = bytes.slice(1);
  if (!final && /^(\[[0-?]*[ -/]*|\[M.{0,2}|O)?$/s.test(rest)) return null;
  const sequence = /^(\[M.{3}|\[[0-?]*[ -/]*[@-~]|O[A-Za-z])/s.exec(rest)?.[0];
  if (sequence)
    return { input: readMouse(sequence) ?? key(nameOfSequence(sequence), ESC + sequence), length: sequence.length + 1 };
  if (rest === '' || rest.startsWith(ESC)) return { input: key('escape', ESC), length: 1 };
  const { input, length } = readCharacter(rest);
  return { input: key(`alt+${input.name}`, ESC + input.raw), length: length + 1 };
}

function readPaste(bytes: string, final: boolean): Read | null {
  const end = bytes.indexOf(PASTE_END);
  if (end === -1 && !final) return null;
  const text = bytes.slice(PASTE_START.length, end === -1 ? undefined : end);
  return { input: { type: 'paste', text }, length: PASTE_START.length + text.length + PASTE_END.length };
}

const NAMED: Record<number, string> = {
  0: 'ctrl+space',
  8: 'backspace',
  9: 'tab',
  13: 'enter',
  27: 'escape',
  32: 'space',
  127: 'backspace',
};

function readCharacter(bytes: string): { input: KeyInput; length: number } {
  const code = bytes.codePointAt(0) ?? 0;
  const raw = String.fromCodePoint(code);
  const name = NAMED[code] ?? (code < 32 ? `ctrl+${String.fromCharCode(code + 64).toLowerCase()}` : raw);
  return { input: { type: 'key', name, text: code < 32 || code === 127 ? '' : raw, raw }, length: raw.length };
}

function key(name: string, raw: string): KeyInput {
  return { type: 'key', name, text: '', raw };
}

const BY_LETTER: Record<string, string> = {
  ...{ A: 'up', B: 'down', C: 'right', D: 'left', H: 'home', F: 'end', M: 'enter', Z: 'shift+tab' },
  ...{ P: 'f1', Q: 'f2', R: 'f3', S: 'f4' },
};
const BY_NUMBER: Record<number, string> = {
  ...{ 1: 'home', 2: 'insert', 3: 'delete', 4: 'end', 5: 'pageup', 6: 'pagedown', 7: 'home', 8: 'end' },
  ...{ 15: 'f5', 17: 'f6', 18: 'f7', 19: 'f8', 20: 'f9', 21: 'f10', 23: 'f11', 24: 'f12' },
};

function nameOfSequence(sequence: string): string {
  const last = sequence.slice(-1);
  const [first = 0, modifiers = 1, third] = sequence.slice(1, -1).split(';').map(Number);
  // Keys that have no classic encoding, such as Shift+Enter, come as a code point in one of two forms.
  const code = last === 'u' ? first : first === 27 ? third : undefined;
  const classic = last === '~' ? BY_NUMBER[first] : BY_LETTER[last];
  const base = code ? (NAMED[code] ?? String.fromCharCode(code)) : classic;
  const held = (bit: number, name: string): string => ((modifiers - 1) & bit ? `${name}+` : '');
  return base ? `${held(4, 'ctrl')}${held(2, 'alt')}${held(1, 'shift')}${base}` : '';
}

function readMouse(sequence: string): MouseInput | null {
  const sgr = /^\[<(\d+);(\d+);(\d+)[Mm]$/.exec(sequence)?.slice(1).map(Number);
  const legacy = sequence.startsWith('[M') ? [2, 3, 4].map((index) => sequence.charCodeAt(index) - 32) : undefined;
  const [code, column = 1, row = 1] = sgr ?? legacy ?? [];
  if (code === undefined) return null;
  return {
    type: 'mouse',
    action: mouseAction(code, Boolean(sgr) && sequence.endsWith('m')),
    code,
    x: column - 1,
    y: row - 1,
  };
}

function mouseAction(code: number, released: boolean): MouseInput['action'] {
  const noButton = (code & 3) === 3;
  if (code & 64) return 'wheel';
  if (code & 32) return noButton ? 'move' : 'drag';
  return released || noButton ? 'release' : 'press';
}
