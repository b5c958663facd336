import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { processIdentity } from '../../../src/providers/process/identity.ts';
import { waitFor } from '../../support/wait.ts';
import { alive, daemon, pidsIn, rig } from './rig.ts';

function startTree({ dir, processTrees }, script: string) {
  const tree = processTrees.start();
  const env = { ...process.env, ...tree.env };
  const leader = spawn('sh', ['-c', script], { cwd: dir, env, detached: true, stdio: 'ignore' });
  tree.adopt(leader.pid);
  return { tree, leader };
}

test('an identity is steady while its process lives, and null for a zombie or a wrong pid', async () => {
  const made = rig();
  const { leader } = startTree(made, 'sleep 0.1 & echo $! >zombie; exec sleep 120');
  const identity = processIdentity(leader.pid);
  const [zombie] = await pidsIn(made.dir, 'zombie');
  await waitFor(() => !alive(zombie), 'the child to exit');
  expect(processIdentity(leader.pid)).toEqual(identity);
  expect(identity).toMatch(/^\S+$/);
  expect([0, -1, 1.5, Number.NaN, 2 ** 30].filter(alive)).toEqual([]);
});

test('a process tree ends with its daemons, its stopped members and those that ignore signals; another goes on', async () => {
  const made = rig();
  const { tree } = startTree(
    made,
    `${daemon('daemon')}
    (trap '' HUP TERM; env -i /bin/sleep 120 & echo $! >deaf)
    sleep 120 & kill -STOP $!; echo $! >stopped
    ${daemon('unmarked', '{}').replace('child.unref()', '')}`,
  );
  const other = startTree(made, 'sleep 120');
  const pids = await pidsIn(made.dir, 'daemon', 'deaf', 'stopped', 'unmarked');
  for (const pid of pids) expect(await made.processTrees.owns(pid)).toBe(true);
  expect(await made.processTrees.owns(process.pid)).toBe(false);
  expect(await made.processTrees.owns(process.ppid)).toBe(false);

  await Promise.all([tree.end(), tree.end()]);
  expect(pids.filter(alive)).toEqual([]);
  expect(alive(other.leader.pid)).toBe(true);
});

test('a member gets time to clean up', async () => {
  const made = rig();
  const { tree } = startTree(made, "trap 'sleep 0.1 && echo clean >state; exit' TERM; sleep 120 & echo $$ >up; wait");
  await pidsIn(made.dir, 'up');
  await tree.end();
  expect(readFileSync(join(made.dir, 'state'), 'utf8')).toBe('clean\n');
});

test('closing ends every process tree and leaves no record', async () => {
  const made = rig();
  const { leader } = startTree(made, 'sleep 120');
  const exited = once(leader, 'exit');
  await made.processTrees.close();
  expect(await exited).toEqual([null, 'SIGTERM']);
  expect(readdirSync(join(made.dir, 'records'))).toEqual([]);
});
