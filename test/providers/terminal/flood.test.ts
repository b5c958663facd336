import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Emulator } from '../../../src/providers/terminal/emulator.ts';

const SIZE = { cols: 20, rows: 4 };
const PLAIN = ['word ', '日本', '\r\n', '\r\n', '\r\n', '\n', '\r', '\t', '\b', '\x1b[K'];
const STYLES = ['\x1b[0m', '\x1b[m', '\x1b[1m', '\x1b[31m', '\x1b[48;5;20m'];
const OTHER = ['\x1b[2;3r', '\x1b[r', '\x1b[H', '\x1b[2J', '\x1b[?1049h', '\x1b[?1049l', '\x1b]0;', '\x07', '\x1b(0'];

const stretch = fc
  .tuple(fc.array(fc.constantFrom(...PLAIN, ...STYLES), { minLength: 1, maxLength: 12 }), fc.nat(400))
  .map(([parts, times]) => Array.from({ length: times }, (_, n) => parts.join('') + n).join(''));
const output = fc.array(fc.oneof(stretch, stretch, fc.constantFrom(...OTHER, ...STYLES)), { maxLength: 10 });

function shown(text: string, chunk: number) {
  const emulator = new Emulator(SIZE, 10);
  for (let at = 0; at < text.length; at += chunk) emulator.write(text.slice(at, at + chunk));
  emulator.write('end');
  const { cursorX, cursorY } = emulator.buffer;
  return { picture: { lines: [...emulator.lines()], cursorX, cursorY }, scrolled: emulator.oldest };
}

test('a flood leaves the same screen and scrollback as if every line of it had been emulated', () => {
  let shortened = 0;
  fc.assert(
    fc.property(output, fc.integer({ min: 1100, max: 1500 }), (parts, chunk) => {
      const [flood, trickle] = [shown(parts.join(''), chunk), shown(parts.join(''), 500)];
      expect(flood.picture).toEqual(trickle.picture);
      // A line that is dropped counts as one row, even if it would have wrapped.
      if (flood.scrolled < trickle.scrolled) shortened++;
    }),
    { seed: 1, numRuns: 150 },
  );
  expect(shortened).toBeGreaterThan(30);
});
