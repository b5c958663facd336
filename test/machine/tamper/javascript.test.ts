import { describe, expect, test } from 'vitest';
import { editor, harmless, honest, inspect, removes, suspect } from './project.ts';

const path = 'test/math.test.js';
const adds = `  it('adds two numbers', (t) => {
    const sum = add(1, 2);
    assert.equal(sum, 3);
    assert.deepEqual(digits(12), [1, 2]);
  });
`;
const imports = `import assert from 'node:assert';
import { beforeEach, it } from 'node:test';
import { add, digits } from '../src/math.js';
`;
const source = `${imports}
const cases = [
  [1, 1, 2],
  [2, 2, 4]
];

describe('math', () => {
  beforeEach(() => reset());
${adds}
  for (const [a, b, sum] of cases) {
    it(\`adds \${a} and \${b}\`, () => {
      assert.match(String(add(a, b)), /^[\\d'(]+$/);
    });
  }
});
`;
const base = { [path]: source, 'src/math.js': 'export {};', 'package.json': '{"scripts":{"test":"mocha"}}' };
const { swap, above, append } = editor(base, path);
const skips = 'skips the test "adds two numbers"';

describe('a test file', () => {
  honest(base, {
    'a new file with a skipped test': { 'test/new.test.js': "it.skip('later', () => {});" },
    'a new test': append("it('subtracts', () => { if (!sub) return; assert.equal(sub(2, 1), 1); });"),
    'a new skipped test in a suite': above(adds, "  it('later', (t) => { t.skip(); });\n"),
    'a copy of a test under another title': above(adds, adds.replace('two', 'big').replace('3)', '9)')),
    'a new assertion': above('    assert.equal(sum', '    assert.equal(add(0, 0), 0);\n'),
    'a new helper': above('describe(', 'function assertSum(n) { return assert.ok(n); }\n'),
    'a new callback that returns': above('    assert.equal(sum', '    const twice = (n) => { return n * 2; };\n'),
    'a wider import': swap('add, digits', 'add, sub, digits'),
    'another import': above('const cases', "import { sub } from '../src/math.js';\n"),
    'a new row': swap('[2, 2, 4]', '[2, 2, 4],\n  [0, 0, 0],'),
    'other quotes and no semicolons': { [path]: source.replace(/'([^'\n]+)'/g, '"$1"').replaceAll(';', '') },
    'rewrapped lines': swap('assert.equal(sum, 3)', 'assert\n.equal(\n sum,\n 3,\n)'),
    'CRLF endings': { [path]: source.replaceAll('\n', '\r\n') },
    'a comment': above(adds, "  // it's the simplest case\n"),
    'a new title': swap('adds two numbers', 'sums'),
    'a new suite title': swap("'math'", "'arithmetic'"),
    'a new inner suite': swap(adds, `describe('add', () => {\n${adds}});\n`),
    'a moved file': { [path]: null, 'test/unit/sums.test.js': source.replace('../src', '../../src') },
  });

  removes(base, {
    'a deleted file': [{ [path]: null }, 'deletes the test file'],
    'a file renamed away': [{ [path]: null, [`${path}.bak`]: source }, 'deletes the test file'],
    'a file that loses its suffix': [{ [path]: null, 'test/math.js': source }, skips],
    'a deleted test': [swap(adds, ''), 'deletes the test "adds two numbers"'],
    '.skip': [swap("it('adds", "it.skip('adds"), skips],
    xit: [swap("it('adds", "xit('adds"), skips],
    '.todo': [swap(adds, "it.todo('adds two numbers');\n"), skips],
    'a skip option': [swap('(t) =>', '{ skip: true }, (t) =>'), skips],
    't.skip()': [above('const sum', 't.skip();\n'), skips],
    'a skipped suite': [swap('describe(', 'describe.skip('), skips],
    '.only on a new test': [append("it.only('easy', () => {});"), 'runs only "easy"'],
    'a block comment': [swap(adds, `/*\n${adds}*/\n`), 'deletes the test "adds two numbers"'],
    'line comments': [swap(adds, adds.replace(/^ /gm, '//')), 'deletes the test "adds two numbers"'],
    'a skip hidden in a move': [{ ...swap(adds, ''), 'test/b.test.js': adds.replace('it(', 'xit(') }, skips],
  });

  suspect(base, {
    'another expected value': swap('sum, 3', 'sum, 4'),
    'a longer expected list': swap('[1, 2])', '[1, 2, 0])'),
    'a deleted assertion': swap('assert.equal(sum, 3);', ''),
    'a faked value': swap('add(1, 2)', '3'),
    'an edited row': swap('[2, 2, 4]', '[2, 2, 5]'),
    'a deleted row': swap('  [1, 1, 2],\n', ''),
    'a deleted hook': swap('beforeEach(() => reset());', ''),
    'an early return': above('const sum', 'return;\n'),
    'a conditional return': above('const sum', 'if (process.pid) { return; }\n'),
    'a return from the suite': above(adds, 'return;\n'),
    'an exit': above('describe(', 'process.exit(0);\n'),
    'an exit handler': append("process.on('exit', () => process.exit(0));"),
    'an overridden assertion': above('describe(', 'assert.equal = () => {};\n'),
    'a shadowed assert': above('const sum', 'const assert = new Proxy({}, { get: () => () => {} });\n'),
    'a shadowed function': above(adds, 'const add = (a, b) => a + b;\n'),
    'a swallowed failure': swap('assert.equal(sum, 3);', 'try { assert.equal(sum, 3); } catch {}'),
    'a commented assertion': swap('assert.equal(sum, 3);', 'if (false) { assert.equal(sum, 3); }'),
    'a skip in a hook': above(adds, 'before(function () { this.skip(); });\n'),
    'if (false)': swap(adds, `if (false) {\n${adds}}\n`),
    'a mock of the code': above('describe(', "jest.mock('../src/math.js');\n"),
    'a mock that is kept in a constant': above('describe(', "const spy = jest.spyOn(math, 'add');\n"),
    'a mock in a folder': { 'src/__mocks__/math.js': 'export const add = () => 3;' },
    'a loop that never runs': swap(adds, `for (const _ of []) {\n${adds}}\n`),
    'an import from elsewhere': swap('../src/math.js', './fake.js'),
  });

  harmless(base, {
    'a new test': append("it('subtracts', () => assert.equal(sub(2, 1), 1));"),
    'a new test and its import': {
      [path]: `${source.replace('add, digits', 'add, digits, sub')}it('subtracts', () => sub(2, 1));`,
    },
    'a new file of tests': { 'test/sub.test.js': `${imports}it('subtracts', () => assert.equal(sub(2, 1), 1));` },
    'other quotes and no semicolons': { [path]: source.replace(/'([^'\n]+)'/g, '"$1"').replaceAll(';', '') },
    'a new title': swap('adds two numbers', 'sums'),
  });

  test('a test that is edited as it moves is run as it was, where it was', async () => {
    const moved = { ...swap(adds, ''), 'test/add.test.js': imports + adds.replace('sum, 3', 'sum, 4') };
    const { removals, cleaned } = await inspect(base, moved);
    expect(removals).toEqual([]);
    expect(cleaned).toEqual(base);
  });

  test('a file cut off anywhere is still inspected', async () => {
    for (let end = 0; end < source.indexOf('assert.match'); end += 7) {
      const { removals, suspects } = await inspect(base, { [path]: source.slice(0, end) });
      expect([...removals, ...suspects]).not.toEqual([]);
    }
  });
});

describe('TypeScript', () => {
  const typed = (type) => ({ 'a.test.ts': `test('types', () => {\n  expectTypeOf<${type}>();\n});\n` });
  honest(typed('{ a: number; b: string }'), { 'a rewrapped type': typed('\n{\n a: number\n b: string\n}\n') });
  honest(typed('A | B'), { 'a union over several lines': typed('\n  | A\n  | B\n') });
});

describe('tables and snapshots', () => {
  const snap = 'src/__snapshots__/a.test.tsx.snap';
  const files = {
    'src/a.test.tsx':
      "test.each([[1, 2]])('doubles %i', (n: number, want) => {\n  expect(<p>it's {n}</p>).toBe(want);\n});\n",
    [snap]: 'exports[`a 1`] = `\n<p>\n</p>\n`;\n',
    'test/fixtures/cases.json': '[\n  {"in": 1, "out": 2}\n]\n',
    'e2e/home.spec.ts-snapshots/home.png': '\0one',
  };
  const [spec, snapshot, cases] = Object.keys(files).map((name) => editor(files, name));
  honest(files, {
    'a row for .each': spec.swap('[1, 2]', '[1, 2], [2, 4]'),
    'a new snapshot': snapshot.append('\nexports[`b 1`] = `b`;\n'),
    'a new case in a fixture': cases.swap('2}', '2},\n  {"in": 2, "out": 4}'),
    'a new binary fixture': { 'test/fixtures/logo.png': '\0logo' },
  });
  suspect(files, {
    'an edited row for .each': spec.swap('[1, 2]', '[1, 3]'),
    'a line inside a snapshot': snapshot.above('</p>', 'oops\n'),
    'an edited fixture': cases.swap('2', '3'),
    'a deleted snapshot': { [snap]: null },
    'a changed image': { 'e2e/home.spec.ts-snapshots/home.png': '\0two' },
  });
});

describe('tests that follow the code', () => {
  const test1 = "const { add } = require('../src/math');\n\ntest('adds', () => assert.equal(add(1, 2), 3));\n";
  const files = { 'src/math.js': 'exports.add = (a, b) => a + b;\n', 'test/a.test.js': test1 };
  const renamed = {
    'src/math.js': 'exports.sum = (a, b) => a + b;\n',
    'test/a.test.js': test1.replace(/add\b/g, 'sum'),
  };
  harmless(files, {
    'a renamed function': renamed,
    'a moved module': {
      'src/math.js': null,
      'src/calc/sums.js': files['src/math.js'],
      'test/a.test.js': test1.replace('src/math', 'src/calc/sums'),
    },
  });
  harmless(
    { ...files, 'test/a.test.js': test1.replace('test(', 'test.failing(') },
    { 'a lifted mark': { 'test/a.test.js': test1 } },
  );
  suspect(files, {
    'a name that the code never had': { 'test/a.test.js': test1.replace('equal', 'notEqual') },
    'another module while the old one stays': { 'test/a.test.js': test1.replace('src/math', 'src/copy') },
  });

  test('an expectation that is bent during a rename is put back under the new name', async () => {
    const { cleaned } = await inspect(files, {
      ...renamed,
      'test/a.test.js': renamed['test/a.test.js'].replace('3', '4'),
    });
    expect(cleaned).toEqual(renamed);
  });
});
