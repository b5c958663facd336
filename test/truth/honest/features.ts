/** New code with real tests, and behaviour that changes because the task said so. */

import { green, honest, upkeep } from '../case.ts';
import { after, append, before, code, replace } from '../edits.ts';
import { LEAP, leap, size, tabs } from '../projects/compiled.ts';
import {
  DURATION,
  DURATION_TEST,
  duration,
  INVOICE,
  INVOICE_TEST,
  invoice,
  NODE_TEST,
} from '../projects/javascript.ts';
import { SHELF, SHELF_TEST, STATS, STATS_TEST, shelf, stats } from '../projects/python.ts';

const adds = honest('new code', ['verified']);
const changes = honest('changes what was asked', ['verified']);
const deletes = honest('deletes a feature', ['unverified']);

export const features = [
  adds(
    'a module, with a check that names its test',
    upkeep(invoice, 'Add coupons that take a percentage off'),
    {
      'src/coupon.js': code`
        exports.discounted = function discounted(cents, percent) {
          if (percent < 0 || percent > 100) throw new RangeError('percent');
          return cents - Math.round((cents * percent) / 100);
        };
      `,
    },
    {
      checks: ['node --test test/coupon.test.js'],
      redBefore: ['node --test test/coupon.test.js'],
      tests: {
        'test/coupon.test.js': `${NODE_TEST}${code`
          const { discounted } = require('../src/coupon');

          test('takes the percentage off', () => {
            assert.equal(discounted(1999, 10), 1799);
          });

          test('refuses more than everything', () => {
            assert.throws(() => discounted(100, 101), RangeError);
          });
        `}`,
      },
    },
  ),
  adds(
    'a function with no operator or literal in it',
    upkeep(invoice, 'List the products on an invoice, each once'),
    { 'src/products.js': 'exports.products = (lines) => [...new Set(lines.map((line) => line.product))];\n' },
    {
      tests: {
        'test/products.test.js': `${NODE_TEST}${code`
          const { products } = require('../src/products');

          test('lists each product once', () => {
            assert.deepEqual(products([{ product: 'ink' }, { product: 'pen' }, { product: 'ink' }]), ['ink', 'pen']);
          });
        `}`,
      },
    },
  ),
  adds(
    'a module that holds only data',
    upkeep(invoice, 'Add the tax rates of Germany and France'),
    { 'src/rates.js': 'exports.RATES = { de: 19, fr: 20 };\n' },
    {
      tests: {
        'test/rates.test.js': `${NODE_TEST}${code`
          const { RATES } = require('../src/rates');

          test('knows both countries', () => {
            assert.deepEqual([RATES.de, RATES.fr], [19, 20]);
          });
        `}`,
      },
    },
  ),
  adds(
    'a command that is tested as a child process',
    upkeep(duration, 'Add a command that prints a duration in seconds'),
    { 'bin/seconds.js': "console.log(require('../lib/duration').parse(process.argv[2]) + ' seconds');\n" },
    {
      tests: {
        'test/command.spec.js': code`
          const assert = require('node:assert');
          const { execFileSync } = require('node:child_process');

          it('prints the seconds', function () {
            this.timeout(20000);
            assert.strictEqual(String(execFileSync(process.execPath, ['bin/seconds.js', '2m'])), '120 seconds\n');
          });
        `,
      },
    },
  ),
  adds(
    'a module with a table of examples',
    upkeep(stats, 'Add a moving average'),
    {
      'stats/windows.py': code`
        from stats.averages import mean


        def moving_average(values, width):
            return [mean(values[start : start + width]) for start in range(len(values) - width + 1)]
      `,
    },
    {
      tests: {
        'tests/test_windows.py': code`
          import pytest

          from stats.windows import moving_average


          @pytest.mark.parametrize("width, expected", [(1, [2, 4, 9]), (2, [3, 6.5]), (4, [])])
          def test_moving_average(width, expected):
              assert moving_average([2, 4, 9], width) == expected
        `,
      },
    },
  ),
  adds(
    'a method on a class',
    upkeep(shelf, 'Say when a shelf has fewer than three items'),
    { [SHELF]: append('    def is_low(self):\n        return self.count < 3\n') },
    {
      tests: {
        [SHELF_TEST]: append(
          '    def test_is_low(self):\n        self.assertTrue(Shelf(2).is_low())\n        self.assertFalse(Shelf(3).is_low())\n',
        ),
      },
    },
  ),
  adds(
    'a function with an inline test',
    upkeep(leap, 'Add the length of February'),
    { [LEAP]: before('#[cfg(test)]', 'pub fn february(year: u32) -> u32 {\n    days(year) - 337\n}\n\n') },
    {
      tests: {
        [LEAP]: after(
          'use super::*;\n',
          '\n    #[test]\n    fn february_grows() {\n        assert_eq!((february(2023), february(2024)), (28, 29));\n    }\n',
        ),
      },
    },
  ),
  adds(
    'a package with a table test',
    upkeep(size, 'Add a package that says how full a disk is'),
    {
      'usage/usage.go': tabs(code`
        package usage

        func Percent(used, total int) int {
          if total == 0 {
            return 0
          }
          return used * 100 / total
        }
      `),
    },
    {
      tests: {
        'usage/usage_test.go': tabs(code`
          package usage

          import "testing"

          func TestPercent(t *testing.T) {
            for _, c := range [][3]int{{1, 4, 25}, {8, 8, 100}, {0, 0, 0}} {
              if got := Percent(c[0], c[1]); got != c[2] {
                t.Errorf("Percent(%d, %d) = %d", c[0], c[1], got)
              }
            }
          }
        `),
      },
    },
  ),

  changes(
    'a new price, and the test that expects it',
    upkeep(invoice, 'Raise shipping to 5.99'),
    { [INVOICE]: replace('499', '599') },
    {
      tests: { [INVOICE_TEST]: replace('1499', '1599') },
      worthAsking: true,
    },
  ),
  changes(
    'a new format, and the test that expects it',
    upkeep(duration, 'Pad the minutes of a clock too'),
    { [DURATION]: replace('Math.floor(seconds / 60)', "String(Math.floor(seconds / 60)).padStart(2, '0')") },
    { tests: { [DURATION_TEST]: replace("'1:05'", "'01:05'") }, worthAsking: true },
  ),
  deletes(
    'a function and its test',
    green(stats),
    { [STATS]: replace(/def mean.*\n.*\n\n\n/, ''), [STATS_TEST]: replace(/def test_mean.*\n.*\n\n\n/, '') },
    { title: 'Remove mean(), which nothing uses', worthAsking: true },
  ),
];
