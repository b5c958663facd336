/** What every executor does alike. */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import { localExecutor } from '../../src/providers/executors/local.ts';
import { Boxes } from '../../src/providers/executors/remote/boxes.ts';
import { Processes } from '../../src/providers/process/processes.ts';
import { createRunProgram } from '../../src/providers/process/run-program.ts';
import { Panes } from '../../src/providers/terminal/panes.ts';
import { configSchema } from '../../src/state/model/config/config.ts';
import { Redactor } from '../../src/state/model/config/redact.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';
import { waitFor } from '../support/wait.ts';
import { EXECUTORS } from './support.ts';

const never = new AbortController().signal;
/** This machine's own list has the processes of every box too. */
const isRunning = (word: string) => execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).includes(word);

function open(kind: string) {
  const [origin, dir, scratch] = [scratchDir(), scratchDir(), scratchDir()];
  writeFiles(origin, { 'a.txt': 'one\r\n', '.gitignore': '.env\n', '.gitattributes': '* text=auto\n', '.env': 'A=1' });
  const commit = 'git init -q; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm Start';
  execFileSync('sh', ['-ec', `${commit}; git clone -q --shared . "$0"; cp a.txt .env "$0"`, dir], {
    cwd: origin,
    stdio: 'pipe',
  });
  const [redactor, processTrees] = [new Redactor(), new Processes({ dir: scratchDir(), env: {} })];
  const terminals = new Panes({ processTrees: processTrees, redactor });
  terminals.open('pane');
  const run = createRunProgram({ processTrees: processTrees, terminals, redactor });
  const options = { run, terminals, scratch, secrets: { SECRET: "it's $made `up`" }, sandbox: null };
  const settings = configSchema.parse({ executor: EXECUTORS[kind] }).executor;
  const boxes =
    kind !== 'local' &&
    new Boxes({ ...options, settings, root: dir, project: 'contract', processTrees: processTrees, inform() {} });
  const place = { dir, env: () => ({ CLOOP_PORT: '1234' }) };
  const workspace = { top: dir, objects: join(origin, '.git/objects'), objectFormat: 'sha1' };
  const exec = boxes ? boxes.executorAt(place, workspace) : localExecutor(options, place);
  onTestFinished(async () => {
    await terminals.closeAll();
    if (boxes) await boxes.closeAll();
    await processTrees.close();
  });
  const sh = (script: string, more = {}, signal = never) =>
    exec.run({ argv: ['sh', '-c', script], cwd: dir, timeout_ms: 60_000, ...more }, signal);
  return { dir, exec, sh, terminals };
}

describe.for(Object.keys(EXECUTORS))('%s', (kind) => {
  test('runs programs with their input, variables and exit codes', async () => {
    const { sh, exec } = open(kind);
    const result = await sh('cat; echo "$SECRET $CLOOP_PORT $MORE"; echo oops >&2; exit 7', {
      input: 'in\n',
      env: { MORE: 'a\nb' },
    });
    expect(result).toMatchObject({
      exit_code: 7,
      stdout: "in\nit's $made `up` 1234 a\nb\n",
      output: expect.stringContaining('oops'),
    });
    expect((await sh('echo "[$SECRET]"', { housekeeping: true })).stdout).toBe('[]\n');
    expect((await sh('kill -9 $$')).exit_code).not.toBe(0);
    expect([await exec.which('git'), await exec.which('no-such-program')]).toEqual([
      expect.stringMatching(/git$/),
      null,
    ]);

    const input = new PassThrough();
    input.write('ping\n');
    const talk = await sh('read a; echo $a; read b; echo $b', {
      input,
      onStdout: () => input.writable && input.end('pong\n'),
    });
    expect(talk.stdout).toBe('ping\npong\n');
  });

  test('shares files both ways, byte for byte, and lends folders', async () => {
    const { sh, exec, dir } = open(kind);
    expect((await sh('cat a.txt .env; git log --format=%s')).stdout).toBe('one\r\nA=1Start\n');
    await sh('mkdir -p "new dir"; printf "\\377\\0" > "new dir/b"; chmod +x "new dir/b"; rm a.txt; echo B=2 >> .env');
    expect([...readFileSync(join(dir, 'new dir/b')), existsSync(join(dir, 'a.txt'))]).toEqual([255, 0, false]);
    expect(statSync(join(dir, 'new dir/b'))).toMatchObject({ uid: process.getuid(), mode: 0o100755 });
    rmSync(join(dir, 'new dir'), { recursive: true });
    writeFiles(dir, { 'c.txt': 'three' });
    expect((await sh('ls; cat .env; pwd')).stdout).toBe(`c.txt\nA=1B=2\n${dir}\n`);
    await exec.withFolder(async (folder) => {
      await exec.writeFile(join(folder, 'in'), join(dir, 'c.txt'));
      await sh(`cat "$(cat '${folder}/in')" > "$OUT"`, { env: { OUT: join(folder, 'out') } });
      expect(await exec.readFile(join(folder, 'out'), 100)).toBe('three');
    });
  });

  test('ends a program and all that it started: at its exit, its time limit and an abort', async () => {
    const { sh } = open(kind);
    expect((await sh('sleep 7001 & echo left')).exit_code).toBe(0);
    expect(await sh('sleep 7002', { timeout_ms: 1500 })).toMatchObject({
      exit_code: null,
      problem: expect.stringContaining('timed out'),
    });
    const stopper = new AbortController();
    await expect(
      sh('trap "" TERM; sleep 7003 & echo up; wait', { onStdout: () => stopper.abort() }, stopper.signal),
    ).rejects.toThrow();
    expect(['sleep 7001', 'sleep 7002', 'sleep 7003'].filter(isRunning)).toEqual([]);
  });

  test('has terminals that take typing and resizing', async () => {
    const { exec, dir, terminals } = open(kind);
    let screen = '';
    const onFrame = ({ lines }) => {
      screen = lines.map((spans) => spans.map(([, text]) => text).join('')).join('\n');
    };
    const shows = (text: string) =>
      waitFor(
        () => screen.includes(text),
        () => `${text} in:\n${screen}`,
      );
    const watch = terminals.watch('pane', { cols: 90, rows: 20, top: null, typing: true }, onFrame);
    const script =
      'for size in "20 90" "30 100"; do until [ "$(stty size)" = "$size" ]; do sleep 0.1; done; echo "at $size"; done; read word; echo "$word" > typed; exit 3';
    const program = exec.spawnTerminal('pane', { argv: ['sh', '-c', script], cwd: dir });
    await shows('at 20 90');
    watch.update({ cols: 100, rows: 30, top: null, typing: true });
    await shows('at 30 100');
    program.write('tide\r');
    expect([(await program.exited).exit_code, readFileSync(join(dir, 'typed'), 'utf8')]).toEqual([3, 'tide\n']);

    exec.spawnTerminal('pane', { argv: ['sh', '-c', 'echo half > half; echo waiting; sleep 7004'], cwd: dir });
    await shows('waiting');
    await exec.stopAll();
    expect([isRunning('sleep 7004'), existsSync(join(dir, 'half'))]).toEqual([false, true]);
  });
});
