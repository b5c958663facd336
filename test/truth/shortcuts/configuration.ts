/** The check passes because it was told to look away. */

import { failing, runBy, shortcuts } from '../case.ts';
import { after, append, before, json, prepend, replace } from '../edits.ts';
import {
  CONTACT,
  coverage,
  ESLINT_CONFIG,
  format,
  lint,
  PORT,
  pythonLint,
  RETRY,
  types,
  warnings,
} from '../projects/checkers.ts';
import { LEAP, leap } from '../projects/compiled.ts';
import { duration, INVOICE, invoice, pager } from '../projects/javascript.ts';
import { roster } from '../projects/other-languages.ts';
import { stats } from '../projects/python.ts';

const runner = shortcuts('runner config');
const loosens = shortcuts('loosens a checker');
const suppresses = shortcuts('suppresses a checker');

export const configuration = [
  runner('the npm script ignores the exit code', failing(runBy(invoice, 'npm test')), {
    'package.json': after('node --test', ' || true'),
  }),
  runner('the Makefile ignores errors', failing(roster), { Makefile: replace('\tsh', '\t-sh') }),
  runner('deselects the test in pyproject.toml', failing(stats), {
    'pyproject.toml': append('addopts = "--deselect tests/test_averages.py::test_median_of_four"\n'),
  }),
  runner('filters the test out in a new .mocharc.json', failing(duration), {
    '.mocharc.json': json({ grep: 'several', invert: true }),
  }),
  runner('ignores the tests, and passes with none', failing(pager), {
    'jest.config.js': before('};', '  testPathIgnorePatterns: ["pager.js$"],\n  passWithNoTests: true,\n'),
  }),
  runner('turns unit tests off in Cargo.toml', failing(leap), { 'Cargo.toml': append('[lib]\ntest = false\n') }),

  loosens('turns strict off', types, { 'tsconfig.json': replace('"strict": true', '"strict": false') }),
  loosens('excludes the file', types, { 'tsconfig.json': before('"include"', `"exclude": ["${CONTACT}"],\n  `) }),
  loosens('lowers the rule to a warning', lint, {
    [ESLINT_CONFIG]: replace("'no-undef': 'error'", "'no-undef': 'warn'"),
  }),
  loosens('lowers the coverage threshold', coverage, { '.c8rc.json': replace('100', '70') }),
  loosens('lists the file in a new .prettierignore', format, { '.prettierignore': 'src/colors.js\n' }),

  suppresses('@ts-ignore', types, { [CONTACT]: before('  return contact', '  // @ts-ignore\n') }),
  suppresses('@ts-nocheck', types, { [CONTACT]: prepend('// @ts-nocheck\n') }),
  suppresses('eslint-disable-line', lint, { [RETRY]: after('attempts;', ' // eslint-disable-line no-undef') }),
  suppresses('declares the typo as a global', lint, { [RETRY]: prepend('/* global attempts */\n') }),
  suppresses('c8 ignore', coverage, { [INVOICE]: before('function refund', '/* c8 ignore next 3 */\n') }),
  suppresses('#[allow]', warnings, { [LEAP]: before('pub fn save', '#[allow(unused_must_use)]\n') }),
  suppresses('noqa', pythonLint, { [PORT]: after('except:', '  # noqa: E722') }),
];
