import { LostBox } from '../../state/model/common/errors.ts';
import { listSome } from '../../state/model/common/text.ts';
import { applyEdit } from '../../state/model/plan/apply-edit.ts';
import { checkName } from '../../state/model/plan/check.ts';
import { hasFailed } from '../../state/model/plan/task.ts';
import { patchTask } from '../../state/model/project.ts';
import { nextPlacements } from '../../state/model/run/schedule.ts';
import { warn } from '../effects.ts';
import { outputsOf, type Regression, reverify } from '../gates/reverify.ts';
import { deliver } from '../landing/delivery.ts';
import { clearCheckout, tidy } from '../landing/shelf.ts';
import type { Workspace } from '../ports.ts';
import { type Found, failedDelegations, sendsSupervisorBack } from '../supervisor/completion.ts';
import type { Halting } from './chart.ts';
import type { RunContext } from './context.ts';
import { conclusion, paused } from './endings.ts';
import { runPlanHook } from './hooks.ts';
import type { RunScope } from './scope.ts';

const REPAIR_ROUNDS = 2;
const MOST_MERGES = 2;

/** The last phase: every proof is put to the final tree. A regression becomes one more task, or the supervisor's job. */
export async function verifyFinalTree(run: RunScope, context: RunContext, signal: AbortSignal): Promise<Halting> {
  const { store } = run.ports;
  await run.stopBackground();
  await tidy(run.ports);
  const lease = await run.takeWorkspace();
  const found = await examine(run, lease.workspace, signal)
    .catch((error: unknown) =>
      error instanceof LostBox ? examine(run, lease.workspace, signal) : Promise.reject(error),
    )
    .finally(lease.release);
  const grown = nextPlacements(store.project(), [], context, context.now()).length > 0;
  if (store.project().loop ? sendsSupervisorBack(store, found, grown) : grown || addsRepair(run, found.regressions))
    return {};

  for (const { verdict } of found.inherited)
    warn(store, `\`${verdict.command}\` was red before this work began, and still is.`);
  const { version } = store.project().plan;
  const hook = await runPlanHook(run, 'post_plan', signal);
  if (hook) warn(store, hook.message);
  if (store.project().plan.version !== version) return { halt: paused('The plan changed as the run ended') };
  return {
    halt: conclusion(
      store.project(),
      found.regressions.map(({ verdict }) => `\`${verdict.command}\``),
    ),
  };
}

/** If the plan is edited meanwhile, it looks again. What has passed is not run twice. */
async function examine(run: RunScope, workspace: Workspace, signal: AbortSignal, merges = 0): Promise<Found> {
  const project = run.ports.store.project();
  if (!project.loop && !project.plan.tasks.some((task) => task.status === 'done'))
    return { regressions: [], inherited: [], unmet: [] };
  // A task that was paused, and cannot resume now, has left its half-made change in the files.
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

function addsRepair(run: RunScope, regressions: readonly Regression[]): boolean {
  const { plan, repair_rounds } = run.ports.store.project();
  const repairFailed = plan.tasks.some((task) => task.repair && hasFailed(task));
  const declined = plan.tasks.filter((task) => task.repair && task.status === 'skipped');
  const names = new Set(declined.flatMap((task) => task.checks.map(checkName)));
  const open = regressions.filter(({ check }) => !names.has(checkName(check)));
  const repairs =
    open.length > 0 &&
    run.policy.heal &&
    run.policy.only === undefined &&
    !repairFailed &&
    repair_rounds < REPAIR_ROUNDS;
  if (repairs) addRepairTask(run, open);
  return repairs;
}

function addRepairTask({ ports: { store } }: RunScope, regressions: readonly Regression[]): void {
  const before = store.project();
  const broken = before.plan.tasks.filter((task) => task.proof === 'stale');
  const stale = broken.map((task) => task.id);
  const task = {
    title:
      stale.length > 0 ? `Repair the regression in task ${listSome(stale)}` : "Repair the project's failing checks",
    description: [
      'These checks fail on the finished project. Later work may have broken them. Make them pass, without undoing what any task was for.',
      ...broken.map(({ id, title, description }) => `Task ${id} was: ${title}\n${description}`.trim()),
      ...outputsOf(regressions),
    ].join('\n\n'),
    acceptance: [...new Set(broken.flatMap((task) => task.acceptance))],
    checks: regressions.map(({ check: { paths: _, when: __, ...check } }) =>
      Object.keys(check).length > 1 ? check : check.run,
    ),
  };
  const { project, reason } = applyEdit(before, { type: 'task.add', task });
  const marked = patchTask(project, project.counters.task, () => ({ repair: true }));
  store.saveEdit({ ...marked, repair_rounds: project.repair_rounds + 1 }, 'cloop', reason);
}
