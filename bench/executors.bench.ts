/** `npm run bench:executors`. It runs under the test runner for the sake of the engines that `test/engines` starts. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { boxedProject, EXECUTORS } from '../test/engines/support.ts';
import { task } from '../test/support/project.ts';
import { waitFor } from '../test/support/wait.ts';
import { megabytes, ms, seconds } from './support/figures.mjs';
import { cpuTime, peakMemory } from './support/processes.mjs';

const [TASKS, WORKERS, WINDOW_MS] = [20, 64, 20_000];
const tasks = (count: number) => Array.from({ length: count }, (_, index) => task(index + 1));
const row = (...cells: string[]) => process.stdout.write(`| ${cells.join(' | ')} |\n`);
const starts = (project) =>
  (project.read('.cloop/events.jsonl') ?? '')
    .split('\n')
    .filter((line) => line.includes('"step.started"'))
    .map((line) => Date.parse(JSON.parse(line).time));

/** Memory that processes share counts once. */
const proportional = (pids: number[]) =>
  pids.reduce(
    (sum, pid) => sum + Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]) * 1024,
    0,
  );

test.for(Object.keys(EXECUTORS))('a task on %s', (kind) => {
  const project = boxedProject(kind, tasks(TASKS));
  const began = Date.now();
  project.ok('run');
  expect(project.commits()).toHaveLength(TASKS);
  const times = starts(project);
  row(kind, `first worker after ${seconds(times[0] - began)}`, `${ms((times.at(-1) - times[0]) / (TASKS - 1))} a task`);
});

test.for(Object.keys(EXECUTORS))('64 workers on %s', { timeout: 1_200_000 }, async (kind) => {
  const project = boxedProject(kind, tasks(WORKERS), {
    worker: 'touch $id.up; while sleep 1; do echo "worker $id is at it"; done',
    config: { executor: { memory: 100, cpu: 100 } },
  });
  const began = Date.now();
  const run = project.start('run', '-j', String(WORKERS));
  const up = () => project.sh('ls ~/.cloop/projects/*/worktrees/*/*.up 2>/dev/null | wc -l');
  const allUp = () => starts(project).length >= WORKERS && Number(up()) === WORKERS;
  await Promise.race([waitFor(allUp, () => run.output(), 900_000), run.exited]);
  expect(allUp(), run.output()).toBe(true);
  const startUp = Date.now() - began;

  const children = execFileSync('ps', ['-o', 'pid=,comm=', '--ppid', String(run.pid)], { encoding: 'utf8' }).split(
    '\n',
  );
  const clients = children.filter((line) => /podman|nomad/.test(line)).map((line) => Number.parseInt(line, 10));
  const before = [cpuTime([run.pid]), cpuTime(clients)];
  await new Promise((resolve) => setTimeout(resolve, WINDOW_MS));
  const [host, others] = [cpuTime([run.pid]), cpuTime(clients)].map(
    (time, index) => `${((100 * (time - before[index])) / WINDOW_MS).toFixed(0)}%`,
  );
  const losses = run.output().split('goes on in another').length - 1;
  row(
    kind,
    `all at work after ${seconds(startUp)}, ${losses} lost`,
    `host ${host}, ${megabytes(peakMemory([run.pid]))}`,
    `${clients.length} clients ${others}, ${megabytes(proportional(clients))}`,
  );
  run.signal('SIGINT');
  await run.exited;
});
