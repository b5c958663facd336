import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runShortProgram } from '../../../src/providers/process/short-programs.ts';
import { scratchDir } from '../../support/scratch.ts';
import { waitFor } from '../../support/wait.ts';
import { alive } from './rig.ts';

const inherited = { PATH: process.env.PATH };
const run = (argv, more = {}) => runShortProgram({ argv, cwd: '/', inherited, env: {}, ...more });
const sh = async (script: string, more = {}) => String((await run(['sh', '-c', script], more)).stdout);

test('arguments and variables arrive as they are, whatever a shell would make of them', async () => {
  const word = `it's "$HOME" \`id\` $(id) \\n %s *\n; é😀 '\\''`;
  const { stdout } = await run(['sh', '-c', 'printf "%s|%s" "$1" "$WORD"', 'sh', word], { env: { WORD: word } });
  expect(String(stdout)).toBe(`${word}|${word}`);
  expect(await sh('printf %s "$WORD"')).toBe('');
});

test('any bytes go in and come out, few or many, several programs at once', async () => {
  const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const inputs = [Buffer.alloc(0), Buffer.from('-n\u00001'), everyByte, randomBytes(8000), randomBytes(300_000)];
  const results = await Promise.all([...inputs, ...inputs].map((input) => run(['cat'], { input })));
  expect(results.map(({ stdout }) => stdout.toString('hex'))).toEqual(
    [...inputs, ...inputs].map((input) => input.toString('hex')),
  );
  expect((await run(['head', '-c', '1000000', '/dev/zero'])).stdout.length).toBe(1_000_000);
});

test('an exit code is an answer, and a program without input reads nothing', async () => {
  const { code, stdout, stderr } = await run(['sh', '-c', 'cat; printf out; printf err >&2; exit 127']);
  expect([code, String(stdout), String(stderr)]).toEqual([127, 'out', 'err']);
});

test('a program that cannot start or is killed gives no answer, and the next program works', async () => {
  await expect(run(['no-such-program'])).rejects.toThrow('not found');
  await expect(run(['true'], { cwd: join(scratchDir(), 'gone') })).rejects.toThrow('no such folder');
  await expect(run(['echo', 'a\0b'])).rejects.toThrow('null byte');
  await expect(sh('kill -9 $$')).rejects.toThrow('status 137');
  await expect(sh('kill -9 $PPID')).rejects.toThrow('was killed');
  expect(await sh('printf fine')).toBe('fine');
});

test('a shell is reused until the environment changes, and then it ends', async () => {
  const shell = await sh('echo $PPID');
  expect(await sh('echo $PPID')).toBe(shell);
  expect(await sh('printf %s "$NEW"', { inherited: { ...inherited, NEW: 'yes' } })).toBe('yes');
  await waitFor(() => !alive(Number(shell)), 'the shell to end');
});
