import { criticsOf } from '../../machine/judges/panel.ts';
import { requireLanded } from '../../machine/landing.ts';
import { clearOutages } from '../../machine/outages.ts';
import { type Policy, policyOf } from '../../machine/policy.ts';
import type { Ports } from '../../machine/ports.ts';
import { workersOf } from '../../machine/run/open.ts';
import { failed, invalid } from '../../state/model/errors.ts';
import { getTask } from '../../state/model/project.ts';
import { isOpen } from '../../state/model/task.ts';
import { plural } from '../../state/model/text.ts';
import { HostLeft } from '../client.ts';
import type { Handlers } from './index.ts';

export const runHandlers = {
  'run.start': (host, { options }) =>
    host.exclusively(async () => {
      if (host.run) {
        throw failed(
          `A run is already in progress (pid ${process.pid}, since ${host.run.view().started_at}). Watch it with: cloop tui, or stop it with: cloop pause`,
        );
      }
      host.store.restoreIfWiped();
      const settings = host.settings(options.config);
      // The TUI sends its -j with every start, and that must not undo its own + and -.
      if (options.max_parallel !== undefined && !options.interactive) host.maxParallel = null;
      const policy = policyOf({ ...options, max_parallel: host.maxParallel ?? options.max_parallel }, settings.config);
      const [world, { startRun }] = await Promise.all([host.world(), import('../../machine/run/start.ts')]);
      const { ports, probeSandbox } = await world.rewire(settings, options.interactive);
      // One that is unknown or unsound is better heard of now than after the plan has been paid for.
      criticsOf({ ports, policy });
      if (!policy.plan_only) await refuseIfUnworkable(ports, policy).then(probeSandbox);
      if (host.closing) throw new HostLeft();
      host.adopt(startRun(ports, policy, () => host.changed()));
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
    clearOutages(store, () => true);
    return { message: names.length > 0 ? `Trying ${names.join(', ')} again` : 'No provider is being waited for' };
  },

  async 'run.set_parallel'(host, { max_parallel }) {
    if (max_parallel > 1)
      await refuseWorktrees((await (await host.world()).wiring()).ports, host.run?.policy.commit ?? true);
    host.maxParallel = max_parallel;
    host.run?.resize(max_parallel);
    host.changed();
    return { message: `Up to ${plural(max_parallel, 'worker')} at once` };
  },
} satisfies Handlers;

/** Finds what would stop the run before anything is spent on it. */
async function refuseIfUnworkable(ports: Ports, policy: Policy): Promise<void> {
  const tasks = ports.store.project().plan.tasks.filter(isOpen);
  for (const name of workersOf({ ports, policy })) ports.workers.get(name);
  if (!policy.commit) await requireLanded(ports);
  if (policy.max_parallel > 1 || policy.isolate || tasks.some((task) => task.race.length > 0))
    await refuseWorktrees(ports, policy.commit);
}

async function refuseWorktrees({ repository }: Ports, commits: boolean): Promise<void> {
  if (!commits) throw invalid('--no-commit works only in place. Use it with -j 1, and without --isolate or a race.');
  if ((await repository.survey()).private) {
    throw invalid(
      'Worktrees need a git repository, and this folder is none. Run git init and commit, or work in place with -j 1.',
    );
  }
}
