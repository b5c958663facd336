/** How the checks do before a task's work. The project's can be slow, so the worker does not wait for their end. */
import { setTimeout as sleep } from 'node:timers/promises';
import { LostBox } from '../../state/model/common/errors.ts';
import { type Check, checkName, passed, uniqueChecks } from '../../state/model/plan/check.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import { rebased } from '../../state/model/run/saved-work.ts';
import { unlessAborted } from '../effects.ts';
import type { CheckSite } from '../gates/check-runner.ts';
import { type BaseRun, checkProjectOnBase, isForEveryChange } from '../run/base-checks.ts';
import { endForError } from '../run/endings.ts';
import type { Assignment } from './task-run.ts';

/** A check that cannot run at all says so within this time, and then no worker need start. */
const HEAD_START_MS = 2000;

/** Gives an end if the workspace is unfit for work. A check limited to `paths` goes to the base only once it applies. */
export async function runBaseline(job: Assignment, signal: AbortSignal): Promise<RunEnd | null> {
  const detected = job.detectedChecks();
  const isProjects = (check: Check): boolean => detected.some((each) => checkName(each) === checkName(check));
  const own = uniqueChecks(job.task.checks).filter(isForEveryChange);
  await job.baseline(
    own.filter((check) => !isProjects(check)),
    signal,
  );

  const { change, baseline, claim } = job.progress;
  const { in_place, max_concurrent_checks } = job.run.policy;
  const isFresh = isEmpty(change) && !claim && !detected.some((check) => Object.hasOwn(baseline, checkName(check)));
  const mayOverlap = isFresh && !in_place && max_concurrent_checks > 1;
  const end = await (mayOverlap ? besideTheWorker(job, signal) : beforeTheWorker(job, signal));
  // With something missing, no verdict says anything about the project.
  if (end) job.update({ baseline: {} });
  return end;
}

/** Once the worker is done, waits for the base's checks and takes their verdicts. */
export async function finishBaseline(job: Assignment, signal: AbortSignal): Promise<RunEnd | null> {
  const { baseRun } = job;
  if (!baseRun) return null;
  job.show({ activity: "The project's checks, before the work" });
  const { end, verdicts } = await unlessAborted(baseRun.result, signal);
  job.baseRun = null;
  if (end || job.progress.change.base !== baseRun.tree) return end;

  // A project that is worked on one task at a time may have tests that collide with the worker's, as over a database.
  const mayHaveCollided = job.step !== null && job.run.policy.max_parallel === 1;
  const doubtful = verdicts.flatMap((each) => (mayHaveCollided && !passed(each) && job.checkNamed(each.command)) || []);
  for (const check of doubtful) job.run.checks.forget(check, baseRun.tree);
  job.noteBaseline(verdicts.filter((each) => passed(each) || !mayHaveCollided));
  await job.baseline(doubtful, signal);
  return null;
}

async function beforeTheWorker(job: Assignment, signal: AbortSignal): Promise<RunEnd | null> {
  const tree = job.progress.change.base;
  const { end } = await checkProjectOnBase(job.run, {
    tree,
    files: job.workspace.files,
    detected: job.detectedChecks(),
    tryGuess: (check) => job.checkAside(check, tree, 'base', signal),
    async verdictsOf(checks) {
      const baseline = await job.baseline(checks, signal);
      return checks.flatMap((check) => baseline[checkName(check)] ?? []);
    },
  });
  return end;
}

async function besideTheWorker(job: Assignment, signal: AbortSignal): Promise<RunEnd | null> {
  const { run } = job;
  const shared = run.baseRuns.get(job.progress.change.base);
  const baseRun = shared ?? startBaseRun(job);
  job.baseRun = baseRun;
  job.show({ activity: "The project's checks, before the work" });
  const endsBefore = (other: Promise<unknown>): Promise<boolean> =>
    unlessAborted(Promise.race([baseRun.result.then(() => true), other.then(() => false)]), signal);

  try {
    if (await endsBefore(baseRun.headStart)) return await finishBaseline(job, signal);
    if (!shared && (await endsBefore(run.prepareWorkspaceAhead()))) return await finishBaseline(job, signal);
  } finally {
    if (!shared) baseRun.leavePane();
  }
  job.ports.panes.say(job.pane, "The project's checks are still running on the base. The worker starts meanwhile");
  void baseRun.result.then(({ end }) => end?.kind === 'needs_user' && run.halt(end));
  if (!shared) await moveToAnotherWorkspace(job, signal);
  return null;
}

/** It runs in this lane's workspace, and keeps that even if the lane moves on or ends. */
function startBaseRun(job: Assignment): BaseRun {
  const { run } = job;
  const lease = job.lease.share();
  const tree = job.progress.change.base;
  const site: CheckSite = job.site(tree, 'base');
  const detected = job.detectedChecks();
  const result = run
    .inBackground((signal) =>
      checkProjectOnBase(run, {
        tree,
        files: lease.workspace.files,
        detected,
        tryGuess: (check) => run.checks.run(check, site, signal),
        verdictsOf: (checks) => run.checks.runInOrder(checks, site, signal),
      }),
    )
    .catch((error: unknown) => ({ end: error instanceof LostBox ? null : endForError(error), verdicts: [] }))
    .finally(() => {
      run.baseRuns.delete(tree);
      lease.release();
    });
  const leavePane = (): void => {
    site.pane = null;
  };
  const baseRun = { tree, result, leavePane, headStart: sleep(HEAD_START_MS, undefined, { ref: false }) };
  run.baseRuns.set(tree, baseRun);
  return baseRun;
}

async function moveToAnotherWorkspace(job: Assignment, signal: AbortSignal): Promise<void> {
  await job.takeWorkspace();
  const opened = await job.workspace.files.open(job.ref, null, job.pane, signal);
  if (opened.kind === 'ready') job.update({ ...rebased(job.progress, opened.change), workspace: job.lease.number });
}
