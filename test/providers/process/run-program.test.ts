import { expect, test } from 'vitest';
import { writeFiles } from '../../support/scratch.ts';
import { alive, daemon, never, pidsIn, rig, SECRET } from './rig.ts';

function shell(script: string, more = {}, signal = never) {
  const made = rig();
  const request = { argv: ['sh', '-c', script], cwd: made.dir, timeout_ms: 30_000, ...more };
  return { ...made, result: made.run(request, signal) };
}

test('stdout is unchanged; the output and the pane hold both streams, redacted', async () => {
  const script = `printf '\\033[31mmade-up-'; sleep 0.05; printf 'secret-value\\n\\303'; sleep 0.05; printf '\\251\\n'
    sleep 0.05; echo oops >&2; exit 3`;
  const { result, panes } = shell(script, { pane: 'main' });
  const output = '[redacted]\né\noops\n';
  expect(await result).toMatchObject({ exit_code: 3, problem: null, stdout: `\x1b[31m${SECRET}\né\n`, output });
  expect((await panes.log('main')).text).toBe(output.trim());
});

test('it passes input and variables, and closes stdin without input', async () => {
  const env = { ADDED: 'yes', HOME: undefined };
  expect((await shell('cat; echo $CLOOP_WORKER $ADDED $HOME', { input: 'in ', env }).result).stdout).toBe('in 1 yes\n');
  expect((await shell('cat').result).exit_code).toBe(0);
  expect((await shell('true', { input: 'x'.repeat(1e6) }).result).exit_code).toBe(0);
});

test('children that hold its pipes or left its session neither hang it nor survive', async () => {
  const { result, dir } = shell(`sleep 120 & echo $! >holder; ${daemon('daemon')}; echo done`);
  expect(await result).toMatchObject({ exit_code: 0, output: 'done\n' });
  expect((await pidsIn(dir, 'holder', 'daemon')).filter(alive)).toEqual([]);
});

test('a timeout or a signal gives no exit code, even if the program then exits 0', async () => {
  const late = await shell("trap 'exit 0' TERM; sleep 120 & wait", { timeout_ms: 100 }).result;
  expect(late).toMatchObject({ exit_code: null, problem: 'it timed out after 100ms' });
  expect(await shell('kill -9 $$').result).toMatchObject({ exit_code: null, problem: 'it was killed by SIGKILL' });
});

test('it says why a program could not start', async () => {
  const { run, dir } = rig();
  writeFiles(dir, { plain: 'text' });
  const problem = async (argv, cwd = dir) => (await run({ argv, cwd, timeout_ms: 30_000 }, never)).problem;
  expect(await problem(['./absent'])).toBe('./absent could not start: it was not found');
  expect(await problem(['./plain'])).toBe('./plain could not start: it is not executable');
  expect(await problem(['true'], `${dir}/plain`)).toContain('there is no folder');
  expect(await problem(['true', '\0'])).toContain('null byte');
  expect(await problem(['true', 'x'.repeat(4e6)])).toContain('too long');
});

test('once aborted, it rejects when all is gone', async () => {
  const control = new AbortController();
  const { result, dir } = shell('sleep 120 & echo $! >child; wait', {}, control.signal);
  const [child] = await pidsIn(dir, 'child');
  control.abort(new Error('paused'));
  await expect(result).rejects.toThrow('paused');
  expect(alive(child)).toBe(false);
});

test('a flood is cut to its start and its end', async () => {
  const { stdout, output } = await shell('echo first; yes | head -c 40000000; echo last').result;
  expect(stdout.length).toBe(32 * 1024 * 1024);
  expect(output).toMatch(/^first\n[y\n]+\[… 3999\d{4} characters left out …\][y\n]+last\n$/);
  expect(output.length).toBeLessThan(8100);
});
