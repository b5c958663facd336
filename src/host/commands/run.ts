import { join } from 'node:path';
import { criticsOf } from '../../machine/gates/judging/panel.ts';
import { requireLanded } from '../../machine/landing/delivery.ts';
import type { Ports } from '../../machine/ports.ts';
import { workersOf } from '../../machine/run/open.ts';
import { type Policy, policyOf } from '../../machine/run/policy.ts';
import type { GitRepository } from '../../providers/git/index.ts';
import { failed, invalid } from '../../state/model/common/errors.ts';
import { plural } from '../../state/model/common/text.ts';
import { isOpen } from '../../state/model/plan/task.ts';
import { getTask } from '../../state/model/project.ts';
import { clearOutages } from '../../state/model/transitions/run.ts';
import { HostLeft } from '../transport/client.ts';
import { type Lock, lockHolder, tryLock } from '../transport/lock.ts';
import type { Handlers } from './handlers.ts';

const ON_ITS_OWN_BRANCH = { in_place: false, isolate: true, commit: true };

export const runHandlers = {
  'run.start': (host, command) =>
    host.exclusively(async () => {
      const options = host.layout.beside ? { ...command.options, ...ON_ITS_OWN_BRANCH } : command.options;
      if (host.run) {
        throw failed(
          `A run is already in progress (pid ${process.pid}, since ${host.run.view().started_at}). Watch it with: cloop tui, or stop it with: cloop pause`,
        );
      }
      host.store.restoreIfWiped();
      const settings = await host.settings(options.config);
      // The TUI sends its -j with every start, which must not override a count that the user has since set with + and
      // -.
      if (options.max_parallel !== undefined && !options.interactive) host.maxParallel = null;
      const policy = policyOf({ ...options, max_parallel: host.maxParallel ?? options.max_parallel }, settings.config);
      const [providers, { startRun }] = await Promise.all([host.providers(), import('../../machine/run/start.ts')]);
      const { ports, git, probeExecutor } = await providers.rewire(settings, options.interactive);
      // Throws for an unknown or invalid critic now, before the plan has been paid for.
      criticsOf({ ports, policy });
      if (!policy.plan_only) await refuseIfUnworkable(ports, policy).then(() => probeExecutor(policy));
      if (host.closing) throw new HostLeft();
      const lock = policy.in_place && !policy.plan_only ? lockForInPlace(git) : null;
      if (policy.in_place) host.maxParallel = null;
      const run = startRun(ports, policy, () => host.changed());
      host.adopt({ ...run, ended: run.ended.finally(() => lock?.release()) });
      return { message: 'Started' };
    }),

  'run.pause': (host, { when }) =>
    host.exclusively(async () => {
      if (!host.run) return { message: 'No run is in progress' };
      host.run.pause(when);
      return { message: when === 'now' ? 'Pausing' : 'Pausing once the running tasks finish' };
    }),

  'task.take_over'({ run, store }, { task_id, lane }) {
    getTask(store.project(), task_id);
    const working = run?.view().lanes.find((each) => each.task_id === task_id && each.lane === (lane ?? each.lane));
    if (working?.stage !== 'work') throw failed(`No worker is at work on task ${task_id} just now.`);
    if (!working.can_take_over)
      throw failed(
        `${working.worker} has no UI of its own to reopen here. To steer it: cloop task reset ${task_id} --note "…"`,
      );
    run?.takeOver(working.pane);
    return { message: `Reopening the conversation of task ${task_id} in ${working.worker}'s own UI` };
  },

  'providers.retry'({ store }) {
    const names = Object.keys(store.project().outages);
    store.update(clearOutages, () => true);
    return { message: names.length > 0 ? `Trying ${names.join(', ')} again` : 'No provider is being waited for' };
  },

  'run.set_parallel'(host, { max_parallel }) {
    if (max_parallel > 1 && host.run?.policy.in_place)
      throw invalid('A run in place has one worker. For more, pause it and run with --no-in-place.');
    host.maxParallel = max_parallel;
    host.run?.resize(max_parallel);
    host.changed();
    return { message: `Up to ${plural(max_parallel, 'worker')} at once` };
  },
} satisfies Handlers;

/** Throws for anything that would stop the run, before money is spent on it. */
async function refuseIfUnworkable(ports: Ports, policy: Policy): Promise<void> {
  for (const name of workersOf({ ports, policy })) ports.workers.get(name);
  await requireLanded(ports, policy.in_place ? undefined : { committed: policy.commit });
  const race = policy.in_place && ports.store.project().plan.tasks.find((task) => isOpen(task) && task.race.length > 0);
  if (race) throw invalid(`Task ${race.id} is a race, which needs workspaces. Run with --no-in-place.`);
}

/** Two in-place runs in one repository would each mistake the other's edits for the user's. */
function lockForInPlace(git: GitRepository): Lock {
  const place = { privateDir: join(git.commonDir, 'cloop') };
  const lock = tryLock(place, null);
  if (lock) return lock;
  throw failed(
    `Another cloop run works in place in this repository (pid ${lockHolder(place)?.pid}). Let it finish, or run with --no-in-place.`,
  );
}
