import { readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { localExecutor } from '../../../src/providers/executors/local.ts';
import { runWithResults } from '../../../src/providers/runners/results/index.ts';
import { writeFiles } from '../../support/scratch.ts';
import { never, rig } from '../process/rig.ts';

function project(files, env = {}) {
  const { run, dir: top } = rig();
  const dir = join(top, 'my app');
  writeFiles(dir, { 'README.md': '', ...files });
  const options = { run, scratch: join(top, 'my scratch'), secrets: {}, sandbox: null };
  const exec = localExecutor(options, { dir, env: () => env });
  const request = (script) => ({ argv: ['sh', '-c', script], cwd: dir, timeout_ms: 60_000 });
  return {
    dir,
    plain: (script) => exec.run(request(script), never),
    async check(script, report?) {
      const result = await runWithResults(exec, request(script), { run: script, report }, never);
      return { ...result, lines: result.tests?.tests.map(({ status, file, name }) => `${status} ${file}: ${name}`) };
    },
  };
}

const nodeTest = (body) => `const { test, describe, before } = require('node:test');\n${body}`;
const scripts = (all) => JSON.stringify({ scripts: all });
const withoutTimes = (text) => text.replace(/\d+\.\d+/g, '');

test('a check that runs no tests has no results, and is otherwise as it was', async () => {
  const script = `node -p 1; python3 -c 'import sys; print("unittest" in sys.modules)'; echo 'a PYTHONPATH=b'; exit 3`;
  expect(await project({}).check(script)).toMatchObject({
    exit_code: 3,
    stdout: '1\nFalse\na PYTHONPATH=b\n',
    tests: null,
  });
});

test('node:test reports its tests, keeps its own reporter and leaves no file', async () => {
  const app = project({
    'a.test.js': nodeTest(`
      describe('sum', () => { test('adds', () => {}); test('fails', () => { throw new TypeError('no'); }); });
      test.todo('later');
      describe('hooked', () => { before(() => { throw new Error('hook'); }); });`),
    'b.test.js': nodeTest(`require('./absent');`),
    'c.test.js': '',
  });
  const { lines, tests, stdout } = await app.check('node --test --test-reporter=dot');
  expect(lines).toEqual([
    'passed a.test.js: sum > adds',
    'failed a.test.js: sum > fails',
    'skipped a.test.js: later',
    'failed a.test.js: hooked',
    'broken b.test.js: b.test.js',
    'passed c.test.js: c.test.js',
  ]);
  expect(tests).toMatchObject({ partial: false, tests: { 1: { message: 'TypeError: no' } } });
  expect(withoutTimes(stdout)).toBe(withoutTimes((await app.plain('node --test --test-reporter=dot')).stdout));
  expect(readdirSync(app.dir)).toHaveLength(4);
});

test('chained scripts are all heard, even one that sets NODE_OPTIONS, and a run that a test starts is not', async () => {
  const inner = `require('child_process').execSync('node --test in.js; python3 -m unittest in_py', { env: { ...process.env, NODE_TEST_CONTEXT: undefined } })`;
  const { lines, exit_code } = await project({
    'package.json': scripts({ test: 'node a.js && npm run b', b: 'NODE_OPTIONS="--no-warnings" node --test b.js' }),
    'a.js': nodeTest(`test('a', () => {});`),
    'b.js': nodeTest(`test('b', () => { ${inner}; });`),
    'in.js': nodeTest(`test('inner', () => {});`),
    'in_py.py': 'import unittest\nclass T(unittest.TestCase):\n  def test_a(self): pass',
  }).check('npm test');
  expect([exit_code, lines]).toEqual([0, ['passed a.js: a', 'passed b.js: b']]);
});

test('a failure is partial if a step was still to come', async () => {
  const app = project({ 'a.js': nodeTest(`test('a', () => { throw 1; });`), 'b.js': '' });
  expect((await app.check('node --test a.js && node --test b.js')).tests?.partial).toBe(true);
  expect((await app.check('node --test b.js && node --test a.js')).tests?.partial).toBe(false);
});

test('vitest keeps the reporters of its config', async () => {
  const app = project({
    'vitest.config.mjs': `export default { cacheDir: '.cache', test: { globals: true, reporters: ['tap-flat'] } };`,
    'a.test.js': `describe('s', () => { it('a', () => {}); it('b', () => expect(1).toBe(2)); it.todo('c'); });`,
    'b.test.js': `import './absent.js';`,
  });
  symlinkSync(resolve('node_modules/vitest/vitest.mjs'), join(app.dir, 'vitest'));
  const { lines, stdout, tests } = await app.check('./vitest run');
  expect(lines).toEqual([
    'passed a.test.js: s > a',
    'failed a.test.js: s > b',
    'skipped a.test.js: s > c',
    'broken b.test.js: b.test.js',
  ]);
  expect(tests?.tests[1].message).toMatch(/^AssertionError: expected 1 to be 2/);
  expect(stdout).toMatch(/^TAP version/);
});

test('unittest is heard through a PYTHONPATH of its own, and the real sitecustomize still loads', async () => {
  const app = project({
    'src/sitecustomize.py': 'print("customised")',
    'test_a.py': `import unittest
class T(unittest.TestCase):
    def test_a(self): unittest.TextTestRunner().run(unittest.FunctionTestCase(lambda: 1 / 0))
    @unittest.expectedFailure
    def test_b(self): assert False
    def test_c(self):
        for n in (0, 1):
            with self.subTest(n=n): self.assertTrue(n)`,
    'test_b.py': 'import absent',
  });
  const { lines, stdout, tests } = await app.check('PYTHONPATH=src python3 -m unittest');
  expect(lines).toEqual([
    'passed test_a.py: T > test_a',
    'skipped test_a.py: T > test_b',
    'failed test_a.py: T > test_c',
    'broken test_b.py: test_b.py',
  ]);
  expect([stdout, tests?.partial]).toEqual(['customised\n', false]);
  expect((await app.check('python3 -m unittest -f')).tests?.partial).toBe(true);
});

/** A stand-in that prints what the real program printed. */
function standIn(name, body) {
  const { dir } = project({ [name]: `#!/bin/sh\n${body}` });
  return { PATH: `${dir}:${process.env.PATH}` };
}

test('go test is made verbose, and its output is not', async () => {
  const output = [
    ...['=== RUN   TestOk', '    a_test.go:3: quiet', '--- PASS: TestOk (0.00s)', 'PASS', 'ok  \tm/a\t0.01s'],
    ...['=== RUN   TestBad', '    b_test.go:5: got 1', '--- FAIL: TestBad (0.00s)', 'FAIL', 'FAIL\tm/b\t0.01s'],
  ].join('\n');
  const app = project({}, standIn('go', `echo "$*" >&2; echo '${output}'; exit 1`));
  const { lines, stdout, exit_code, output: all } = await app.check('go test ./...');
  expect([exit_code, lines]).toEqual([1, ['passed m/a: TestOk', 'failed m/b: TestBad']]);
  expect(stdout).toBe('ok  \tm/a\t0.01s\n--- FAIL: TestBad (0.00s)\n    b_test.go:5: got 1\nFAIL\nFAIL\tm/b\t0.01s\n');
  expect(all).toContain('test -v ./...');
  expect((await app.check('go vet')).tests).toBeNull();
});

test('cargo test runs every target, and does not wait for a process that a test leaves behind', async () => {
  const body = `echo "$*"; printf 'running 1 test\\ntest a ... ok\\ntest result: ok.'; sleep 100 &`;
  const { stdout, lines } = await project({}, standIn('cargo', body)).check('cargo +stable test -q -- a');
  expect(stdout).toBe('+stable test --no-fail-fast -- a\nrunning 1 test\ntest a ... ok\ntest result: ok.');
  expect(lines).toEqual(['passed : a']);
});

test('only the reports that the check wrote count', async () => {
  const xml = (name) => `<testsuite name="A"><testcase classname="A" name="${name}"/></testsuite>`;
  const app = project({ 'out/old.xml': xml('old'), 'new.xml': xml('new') });
  expect((await app.check('cp new.xml out', 'out/*')).lines).toEqual(['passed A: new']);
  expect((await app.check('true', 'out/*')).tests).toEqual({ tests: [], partial: false });
  expect((await app.check(`echo '<testsuite><testcase' > out/bad.xml`, 'out/*')).tests).toBeNull();
  const maven = 'mkdir -p target/surefire-reports && cp new.xml target/surefire-reports/TEST-A.xml # mvn';
  expect((await app.check(maven)).lines).toEqual(['passed A: new']);
});

test('stdout counts only if it is TAP', async () => {
  const app = project({});
  expect((await app.check(`printf '1..2\\nok 1 a\\nnot ok 2 b\\n'`)).lines).toEqual(['passed : a', 'failed : b']);
  expect((await app.check(`printf '1..2\\nok - a\\nnot ok - b\\n'`)).lines).toEqual(['passed : a', 'failed : b']);
  expect((await app.check('echo ok 1 a')).tests).toBeNull();
});
