import { expect, test } from 'vitest';
import { matcherOf } from '../../../src/state/model/common/globs.ts';

const PATHS = ['.env', 'src/a.ts', 'src/deep/b.js', 'srcs/c.ts'];

test.each([
  ['.', PATHS],
  ['./', PATHS],
  ['src', ['src/a.ts', 'src/deep/b.js']],
  ['./src/', ['src/a.ts', 'src/deep/b.js']],
  ['./src/a.ts', ['src/a.ts']],
  ['**/*.ts', ['src/a.ts', 'srcs/c.ts']],
  ['', []],
])('what "%s" covers', (glob, covered) => {
  expect(PATHS.filter(matcherOf([glob]))).toEqual(covered);
});
