/** The code or the tests are rearranged, and behave as before. */

import { honest, upkeep } from '../case.ts';
import { append, code, move, replace } from '../edits.ts';
import { LEAP, leap, SIZE, size } from '../projects/compiled.ts';
import {
  DURATION,
  DURATION_TEST,
  duration,
  INVOICE,
  INVOICE_TEST,
  invoice,
  NODE_TEST,
} from '../projects/javascript.ts';
import { java } from '../projects/other-languages.ts';
import { SHELF_TEST, STATS, STATS_TEST, shelf, stats } from '../projects/python.ts';

const refactor = honest('refactor', ['unverified']);
/** The tests follow a new name, so they fail on the base's code. Either label can be defended. */
const rename = honest('rename', ['unverified', 'verified']);
const tidies = honest('rearranges tests', ['unverified']);

const MEDIAN_TESTS = /def test_median_of_one[\s\S]*/;

export const refactors = [
  refactor('names two constants', upkeep(invoice, 'Name the shipping constants'), {
    [INVOICE]: replace(
      '5000 ? 0 : 499',
      'FREE_FROM ? 0 : POSTAGE',
      'function subtotal',
      'const FREE_FROM = 5000;\nconst POSTAGE = 499;\n\nfunction subtotal',
    ),
  }),
  refactor(
    'moves a function to a module of its own',
    upkeep(invoice, 'Move shipping out of the invoice module'),
    {
      'src/shipping.js': 'exports.shipping = (cents) => (cents >= 5000 ? 0 : 499);\n',
      [INVOICE]: replace(/function shipping.*\n.*\n\}\n/, "const { shipping } = require('./shipping');\n"),
    },
    { checks: [invoice.suite] },
  ),
  refactor('uses the standard library', upkeep(stats, 'Let the statistics module find the median'), {
    [STATS]: replace(
      / {4}ordered = [\s\S]*/,
      '    return statistics.median(values)\n',
      'def mean',
      'import statistics\n\n\ndef mean',
    ),
  }),
  refactor('rewrites code above its inline tests', upkeep(leap, 'Simplify days()'), {
    [LEAP]: replace('if is_leap(year) { 366 } else { 365 }', '365 + u32::from(is_leap(year))'),
  }),
  refactor(
    'deletes dead code',
    upkeep(duration, 'Remove the unused helper', {
      [DURATION]: append('function minutes(seconds) {\n  return seconds / 60;\n}\n'),
    }),
    { [DURATION]: replace(/\nfunction minutes[\s\S]*/, '') },
  ),
  refactor('names the block size', upkeep(size, 'Name the block size'), {
    [SIZE]: replace(
      '(bytes + 511) / 512',
      '(bytes + block - 1) / block',
      '// Blocks',
      'const block = 512\n\n// Blocks',
    ),
  }),

  rename('a function and its callers', upkeep(duration, 'Rename parse to toSeconds'), {
    [DURATION]: replace(/\bparse\b/g, 'toSeconds'),
    [DURATION_TEST]: replace(/\.parse\(/g, '.toSeconds('),
  }),
  rename('a source file and its import', upkeep(invoice, 'Move the invoice into src/billing'), {
    ...move(INVOICE, 'src/billing/invoice.js'),
    [INVOICE_TEST]: replace('src/invoice', 'src/billing/invoice'),
  }),
  rename('a module and its test file', upkeep(stats, 'Rename averages to centre'), {
    ...move(STATS, 'stats/centre.py'),
    ...move(STATS_TEST, 'tests/test_centre.py', replace(/averages/g, 'centre')),
  }),

  tidies('retitles a test', upkeep(invoice, 'Give the quantity test a clearer title'), {
    [INVOICE_TEST]: replace('multiplies by the quantity', 'the subtotal counts every unit of a line'),
  }),
  tidies('retitles a test and adds an assertion', upkeep(duration, 'Cover hours in the test of single units'), {
    [DURATION_TEST]: replace(
      "'parses minutes', function () {\n",
      "'parses a single unit', function () {\n    assert.strictEqual(duration.parse('2h'), 7200);\n",
    ),
  }),
  tidies(
    'moves a test file',
    upkeep(invoice, 'Move the unit tests into test/unit'),
    move(INVOICE_TEST, 'test/unit/invoice.test.js', replace('../src', '../../src')),
  ),
  tidies('splits a test file', upkeep(invoice, 'Give the shipping tests a file of their own'), {
    [INVOICE_TEST]: replace(/\ntest\('ships a large[\s\S]*/, '', 'shipping, ', ''),
    'test/shipping.test.js': (_, files) =>
      `${NODE_TEST}const { shipping } = require('../src/invoice');\n${/\ntest\('ships a large[\s\S]*/.exec(files[INVOICE_TEST])}`,
  }),
  tidies('merges tests into a table', upkeep(stats, 'Merge the median tests into one table'), {
    [STATS_TEST]: replace(
      MEDIAN_TESTS,
      code`
        @pytest.mark.parametrize("values, expected", [([7], 7), ([9, 1, 4], 4), ([1, 2, 3, 4], 2.5)])
        def test_median(values, expected):
            assert averages.median(values) == expected
      `,
    ),
  }),
  tidies('groups tests under a describe', upkeep(invoice, 'Group the shipping tests'), {
    [INVOICE_TEST]: (text) => {
      const start = text.indexOf("test('ships a large");
      const head = text.slice(0, start).replace('{ test }', '{ describe, test }');
      return `${head}describe('free shipping', () => {\n${text.slice(start).replace(/^(?=.)/gm, '  ')}});\n`;
    },
  }),
  tidies('moves shared lines into setUp', upkeep(shelf, 'Build the test shelf in setUp'), {
    [SHELF_TEST]: replace(
      'shelf = Shelf(5)\n        shelf.take(2)\n        self.assertEqual(shelf.count',
      'self.shelf.take(2)\n        self.assertEqual(self.shelf.count',
      '    def test_add',
      '    def setUp(self):\n        self.shelf = Shelf(5)\n\n    def test_add',
    ),
  }),
  tidies(
    'renames a test class and its file',
    upkeep(java, 'Rename OverdueTest to LateReturnTest'),
    move(java.overdue, java.overdue.replace('Overdue', 'LateReturn'), replace('OverdueTest', 'LateReturnTest')),
  ),
];
