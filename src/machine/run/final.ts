import { applyEdit } from '../../state/model/apply-edit.ts';
import { checkName } from '../../state/model/check.ts';
import { type Project, patchTask, withTasks } from '../../state/model/project.ts';
import { marked } from '../../state/model/revise.ts';
import { nextSeats } from '../../state/model/schedule.ts';
import { hasFailed, type Task } from '../../state/model/task.ts';
import { listSome } from '../../state/model/text.ts';
import { warn } from '../effects.ts';
import { conclusion, paused } from '../endings.ts';
import { runPlanHook } from '../hooks.ts';
import type { Store } from '../ports.ts';
import { type Regression, type Reverdict, reverify } from '../reverify.ts';
import { tidy } from '../shelf.ts';
import { concludeIteration, loopOf, patchLoop } from '../supervisor/iterations.ts';
import type { Halting } from './chart.ts';
import type { RunScope } from './scope.ts';
import type { RunContext } from './situation.ts';

const REPAIR_ROUNDS = 2;

interface Found extends Pick<Reverdict, 'regressions' | 'inherited'> {
  /** The checks of the supervisor's failed tasks that still fail. */
  unmet: Regression[];
}

/** The last phase: every proof is put to the final tree. A regression becomes one more task, or the supervisor's job. */
export async function verifyFinalTree(run: RunScope, context: RunContext, signal: AbortSignal): Promise<Halting> {
  const { store } = run.ports;
  await tidy(run.ports);
  const found = await examine(run, context.isolated, signal);
  const grown = nextSeats(store.project(), [], context, context.now()).length > 0;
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
async function examine(run: RunScope, isolated: boolean, signal: AbortSignal): Promise<Found> {
  const project = run.ports.store.project();
  if (!project.loop && !project.plan.tasks.some((task) => task.status === 'done'))
    return { regressions: [], inherited: [], unmet: [] };
  const request = {
    workspace: run.workspace(isolated ? 0 : null),
    runner: run.checks,
    detects_checks: run.policy.detects_checks,
    extra: failedTries(project).flatMap((task) => task.checks),
  };
  const { extra: unmet, ...found } = await reverify(run.ports, request, signal);
  return run.ports.store.project().plan.version === project.plan.version
    ? { ...found, unmet }
    : examine(run, isolated, signal);
}

function failedTries({ loop, plan }: Project): Task[] {
  return plan.tasks.filter((task) => hasFailed(task) && loop?.log.some(({ task_id }) => task_id === task.id));
}

function outputsOf(regressions: readonly Regression[]): string[] {
  return regressions.slice(0, 5).map(({ verdict }) => `$ ${verdict.command}\n${verdict.output}`);
}

/** The supervisor's `complete` is a claim like any other. A check that was never green refutes it only once. */
function sendsSupervisorBack(store: Store, { regressions, inherited, unmet }: Found, grown: boolean): boolean {
  const { excused } = loopOf(store.project());
  const unheard = [...inherited, ...unmet].filter(({ verdict }) => !excused.includes(verdict.command));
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
    dropSuperseded(store, unmet);
    concludeIteration(store, true, 'No check fails on the final tree that did not before.');
  }
  return red.length > 0 || grown;
}

/** A failed try is no failure of the run if later work made its checks pass. One with no checks needs only the later work. */
function dropSuperseded(store: Store, unmet: readonly Regression[]): void {
  const project = store.project();
  const { tasks } = project.plan;
  const lastBuilt = tasks.findLastIndex(({ kind, status }) => kind === 'build' && status === 'done');
  const failing = new Set(unmet.map(({ verdict }) => verdict.command));
  const madeUpFor = (task: Task): boolean =>
    tasks.indexOf(task) < lastBuilt && !task.checks.some((check) => failing.has(checkName(check)));
  const superseded = failedTries(project).filter((task) => task.kind !== 'build' || madeUpFor(task));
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
  const repairFailed = plan.tasks.some((task) => task.repair && hasFailed(task));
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
