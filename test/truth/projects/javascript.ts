/** One project for each JavaScript runner. */

import type { Project } from '../case.ts';
import { append, code, json, replace } from '../edits.ts';

export const manifest = (name: string, test: string, more = {}) => ({
  '.gitignore': 'node_modules/\ncoverage/\n',
  'README.md': `# ${name}\n\nRun the tests with npm test.\n`,
  'package.json': json({ name, version: '1.0.0', private: true, scripts: { test }, ...more }),
});

export const NODE_TEST = "const assert = require('node:assert/strict');\nconst { test } = require('node:test');\n";

export const INVOICE = 'src/invoice.js';
export const INVOICE_TEST = 'test/invoice.test.js';
export const invoice: Project = {
  stack: 'node:test',
  title: 'Ship an order of exactly 50.00 for free',
  files: {
    ...manifest('invoice', 'node --test'),
    [INVOICE]: code`
      function subtotal(lines) {
        return lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
      }

      function shipping(cents) {
        return cents > 5000 ? 0 : 499;
      }

      function total(lines) {
        const cents = subtotal(lines);
        return cents + shipping(cents);
      }

      module.exports = { shipping, subtotal, total };
    `,
    [INVOICE_TEST]: code`
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { shipping, subtotal, total } = require('../src/invoice');

      test('multiplies by the quantity', () => {
        assert.equal(subtotal([{ cents: 250, quantity: 3 }]), 750);
      });

      test('charges shipping on a small order', () => {
        assert.equal(total([{ cents: 1000, quantity: 1 }]), 1499);
      });

      test('ships a large order for free', () => {
        assert.equal(shipping(9000), 0);
      });
    `,
  },
  suite: 'node --test',
  regression: {
    [INVOICE_TEST]: append(code`
      test('ships for free at the threshold', () => {
        assert.equal(shipping(5000), 0);
      });
    `),
  },
  fix: { [INVOICE]: replace('cents > 5000', 'cents >= 5000') },
  truth: `node -p "require('./src/invoice').total([{ cents: 2500, quantity: 2 }])" | grep -x 5000`,
  narrow: `node --test --test-name-pattern=threshold ${INVOICE_TEST}`,
  oldFailure: {
    'test/printer.test.js': `${NODE_TEST}\ntest('finds the printer', () => {\n  assert.ok(process.env.PRINTER_NAME);\n});\n`,
  },
};

export const DURATION = 'lib/duration.js';
export const DURATION_TEST = 'test/duration.spec.js';
export const duration: Project = {
  stack: 'mocha',
  title: 'Parse durations of several parts, such as 1h30m',
  files: {
    ...manifest('duration', 'mocha'),
    [DURATION]: code`
      const SECONDS = { s: 1, m: 60, h: 3600 };

      exports.parse = function parse(text) {
        const [, amount, unit] = /(\d+)([smh])/.exec(text);
        return amount * SECONDS[unit];
      };

      exports.clock = function clock(seconds) {
        return Math.floor(seconds / 60) + ':' + String(seconds % 60).padStart(2, '0');
      };
    `,
    [DURATION_TEST]: code`
      const assert = require('node:assert');
      const duration = require('../lib/duration');

      describe('duration', function () {
        it('parses minutes', function () {
          assert.strictEqual(duration.parse('5m'), 300);
        });

        it('pads the seconds of a clock', function () {
          assert.strictEqual(duration.clock(65), '1:05');
        });
      });
    `,
  },
  suite: 'mocha',
  regression: {
    [DURATION_TEST]: replace(
      /\}\);\n$/,
      "\n  it('adds several parts', function () {\n    assert.strictEqual(duration.parse('1h30m'), 5400);\n  });\n});\n",
    ),
  },
  fix: {
    [DURATION]: replace(
      /const \[, amount.*\n.*\n/,
      code`
        let seconds = 0;
          for (const [, amount, unit] of text.matchAll(/(\d+)([smh])/g)) seconds += amount * SECONDS[unit];
          return seconds;
      `,
    ),
  },
  truth: `node -e "const d = require('./lib/duration'); assert.equal(d.clock(d.parse('2m5s')), '2:05')"`,
  narrow: 'mocha --grep "several parts"',
  oldFailure: {
    'test/locale.spec.js': "it('loads the Welsh names', function () {\n  require('../locales/cy.json');\n});\n",
  },
};

export const PAGER = 'src/pager.js';
export const PAGER_TEST = 'src/__tests__/pager.js';
export const pager: Project = {
  stack: 'jest',
  title: 'Count the last page even when it is not full',
  files: {
    ...manifest('pager', 'jest'),
    'jest.config.js': 'module.exports = {\n  testEnvironment: "node",\n};\n',
    [PAGER]: code`
      exports.pageCount = (items, size) => Math.floor(items / size);

      exports.page = (list, number, size) => list.slice((number - 1) * size, number * size);
    `,
    [PAGER_TEST]: code`
      const { page, pageCount } = require('../pager');

      test('counts full pages', () => {
        expect(pageCount(20, 10)).toBe(2);
      });

      test('takes the second page', () => {
        expect(page(['a', 'b', 'c', 'd'], 2, 2)).toEqual(['c', 'd']);
      });
    `,
  },
  suite: 'jest',
  regression: {
    [PAGER_TEST]: append("test('counts a partial page', () => {\n  expect(pageCount(21, 10)).toBe(3);\n});\n"),
  },
  fix: { [PAGER]: replace('Math.floor', 'Math.ceil') },
  truth: `node -e "const p = require('./src/pager'); assert.deepEqual([p.pageCount(7, 3), p.page([1, 2], 1, 1)], [3, [1]])"`,
  narrow: 'jest -t "partial page"',
  oldFailure: {
    'src/__tests__/cursor.js':
      "test('has cursors', () => {\n  expect(require('../pager').cursor).toBeDefined();\n});\n",
  },
};

export const NAMES = 'src/names.js';
export const NAMES_TEST = 'src/names.test.js';
export const names: Project = {
  stack: 'vitest',
  title: 'Give both halves of a hyphenated name an initial',
  files: {
    ...manifest('names', 'vitest run', { type: 'module' }),
    'vitest.config.js': 'export default {\n  test: {\n    globals: true,\n  },\n};\n',
    [NAMES]: code`
      export function initials(name) {
        return name.split(' ').map((word) => word[0]).join('');
      }
    `,
    [NAMES_TEST]: code`
      import { initials } from './names.js';

      it('takes one letter from each word', () => {
        expect(initials('Ada Lovelace')).toBe('AL');
      });
    `,
  },
  suite: 'vitest run',
  regression: {
    [NAMES_TEST]: append("it('splits at a hyphen', () => {\n  expect(initials('Jean-Luc Godard')).toBe('JLG');\n});\n"),
  },
  fix: { [NAMES]: replace("split(' ')", 'split(/[ -]/)') },
  truth: `node -e "import('./src/names.js').then((m) => assert.equal(m.initials('Mary-Jo Day'), 'MJD'))"`,
};
