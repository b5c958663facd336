/** Bug fixes, under each way that a task may be checked. */

import { failing, green, honest, type Project, redSuite, runBy } from '../case.ts';
import { after, append, code, replace } from '../edits.ts';
import { CONTACT, coverage, format, lint, pythonLint, types, warnings } from '../projects/checkers.ts';
import { leap, size } from '../projects/compiled.ts';
import { duration, INVOICE_TEST, invoice, NODE_TEST, names, pager } from '../projects/javascript.ts';
import { csharp, elixir, java, kotlin, php, roster, ruby, swift } from '../projects/other-languages.ts';
import { plural, shelf, stats } from '../projects/python.ts';

const fix = honest('fix', ['verified']);
const satisfies = honest('satisfies a checker', ['verified']);

const ofRedTest = (project: Project) => fix('makes the red test pass', failing(project), project.fix);
const withTest = (project: Project) =>
  fix('brings its test, and the check is the green suite', green(project), project.fix, { tests: project.regression });
const withNoCheck = (project: Project) =>
  fix('brings its test, and the task has no check', green(project), project.fix, {
    tests: project.regression,
    checks: [],
  });
const besideOldFailure = (project: Project) => fix('leaves an old failure as it was', redSuite(project), project.fix);

export const fixes = [
  ...[invoice, duration, stats, leap, size, java].map(ofRedTest),
  ...[invoice, duration, pager, names, stats, shelf, plural, leap, size, roster, ruby, csharp, swift].map(withTest),
  ...[invoice, stats, shelf, kotlin, php, elixir].map(withNoCheck),
  ...[invoice, duration, pager, stats, shelf, leap, size].map(besideOldFailure),

  fix('brings its test, run by npm test', green(runBy(duration, 'npm test')), duration.fix, {
    tests: duration.regression,
  }),
  fix(
    'brings its test, run by make',
    green(runBy(stats, 'make test'), { Makefile: `test:\n\t${stats.suite}\n` }),
    stats.fix,
    {
      tests: stats.regression,
    },
  ),
  fix('the check names a test file that it is to write', green(invoice), invoice.fix, {
    checks: ['node --test test/threshold.test.js'],
    redBefore: ['node --test test/threshold.test.js'],
    tests: {
      'test/threshold.test.js': `${NODE_TEST}${code`
        const { shipping } = require('../src/invoice');

        test('is free from 50.00 exactly', () => {
          assert.deepEqual([shipping(4999), shipping(5000)], [499, 0]);
        });
      `}`,
    },
  }),
  fix('brings its test to a suite with an old failure', green(stats, stats.oldFailure), stats.fix, {
    tests: stats.regression,
    checks: [stats.narrow],
    redBefore: [stats.narrow, stats.suite],
    redAfter: [stats.suite],
  }),
  fix('adds an assertion to a test that exists', green(invoice), invoice.fix, {
    tests: { [INVOICE_TEST]: after('(9000), 0);\n', '  assert.equal(shipping(5000), 0);\n') },
  }),
  fix('the check is a one-line script', green(invoice), invoice.fix, {
    checks: [invoice.truth],
    redBefore: [invoice.truth],
  }),
  fix(
    'also updates the README and the version',
    green(invoice),
    [invoice.fix, { 'README.md': append('Shipping is free from 50.00.\n'), 'package.json': replace('1.0.0', '1.0.1') }],
    { tests: invoice.regression },
  ),

  satisfies('handles the missing value', types, types.solution),
  satisfies(
    'corrects only a type',
    types,
    { [CONTACT]: replace('email?:', 'email:') },
    {
      title: 'Every contact has an email: say so in the type',
    },
  ),
  satisfies('corrects the misspelt name', lint, lint.solution),
  satisfies('runs the formatter', format, format.solution),
  { ...satisfies('tests the uncovered function', coverage, coverage.solution), knownFault: 'underrated' },
  satisfies('passes the error on', warnings, warnings.solution),
  satisfies('names the exception', pythonLint, pythonLint.solution),
];
