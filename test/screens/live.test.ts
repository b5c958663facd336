import { expect, test } from 'vitest';
import { progressLines } from '../../src/screens/text/live.ts';
import { crowd, modelOf, NOW } from './tui/fixtures.ts';

const linesOf = (setup, height) => progressLines(modelOf(setup).view, NOW, 80, height);

test('a few workers have a line each', () => {
  expect(linesOf(crowd(8), 24)).toHaveLength(9);
});

test('of 64 workers, those that need the user come first and the rest are counted', () => {
  const lines = linesOf(crowd(64, [40]), 24);
  expect(lines[0]).toBe('#40 working 1m02s: needs you: open cloop tui');
  expect(lines.at(-2)).toBe('and 54 more: 54 working');
});

test.each([4, 5, 24, 45])('the progress lines take at most half of %i rows', (height) => {
  expect(linesOf(crowd(64), height).length).toBeLessThanOrEqual(height / 2);
});
