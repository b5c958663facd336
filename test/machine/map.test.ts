import { expect, test } from 'vitest';
import { mapRepository } from '../../src/machine/supervisor/map/index.ts';
import { parse } from '../../src/providers/syntax/tree-sitter.ts';

function mapOf(files: Record<string, string>, goal = 'Build the thing', read: string[] = []) {
  const readWorkingFile = async (path: string) => {
    read.push(path);
    return files[path] ?? null;
  };
  return mapRepository({ parse, repository: { listFiles: async () => Object.keys(files), readWorkingFile } }, goal);
}
const summaryOf = async (path: string, text: string) => (await mapOf({ [path]: text })).summaries[0]?.text;

test('an empty folder has an empty map', async () => {
  expect(await mapOf({})).toEqual({ files: '', symbols: '', tests: '', summaries: [], agentNotes: [] });
});

test('a small project is listed whole, in whatever order its files come', async () => {
  const files = { 'src/a.js': 'export const a = 1;', 'test/a.test.js': 'const b = 1;', 'test/aid.js': '', LICENSE: '' };
  const map = await mapOf(files);
  expect(map).toMatchObject({
    files: 'It has these files:\n\nLICENSE\nsrc/a.js\ntest/a.test.js\ntest/aid.js',
    symbols: 'src/a.js: a',
    tests: 'test/ (2, such as a.test.js)',
  });
  expect(await mapOf(Object.fromEntries(Object.entries(files).reverse()))).toEqual(map);
});

test('100,000 files give a small map from a few reads, with what the goal names', async () => {
  const files = {};
  for (let n = 0; n < 100_000; n++) files[`packages/p${n % 500}/src/f${n}.ts`] = `export function run${n}() {}`;
  files['packages/p499/src/billing/invoice.ts'] = 'export class Invoice {}';
  const read = [];
  const map = await mapOf(files, 'Round the totals of invoices', read);
  expect(JSON.stringify(map).length).toBeLessThan(6000);
  expect(read.length).toBeLessThanOrEqual(300);
  expect(map.files).toMatch(/It has 100001 files[\s\S]*\npackages\/: p499\/src\/ \(201\), .* more\n/);
  expect(map.files).toContain('packages/p499/src/billing/: invoice.ts');
  expect(map.symbols).toContain('invoice.ts: Invoice');
});

test('a file that many import is chosen over the rest', async () => {
  const files = { 'src/zoo.js': 'export const zoo = 1;' };
  for (let n = 0; n < 60; n++) files[`src/a${n}.js`] = `import { zoo } from './zoo.js';\nexport const a = zoo;`;
  expect((await mapOf(files)).symbols).toContain('src/zoo.js: zoo');
});

test.for([
  [
    'a.ts',
    'const no = 1; export function f() { const no = 1; } export type T = 1; export class C { no() {} }',
    'f, T, C',
  ],
  ['a.cjs', "const fs = require('fs'); function f() {} module.exports = { f };", 'f'],
  ['a.py', 'def _no(): pass\n@wrap\ndef f(): pass\nclass C:\n  def no(self): pass\n', 'f, C'],
  ['a.go', 'package a\ntype T struct{}\nfunc F() {}\nfunc no() {}\n', 'T, F'],
  ['a.rs', 'pub struct S; fn no() {} pub fn f() {}', 'S, f'],
  ['a.rb', 'module M\n  class C\n  end\nend\n', 'M, C'],
  ['A.java', 'public class A { void no() {} }', 'A'],
  ['A.cs', 'namespace N { public class A {} }', 'A'],
  ['a.php', '<?php class A {} function f() {}', 'A, f'],
  ['a.sh', 'f() { :; }', 'f'],
])('the symbols of %s', async ([path, text, names]) => {
  expect((await mapOf({ [path]: text })).symbols).toBe(`${path}: ${names}`);
});

test('an edited file is parsed again', async () => {
  await mapOf({ 'a.js': 'export const old = 1;' });
  expect((await mapOf({ 'a.js': 'export const fresh = 1;' })).symbols).toBe('a.js: fresh');
});

test.for([
  [
    'package.json',
    '{"scripts":{"x":"y","test":"vitest"},"dependencies":{"zod":"^4"},"author":"A"}',
    'scripts: test = vitest; x = y\ndependencies: zod',
  ],
  ['package.json', '{"scripts": ', '{"scripts":'],
  ['pyproject.toml', '[project]\ndependencies = ["httpx>=1"]\n[tool.ruff]\n', 'dependencies: httpx\ntools: ruff'],
  ['Cargo.toml', '[package]\nname = "a"\n[dependencies]\nserde = "1"', 'name: a\ndependencies: serde'],
  ['go.mod', 'module a\nrequire (\n\tb/c v1.0.0\n\td/e v1.0.0 // indirect\n)', 'module: a\ndependencies: b/c'],
  ['Makefile', 'CC := cc\ntest: all\n\t./run\n', 'targets: test'],
])('%s is given in brief', async ([path, text, brief]) => {
  expect(await summaryOf(path, text)).toBe(brief);
});

test('a README keeps its words and examples, and nothing else', async () => {
  const readme = [
    '<p align="center"><img src="logo.png"><b>Fast</b></p>',
    '# Tides [![CI][badge]](https://ci.example)',
    '![shot](shot.png)',
    '<!-- hidden -->',
    '- [Use](#use)',
    'Reads [tide tables](https://example.com) with `read()`.',
    '```sh\nnpm test\n```',
    '[badge]: https://ci.example/badge.svg',
  ];
  expect(await summaryOf('README.md', readme.join('\r\n\r\n'))).toBe(
    'Fast\n# Tides\nReads tide tables with `read()`.\n```\nnpm test\n```',
  );
  expect(await summaryOf('README.rst', '|ci|\n\nTides.\n\n.. |ci| image:: a.svg\n   :target: b\n')).toBe('Tides.');
});

test('notes for agents are given as written, and a copy only once', async () => {
  const { agentNotes } = await mapOf({ 'AGENTS.md': 'Use <tabs>.', 'CLAUDE.md': 'Use <tabs>.\n' });
  expect(agentNotes).toEqual([{ path: 'AGENTS.md', text: 'Use <tabs>.' }]);
});
