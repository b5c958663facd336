import { applyEdit } from '../../state/model/apply-edit.ts';
import { patchTask, withTasks } from '../../state/model/project.ts';
import { marked } from '../../state/model/revise.ts';
import { nextSeats } from '../../state/model/schedule.ts';
import { hasFailed } from '../../state/model/task.ts';
import { listSome } from '../../state/model/text.ts';
import { warn } from '../effects.ts';
import { conclusion } from '../endings.ts';
import { runPlanHook } from '../hooks.ts';
import type { Store } from '../ports.ts';
import { type Regression, type Reverdict, reverify } from '../reverify.ts';
import { tidy } from '../shelf.ts';
import { concludeIteration, loopOf, patchLoop } from '../supervisor/iterations.ts';
import type { Halting } from './chart.ts';
import type { RunScope } from './scope.ts';
import type { RunContext } from './situation.ts';

const REPAIR_ROUNDS = 2;

type Found = Pick<Reverdict, 'regressions' | 'inherited'>;

/** The last phase: every proof is put to the final tree. A regression becomes one more task, or the supervisor's job. */
export async function verifyFinalTree(run: RunScope, context: RunContext, signal: AbortSignal): Promise<Halting> {
  const { store } = run.ports;
  await tidy(run.ports);
  const found = await findRegressions(run, context.isolated, signal);
  const grown = nextSeats(store.project(), [], context, context.now()).length > 0;
  if (store.project().loop ? sendsSupervisorBack(store, found, grown) : grown || addsRepair(run, found.regressions))
    return {};

  for (const { verdict } of found.inherited)
    warn(store, `\`${verdict.command}\` was red before this work began, and still is.`);
  const hookFailure = await runPlanHook(run, 'post_plan', signal);
  if (hookFailure) warn(store, hookFailure);
  return {
    halt: conclusion(
      store.project(),
      found.regressions.map(({ verdict }) => `\`${verdict.command}\``),
    ),
  };
}

async function findRegressions(run: RunScope, isolated: boolean, signal: AbortSignal): Promise<Found> {
  const { plan, loop } = run.ports.store.project();
  if (!loop && !plan.tasks.some((task) => task.status === 'done')) return { regressions: [], inherited: [] };
  const request = {
    workspace: run.workspace(isolated ? 0 : null),
    runner: run.checks,
    detects_checks: run.policy.detects_checks,
  };
  return reverify(run.ports, request, signal);
}

function outputsOf(regressions: readonly Regression[]): string[] {
  return regressions.slice(0, 5).map(({ verdict }) => `$ ${verdict.command}\n${verdict.output}`);
}

/** The supervisor's `complete` is a claim like any other. A check that was red from the start refutes it only once. */
function sendsSupervisorBack(store: Store, { regressions, inherited }: Found, grown: boolean): boolean {
  const { excused } = loopOf(store.project());
  const unheard = inherited.filter(({ verdict }) => !excused.includes(verdict.command));
  const red = [...regressions, ...unheard];
  if (red.length > 0) {
    patchLoop(store, { excused: [...excused, ...unheard.map(({ verdict }) => verdict.command)] });
    concludeIteration(store, false, ['Not complete: these checks fail.', ...outputsOf(red)].join('\n\n'));
    warn(
      store,
      `The supervisor's "complete" is refused. Failing: ${listSome(red.map(({ verdict }) => verdict.command))}`,
    );
  } else if (grown) {
    concludeIteration(store, false, 'The developer has added work.');
  } else {
    dropSuperseded(store);
    concludeIteration(store, true, 'No check fails on the final tree that did not before.');
  }
  return red.length > 0 || grown;
}

/** A failed try that later work made up for is no failure of the run. One that nothing followed is. */
function dropSuperseded(store: Store): void {
  const project = store.project();
  const { tasks } = project.plan;
  const lastBuilt = tasks.findLastIndex(({ kind, status }) => kind === 'build' && status === 'done');
  const delegated = new Set(loopOf(project).log.map(({ task_id }) => task_id));
  const superseded = tasks.filter(
    (task, at) => hasFailed(task) && delegated.has(task.id) && (at < lastBuilt || task.kind !== 'build'),
  );
  if (superseded.length === 0) return;
  const note = 'It failed, and the supervisor took another way';
  const next = tasks.map((task) => (superseded.includes(task) ? { ...marked(task, 'skipped'), note } : task));
  store.saveEdit(
    withTasks(project, next),
    'cloop',
    `Set aside the failed tries: ${listSome(superseded.map(({ id }) => id))}`,
  );
}

function addsRepair(run: RunScope, regressions: readonly Regression[]): boolean {
  const { plan, repair_rounds } = run.ports.store.project();
  const repairFailed = plan.tasks.some((task) => task.repair && task.status !== 'done');
  const repairs = regressions.length > 0 && run.policy.heal && !repairFailed && repair_rounds < REPAIR_ROUNDS;
  if (repairs) addRepairTask(run, regressions);
  return repairs;
}

function addRepairTask({ ports: { store } }: RunScope, regressions: readonly Regression[]): void {
  const before = store.project();
  const stale = before.plan.tasks.filter((task) => task.proof === 'stale').map((task) => task.id);
  const task = {
    title:
      stale.length > 0 ? `Repair the regression in task ${listSome(stale)}` : "Repair the project's failing checks",
    description: [
      'These checks fail on the finished project. Later work probably broke them. Make them pass again, without undoing what any task was for.',
      ...outputsOf(regressions),
    ].join('\n\n'),
    checks: regressions.map(({ check }) =>
      check.cwd || check.timeout ? { run: check.run, cwd: check.cwd, timeout: check.timeout } : check.run,
    ),
  };
  const { project, reason } = applyEdit(before, { type: 'task.add', task });
  const marked = patchTask(project, project.counters.task, () => ({ repair: true }));
  store.saveEdit({ ...marked, repair_rounds: project.repair_rounds + 1 }, 'cloop', reason);
}
