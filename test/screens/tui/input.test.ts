import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputReader } from '../../../src/screens/tui/adapter/input.ts';
import { encodeForPane } from '../../../src/screens/tui/adapter/pane-input.ts';
import { InputQueue } from '../../../src/screens/tui/control/input-queue.ts';
import { waitFor } from '../../support/wait.ts';

function read(...chunks) {
  const inputs = [];
  const reader = new InputReader((input) => inputs.push(input));
  for (const chunk of chunks) reader.feed(Buffer.from(chunk));
  return inputs;
}

const MODES = {
  alternate_screen: false,
  application_cursor: false,
  bracketed_paste: false,
  mouse: 'none',
  sgr_mouse: false,
};
const encode = (bytes, modes = {}) =>
  read(bytes)
    .map((input) => encodeForPane(input, { ...MODES, ...modes }))
    .join('');

test.each([
  ['\r', 'enter'],
  ['\n', 'ctrl+j'],
  ['\x1c', 'ctrl+\\'],
  ['\x7f', 'backspace'],
  [' ', 'space'],
  ['\x1b[A', 'up'],
  ['\x1bOA', 'up'],
  ['\x1b[1;5D', 'ctrl+left'],
  ['\x1b[Z', 'shift+tab'],
  ['\x1b[6~', 'pagedown'],
  ['\x1b[13;2u', 'shift+enter'],
  ['\x1b[27;2;13~', 'shift+enter'],
  ['\x1bb', 'alt+b'],
  ['\x1b\r', 'alt+enter'],
  ['🚀', '🚀'],
])('%j is one key, %s', (bytes, name) => {
  expect(read(bytes)).toMatchObject([{ type: 'key', name, raw: bytes }]);
});

test('a lone Esc arrives once nothing follows it', async () => {
  const inputs = read('\x1b');
  expect(inputs).toEqual([]);
  await waitFor(() => inputs.length > 0);
  expect(inputs).toMatchObject([{ name: 'escape' }]);
});

test('a paste is one event, whatever it holds', () => {
  expect(read('\x1b[200~q\rd\x1c\x1b[A\x1b[201~x')).toMatchObject([
    { type: 'paste', text: 'q\rd\x1c\x1b[A' },
    { name: 'x' },
  ]);
});

test('every mouse event in one read counts', () => {
  const inputs = read('\x1b[<64;5;6M'.repeat(3), '\x1b[<0;1;2M\x1b[<32;2;2M\x1b[<0;2;2m\x1b[M !"');
  expect(inputs.map(({ action }) => action)).toEqual(['wheel', 'wheel', 'wheel', 'press', 'drag', 'release', 'press']);
  expect(inputs[0]).toMatchObject({ x: 4, y: 5 });
});

test('it makes no difference where the reads are split', () => {
  const piece = fc.constantFrom(
    'q',
    '日',
    '🚀',
    'é',
    '\r',
    '\x1b[1;5C',
    '\x1bOB',
    '\x1b[<0;10;12M',
    '\x1b[200~a\r語\x1b[201~',
  );
  const property = fc.property(fc.array(piece), fc.integer({ min: 1, max: 5 }), (pieces, size) => {
    const bytes = Buffer.from(pieces.join(''));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    expect(read(...chunks)).toEqual(pieces.flatMap((each) => read(each)));
  });
  fc.assert(property, { seed: 1 });
});

test("input reaches a pane as its program's modes ask", () => {
  expect(encode('\x1b[A\x03é\x1b[1;5C')).toBe('\x1b[A\x03é\x1b[1;5C');
  expect(encode('\x1b[A', { application_cursor: true })).toBe('\x1bOA');
  expect(encode('\x1b[200~a\rb\x1b[201~')).toBe('a\rb');
  expect(encode('\x1b[200~a\x1b[201~', { bracketed_paste: true })).toBe('\x1b[200~a\x1b[201~');
  expect(encode('\x1b[<0;3;4M')).toBe('');
  expect(encode('\x1b[<0;3;4M\x1b[<32;4;4M\x1b[<0;4;4m', { mouse: 'vt200', sgr_mouse: true })).toBe(
    '\x1b[<0;3;4M\x1b[<0;4;4m',
  );
  expect(encode('\x1b[<0;1;2m', { mouse: 'drag' })).toBe('\x1b[M#!"');
  expect(encode('\x1b[<65;1;1M', { alternate_screen: true })).toBe('\x1b[B'.repeat(3));
});

test('keys wait for a command in flight, and keep their order', async () => {
  const seen = [];
  const inputQueue = new InputQueue(({ name }) => seen.push(name));
  let finish: () => void;
  const work = new Promise<void>((resolve) => {
    finish = resolve;
  });
  void inputQueue.holdDuring(work);
  for (const input of read('ab')) inputQueue.push(input);
  expect(seen).toEqual([]);
  finish();
  await waitFor(() => seen.length === 2);
  expect(seen).toEqual(['a', 'b']);
});

test('the rest of a line is dropped when what it was typed to goes away', () => {
  const seen = [];
  const inputQueue = new InputQueue(({ name }) => seen.push(name));
  for (const input of read('ad')) inputQueue.push(input);
  inputQueue.dropRestOfLine();
  for (const input of read('d quit\rj')) inputQueue.push(input);
  expect(seen).toEqual(['a', 'd', 'j']);
});
