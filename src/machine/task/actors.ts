import { fromPromise, type PromiseActorLogic } from 'xstate';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import type { Placement } from '../../state/model/run/schedule.ts';
import { isCurrent } from '../../state/model/run/schedule.ts';
import { review } from '../gates/approval.ts';
import { projectChecks, taskChecks } from '../gates/checks.ts';
import { judges } from '../gates/judging/gate.ts';
import { proof } from '../gates/proving/gate.ts';
import { type GateResult, REMARK } from '../gates/result.ts';
import { secrets } from '../gates/secrets.ts';
import { sideTask } from '../gates/side-task.ts';
import { tamperGuard } from '../gates/tamper/gate.ts';
import { awaitTurn, commit, merge, recheck } from '../landing/land.ts';
import { onTheStack, stack } from '../landing/stack.ts';
import type { RunScope } from '../run/scope.ts';
import { awaitBaseline, startBaseline } from './baseline.ts';
import { type TaskContext, taskChart } from './chart.ts';
import { afterLoss, askAboutTask, giveUp, leave, sendBack, wrapUp } from './outcomes.ts';
import { prepare } from './prepare.ts';
import { TaskRun } from './task-run.ts';
import { work } from './work.ts';

type Effect<Output> = PromiseActorLogic<Output, TaskContext>;

/** The task chart with its real effects, for the lanes of one run. */
export function taskLogic(run: RunScope): typeof taskChart {
  const taskRuns = new WeakMap<Placement, TaskRun>();
  const taskRunOf = ({ placement }: TaskContext): TaskRun => {
    const taskRun = taskRuns.get(placement) ?? new TaskRun(run, placement);
    taskRuns.set(placement, taskRun);
    return taskRun;
  };

  /** The lane tracks each effect, so that `stopping` can wait for it even after the chart has moved on. */
  function effect<Output>(
    act: (taskRun: TaskRun, context: TaskContext, signal: AbortSignal) => Output | Promise<Output>,
  ): Effect<Output> {
    return fromPromise<Output, TaskContext>(({ input, signal }) => {
      const taskRun = taskRunOf(input);
      return taskRun.inFlight.track((async () => act(taskRun, input, signal))());
    });
  }
  const stage = (act: (taskRun: TaskRun, signal: AbortSignal) => Promise<GateResult>): Effect<GateResult> =>
    effect((taskRun, _, signal) => act(taskRun, signal).catch((error: unknown) => afterLoss(taskRun, error)));
  const gate = (
    rule: (taskRun: TaskRun, evidence: Evidence, signal: AbortSignal) => Promise<GateResult>,
  ): Effect<GateResult> =>
    effect((taskRun, { evidence }, signal) => {
      if (!evidence) throw new Error(`${rule.name} was reached without evidence`);
      return taskRun.hasUnheardRemark
        ? REMARK
        : rule(taskRun, evidence, signal).catch((error: unknown) => afterLoss(taskRun, error));
    });

  return taskChart.provide({
    actors: {
      prepare: stage(prepare),
      work: stage(work),
      startBaseline: stage(startBaseline),
      awaitBaseline: stage(awaitBaseline),
      stack: stage(async (taskRun, signal) => (taskRun.hasUnheardRemark ? REMARK : stack(taskRun, signal))),
      taskChecks: stage((taskRun, signal) => onTheStack(taskRun, signal, (each) => taskChecks(taskRun, each))),
      projectChecks: gate((taskRun, evidence, signal) =>
        onTheStack(taskRun, signal, (each) => projectChecks(taskRun, evidence, each)),
      ),
      secrets: gate(secrets),
      tamperGuard: gate(tamperGuard),
      proof: gate(proof),
      judges: gate(judges),
      sideTask: stage(sideTask),
      review: gate(review),
      merge: gate(merge),
      recheck: gate(recheck),
      awaitTurn: stage(awaitTurn),
      commit: gate(commit),
      sendBack: effect(sendBack),
      ask: effect(askAboutTask),
      giveUp: effect(giveUp),
      wrapUp: effect((taskRun, _, signal) => wrapUp(taskRun, signal)),
      leave: fromPromise(({ input }) => leave(taskRunOf(input))),
    },
    guards: { outdated: ({ context }) => !isCurrent(run.ports.store.project(), context.placement) },
    actions: {
      leaveQueue: ({ context }) => taskRunOf(context).ticket?.leave('dropped'),
      show: ({ context }, stage) => taskRunOf(context).show({ stage, activity: '' }),
    },
  });
}
