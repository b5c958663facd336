/**
 * The baseline: how the checks do before a task's work. The project's checks can be slow, so they run while the worker
 * does.
 */

import { setTimeout as sleep } from 'node:timers/promises';
import { LostBox } from '../../state/model/common/errors.ts';
import { type Check, checkName, passed, uniqueChecks } from '../../state/model/plan/check.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import { rebased } from '../../state/model/run/saved-work.ts';
import { recordBaseline } from '../../state/model/transitions/task.ts';
import { unlessAborted } from '../effects.ts';
import type { CheckSite } from '../gates/check-runner.ts';
import type { GateResult } from '../gates/result.ts';
import { PASS } from '../gates/result.ts';
import { checkProjectOnBase, isForEveryChange } from '../run/base-checks.ts';
import { endForError } from '../run/endings.ts';
import type { BaseRun } from '../run/scope.ts';
import type { TaskRun } from './task-run.ts';

/** A check that cannot run at all fails within this time, and then no worker is started. */
const HEAD_START_MS = 2000;

/** Sees how the checks do on the base. The slow ones go on while the worker starts. */
export async function startBaseline(taskRun: TaskRun, signal: AbortSignal): Promise<GateResult> {
  const end = await runBaseline(taskRun, signal);
  if (end) return { kind: 'halt', end };
  if (needsAnotherWorkspace(taskRun)) void taskRun.run.prepareWorkspaceAhead();
  return PASS;
}

/** Whether tasks are still to come that could run beside the present ones. */
function needsAnotherWorkspace({ run, ports }: TaskRun): boolean {
  const size = run.workspaces?.size ?? Number.POSITIVE_INFINITY;
  if (size >= run.policy.max_parallel || run.policy.only !== undefined) return false;
  return ports.store.project().plan.tasks.filter(({ status }) => status === 'pending').length > size;
}

/** The first gate once the worker is done: the checks on the base have to be over. */
export async function awaitBaseline(taskRun: TaskRun, signal: AbortSignal): Promise<GateResult> {
  const end = await finishBaseline(taskRun, signal);
  return end ? { kind: 'halt', end } : PASS;
}

/**
 * Returns an end if the workspace is unusable. A check limited to `paths` runs on the base only once a change matches
 * them.
 */
async function runBaseline(taskRun: TaskRun, signal: AbortSignal): Promise<RunEnd | null> {
  const detected = taskRun.detectedChecks();
  const isProjects = (check: Check): boolean => detected.some((each) => checkName(each) === checkName(check));
  const own = uniqueChecks(taskRun.task.checks).filter(isForEveryChange);
  await taskRun.baseline(
    own.filter((check) => !isProjects(check)),
    signal,
  );

  const { change, baseline, claim } = taskRun.saved;
  const { in_place, max_concurrent_checks } = taskRun.run.policy;
  const isFresh = isEmpty(change) && !claim && !detected.some((check) => Object.hasOwn(baseline, checkName(check)));
  const mayOverlap = isFresh && !in_place && max_concurrent_checks > 1;
  const end = await (mayOverlap ? besideTheWorker(taskRun, signal) : beforeTheWorker(taskRun, signal));
  // If something is missing from the workspace, the verdicts say nothing about the project, so drop them.
  if (end) taskRun.save({ baseline: {} });
  return end;
}

/** Once the worker is done, waits for the base's checks and takes their verdicts. */
async function finishBaseline(taskRun: TaskRun, signal: AbortSignal): Promise<RunEnd | null> {
  const { baseRun } = taskRun;
  if (!baseRun) return null;
  taskRun.show({ activity: "The project's checks, before the work" });
  const { end, verdicts } = await unlessAborted(baseRun.result, signal);
  taskRun.baseRun = null;
  if (end || taskRun.saved.change.base !== baseRun.tree) return end;

  // With one task at a time, the project's tests may not be safe to run beside the worker's own, for example over a
  // shared database.
  const mayHaveCollided = taskRun.step !== null && taskRun.run.policy.max_parallel === 1;
  const doubtful = verdicts.flatMap(
    (each) => (mayHaveCollided && !passed(each) && taskRun.checkNamed(each.command)) || [],
  );
  for (const check of doubtful) taskRun.run.checks.forget(check, baseRun.tree);
  taskRun.ports.store.update(
    recordBaseline,
    taskRun.placement,
    verdicts.filter((each) => passed(each) || !mayHaveCollided),
  );
  await taskRun.baseline(doubtful, signal);
  return null;
}

async function beforeTheWorker(taskRun: TaskRun, signal: AbortSignal): Promise<RunEnd | null> {
  const tree = taskRun.saved.change.base;
  const { end } = await checkProjectOnBase(taskRun.run, {
    tree,
    files: taskRun.workspace.files,
    detected: taskRun.detectedChecks(),
    tryGuess: (check) => taskRun.checkAside(check, tree, 'base', signal),
    async verdictsOf(checks) {
      const baseline = await taskRun.baseline(checks, signal);
      return checks.flatMap((check) => baseline[checkName(check)] ?? []);
    },
  });
  return end;
}

async function besideTheWorker(taskRun: TaskRun, signal: AbortSignal): Promise<RunEnd | null> {
  const { run } = taskRun;
  const shared = run.baseRuns.get(taskRun.saved.change.base);
  const baseRun = shared ?? startBaseRun(taskRun);
  taskRun.baseRun = baseRun;
  taskRun.show({ activity: "The project's checks, before the work" });
  const endsBefore = (other: Promise<unknown>): Promise<boolean> =>
    unlessAborted(Promise.race([baseRun.result.then(() => true), other.then(() => false)]), signal);

  try {
    if (await endsBefore(baseRun.headStart)) return await finishBaseline(taskRun, signal);
    if (!shared && (await endsBefore(run.prepareWorkspaceAhead()))) return await finishBaseline(taskRun, signal);
  } finally {
    if (!shared) baseRun.leavePane();
  }
  taskRun.ports.panes.say(
    taskRun.pane,
    "The project's checks are still running on the base. The worker starts meanwhile",
  );
  void baseRun.result.then(({ end }) => end?.kind === 'needs_user' && run.halt(end));
  if (!shared) await moveToAnotherWorkspace(taskRun, signal);
  return null;
}

/** The run shares this lane's workspace, and keeps its lease even if the lane moves on or ends. */
function startBaseRun(taskRun: TaskRun): BaseRun {
  const { run } = taskRun;
  const lease = taskRun.lease.share();
  const tree = taskRun.saved.change.base;
  const site: CheckSite = taskRun.site(tree, 'base');
  const detected = taskRun.detectedChecks();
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

async function moveToAnotherWorkspace(taskRun: TaskRun, signal: AbortSignal): Promise<void> {
  await taskRun.takeWorkspace();
  const opened = await taskRun.workspace.files.open(taskRun.ref, null, taskRun.pane, signal);
  if (opened.kind === 'ready')
    taskRun.save({ ...rebased(taskRun.saved, opened.change), workspace: taskRun.lease.number });
}
