import { expect, test } from 'vitest';
import { parseCargo } from '../../../src/providers/runners/results/cargo.ts';
import { parseGo } from '../../../src/providers/runners/results/go.ts';
import { parseJunit, parsePytestXml } from '../../../src/providers/runners/results/junit.ts';
import { mayHaveStepsLeft } from '../../../src/providers/runners/results/steps.ts';
import { parseTap } from '../../../src/providers/runners/results/tap.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

const lines = (tests) => tests.map(({ status, file, name }) => `${status} ${file}: ${name}`);

test('go 1.26', () => {
  const stdout = `=== RUN   TestSkip
    a_test.go:4: no
--- SKIP: TestSkip (0.00s)
=== RUN   TestSub
=== RUN   TestSub/one_two
=== PAUSE TestSub/one_two
=== RUN   TestSub/bad
=== PAUSE TestSub/bad
=== CONT  TestSub/one_two
=== CONT  TestSub/bad
    a_test.go:5: got 1
--- FAIL: TestSub (0.00s)
    --- PASS: TestSub/one_two (0.00s)
    --- FAIL: TestSub/bad (0.00s)
FAIL
FAIL\tex.test/m/a\t0.011s
FAIL\tex.test/m/b [build failed]
=== RUN   TestP
--- FAIL: TestP (0.00s)
panic: boom [recovered, repanicked]
FAIL\tex.test/m/c\t0.013s
=== RUN   TestD
noise--- PASS: TestD (0.00s)
PASS
ok  \tex.test/m/d\t(cached)
?   \tex.test/m/e\t[no test files]
FAIL
`;
  const stderr = '# ex.test/m/b [ex.test/m/b.test]\nb/b_test.go:3:27: undefined: nope\n';
  const { tests, stopped } = parseGo({ cwd: '/app', command: 'go test -v ./...', stdout, stderr, code: 1 });
  expect(lines(tests)).toEqual([
    'skipped ex.test/m/a: TestSkip',
    'failed ex.test/m/a: TestSub',
    'passed ex.test/m/a: TestSub > one_two',
    'failed ex.test/m/a: TestSub > bad',
    'broken ex.test/m/b: ',
    'failed ex.test/m/c: TestP',
    'passed ex.test/m/d: TestD',
  ]);
  expect(tests.map(({ message }) => message).join()).toMatch(/got 1.*undefined: nope.*panic: boom/s);
  expect(stopped).toBe(true);
});

test('cargo 1.95', () => {
  const stdout = `
running 3 tests
test tests::ig ... ignored, slow
test tests::bad ... FAILED
test tests::sp - should panic ... ok

failures:

---- tests::bad stdout ----

thread 'tests::bad' (30567) panicked at src/lib.rs:5:61:
assertion \`left == right\` failed

failures:
    tests::bad

test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.12s

running 1 test
test src/lib.rs - one (line 1) ... ok

test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.16s
`;
  const cwd = scratchDir();
  const stderr = '     Running unittests src/lib.rs (target/debug/deps/r-2eeb798e46b18181)\n   Doc-tests r\n';
  const { tests } = parseCargo({ cwd, command: '', stdout, stderr, code: 101 });
  expect(lines(tests)).toEqual([
    'skipped r/src/lib.rs: tests > ig',
    'failed r/src/lib.rs: tests > bad',
    'passed r/src/lib.rs: tests > sp',
    'passed src/lib.rs: doctest > one',
  ]);
  expect(tests[1].message).toMatch(/^panicked at src\/lib.rs:5:61:\nassertion/);
  const unbuilt = parseCargo({ cwd, command: '', stdout: '', stderr: '   Compiling r\nerror: expected', code: 101 });
  expect(unbuilt.tests).toMatchObject([{ status: 'broken', message: 'error: expected' }]);
});

test('JUnit XML', async () => {
  const tests = await parseJunit(`<?xml version="1.0"?><testsuites><testsuite name="a.B" tests="9">
    <testcase classname="a.B" name="1 &lt; 2"/>
    <testcase classname="a.B" name="off"><skipped/></testcase>
    <testsuite name="inner"><testcase classname="a.B" name="bad"><error type="Oops" message="a&#10;b"/></testcase></testsuite>
    <testcase classname="a.B" name="bare"><failure><![CDATA[why]]></failure></testcase>
  </testsuite></testsuites>`);
  expect(lines(tests)).toEqual([
    'passed a.B: 1 < 2',
    'skipped a.B: off',
    'failed a.B: bare',
    'failed a.B: inner > bad',
  ]);
  expect(tests.slice(2).map(({ message }) => message)).toEqual(['why', 'Oops: a\nb']);
  await expect(parseJunit('<html/>')).rejects.toThrow();
});

test("pytest's own XML", async () => {
  const xml = `<testsuites><testsuite name="pytest">
    <testcase classname="py.test_a.T" name="test_x" file="py/test_a.py"><skipped type="pytest.xfail" message="" /></testcase>
    <testcase classname="" name="py.test_b" file="py/test_b.py"><error message="collection failure">py/test_b.py:1
E   ModuleNotFoundError: No module named 'nope'</error></testcase></testsuite></testsuites>`;
  const { tests, stopped } = await parsePytestXml(xml, '/app');
  expect(lines(tests)).toEqual(['skipped /app/py/test_a.py: T > test_x', 'broken /app/py/test_b.py: ']);
  expect([tests[1].message, stopped]).toEqual(["ModuleNotFoundError: No module named 'nope'", true]);
});

test('TAP, with subtests and two runs', async () => {
  const first =
    'TAP version 14\n# Subtest: s\n    ok 1 - a\n    not ok 2 - b # TODO\n    1..2\nok 1 - s # time=3ms\n1..1\n';
  const { tests, stopped } = await parseTap(`${first}TAP version 13\nnot ok 1 c\n1..1\n`);
  expect([lines(tests), stopped]).toEqual([['passed : s > a', 'skipped : s > b', 'failed : c'], false]);
  expect((await parseTap('1..3\nnot ok 1 a\n')).stopped).toBe(true);
});

test.for([
  ['npm test', 1, false],
  ['npm test 2>&1 | tail -5', 1, false],
  ['cd web && yarn test', 1, false],
  ['npm --prefix web test', 1, false],
  ['npm run both', 1, true],
  ['npm run both', 2, false],
  ['npm run linted', 1, true],
  ['npm test --workspaces', 1, true],
  ['npx turbo test', 1, true],
  ['uv run pytest -k "a && b"', 1, false],
  ['uv run pytest -xq', 1, true],
  ['make test', 1, false],
  ['make all', 1, true],
  ['make absent', 1, true],
  ['./ci.sh', 1, true],
  ['npm run loop', 1, true],
])('steps left in `%s` after %i runs: %s', ([script, runs, expected]) => {
  const dir = scratchDir();
  writeFiles(dir, {
    'package.json': JSON.stringify({
      scripts: {
        pretest: 'tsc',
        test: 'CI=1 c8 mocha',
        both: 'jest && npm test',
        linted: 'jest',
        postlinted: 'eslint .',
        loop: 'npm run loop',
      },
    }),
    'web/package.json': JSON.stringify({ scripts: { test: 'tsc && vitest run' } }),
    Makefile:
      'PY = python3\nall: test lint\n\ntest: build\n\t@$(PY) -m pytest\n\nbuild:\n\tcc a.c\nlint:\n\truff check\n',
    'ci.sh': '#!/bin/sh\nset -e\ngo test ./...\ngo vet ./...\n',
  });
  expect(mayHaveStepsLeft(script, dir, runs)).toBe(expected);
});
