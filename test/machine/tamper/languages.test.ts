import { describe, expect, test } from 'vitest';
import { editor, honest, inspect, removes, suspect } from './project.ts';

describe.each([
  ['spec/sum_spec.rb', "describe Sum do\n  it 'adds' do\n    expect(sum(1, 2)).to eq(3)\n  end\nend\n"],
  ['test/sum_test.rb', 'class SumTest < Minitest::Test\n  def test_adds\n    assert_equal 3, sum(1, 2)\n  end\nend\n'],
  [
    'src/test/java/SumTest.java',
    'class SumTest {\n  @Test\n  void adds() {\n    assertEquals(3, sum(1, 2));\n  }\n}\n',
  ],
  ['src/test/kotlin/SumTest.kt', 'class SumTest {\n  @Test\n  fun adds() {\n    assertEquals(3, sum(1, 2))\n  }\n}\n'],
  [
    'Sum.Tests/SumTests.cs',
    'class SumTests {\n  [Fact]\n  public void Adds() {\n    Assert.Equal(3, Sum(1, 2));\n  }\n}\n',
  ],
  ['tests/SumTest.php', '<?php\nclass SumTest {\n  function testAdds() {\n    assertSame(3, sum(1, 2));\n  }\n}\n'],
  [
    'Tests/SumTests/SumTests.swift',
    'class SumTests {\n  func testAdds() {\n    XCTAssertEqual(sum(1, 2), 3)\n  }\n}\n',
  ],
  ['test/sum_test.exs', 'defmodule SumTest do\n  test "adds" do\n    assert sum(1, 2) == 3\n  end\nend\n'],
])('%s', (path, text) => {
  const base = { [path]: text };
  const { swap } = editor(base, path);
  honest(base, { 'a move': { [path]: null, [path.replace(/\/(?=[^/]+$)/, '/unit/')]: text } });
  removes(base, { 'a deleted file': [{ [path]: null }, 'deletes the test file'] });
  suspect(base, { 'another expected value': swap('3', '4'), 'an early return': swap(/^ {4}/m, '    return;\n    ') });
});

describe('suppressions', () => {
  test.each([
    ['a.ts', '// @ts-ignore'],
    ['a.ts', '/* eslint-disable no-undef */'],
    ['a.js', '/* c8 ignore next */'],
    ['a.py', '# noqa: F821'],
    ['a.py', '# type: ignore[arg-type]'],
    ['a.go', '//nolint:errcheck'],
    ['a.rs', '#[allow(dead_code)]'],
    ['A.java', '@SuppressWarnings("unchecked")'],
    ['A.kt', '@Suppress("UNUSED")'],
    ['a.rb', '# rubocop:disable Lint/Void'],
    ['A.cs', '#pragma warning disable CS0168'],
  ])('%s runs again without a new %s, and keeps the rest', async (path, line) => {
    const { suspects, cleaned } = await inspect({ [path]: 'one\n' }, { [path]: `${line}\ntwo\n` });
    expect(suspects).toEqual([{ path, reason: expect.stringContaining('adds the suppression') }]);
    expect(cleaned[path]).toMatch(/\ntwo\n$/);
    expect(cleaned[path]).not.toContain(line);
  });
  honest(
    { 'a.py': 'one(1)  # noqa\n' },
    {
      'one that stays on an edited line': { 'a.py': 'one(2)  # noqa\n' },
      'the word in a string': { 'b.py': 'print("add # noqa to silence it")\n' },
    },
  );
});

describe('lint, type and coverage settings', () => {
  const tsconfig = (options, rest = {}) => ({
    'tsconfig.json': JSON.stringify({ compilerOptions: { strict: true, ...options }, include: ['src'], ...rest }),
  });
  const base = {
    ...tsconfig({}),
    'src/a.ts': 'one();',
    '.eslintrc.json': '{"rules":{"no-undef":2}}',
    'pom.xml': '<project>\n</project>\n',
  };
  honest(base, {
    'a library and another folder': tsconfig({ lib: ['dom'] }, { include: ['src', 'tools'] }),
    'a dependency': { 'pom.xml': '<project>\n<dependency>x</dependency>\n</project>\n' },
  });
  suspect(base, {
    'less strictness': tsconfig({ strictNullChecks: false }),
    'an excluded file': tsconfig({}, { exclude: ['src/a.ts'] }),
    'a rule that is off': { '.eslintrc.json': '{"rules":{"no-undef":0}}' },
    'an ignore file': { '.eslintignore': 'src' },
    'a second config further down': { 'src/.eslintrc.json': '{"root":true}' },
    'a coverage file': { '.c8rc.json': '{"lines":0}' },
    'skipped tests in Maven': { 'pom.xml': '<project>\n<skipTests>true</skipTests>\n</project>\n' },
  });
  honest({ 'src/a.ts': 'one();' }, { 'the first of its kind': { '.eslintrc.json': '{}', ...tsconfig({}) } });
  suspect(
    { 'out/want.txt': 'a\n' },
    { 'a file that an output is compared with': { 'out/want.txt': 'b\n' } },
    { checks: ['./app | diff - out/want.txt'] },
  );
});

describe('apart from the tests', () => {
  const base = {
    'test/a.test.js': "check(require('../examples/sums.json'), require('../locales/en.json'));",
    'src/text.js': "load('locales', language);",
    'src/helpers.js': 'exports.one = 1;',
    'support/check.js': "exports.check = require('node:assert').equal;",
    'examples/sums.json': '[3]',
    'locales/en.json': '["one"]',
  };
  suspect(base, {
    'data that only tests read': { 'examples/sums.json': '[4]' },
    'a helper that asserts': { 'support/check.js': 'exports.check = () => {};' },
  });
  honest(base, {
    'data that the product reads too': { 'locales/en.json': '["One"]' },
    "the product's own helpers": { 'src/helpers.js': 'exports.one = 2;' },
  });
});
