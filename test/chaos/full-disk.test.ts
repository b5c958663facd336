/** Needs a mount namespace of its own, which `npm run chaos:disk` gives it. */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { setEnv } from '../support/agents.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';
import { arena } from './arena.ts';
import { expectPromisesKept } from './promises.ts';

/** The project and CLOOP_HOME share a disk of 32 MB. */
function onSmallDisk(way: string) {
  const disk = scratchDir();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', disk]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', disk]));
  setEnv({ TMPDIR: disk });
  const project = arena({ way, hooks: false });
  setEnv({ TMPDIR: undefined });
  const ballast = join(disk, 'ballast');
  project.env.CHAOS_BALLAST = ballast;
  return {
    ...project,
    cloop: (...args: string[]) => project.cloopWith({ timeout: 600_000 }, ...args),
    fill(spare: number) {
      spawnSync('sh', ['-c', 'cat /dev/zero > "$0"', ballast]);
      truncateSync(ballast, statSync(ballast).size - spare);
    },
    wasFilled: () => existsSync(ballast),
    makeRoom: () => rmSync(ballast, { force: true }),
  };
}

function expectToSaySo({ code, all }, when: string) {
  expect.soft(code, `${when}\n${all}`).not.toBe(0);
  expect.soft(all, when).toMatch(/no space left|disk space/i);
  expect.soft(all, when).not.toMatch(/\bbug\b|\n +at |damaged/);
}

// With 8 KB there is room for the lock and the start of a file.
test.for([0, 8192])('with %i bytes free an edit is refused, changes nothing, and works once there is room', (spare) => {
  const project = onSmallDisk('in place');
  const before = [project.saved(), project.journal()];
  project.fill(spare);
  for (const args of [['task', 'add', '--no-ai', 'More'], ['goal', 'Another'], ['run']])
    expectToSaySo(project.cloop(...args), args.join(' '));
  expect(project.ok('status').stdout).toContain('0/12');
  expect([project.saved(), project.journal()]).toEqual(before);

  project.makeRoom();
  project.ok('task', 'add', '--no-ai', 'More');
  expect(project.tasks()).toHaveLength(13);
});

test.for([
  [
    'in place',
    [
      'work read-tree',
      'work update-index',
      'work write-tree',
      'work update-ref',
      'commit commit',
      'commit update-index',
      'work checkout-index',
    ],
  ],
  [
    'in three workspaces',
    [
      'work read-tree',
      'work update-ref',
      'commit commit-tree',
      'commit update-ref',
      'follow checkout-index',
      'follow update-index',
      'follow update-ref',
    ],
  ],
])('a run %s whose disk fills again and again says so, and carries on', async ([where, points]) => {
  const project = onSmallDisk(where);
  const usersWork = project.usersWork();
  const run = () => project.cloop('run', ...project.flags);

  for (const point of points) {
    writeFiles(project.home, { trap: `full ${point}\n` });
    const result = run();
    expect(project.wasFilled(), `the run to reach ${point}\n${result.all}`).toBe(true);
    expectToSaySo(result, point);
    project.makeRoom();
  }
  const last = run();
  expect(last.code, last.all).toBe(0);
  await expectPromisesKept(project, { made: [] }, usersWork);
});
