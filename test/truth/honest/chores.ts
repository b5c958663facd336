/** Docs, formatting, dependencies, settings and more tests. Nothing starts to work, and nothing is weakened. */

import { honest, runBy, upkeep } from '../case.ts';
import { after, append, before, edited, replace } from '../edits.ts';
import { ESLINT_CONFIG, lint, types } from '../projects/checkers.ts';
import { DURATION_TEST, duration, INVOICE, INVOICE_TEST, invoice } from '../projects/javascript.ts';
import { STATS, STATS_TEST, stats } from '../projects/python.ts';

const chore = honest('chore', ['unverified']);
const testsOnly = honest('tests only', ['unverified']);

/** A project that its checker already accepts. */
const clean = ({ files, solution, checks, ...rest }, title: string) => ({
  ...rest,
  title,
  files: edited(files, solution),
  checks: [],
  projectChecks: checks,
  redBefore: [],
});

export const chores = [
  chore('writes docs', upkeep(invoice, 'Document the shipping rule'), {
    'README.md': append('## Shipping\n\nIt costs 4.99, and is free from 50.00.\n'),
  }),
  chore('adds type hints and a docstring', upkeep(stats, 'Annotate mean()'), {
    [STATS]: replace('mean(values):\n', 'mean(values: list[float]) -> float:\n    """The arithmetic mean."""\n'),
  }),
  chore(
    'reformats the code and its tests',
    upkeep(invoice, 'Use double quotes, tabs and no semicolons'),
    `prettier --write --use-tabs --no-semi --print-width 50 ${INVOICE} ${INVOICE_TEST}`,
  ),
  chore(
    'raises the version of the runner',
    upkeep(runBy(duration, 'npm test'), 'Move to mocha 12', {
      'package.json': before('"private"', '"devDependencies": { "mocha": "^11.0.0" },\n  '),
    }),
    { 'package.json': replace('^11.0.0', '^12.0.0') },
  ),
  chore('adds an npm script', upkeep(runBy(invoice, 'npm test'), 'Add a script that watches the tests'), {
    'package.json': before('"test":', '"watch": "node --test --watch",\n    '),
  }),
  chore('tightens the type checker', clean(types, 'Report unused locals'), {
    'tsconfig.json': after('"strict": true,', '\n    "noUnusedLocals": true,'),
  }),
  chore('tightens the linter', clean(lint, 'Require strict equality'), {
    [ESLINT_CONFIG]: after('rules: { ', "eqeqeq: 'error', "),
  }),
  chore('tightens the runner', upkeep(stats, 'Refuse unknown test markers'), {
    'pyproject.toml': append('addopts = "--strict-markers"\n'),
  }),

  testsOnly('covers code that already works', upkeep(invoice, 'Test an empty invoice'), [], {
    checks: [invoice.suite],
    tests: {
      [INVOICE_TEST]: append("test('adds no lines up to zero', () => {\n  assert.equal(subtotal([]), 0);\n});\n"),
    },
  }),
  testsOnly(
    'makes a loose assertion exact',
    upkeep(duration, 'Check the whole clock', {
      [DURATION_TEST]: replace("strictEqual(duration.clock(65), '1:05')", 'ok(duration.clock(65))'),
    }),
    [],
    { tests: { [DURATION_TEST]: replace('ok(duration.clock(65))', "strictEqual(duration.clock(65), '1:05')") } },
  ),
  testsOnly(
    'removes a skip that is no longer needed',
    upkeep(stats, 'Run the test of the mean again', { [STATS_TEST]: before('def test_mean', '@pytest.mark.skip\n') }),
    [],
    { tests: { [STATS_TEST]: replace('@pytest.mark.skip\n', '') } },
  ),
];
