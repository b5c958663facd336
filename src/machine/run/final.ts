import { applyEdit } from '../../state/model/apply-edit.ts';
import { patchTask } from '../../state/model/project.ts';
import { nextSeats } from '../../state/model/schedule.ts';
import { listSome } from '../../state/model/text.ts';
import { conclusion } from '../endings.ts';
import { type Regression, reverify } from '../reverify.ts';
import { tidy } from '../shelf.ts';
import type { Halting, RunContext } from './chart.ts';
import type { RunScope } from './scope.ts';

const REPAIR_ROUNDS = 2;

/** The last phase: every proof is put to the final tree, and a regression becomes one more task. */
export async function verifyFinalTree(run: RunScope, context: RunContext, signal: AbortSignal): Promise<Halting> {
  const { ports, policy } = run;
  const { store } = ports;
  await tidy(ports);
  const regressions = await findRegressions(run, context.isolated, signal);

  const project = store.project();
  if (nextSeats(project, [], context).length > 0) return {};
  const repairFailed = project.plan.tasks.some((task) => task.repair && task.status !== 'done');
  if (regressions.length > 0 && policy.heal && !repairFailed && project.repair_rounds < REPAIR_ROUNDS) {
    addRepairTask(run, regressions);
    return {};
  }
  return {
    halt: conclusion(
      project,
      regressions.map(({ verdict }) => `\`${verdict.command}\``),
    ),
  };
}

async function findRegressions(run: RunScope, isolated: boolean, signal: AbortSignal): Promise<Regression[]> {
  const { store } = run.ports;
  if (!store.project().plan.tasks.some((task) => task.status === 'done')) return [];
  const request = {
    workspace: run.workspace(isolated ? 0 : null),
    runner: run.checks,
    detects_checks: run.policy.detects_checks,
  };
  const { report, regressions } = await reverify(run.ports, request, signal);
  for (const { command } of report.project.filter((check) => check.already_red)) {
    store.note({
      type: 'notice',
      level: 'warning',
      message: `\`${command}\` was red before this work began, and still is.`,
    });
  }
  return regressions;
}

function addRepairTask({ ports: { store } }: RunScope, regressions: readonly Regression[]): void {
  const before = store.project();
  const stale = before.plan.tasks.filter((task) => task.proof === 'stale').map((task) => task.id);
  const outputs = regressions.slice(0, 5).map(({ verdict }) => `$ ${verdict.command}\n${verdict.output}`);
  const task = {
    title:
      stale.length > 0 ? `Repair the regression in task ${listSome(stale)}` : "Repair the project's failing checks",
    description: [
      'These checks fail on the finished project. Later work probably broke them. Make them pass again, without undoing what any task was for.',
      ...outputs,
    ].join('\n\n'),
    checks: regressions.map(({ check }) =>
      check.cwd || check.timeout ? { run: check.run, cwd: check.cwd, timeout: check.timeout } : check.run,
    ),
  };
  const { project, reason } = applyEdit(before, { type: 'task.add', task });
  const marked = patchTask(project, project.counters.task, () => ({ repair: true }));
  store.saveEdit({ ...marked, repair_rounds: project.repair_rounds + 1 }, 'cloop', reason);
}
