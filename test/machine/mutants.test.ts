import { expect, test } from 'vitest';
import { changedCode } from '../../src/machine/gates/proving/changed-code.ts';
import { withEmptyBodies } from '../../src/machine/gates/proving/empty-bodies.ts';
import { mutantsOf } from '../../src/machine/gates/proving/mutants.ts';
import { readSource } from '../../src/machine/gates/source/source.ts';
import { parse } from '../../src/providers/syntax/tree-sitter.ts';

async function changed(path, after, before = null) {
  const [old, now] = [before && (await readSource(parse, path, before)), await readSource(parse, path, after)];
  return changedCode([{ path, status: before ? 'modified' : 'added', before: old, after: now }]);
}
const said = (code) => mutantsOf(code).map(({ description }) => description);

test.each([
  ['a.js', 'function max(a, b) {\n  if (a > b) return a;\n  return b + 1;\n}\n', 'if (Date.now()) return;'],
  ['a.ts', 'export const max = (a: number, b: number): number => (a > b ? a : b + 1);\n', 'undefined as never'],
  [
    'a.py',
    'def max(a, b):\n    """Doc."""\n    if a > b:\n        return a\n    return b + 1\n',
    '"""\n    return None\n    if',
  ],
  [
    'a.go',
    'package a\n\nfunc Max(a, b int) (int, error) {\n\tif a > b {\n\t\treturn a, nil\n\t}\n\treturn b + 1, nil\n}\n',
    'return *new(int), *new(error)',
  ],
  ['a.rs', 'fn max(a: i32, b: i32) -> i32 {\n    if a > b { a } else { b + 1 }\n}\n', 'return Default::default()'],
  ['a.rb', 'def max(a, b)\n  return a if a > b\n  b + 1\nend\n', 'return nil'],
  ['A.java', 'class A {\n  int max(int a, int b) {\n    return a > b ? a : b + 1;\n  }\n}\n', 'if (true) return 0;'],
  ['A.cs', 'class A {\n  int Max(int a, int b) {\n    return a > b ? a : b + 1;\n  }\n}\n', 'return default!;'],
  ['a.php', '<?php\nfunction max2($a, $b): int {\n  return $a > $b ? $a : $b + 1;\n}\n', 'return 0;'],
])('%s is emptied and mutated into code that still parses', async (path, text, early) => {
  const code = await changed(path, text);
  const emptied = withEmptyBodies(code[0]);
  expect(emptied).toContain(early);
  expect(said(code).join()).toMatch(/`>` became `<=`/);
  for (const variant of [emptied, ...mutantsOf(code).map((mutant) => mutant.text())]) {
    expect(variant).not.toBe(text);
    expect((await parse(path, variant)).hasErrors, variant).toBe(false);
  }
});

test('only changed lines are mutated, each once before any is twice', async () => {
  const text = (b, c) =>
    `function f(x) {\n  a(x + 1);\n  b(x ${b} 2);\n  c(x ${c} 3);\n}\nfunction g() { return 1; }\n`;
  const code = await changed('a.js', text('*', '<'), text('+', '+'));
  const lines = said(code).map((each) => each.split(':')[1]);
  expect(lines.slice(0, 2).toSorted()).toEqual(['3', '4']);
  expect(new Set(lines)).toEqual(new Set(['3', '4']));
  expect(withEmptyBodies(code[0])).toContain('function g() { return 1; }');
});

test('logging, imports, types, comments and tests inside the code are left alone', async () => {
  const text = "import a from 'a';\ntype B = 'b' | 2;\n// 1 + 1\nconsole.warn('careful', 1 + 1);\n";
  expect(said(await changed('a.ts', text))).toEqual([]);
  expect(said(await changed('a.rs', '#[cfg(test)]\nmod tests {\n    fn a() -> i32 { 1 + 1 }\n}\n'))).toEqual([]);
});

test('a stub has a mutant that cannot be equivalent', async () => {
  for (const [path, text] of [
    ['a.js', 'const f = (s) => s;\n'],
    ['a.py', 'def f(s):\n    return s\n'],
    ['a.rs', 'fn f() -> i32 {\n    0\n}\n'],
  ])
    expect(
      mutantsOf(await changed(path, text)).some(({ isSure }) => isSure),
      path,
    ).toBe(true);
});
