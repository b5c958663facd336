import { LostBox } from '../../state/model/common/errors.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { failedDelegations } from '../../state/model/run/iterations.ts';
import { addRepairTask } from '../../state/model/transitions/plan.ts';
import { warn } from '../effects.ts';
import { outputsOf, type Regression, reverify } from '../gates/reverify.ts';
import { deliver } from '../landing/delivery.ts';
import { clearCheckout, tidy } from '../landing/shelf.ts';
import type { Ports, Workspace } from '../ports.ts';
import type { FinalChecks } from './context.ts';
import { NOTHING_FOUND } from './context.ts';
import { conclusion, paused } from './endings.ts';
import { runPlanHook } from './hooks.ts';
import type { RunScope } from './scope.ts';

const MOST_MERGES = 2;

/** Reruns the checks behind every proof, and the project's own, on the final tree. */
export async function runFinalChecks(run: RunScope, signal: AbortSignal): Promise<FinalChecks> {
  await run.stopBackground();
  await tidy(run.ports);
  const lease = await run.takeWorkspace();
  return examine(run, lease.workspace, signal)
    .catch((error: unknown) =>
      error instanceof LostBox ? examine(run, lease.workspace, signal) : Promise.reject(error),
    )
    .finally(lease.release);
}

export function repair({ store }: Ports, regressions: readonly Regression[]): void {
  store.update(
    addRepairTask,
    regressions.map(({ check }) => check),
    outputsOf(regressions),
  );
}

/** Runs the last hook, and says how the run ends. */
export async function conclude(
  run: RunScope,
  { regressions, inherited }: FinalChecks,
  signal: AbortSignal,
): Promise<RunEnd> {
  const { store } = run.ports;
  for (const { verdict } of inherited)
    warn(store, `\`${verdict.command}\` was red before this work began, and still is.`);
  const { version } = store.project().plan;
  const hook = await runPlanHook(run, 'post_plan', signal);
  if (hook) warn(store, hook.message);
  if (store.project().plan.version !== version) return paused('The plan changed as the run ended');
  return conclusion(
    store.project(),
    regressions.map(({ verdict }) => `\`${verdict.command}\``),
  );
}

/** Runs again if the plan is edited meanwhile. Checks that have passed are not repeated. */
async function examine(run: RunScope, workspace: Workspace, signal: AbortSignal, merges = 0): Promise<FinalChecks> {
  const project = run.ports.store.project();
  if (!project.loop && !project.plan.tasks.some((task) => task.status === 'done')) return NOTHING_FOUND;
  // A paused task that cannot resume now may have left its unfinished change in the files.
  await clearCheckout(run.ports);
  const request = {
    workspace,
    runner: run.checks,
    redSince: run.lastAttemptEnd,
    detects_checks: run.policy.detects_checks,
    extra: failedDelegations(project).flatMap((task) => task.checks),
  };
  const { extra: unmet, ...found } = await reverify(run.ports, request, signal);
  if (run.ports.store.project().plan.version !== project.plan.version) return examine(run, workspace, signal, merges);
  const merged = found.regressions.length === 0 && (await workspace.files.landLatest());
  // The user may have committed again while these checks ran.
  if (merged && (await deliver(run.ports)).obstacle !== null && merges < MOST_MERGES)
    return examine(run, workspace, signal, merges + 1);
  return { ...found, unmet };
}
