import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDiff } from '../../../src/screens/tui/diff/read.ts';
import { rowText, rowWidth, slice } from '../../../src/screens/tui/draw/row.ts';
import { STYLE } from '../../../src/screens/tui/draw/style.ts';
import { diffRows } from '../../../src/screens/tui/views/diff.ts';
import { trimMiddle } from '../../../src/state/model/common/text.ts';
import { DIFF } from './changes.ts';

const hunk = (...lines) =>
  `diff --git a/a.sql b/a.sql\nindex 1..2\n--- a/a.sql\n+++ b/a.sql\n@@ -1 +1 @@\n${lines.join('\n')}\n`;
const rowsOf = (text, width = 60) => slice(diffRows(readDiff(text), width), 0, 1000);
const marked = (text, width) =>
  rowsOf(text, width)
    .flat()
    .filter(({ style }) => style === STYLE.addedWord || style === STYLE.removedWord)
    .map(({ text }) => text);

test('lines are numbered, and a removed line that looks like a header is still shown', () => {
  expect(rowsOf(hunk('--- note', '+new'), 24).map(rowText)).toEqual([
    '── a.sql ───────── +1 -1',
    '    @@ -1 +1 @@',
    ' 1 --- note',
    ' 1 +new',
  ]);
});

test.each([
  ['the words that differ', DIFF, 60, ['100', '10', '500', '429']],
  ['nothing in a line that is wholly new', hunk('-alpha beta', '+gamma delta'), 60, []],
  [
    'both halves of a word that wraps',
    hunk('-select one from t', '+select another from t'),
    14,
    ['one', 'ano', 'ther'],
  ],
  ['beside wide letters', hunk('-名前 = 古い + 1', '+名前 = 新しい + 1'), 60, ['古い', '新しい']],
])('it marks %s', (_, text, width, words) => {
  expect(marked(text, width)).toEqual(words);
});

test('wrapping keeps every letter, and no row is wider than its room', () => {
  const line = fc.array(fc.constantFrom('word', ' ', '日本', '🚀', '(', 'e\u0301'), { maxLength: 40 });
  const property = fc.property(line, line, fc.integer({ min: 20, max: 90 }), (old, now, width) => {
    const rows = rowsOf(hunk(`-${old.join('')}`, `+${now.join('')}`), width);
    expect(Math.max(...rows.map(rowWidth))).toBeLessThanOrEqual(width);
    expect(
      rows
        .slice(2)
        .map((row) => rowText(row.slice(2)))
        .join(''),
    ).toBe([...old, ...now].join(''));
  });
  fc.assert(property, { seed: 5, numRuns: 100 });
});

test('the lines after the cut in a long diff are given no file and no number', () => {
  const { files, lines } = readDiff(trimMiddle(hunk(...Array(300).fill('+line')), 800));
  expect(files.map(({ path }) => path)).toEqual(['a.sql', expect.stringContaining('characters left out')]);
  expect(new Set(lines.filter(({ file }) => file === 1).map(({ number }) => number))).toEqual(new Set([null]));
});

test("every line of a tool's source is shown, even one that looks like a diff's header", () => {
  const rows = rowsOf('+++ count.py\nindex = 0\n--- x\n+++ count.json\n{}').map(rowText);
  expect(rows.join('\n')).toMatch(/count.py.*\n 1 \+index = 0\n 2 \+--- x\n.*count.json.*\n 1 \+\{\}/);
});

test('a quoted name is read as the file is called', () => {
  expect(readDiff('diff --git "a/a\\"b\\303\\251" "b/a\\"b\\303\\251"\n').files[0].path).toBe('a"bé');
});
