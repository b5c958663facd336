import { expect, test } from 'vitest';
import { fileRows, piecesOf, placeOf } from '../../../src/screens/web/diff-rows.ts';

const diffOf = (...lines: string[]) => fileRows(['diff --git a/a.ts b/a.ts', ...lines].join('\n'))[0];
const marks = ({ rows }) => rows.map((row) => piecesOf(row).flatMap(({ text, changed }) => (changed ? text : [])));

test('a line has its number in each file that holds it, and a comment goes to the newer', () => {
  const file = diffOf('@@ -4,2 +4,3 @@', '-old', '+new', '+more', ' same', '@@ -20 +21 @@', ' far');
  expect(file.rows.map(({ before, after }) => `${before ?? ''}/${after ?? ''}`).join(' ')).toBe(
    '/ 4/ /4 /5 5/6 / 20/21',
  );
  expect(file.rows.slice(0, 3).map((row) => placeOf(file, row))).toEqual([
    null,
    { path: 'a.ts', line: 4, old: true },
    { path: 'a.ts', line: 4 },
  ]);
  expect([file.added, file.removed]).toEqual([2, 1]);
});

test('words are marked against the line that is replaced, and not in a line that is all new', () => {
  const file = diffOf(
    '@@ -1,4 +1,5 @@',
    '-const depth = 3;',
    '-alpha beta',
    '+const height = 3;',
    '+gamma delta',
    '+const extra = 3;',
    ' same',
    '-return feet',
    '\\ No newline at end of file',
    '+return metres',
  );
  expect(marks(file)).toEqual([[], ['depth'], [], ['height'], [], [], [], ['feet'], [], ['metres']]);
  for (const row of file.rows) expect(piecesOf(row).reduce((all, { text }) => all + text, '')).toBe(row.text);
});

test('a very long line is not compared', () => {
  const long = 'word '.repeat(5000);
  expect(marks(diffOf('@@ -1 +1 @@', `-${long}a`, `+${long}b`))).toEqual([[], [], []]);
});

test('lines after a cut take no comment, since their file and number are unknown', () => {
  const file = diffOf('@@ -0,0 +1,900 @@', '+one', '[… 9000 characters left out …]', '+later', '@@ -7 +7 @@', '+other');
  expect(file.rows.flatMap((row) => placeOf(file, row) ?? [])).toEqual([{ path: 'a.ts', line: 1 }]);
});

test('a removed line of a renamed file is named by the old path, where the host looks for it', () => {
  const file = diffOf('rename from old.ts', 'rename to a.ts', '@@ -1 +1 @@', '-one', '+two');
  expect(file.rows.flatMap((row) => placeOf(file, row)?.path ?? [])).toEqual(['old.ts', 'a.ts']);
});
