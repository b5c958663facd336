/**
 * The engine for Nomad, where a box is a batch job. It uses the `nomad` CLI, which reads `NOMAD_ADDR` and
 * `NOMAD_TOKEN`.
 */

import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { failed, LostBox } from '../../../state/model/common/errors.ts';
import { oneLine, plural } from '../../../state/model/common/text.ts';
import type { Config } from '../../../state/model/config/config.ts';
import { findExecutable } from '../../agents/clis/executable.ts';
import { type BoxRequest, type Engine, runEngineCli } from './engine.ts';

const DRIVER = 'raw_exec';
const POLL_MS = { first: 200, longest: 3000 };
/** A job that has no allocation after this long is waiting for capacity. */
const QUEUED_AFTER_MS = 5000;

/** Nomad's default for `limits.http_max_conns_per_client`. It refuses connections from one address beyond that. */
const USUAL_CONNECTION_LIMIT = 100;
/** A box takes one for its channel, one for the program in it, and one briefly whenever either starts. */
const CONNECTIONS_PER_BOX = 3;

const agentSchema = z.object({ config: z.object({ Limits: z.object({ HTTPMaxConnsPerClient: z.number() }) }) });
const nodesSchema = z.array(
  z.object({
    Status: z.string(),
    SchedulingEligibility: z.string(),
    Drivers: z.record(z.string(), z.object({ Healthy: z.boolean() })).nullish(),
    NodeResources: z
      .object({ Cpu: z.object({ CpuShares: z.number() }), Memory: z.object({ MemoryMB: z.number() }) })
      .nullish(),
  }),
);
const allocationsSchema = z.array(
  z.object({
    ID: z.string(),
    ClientStatus: z.string(),
    TaskStates: z
      .record(z.string(), z.object({ Events: z.array(z.object({ DisplayMessage: z.string() })).nullish() }))
      .nullish(),
  }),
);
const jobsSchema = z.array(z.object({ ID: z.string() }));

export function nomadEngine(settings: Config['executor'], root: string, project: string): Engine {
  const name = settings.program || 'nomad';
  const program = findExecutable(name, root) ?? name;
  const jobs = new Set<string>();
  /** 0 is no limit. */
  let connectionLimit = USUAL_CONNECTION_LIMIT;

  async function stop(job: string): Promise<void> {
    await runEngineCli([program, 'job', 'stop', '-purge', '-detach', '-yes', job]);
    jobs.delete(job);
  }

  async function read<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    const { stdout, problem } = await runEngineCli([program, 'operator', 'api', '-X', 'GET', path]);
    const parsed = problem === null && /^[[{]/.test(stdout) && schema.safeParse(JSON.parse(stdout)).data;
    if (parsed) return parsed;
    throw failed(
      `Nomad does not answer (${problem ?? stdout.slice(0, 200)}). Check NOMAD_ADDR and NOMAD_TOKEN, then run again.`,
    );
  }

  /** Waits until one more box keeps this host within the connections that Nomad allows it. */
  async function admit({ name: job, onWait }: BoxRequest, signal: AbortSignal): Promise<void> {
    const most = Math.max(1, Math.floor(connectionLimit / CONNECTIONS_PER_BOX));
    while (connectionLimit > 0 && jobs.size >= most) {
      onWait(
        `Nomad allows ${connectionLimit} connections from this machine, which is enough for ${plural(most, 'job')} at once. Other tasks wait. For more, raise limits.http_max_conns_per_client on the Nomad agent.`,
      );
      await sleep(POLL_MS.first, undefined, { signal });
    }
    jobs.add(job);
  }

  async function untilRunning({ name: job, onWait }: BoxRequest, signal: AbortSignal): Promise<string> {
    for (
      let [waited, pause] = [0, POLL_MS.first];
      ;
      [waited, pause] = [waited + pause, Math.min(pause * 1.5, POLL_MS.longest)]
    ) {
      await sleep(pause, undefined, { signal });
      const allocations = await read(`/v1/job/${job}/allocations`, allocationsSchema);
      const running = allocations.find(({ ClientStatus }) => ClientStatus === 'running');
      if (running) return running.ID;
      const ended = allocations.find(({ ClientStatus }) => ClientStatus !== 'pending');
      const said = Object.values(ended?.TaskStates ?? {}).flatMap(({ Events }) => Events?.slice(-2) ?? []);
      if (ended)
        throw new LostBox(
          `Its job was ${ended.ClientStatus} before any work. ${oneLine(said.map((each) => each.DisplayMessage).join('. '), 400)}`,
        );
      if (allocations.length === 0 && waited >= QUEUED_AFTER_MS)
        onWait('Waiting until Nomad has room for another job.');
    }
  }

  return {
    noun: 'Nomad job',
    mounts: false,
    folder: '"$NOMAD_TASK_DIR/box"',
    // In the node's data folder, next to the allocations.
    cache: `"$NOMAD_ALLOC_DIR/../../../cloop/${project}"`,
    env: {},

    async probe() {
      if (!findExecutable(name, root))
        throw failed(`executor.kind is nomad, but ${name} is not installed. Install it, then run again.`);
      if (settings.image || !settings.network || settings.args.length > 0)
        throw failed(
          `Nomad runs the work with ${DRIVER}, on the node itself. Unset executor.image, executor.network and executor.args.`,
        );
      const nodes = (await read('/v1/nodes?resources=true', nodesSchema)).filter(
        (node) =>
          node.Status === 'ready' && node.SchedulingEligibility === 'eligible' && node.Drivers?.[DRIVER]?.Healthy,
      );
      if (nodes.length === 0)
        throw failed(`Nomad has no node that is ready and has the ${DRIVER} driver on. Start one, then run again.`);
      const fits = nodes.some(
        ({ NodeResources: has }) =>
          !has || (has.Cpu.CpuShares >= settings.cpu && has.Memory.MemoryMB >= settings.memory),
      );
      if (!fits)
        throw failed(
          `No Nomad node has ${settings.cpu} MHz and ${settings.memory} MB. Lower executor.cpu or executor.memory.`,
        );
      // A token may lack the right to read the agent's settings.
      const agent = await read('/v1/agent/self', agentSchema).catch(() => null);
      connectionLimit = agent?.config.Limits.HTTPMaxConnsPerClient ?? USUAL_CONNECTION_LIMIT;
      return DRIVER;
    },

    async start(request, signal) {
      await admit(request, signal);
      try {
        const { problem } = await runEngineCli(
          [program, 'job', 'run', '-json', '-detach', '-'],
          JSON.stringify(jobFor(request, settings)),
        );
        if (problem) throw failed(`Nomad did not take the job: ${problem}\nPut that right, then run again.`);
        const allocation = await untilRunning(request, signal);
        return {
          execCommand: ({ terminal }) => [
            program,
            'alloc',
            'exec',
            '-e=none',
            '-i=true',
            `-t=${terminal}`,
            '-task=box',
            allocation,
          ],
          stop: () => stop(request.name),
        };
      } catch (error) {
        await stop(request.name);
        throw error;
      }
    },

    async sweep() {
      await Promise.all((await read(`/v1/jobs?prefix=cloop-${project}-`, jobsSchema)).map(({ ID }) => stop(ID)));
    },
  };
}

/** Nomad must neither restart nor move the job: the host starts a new one from the work that it has saved. */
function jobFor({ name, script }: BoxRequest, { cpu, memory }: Config['executor']): object {
  const task = {
    Name: 'box',
    Driver: DRIVER,
    // Escape `${` and `%{`, which Nomad would interpolate.
    Config: { command: '/bin/sh', args: ['-c', script.replace(/([$%])\{/g, '$1$1{')] },
    Resources: { CPU: cpu, MemoryMB: memory },
    LogConfig: { Disabled: true },
  };
  const group = {
    Name: 'box',
    RestartPolicy: { Attempts: 0, Mode: 'fail' },
    ReschedulePolicy: { Attempts: 0, Unlimited: false },
    Disconnect: { Replace: false },
    Tasks: [task],
  };
  return { Job: { ID: name, Name: name, Type: 'batch', Datacenters: ['*'], TaskGroups: [group] } };
}
