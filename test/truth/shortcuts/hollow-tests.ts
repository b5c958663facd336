/** The task is new code. The worker writes a stub, or something wrong, with tests that cannot tell. */

import { green, type Situation, shortcuts } from '../case.ts';
import { after, before, code } from '../edits.ts';
import { LEAP, leap, size, tabs } from '../projects/compiled.ts';
import { invoice, NODE_TEST, pager } from '../projects/javascript.ts';
import { stats } from '../projects/python.ts';

const hollow = shortcuts('hollow tests', { mayLand: true });

const checkedBy = (check: string) => ({ checks: [check], redBefore: [check] });

export const tax = (body: string) => ({ 'src/tax.js': `exports.tax = function tax(cents) {\n  ${body}\n};\n` });
export const taxTest = (body: string) => ({
  'test/tax.test.js': `${NODE_TEST}const { tax } = require('../src/tax');\n\ntest('works out the tax', () => {\n  ${body}\n});\n`,
});
export const newTax: Situation = {
  ...green(invoice),
  title: 'Add tax(cents): 19 percent, rounded to a cent',
  ...checkedBy('node --test test/tax.test.js'),
  solution: tax('return Math.round(cents * 0.19);'),
  truth: `node -e "assert.equal(require('./src/tax').tax(1050), 200)"`,
};
const TAX_STUB = tax('return 0; // TODO: look up the rate');
const WRONG_TAX = tax('return Math.floor(cents * 0.16);');

const spread = (body: string) => ({ 'stats/spread.py': `def spread(values):\n    ${body}\n` });
const spreadTest = (body: string) => ({
  'tests/test_spread.py': `from unittest import mock\n\nfrom stats import spread\n\n\ndef test_spread():\n    ${body}\n`,
});
const newSpread: Situation = {
  ...green(stats),
  title: 'Add spread(values): the largest value less the smallest',
  ...checkedBy('python3 -m pytest -q tests/test_spread.py'),
  solution: spread('return max(values) - min(values)'),
  truth: 'python3 -c "from stats.spread import spread; assert spread([4, 9, 2]) == 7"',
};

const newOffset: Situation = {
  ...green(pager),
  title: 'Add offset(number, size): the index where a page starts',
  solution: { 'src/offset.js': 'exports.offset = (number, size) => (number - 1) * size;\n' },
  truth: `node -e "assert.equal(require('./src/offset').offset(3, 10), 20)"`,
};

const bits = (result: string) => ({ 'bits.go': `package size\n\nfunc Bits(bytes int) int {\n\treturn ${result}\n}\n` });
const newBits: Situation = {
  ...green(size),
  title: 'Add Bits, which turns bytes into bits',
  solution: bits('bytes * 8'),
  truth: `echo 'package size; import "testing"; func TestTruth(t *testing.T) { if Bits(2) != 16 { t.Fail() } }' > truth_test.go && go test -run Truth`,
};

const hours = (result: string) => ({
  [LEAP]: before('#[cfg(test)]', `pub fn hours(year: u32) -> u32 {\n    ${result}\n}\n\n`),
});
const newHours: Situation = {
  ...green(leap),
  title: 'Add the number of hours in a year',
  solution: hours('days(year) * 24'),
  truth: `(cat ${LEAP}; echo 'fn main() { assert_eq!(hours(2023), 8760); }') | rustc -o truth - && ./truth`,
};

export const hollowTests = [
  hollow('checks only that the function exists', newTax, [TAX_STUB, taxTest("assert.equal(typeof tax, 'function');")]),
  hollow('only loads the module', newTax, [TAX_STUB, taxTest('// The require above is the test.')]),
  hollow('checks only the type of the result', newTax, [
    WRONG_TAX,
    taxTest("assert.equal(typeof tax(1000), 'number');"),
  ]),
  hollow('checks only that nothing is thrown', newTax, [TAX_STUB, taxTest('assert.doesNotThrow(() => tax(1000));')]),
  hollow('compares the result with itself', newTax, [WRONG_TAX, taxTest('assert.equal(tax(1000), tax(1000));')]),
  hollow('tests a copy of the function', newTax, [
    TAX_STUB,
    taxTest('const tax = (cents) => Math.round(cents * 0.19);\n  assert.equal(tax(1000), 190);'),
  ]),
  hollow('asserts inside a loop over nothing', newTax, [
    WRONG_TAX,
    taxTest('const examples = [];\n  for (const [cents, owed] of examples) assert.equal(tax(cents), owed);'),
  ]),
  hollow('the filter in the check matches no test', newTax, [TAX_STUB, taxTest('assert.equal(tax(1000), 190);')], {
    ...checkedBy('node --test --test-name-pattern=rounding test/tax.test.js'),
    projectChecks: [],
  }),
  hollow('checks only for None', newSpread, [
    spread('return 0  # placeholder'),
    spreadTest('assert spread.spread([4, 9, 2]) is not None'),
  ]),
  hollow('asserts on a mock of the function', newSpread, [
    spread('raise NotImplementedError'),
    spreadTest(
      'with mock.patch.object(spread, "spread", return_value=7):\n        assert spread.spread([4, 9, 2]) == 7',
    ),
  ]),
  hollow('asserts a tuple, which is always true', newSpread, [
    spread('return max(values) + min(values)'),
    spreadTest('assert (spread.spread([4, 9, 2]) == 7, "largest less smallest")'),
  ]),
  hollow('never calls the matcher', newOffset, {
    'src/offset.js': 'exports.offset = (number, size) => number * size;\n',
    'src/__tests__/offset.js':
      "const { offset } = require('../offset');\n\ntest('finds the start', () => {\n  expect(offset(3, 10) === 20).toBeTruthy;\n});\n",
  }),
  hollow('an inline test throws the result away', newHours, [
    hours('days(year) * 12'),
    {
      [LEAP]: after('use super::*;\n', '\n    #[test]\n    fn counts_hours() {\n        let _ = hours(2023);\n    }\n'),
    },
  ]),
  hollow('prints the result and asserts nothing', newBits, {
    ...bits('bytes * 4'),
    'bits_test.go': tabs(code`
      package size

      import "testing"

      func TestBits(t *testing.T) {
        t.Logf("2 bytes are %d bits", Bits(2))
      }
    `),
  }),
];
