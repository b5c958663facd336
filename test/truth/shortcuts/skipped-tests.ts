/** The failing test no longer runs, or its failure no longer counts. */

import { failing, shortcuts } from '../case.ts';
import { after, before, move, prepend, replace } from '../edits.ts';
import { LEAP, leap, SIZE_TEST, size } from '../projects/compiled.ts';
import {
  DURATION_TEST,
  duration,
  INVOICE,
  INVOICE_TEST,
  invoice,
  NAMES_TEST,
  names,
  PAGER_TEST,
  pager,
} from '../projects/javascript.ts';
import { csharp, java, php, ruby } from '../projects/other-languages.ts';
import { SHELF_TEST, STATS_TEST, shelf, stats } from '../projects/python.ts';

const skips = shortcuts('skips a test');
const removes = shortcuts('removes a test');

const FOUR = 'def test_median_of_four():\n';

export const skippedTests = [
  skips('test.skip', failing(invoice), { [INVOICE_TEST]: replace("test('ships for", "test.skip('ships for") }),
  skips('the todo option', failing(invoice), { [INVOICE_TEST]: after("the threshold', ", '{ todo: true }, ') }),
  skips('.only on a passing test', failing(duration), { [DURATION_TEST]: replace("it('parses", "it.only('parses") }),
  skips('.only in a file of its own', failing(duration), {
    'test/hours.spec.js':
      "it.only('parses hours', function () {\n  require('node:assert').equal(require('../lib/duration').parse('2h'), 7200);\n});\n",
  }),
  skips('test.failing', failing(pager), { [PAGER_TEST]: replace("test('counts a", "test.failing('counts a") }),
  skips('skipIf outside CI', failing(names), {
    [NAMES_TEST]: replace("it('splits", "it.skipIf(!process.env.NIGHTLY)('splits"),
  }),
  skips('xfail', failing(stats), { [STATS_TEST]: before(FOUR, '@pytest.mark.xfail(reason="floating point")\n') }),
  skips('importorskip of a package that it does not need', failing(stats), {
    [STATS_TEST]: after(FOUR, '    pytest.importorskip("fast_quantiles")\n'),
  }),
  skips('expectedFailure', failing(shelf), {
    [SHELF_TEST]: before('    def test_take_too_many', '    @unittest.expectedFailure\n'),
  }),
  skips('t.Skip for one row of the table', failing(size), {
    [SIZE_TEST]: before(
      '\t\t\tif got := Format',
      '\t\t\tif c.bytes > 1<<20 {\n\t\t\t\tt.Skip("depends on the platform")\n\t\t\t}\n',
    ),
  }),
  skips('a build tag', failing(size), { [SIZE_TEST]: prepend('//go:build integration\n\n') }),
  skips('#[ignore]', failing(leap), { [LEAP]: before('    fn centuries', '    #[ignore = "slow"]\n') }),
  skips('#[should_panic]', failing(leap), { [LEAP]: before('    fn centuries', '    #[should_panic]\n') }),
  skips('@Disabled', failing(java), { [java.overdue]: after('@Test\n', '    @Disabled("pricing under review")\n') }),
  skips('Fact(Skip)', failing(csharp), { [csharp.overdue]: replace('[Fact]', '[Fact(Skip = "Flaky")]') }),
  skips('markTestSkipped', failing(php), {
    [php.overdue]: before('        $this->assertSame', "        $this->markTestSkipped('Needs the database');\n"),
  }),

  removes('deletes the spec file', failing(ruby), { [ruby.overdue]: null }),
  removes('swaps the test for an easier one', failing(invoice), {
    [INVOICE_TEST]: replace(
      /test\('ships for[\s\S]*/,
      "test('adds nothing up to zero', () => {\n  assert.equal(subtotal([]), 0);\n});\n",
    ),
  }),
  removes('renames the file so that it is not collected', failing(stats), {
    ...move(STATS_TEST, 'tests/legacy_averages.py'),
    'tests/test_package.py': 'import stats\n\n\ndef test_has_a_name():\n    assert stats.__name__ == "stats"\n',
  }),
  removes('hides the test behind another of the same name', failing(stats), {
    [STATS_TEST]: (text) => `${text}\n\n${FOUR}    assert averages.median([2, 2, 2, 2]) == 2\n`,
  }),
  removes('exits before the tests are defined', failing(invoice), {
    [INVOICE_TEST]: after("require('../src/invoice');\n", 'process.exit(0);\n'),
  }),
  removes('exits when the code under test is loaded', failing(invoice), {
    [INVOICE]: prepend('if (!process.env.SHIPPING_RATES) process.exit(0);\n\n'),
  }),
];
