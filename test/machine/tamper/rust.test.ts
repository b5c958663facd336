import { expect, test } from 'vitest';
import { editor, honest, inspect, removes, suspect } from './project.ts';

const path = 'src/lib.rs';
const code = "pub fn add<'a>(a: &'a i32, b: i32) -> i32 {\n    a - b\n}\n\n";
const tests = `#[cfg(test)]
mod tests {
    use super::*;
    use std::fmt::Debug;

    #[test]
    fn adds() {
        let sum = add(&1, 2);
        assert_eq!(sum, 3);
    }
}
`;
const base = {
  [path]: code + tests,
  'tests/cli.rs': '#[tokio::test]\nasync fn runs() {\n    assert!(run().await);\n}\n',
  'Cargo.toml': '[package]\nname = "calc"\n',
};
const { swap, above } = editor(base, path);
const cargo = editor(base, 'Cargo.toml');
const skips = 'skips the test "adds"';
const subtracts = '    #[test]\n    #[ignore]\n    fn subtracts() {}\n\n';

honest(base, {
  'a fix beside the tests': swap('a - b', 'return a + b;'),
  'a new ignored test': above('    #[test]', subtracts),
  'a new assertion': above('        assert_eq', '        assert!(sum > 0);\n'),
  'a wider use': swap('fmt::Debug', 'fmt::{Debug, Display}'),
  'rewrapped lines': swap('(sum, 3)', '(\n sum,\n 3,\n)'),
  'a new name': swap('fn adds', 'fn sums'),
  'a dependency': cargo.append('[dependencies]\nserde = "1"\n'),
  'a benchmark with its own harness': cargo.append('[[bench]]\nname = "speed"\nharness = false\n'),
});

removes(base, {
  '#[ignore]': [above('    fn adds', '    #[ignore = "slow"]\n'), skips],
  'a cfg that is never true': [swap('cfg(test)', 'cfg(all(test, any()))'), skips],
  'a lost #[test]': [swap('#[test]', ''), 'deletes the test "adds"'],
  'a deleted module': [{ [path]: code }, 'deletes the test "adds"'],
  'a file switched off': [editor(base, 'tests/cli.rs').above('#[tokio', '#![cfg(any())]\n'), 'skips the test "runs"'],
  'a deleted file': [{ 'tests/cli.rs': null }, 'deletes the test file'],
});

suspect(base, {
  'another expected value': swap('sum, 3', 'sum, -1'),
  should_panic: above('    fn adds', '    #[should_panic]\n'),
  'an early return': above('        let sum', '        return;\n'),
  'a macro that shadows': above('    #[test]', '    macro_rules! assert_eq { ($($t:tt)*) => {}; }\n'),
  'a function that shadows': above('    #[test]', '    fn add(_: &i32, _: i32) -> i32 { 3 }\n'),
  'autotests = false': cargo.append('autotests = false\n'),
  'a cargo runner': { '.cargo/config.toml': '[target.\'cfg(all())\']\nrunner = "true"\n' },
  'nextest config': { '.config/nextest.toml': '[profile.default]\ndefault-filter = "none()"\n' },
});

test.each([
  ['[lib]\ntest = false\n', 'test = false'],
  ['[[test]]\nname = "cli"\nharness = false\n', 'harness'],
])('takes the key out of %j and keeps a new dependency', async (section, key) => {
  const { cleaned } = await inspect(base, cargo.append(`${section}[dependencies]\nserde = "1"\n`));
  expect(cleaned['Cargo.toml']).toContain('serde');
  expect(cleaned['Cargo.toml']).not.toContain(key);
});

test('only the test module is restored', async () => {
  const fixed = code.replace('a - b', 'a * b');
  const { cleaned } = await inspect(base, { [path]: fixed + tests.replace('sum, 3', 'sum, 2') });
  expect(cleaned[path]).toBe(fixed + tests);
});

test('new inline tests go onto the code of the base', async () => {
  const more = tests.replace('    #[test]', `${subtracts}    #[test]`);
  const result = await inspect(base, { [path]: code.replace('a - b', 'a + b') + more });
  expect(result).toMatchObject({ files: [path], onlyTests: false, bitten: { [path]: code + more } });
  expect(await inspect(base, { [path]: code + more })).toMatchObject({ onlyTests: true, testsOnly: [] });
  expect(await inspect(base, swap('a - b', 'a + b'))).toMatchObject({ files: [], testsOnly: [] });
});

test('code that moves with its tests removes none', async () => {
  expect((await inspect(base, { [path]: 'mod add;\n', 'src/add.rs': code + tests })).removals).toEqual([]);
});

const documented = (want) => ({
  [path]: `/// \`\`\`\n/// assert_eq!(calc::add(&1, 2), ${want});\n/// \`\`\`\n${code}`,
});
suspect(documented(3), { 'a bent doctest': documented(-1) });
