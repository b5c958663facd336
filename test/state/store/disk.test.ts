import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesFromEnd, writeWhole } from '../../../src/state/store/disk.ts';
import { scratchDir } from '../../support/scratch.ts';

test('lines read from the end are the lines of the file, wherever its blocks cut them', () => {
  const file = join(scratchDir(), 'lines');
  const line = fc.tuple(fc.constantFrom('a', '日', 'é🚀'), fc.oneof(fc.nat(9), fc.nat(200_000)));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 8 }), (shapes) => {
      const lines = shapes.map(([text, times]) => text.repeat(times));
      writeFileSync(file, lines.join('\n'));
      return [...linesFromEnd(file)].reverse().join('\n') === lines.filter(Boolean).join('\n');
    }),
    { seed: 1, numRuns: 40 },
  );
  expect([...linesFromEnd(`${file}-missing`)]).toEqual([]);
});

test('a file is replaced through its link, keeps its mode, and leaves no draft', () => {
  const dir = scratchDir();
  const [real, link] = [join(dir, 'real'), join(dir, 'link')];
  writeFileSync(real, 'old');
  chmodSync(real, 0o662);
  symlinkSync(real, link);
  writeWhole(link, 'new', { durable: true });
  expect([readFileSync(real, 'utf8'), statSync(real).mode & 0o777]).toEqual(['new', 0o662]);
  expect([lstatSync(link).isSymbolicLink(), readdirSync(dir)]).toEqual([true, ['link', 'real']]);
});
