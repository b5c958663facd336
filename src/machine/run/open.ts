/** The start of a run. */

import { checkName, withSoundGuesses } from '../../state/model/plan/check.ts';
import { lanesOf } from '../../state/model/plan/task.ts';
import { workersFor } from '../../state/model/run/schedule.ts';
import { retryFailedTasks } from '../../state/model/transitions/plan.ts';
import { beginRun, clearOutages } from '../../state/model/transitions/run.ts';
import { warn } from '../effects.ts';
import { tidy } from '../landing/shelf.ts';
import type { Runtime } from './policy.ts';
import { recover } from './recover.ts';
import { noticeSpecChange } from './spec.ts';

export async function open(runtime: Runtime): Promise<void> {
  const { ports, policy } = runtime;
  const { store } = ports;
  await recover(ports);
  await tidy(ports);
  if (policy.retry_failed) store.update(retryFailedTasks);
  store.update(clearOutages, ({ kind }) => policy.retry_limited || kind === 'unavailable');
  await announce(runtime);
  for (const [provider, { kind, message, until }] of Object.entries(store.project().outages)) {
    if (Date.parse(until) > ports.now().getTime())
      store.note({ type: 'provider.refused', provider, kind, message, until });
  }
  await noticeSpecChange(ports);
  if (store.project().loop)
    for (const problem of ports.library.tools().problems) warn(store, `A tool is left out. ${problem}`);
}

/** Every backend that the run may give a task to. */
export function workersOf({ ports, policy: { routing } }: Runtime): string[] {
  const ofTasks = ports.store
    .project()
    .plan.tasks.flatMap((task) => lanesOf(task).flatMap((lane) => workersFor(task, lane, routing)));
  return [...new Set([routing.worker, ...routing.fallback, ...ofTasks])];
}

async function announce(runtime: Runtime): Promise<void> {
  const { ports, policy } = runtime;
  const { store, repository } = ports;
  const name = policy.routing.worker;
  // Planning needs no worker, so it goes ahead even if none is set up yet.
  const worker = policy.plan_only
    ? { label: name, permissions: 'none, as this run only plans' }
    : ports.workers.get(name);
  const payers = [...new Set([...(policy.plan_only ? [] : workersOf(runtime)), policy.supervisor])].filter(
    (each) => each !== 'command',
  );
  const routes = await Promise.all(
    payers.map(async (payer) => `${payer} through ${(await ports.billing(payer)).text}`),
  );

  const checks = withSoundGuesses(
    ports.projectChecks(repository.userCheckout().files.dir),
    (name) => store.project().guesses?.[name] ?? true,
  );
  store.update(beginRun, {
    now: ports.now(),
    in_place: policy.plan_only ? undefined : policy.in_place,
    supervise: policy.supervise,
    replan: policy.replan,
    add_steps: policy.add_steps,
    announcement: {
      supervisor: ports.supervisor({ backend: policy.supervisor }).label,
      worker: worker.label,
      permissions: worker.permissions,
      checks: checks.map(checkName),
      billing: routes.join('; ') || undefined,
    },
  });
}
