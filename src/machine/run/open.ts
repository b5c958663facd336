/** The start of a run. */

import { listSome } from '../../state/model/common/text.ts';
import { checkName, withSoundGuesses } from '../../state/model/plan/check.ts';
import { retryTask } from '../../state/model/plan/revise.ts';
import { hasFailed, lanesOf } from '../../state/model/plan/task.ts';
import { withdrawQuestions } from '../../state/model/project.ts';
import { NEW_LOOP } from '../../state/model/run/loop.ts';
import { workersFor } from '../../state/model/run/schedule.ts';
import { warn } from '../effects.ts';
import { tidy } from '../landing/shelf.ts';
import type { Store } from '../ports.ts';
import { clearOutages } from './outages.ts';
import type { Runtime } from './policy.ts';
import { recover } from './recover.ts';
import { noticeSpecChange } from './spec.ts';

export async function open(runtime: Runtime): Promise<void> {
  const { ports, policy } = runtime;
  const { store } = ports;
  await recover(ports);
  await tidy(ports);
  if (policy.retry_failed) retryFailed(store);
  clearOutages(store, ({ kind }) => policy.retry_limited || kind === 'unavailable');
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

function retryFailed(store: Store): void {
  const ids = store
    .project()
    .plan.tasks.filter(hasFailed)
    .map((task) => task.id);
  if (ids.length === 0) return;
  const retried = ids.reduce((project, id) => retryTask(project, id), store.project());
  store.saveEdit({ ...retried, repair_rounds: 0 }, 'user', `Set the failed tasks back to pending: ${listSome(ids)}`);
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

  // A judge that could not run gets another try before the user is asked again.
  const project = withdrawQuestions(store.project(), ({ topic }) => topic === 'judge');
  const max_steps = project.max_steps === null ? null : project.max_steps + (policy.add_steps ?? 0);
  const in_place = policy.plan_only ? project.in_place : policy.in_place;
  const loop = policy.supervise ? (project.loop ?? NEW_LOOP) : policy.replan ? null : project.loop;
  store.save(
    {
      ...project,
      status: 'running',
      running_since: ports.now().toISOString(),
      last_end: null,
      max_steps,
      loop,
      in_place,
    },
    {
      type: 'run.started',
      supervisor: ports.supervisor({ backend: policy.supervisor }).label,
      worker: worker.label,
      permissions: worker.permissions,
      checks: withSoundGuesses(
        ports.projectChecks(repository.userCheckout().files.dir),
        (name) => store.project().guesses?.[name] ?? true,
      ).map(checkName),
      billing: routes.join('; ') || undefined,
    },
  );
}
