/** Faults on a cluster of two nodes. Workers report to a gate, which holds them until the test lets them go. */

import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, inject, onTestFinished, test } from 'vitest';
import { task } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';
import { addressOf, killNode, nomadGet, SERVER, sh, startNode, untilNodesReady } from './nomad.ts';
import { boxedProject, liveBoxes } from './support.ts';

const NODE_OF = { '10.77.0.2': 'one', '10.77.0.3': 'two' };

async function startGate() {
  const held = new Map();
  const gate = { held, seen: [], isOpen: (_id: number) => false, command: '' };
  const release = () => {
    for (const [response, { id }] of held) if (gate.isOpen(id)) response.end();
  };
  const server = createServer((request, response) => {
    const visit = { id: Number(request.url.slice(1)), node: NODE_OF[request.socket.remoteAddress] };
    gate.seen.push(visit);
    held.set(response, visit);
    response.on('close', () => held.delete(response));
    release();
  });
  await once(server.listen(0, SERVER), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  gate.command = `bash -c 'exec 3<>/dev/tcp/${SERVER}/${server.address().port}; printf "GET /$0 HTTP/1.0\\r\\n\\r\\n" >&3; cat <&3' $id`;
  return Object.assign(gate, {
    open(isOpen) {
      gate.isOpen = isOpen;
      release();
    },
  });
}

const saved = (project) => project.sh('cat ~/.cloop/projects/*/worktrees/slot-*/*.log 2>/dev/null || :');

test('twelve tasks land across two nodes, though one node and then the host are killed on the way', async () => {
  const { nomad, files } = inject('engines');
  const gate = await startGate();
  const ids = Array.from({ length: 12 }, (_, index) => index + 1);
  const project = boxedProject(
    'nomad',
    ids.map((id) => task(id)),
    {
      worker: `echo "begun $id" >> $id.log; ${gate.command} && echo $id > $id.txt`,
    },
  );
  project.ok('env', 'set', 'DEPLOY', 'made-up-deploy-value');
  const first = project.start('run', '-j', '4');
  await waitFor(
    () => gate.held.size === 4 && saved(project).split('\n').length === 4,
    () => `four at work:\n${first.output()}`,
    120_000,
  );
  const doomed = gate.seen.filter(({ node }) => node === 'two').map(({ id }) => id);
  expect(new Set(gate.seen.map(({ node }) => node))).toEqual(new Set(['one', 'two']));
  const jobs = await Promise.all((await nomadGet('jobs')).map(({ ID }) => nomadGet(`job/${ID}`)));
  expect(JSON.stringify(jobs) + sh(`cat ${nomad}/*.log; ps -eo args`)).not.toContain('made-up-deploy-value');

  killNode('two');
  onTestFinished(() => {
    startNode(nomad, 'two', files);
    return untilNodesReady();
  });
  gate.open((id) => id <= 6);
  await waitFor(
    () => project.commits().length === 6 && gate.held.size === 4,
    () => `six commits:\n${first.output()}`,
    240_000,
  );
  first.signal('SIGKILL');
  await waitFor(async () => (await liveBoxes()).length === 0, 'every job to end', 90_000);

  gate.open(() => true);
  const second = project.start('run', '-j', '4');
  expect(await second.exited, second.output()).toBe(0);
  expect(project.tasks()).toMatchObject(ids.map(() => ({ proof: 'verified', attempts: 1 })));
  expect(project.commits()).toHaveLength(12);
  for (const id of doomed) expect(project.read(`${id}.log`)).toBe(`begun ${id}\n`.repeat(2));
});

test('a worker that is cut off goes on elsewhere, and what the old one then writes never lands', async () => {
  const gate = await startGate();
  const project = boxedProject('nomad', [task(1)], {
    worker: `echo begun >> 1.log; ${gate.command}; wc -l < 1.log > 1.txt`,
  });
  const run = project.start('run');
  await waitFor(
    () => gate.held.size === 1 && saved(project),
    () => `a worker:\n${run.output()}`,
    120_000,
  );
  const [{ node }] = gate.seen;
  sh(`ip link set ${node} down`);
  await waitFor(
    () => gate.seen.length === 2,
    () => `another worker:\n${run.output()}`,
    240_000,
  ).finally(() => sh(`ip link set ${node} up`));
  gate.open(() => true);
  expect(await run.exited, run.output()).toBe(0);
  expect([project.read('1.txt'), project.tasks()[0].attempts]).toEqual(['2\n', 1]);
  await untilNodesReady();
});

test('a node that has the base is sent only what is new, and tasks wait where there is room for one', () => {
  const { nomad } = inject('engines');
  const project = boxedProject('nomad', [task(1), task(2), task(3)], { config: { executor: { memory: 50_000 } } });
  project.sh('head -c 3000000 /dev/urandom > large.bin; git add -A; git commit -qm Large');
  expect(project.ok('run', '-j', '3').all).not.toContain('goes on in another');
  project.ok('verify');
  const large = sh(`find ${nomad}/*/cloop -name '*.pack' -size +2M`).split('\n');
  expect(large.length).toBeLessThanOrEqual(2);
  expect(new Set(large.map((path) => path.replace(/\/cloop\/.*/, ''))).size).toBe(large.length);
});

test("with more workers than Nomad's limit on connections allows, the rest wait and none is lost", () => {
  const tasks = Array.from({ length: 8 }, (_, index) => task(index + 1));
  const project = boxedProject('nomad', tasks, { env: { NOMAD_ADDR: `http://${addressOf('one')}:4646` } });
  const { all } = project.ok('run', '-j', '8');
  expect(all).toContain('which is enough for 4 jobs at once');
  expect(all).not.toContain('goes on in another');
  expect(project.commits()).toHaveLength(8);
});

test('a job reserves executor.cpu and executor.memory, and more than any node has is refused', async () => {
  const reserving = (cpu: number) => ({ worker: 'sleep 600', config: { executor: { cpu, memory: 321 } } });
  expect(boxedProject('nomad', [task(1)], reserving(30_000)).cloop('run').all).toContain('No Nomad node has 30000 MHz');

  const run = boxedProject('nomad', [task(1)], reserving(123)).start('run');
  await waitFor(
    () => run.output().includes('(attempt 1'),
    () => run.output(),
  );
  const jobs = await Promise.all((await liveBoxes()).map((id) => nomadGet(`job/${id}`)));
  run.signal('SIGINT');
  await run.exited;
  expect(jobs.map((job) => job.TaskGroups[0].Tasks[0].Resources)).toMatchObject([{ CPU: 123, MemoryMB: 321 }]);
});
