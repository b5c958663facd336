import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { FORM_FIELDS, readForm } from '../../../src/screens/task-form.ts';
import { fieldsFor } from '../../../src/screens/tui/control/plan.ts';
import { drawField, erase, insert, MOTION, move, moveRow, newField } from '../../../src/screens/tui/draw/field.ts';
import { clip, padTo, prose, rowText, rowWidth, seg } from '../../../src/screens/tui/draw/row.ts';
import { breakLine, graphemes, widthOf } from '../../../src/screens/tui/draw/width.ts';
import { task } from './fixtures.ts';

const text = fc
  .array(fc.constantFrom('a', 'word', ' ', '日', '🚀', 'e\u0301', '👩‍💻'), { maxLength: 40 })
  .map((parts) => parts.join(''));

test('wrapping loses nothing and no row is too wide', () => {
  const property = fc.property(text, fc.integer({ min: 2, max: 30 }), (line, width) => {
    expect(breakLine(line, width, true).join('')).toBe(line);
    for (const row of prose(line, width)) expect(rowWidth(row)).toBeLessThanOrEqual(width);
    expect(rowWidth(padTo([seg(line), seg(line)], width))).toBe(width);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('prose breaks between words, and a clipped row says that it was', () => {
  expect(prose('one two three', 7).map(rowText)).toEqual(['one two', 'three']);
  expect(rowText(clip([seg('日本語です')], 6))).toBe('日本…');
  expect(widthOf('é🚀'.repeat(1000))).toBe(3000);
});

test('the cursor moves and deletes by whole characters and words', () => {
  const field = newField('fix the 👩‍💻 naïve bug');
  expect(insert(move(move(field, MOTION.wordLeft), MOTION.wordLeft), 'X').text).toBe('fix the 👩‍💻 Xnaïve bug');
  expect(erase(newField('a👩‍💻'), MOTION.left).text).toBe('a');
  expect(erase(move(field, MOTION.lineStart), MOTION.wordRight).text).toBe(' the 👩‍💻 naïve bug');
  expect(erase(newField('one\ntwo', true), MOTION.lineStart).text).toBe('one\n');
});

test('a paste keeps its lines only where there can be several, and never its escapes', () => {
  expect(insert(newField('', true), 'a\r\nb\x1b[31m\rc').text).toBe('a\nb\nc');
  expect(insert(newField(), 'a\rb\r').text).toBe('a b');
});

test('the cursor is drawn by cells, and moves by the rows on screen', () => {
  const field = newField('日本語 abc defg', true);
  expect(drawField(field, 12, 5)).toMatchObject({ cursor: { x: 4, y: 1 } });
  expect(moveRow(field, -1, 12).cursor).toBe(2);
  expect(moveRow(field, 1, 12)).toBeNull();
});

function typed(base, changes) {
  const fields = fieldsFor(base).map((field, index) => {
    const value = changes[FORM_FIELDS[index].label];
    return value === undefined ? field : newField(value, true);
  });
  return readForm(
    fields.map(({ text }) => text),
    base,
  );
}

test('the task form gives only what changed, and keeps the options of a check', () => {
  const base = task(3, { checks: [{ run: 'make', cwd: 'api' }, 'a\nb'], description: 'tab\there' });
  expect(typed(base, {})).toEqual({ changes: {} });
  expect(typed(base, { Checks: `${fieldsFor(base)[3].text}\n\n npm test `, 'Depends on': '#1, 2' })).toEqual({
    changes: { checks: [{ run: 'make', cwd: 'api' }, { run: 'a\nb' }, 'npm test'], depends_on: [1, 2] },
  });
});

test('the task form names the field that is wrong', () => {
  expect(typed(undefined, {})).toEqual({ index: 0, problem: 'A task needs a title.' });
  expect(typed(task(1), { 'Depends on': '2, x' })).toEqual({ index: 4, problem: 'Depends on: "x" is not a task id.' });
  expect(typed(task(1), { Minutes: '0' }).problem).toContain('above 0');
  expect(typed(task(1), { Checks: '{"run": }' }).problem).toContain('is JSON');
});

test('Latin, Cyrillic and CJK letters are measured as the library does', () => {
  const codes = [
    [0xa1, 0x500],
    [0x3000, 0x3100],
    [0x4e00, 0x4e40],
    [0x9fc0, 0xa000],
    [0xff00, 0xff70],
  ];
  const letters = codes.flatMap(([from, to]) =>
    Array.from({ length: to - from }, (_, at) => String.fromCharCode(from + at)),
  );
  expect(letters.filter((letter) => [...graphemes(letter)][0].width !== stringWidth(letter))).toEqual([]);
});
