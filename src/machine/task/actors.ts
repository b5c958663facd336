import { fromPromise, type PromiseActorLogic } from 'xstate';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import type { Seat } from '../../state/model/run/schedule.ts';
import { review } from '../gates/approval.ts';
import { projectChecks, taskChecks } from '../gates/checks.ts';
import { judges } from '../gates/judging/gate.ts';
import { proof } from '../gates/proving/gate.ts';
import { PASS, REMARK, type Ruling } from '../gates/result.ts';
import { secrets } from '../gates/secrets.ts';
import { errand } from '../gates/side-task.ts';
import { tamperGuard } from '../gates/tamper/gate.ts';
import { awaitTurn, commit, merge, recheck } from '../landing/land.ts';
import { onTheStack, stack } from '../landing/stack.ts';
import type { RunScope } from '../run/scope.ts';
import { finishBaseline } from './baseline.ts';
import { type TaskContext, taskChart } from './chart.ts';
import { afterLoss, leave, recordFailure, recordQuestion, recordSetback, wrapUp } from './outcomes.ts';
import { prepare } from './prepare.ts';
import { Assignment } from './task-run.ts';
import { work } from './work.ts';

type Effect<Output> = PromiseActorLogic<Output, TaskContext>;

/** The task chart with its real effects, for the lanes of one run. */
export function taskLogic(run: RunScope): typeof taskChart {
  const assignments = new WeakMap<Seat, Assignment>();
  const assignmentOf = ({ seat }: TaskContext): Assignment => {
    const job = assignments.get(seat) ?? new Assignment(run, seat);
    assignments.set(seat, job);
    return job;
  };

  /** An outdated lane starts nothing more. It only waits for the `stop` that is on its way. */
  function effect<Output>(
    act: (job: Assignment, context: TaskContext, signal: AbortSignal) => Output | Promise<Output>,
  ): Effect<Output> {
    return fromPromise<Output, TaskContext>(({ input, signal }) => {
      const job = assignmentOf(input);
      return job.isCurrent ? job.inFlight.track((async () => act(job, input, signal))()) : new Promise(() => {});
    });
  }
  const stage = (act: (job: Assignment, signal: AbortSignal) => Promise<Ruling>): Effect<Ruling> =>
    effect((job, _, signal) => act(job, signal).catch((error: unknown) => afterLoss(job, error)));
  const gate = (rule: (job: Assignment, evidence: Evidence, signal: AbortSignal) => Promise<Ruling>): Effect<Ruling> =>
    effect((job, { evidence }, signal) => {
      if (!evidence) throw new Error(`${rule.name} was reached without evidence`);
      return job.hasUnheardRemark
        ? REMARK
        : rule(job, evidence, signal).catch((error: unknown) => afterLoss(job, error));
    });

  return taskChart.provide({
    actors: {
      prepare: stage(prepare),
      work: stage(work),
      baseline: stage(async (job, signal): Promise<Ruling> => {
        const end = await finishBaseline(job, signal);
        return end ? { kind: 'halt', end } : PASS;
      }),
      stack: stage(async (job, signal) => (job.hasUnheardRemark ? REMARK : stack(job, signal))),
      taskChecks: stage((job, signal) => onTheStack(job, signal, (each) => taskChecks(job, each))),
      projectChecks: gate((job, evidence, signal) =>
        onTheStack(job, signal, (each) => projectChecks(job, evidence, each)),
      ),
      secrets: gate(secrets),
      tamperGuard: gate(tamperGuard),
      proof: gate(proof),
      judges: gate(judges),
      errand: stage(errand),
      review: gate(review),
      merge: gate(merge),
      recheck: gate(recheck),
      turn: stage(awaitTurn),
      commit: gate(commit),
      recordSetback: effect(recordSetback),
      recordQuestion: effect(recordQuestion),
      recordFailure: effect(recordFailure),
      wrapUp: fromPromise(({ input, signal }) =>
        assignmentOf(input).inFlight.track(wrapUp(assignmentOf(input), signal)),
      ),
      leave: fromPromise(({ input }) => leave(assignmentOf(input))),
    },
    actions: {
      leaveQueue: ({ context }) => assignmentOf(context).ticket?.leave('dropped'),
      show: ({ context }, stage) => assignmentOf(context).show({ stage, activity: '' }),
    },
  });
}
