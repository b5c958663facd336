import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { localExecutor } from '../../../src/providers/executors/local.ts';
import { runCheck } from '../../../src/providers/runners/run-check.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';
import { never, rig } from '../process/rig.ts';

function verdictOf(check, env = {}, default_timeout_ms = 30_000) {
  const { run, dir } = rig();
  writeFiles(dir, { 'web/name': 'web', plain: 'text' });
  symlinkSync('..', join(dir, 'out'));
  const exec = localExecutor({ run, scratch: scratchDir(), secrets: env, sandbox: null }, { dir, env: () => ({}) });
  return runCheck(exec, check, { pane: 'main', default_timeout_ms }, never);
}

test('a check runs in its folder, with the variables of its executor and with stdin closed', async () => {
  expect(await verdictOf({ run: 'cat name -; echo $CLOOP_PORT', cwd: 'web' }, { CLOOP_PORT: '4000' })).toMatchObject({
    status: 'passed',
    command: '(cd web && cat name -; echo $CLOOP_PORT)',
    exit_code: 0,
    output: 'web4000\n',
  });
});

test('CI is set unless it already is', async () => {
  expect((await verdictOf({ run: 'echo $CI' })).output).toBe(`${process.env.CI || 'true'}\n`);
  expect((await verdictOf({ run: 'echo $CI' }, { CI: 'no' })).output).toBe('no\n');
});

test('an ordinary exit code is a failure', async () => {
  expect(await verdictOf({ run: 'echo red; exit 2' })).toMatchObject({
    status: 'failed',
    exit_code: 2,
    output: 'red\n',
  });
});

test.each([
  [{ run: './absent' }, /not found \(exit 127\)\.$/],
  [{ run: './plain' }, /not executable \(exit 126\)\.$/],
  [{ run: 'sleep 120', timeout: '50ms' }, /timed out after 50ms\.$/],
  [{ run: 'echo so far; kill -9 $$' }, /^so far\nCould not run: it was killed by SIGKILL\.$/],
  [{ run: "sh -c 'kill -9 $$'; exit $?" }, /killed by SIGKILL \(exit 137\)\.$/],
  [{ run: 'true', cwd: 'absent' }, /there is no folder .*absent\.$/],
  [{ run: 'true', cwd: '..' }, /outside the workspace\.$/],
  [{ run: 'true', cwd: 'out' }, /outside the workspace\.$/],
])('%j could not run', async (check, cause) => {
  expect(await verdictOf(check)).toMatchObject({ status: 'could_not_run', output: expect.stringMatching(cause) });
});

test('a check without a timeout has the default one', async () => {
  expect((await verdictOf({ run: 'sleep 120' }, {}, 60)).output).toContain('timed out after 60ms');
});

test.each([
  ['false\ntrue', 'failed'],
  ['! true\ntrue', 'failed'],
  ['false && true # why\ntrue\n', 'failed'],
  ['for each in absent plain; do\n  test -f $each\ndone', 'failed'],
  ['cat <<END | grep -q b\na\nEND\ntrue', 'failed'],
  ['cat <<END | grep -q a\na\nEND\ntrue', 'passed'],
  ['false ||\n  true\ntest -f \\\n  plain', 'passed'],
  ['cd web; x="a\nb"\n! test -f plain\ntest -f name', 'passed'],
  ['sh -c "exit 3"\ntest $? = 3', 'passed'],
  ['true &\nwait', 'passed'],
])('a check of several lines fails when any of them does: %j', async (run, status) => {
  expect((await verdictOf({ run })).status).toBe(status);
});

test.each([
  ['RUN | cat', 'failed'],
  ['RUN || true', 'failed'],
  ['! RUN', 'passed'],
])('a failing test fails %j unless that asks for one', async (line, status) => {
  const write = `echo "require('node:test')('red', () => { throw 1; })" > a.test.js`;
  expect((await verdictOf({ run: `${write}; ${line.replace('RUN', 'node --test a.test.js')}` })).status).toBe(status);
});
