import type { PaneFrame } from '../../../machine/protocol.ts';
import type { Input, MouseInput } from './input.ts';

type Modes = PaneFrame['modes'];

const REPORTED: Record<Modes['mouse'], MouseInput['action'][]> = {
  none: [],
  x10: ['press'],
  vt200: ['press', 'release', 'wheel'],
  drag: ['press', 'release', 'wheel', 'drag'],
  any: ['press', 'release', 'wheel', 'drag', 'move'],
};

/** Encodes input as a terminal in these modes would. Mouse positions must be relative to the pane's corner. */
export function encodeForPane(input: Input, modes: Modes | undefined): string {
  if (input.type === 'paste') return modes?.bracketed_paste ? `\x1b[200~${input.text}\x1b[201~` : input.text;
  if (input.type === 'mouse') return modes ? encodeMouse(input, modes) : '';
  const isCursorKey = input.raw.startsWith('\x1b') && /^[[O][ABCDHF]$/.test(input.raw.slice(1));
  return isCursorKey ? cursorKey(input.raw.slice(-1), modes) : input.raw;
}

function cursorKey(letter: string, modes: Modes | undefined): string {
  return `\x1b${modes?.application_cursor ? 'O' : '['}${letter}`;
}

function encodeMouse({ action, code, x, y }: MouseInput, modes: Modes): string {
  if (!REPORTED[modes.mouse].includes(action)) {
    // Like other terminals, send the wheel as arrow keys to a full-screen program that has not enabled the mouse.
    return action === 'wheel' && modes.alternate_screen ? cursorKey(code & 1 ? 'B' : 'A', modes).repeat(3) : '';
  }
  if (modes.sgr_mouse) return `\x1b[<${code};${x + 1};${y + 1}${action === 'release' ? 'm' : 'M'}`;
  const bytes = [32 + (action === 'release' ? code | 3 : code), 33 + x, 33 + y];
  // The legacy encoding has one byte per value. Input is sent as UTF-8, which would corrupt a byte above 127.
  return bytes.every((byte) => byte < 128) ? `\x1b[M${String.fromCharCode(...bytes)}` : '';
}
