import { execFileSync } from 'node:child_process';
import { inject } from 'vitest';
import { planned } from '../support/project.ts';
import { writeFiles } from '../support/scratch.ts';
import { nomadGet } from './nomad.ts';
import { IMAGE } from './podman.ts';

export const EXECUTORS = {
  local: { kind: 'local' },
  container: { kind: 'container', program: 'podman', image: IMAGE },
  nomad: { kind: 'nomad' },
};
export const BOXED = ['container', 'nomad'];

/** Its worker is this script alone: a box has no folder in common with the test. */
export function boxedProject(
  kind: string,
  tasks,
  { worker = 'echo $id > $id.txt', config = {}, env = {}, ...options } = {},
) {
  const executor = { ...EXECUTORS[kind], ...config.executor };
  const project = planned(tasks, {
    ...options,
    env: { ...inject('engines').env, ...env },
    config: { ...config, executor },
  });
  const script = (body: string) =>
    writeFiles(project.home, { worker: `#!/bin/sh\nid=$CLOOP_TASK_ID attempt=$CLOOP_ATTEMPT\n${body}\n` });
  script(worker);
  return { ...project, script };
}

export async function liveBoxes() {
  const containers = execFileSync('podman', ['ps', '-q'], { encoding: 'utf8' }).split('\n').filter(Boolean);
  const allocations = (await nomadGet('allocations')).filter(({ ClientStatus }) => ClientStatus === 'running');
  return [...containers, ...allocations.map(({ JobID }) => JobID)];
}
