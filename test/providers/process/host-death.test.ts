import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { HostRecord } from '../../../src/providers/process/host-record.ts';
import { processIdentity } from '../../../src/providers/process/identity.ts';
import { tableFromPs } from '../../../src/providers/process/process-table.ts';
import { waitFor } from '../../support/wait.ts';
import { alive, daemon, pidsIn, rig } from './rig.ts';

const HOST = resolve('.build', `host-${process.pid}.mjs`);

beforeAll(() => {
  buildSync({
    entryPoints: ['test/providers/process/fixtures/host.ts'],
    outfile: HOST,
    bundle: true,
    format: 'esm',
    platform: 'node',
    external: ['node-pty', 'execa'],
    loader: { '.sh': 'text' },
  });
  return () => rmSync(HOST);
});

function bystander(env = {}) {
  const child = spawn('/bin/sleep', ['120'], { detached: true, stdio: 'ignore', env });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child.pid;
}

async function startHost(dir: string, traps: string) {
  const worker = `${traps}; echo $$ >worker; ${daemon('daemon')}; (env -i /bin/sleep 120 & echo $! >unmarked); sleep 120`;
  const host = spawn(process.execPath, [HOST, worker, 'echo $$ >check; exec env -i /bin/sleep 120'], { cwd: dir });
  onTestFinished(() => void host.kill('SIGKILL'));
  const pids = await pidsIn(dir, 'worker', 'daemon', 'unmarked', 'check');
  const [record] = HostRecord.all(join(dir, 'records'));
  await waitFor(() => record.read()?.leaders.length === 2, 'both leaders to be recorded');
  const children = execFileSync('pgrep', ['-P', String(host.pid), '-f', 'cloop-guard'], { encoding: 'utf8' });
  const kill = () => host.kill('SIGKILL') && once(host, 'exit');
  return { pids, record, guard: Number(children), kill };
}

test('after kill -9 the guard ends all that the host started, and nothing else', async () => {
  const { dir, processTrees, sh } = rig();
  const stranger = bystander();
  const { pids, guard, kill } = await startHost(dir, "trap '' HUP TERM");
  const killedAt = Date.now();
  await kill();
  sh('echo $$ >successor; sleep 120');
  const [successor] = await pidsIn(dir, 'successor');

  await waitFor(() => !alive(guard), 'the guard to finish');
  expect(pids.filter(alive)).toEqual([]);
  expect([stranger, successor].map(alive)).toEqual([true, true]);
  expect(Number((await processTrees.sweep()).endedAt)).toBeGreaterThan(killedAt);
  expect(await processTrees.sweep()).toEqual({ endedAt: null });
  expect(alive(successor)).toBe(true);
});

test('the sweep spares a live host, and ends what a dead one left if its guard died too', async () => {
  const { dir, processTrees } = rig();
  const { pids, guard, kill } = await startHost(dir, "trap '' HUP");
  await processTrees.sweep();
  expect(pids.filter(alive)).toEqual(pids);

  process.kill(guard, 'SIGSTOP');
  await kill();
  process.kill(guard, 'SIGKILL');
  expect(await processTrees.sweep()).toEqual({ endedAt: null });
  expect(pids.filter(alive)).toEqual([]);
  expect(readdirSync(join(dir, 'records'))).toEqual([]);
});

test('the sweep spares a process that merely has a recorded pid, and needs no more than the marker', async () => {
  const { dir, processTrees } = rig();
  const [reused, damaged] = [0, 1].map(() => new HostRecord(join(dir, 'records')));
  const stranger = bystander();
  const leftover = bystander({ [damaged.variable]: '1.' });
  for (const record of [reused, damaged]) record.write({ pid: 1, identity: 'x' }, [{ pid: stranger, identity: 'x' }]);
  writeFileSync(join(dir, 'records', damaged.variable, 'processes.jsonl'), '{"ho');

  await processTrees.sweep();
  expect([stranger, leftover].map(alive)).toEqual([true, false]);
});

test.each(['ps', ...(existsSync('/proc/self') ? ['proc'] : [])])(
  'the guard finds members through %s',
  async (source) => {
    const { dir } = rig();
    const { variable } = new HostRecord(dir);
    const [marked, leader, stranger] = [bystander({ [variable]: '1.' }), bystander(), bystander()];
    const table = await tableFromPs(`${variable}=`);
    expect(table.filter((row) => row.marked).map((row) => row.pid)).toEqual([marked]);

    const identity = source === 'ps' ? table.find((row) => row.pid === leader).identity : processIdentity(leader);
    const script = readFileSync('src/providers/process/guard.sh', 'utf8');
    execFileSync('sh', ['-c', script, 'guard', variable, join(dir, 'ended'), source], {
      input: `${leader}=${identity} ${stranger}=1\n`,
      env: { PATH: process.env.PATH, TZ: 'UTC', LC_ALL: 'C' },
      stdio: 'pipe',
    });
    expect([marked, leader, stranger].map(alive)).toEqual([false, false, true]);
    expect(existsSync(join(dir, 'ended'))).toBe(true);
  },
);

const CHILDREN = `/proc/self/task/${process.pid}/children`;

test.runIf(existsSync(CHILDREN))('a Ctrl+C that ends ps does not end the look for processes', async () => {
  const children = () => readFileSync(CHILDREN, 'utf8').trim().split(' ');
  const before = children();
  const table = tableFromPs('none');
  process.kill(Number(children().find((pid) => !before.includes(pid))), 'SIGINT');
  expect((await table).map(({ pid }) => pid)).toContain(process.pid);
});
