import { type AnyEventObject, fromCallback, fromPromise, type PromiseActorLogic } from 'xstate';
import type { Evidence } from '../../state/model/evidence.ts';
import type { Seat } from '../../state/model/schedule.ts';
import { review } from '../gates/approval.ts';
import { projectChecks, taskChecks } from '../gates/checks.ts';
import { errand } from '../gates/errand.ts';
import { judges } from '../gates/judges.ts';
import { proof } from '../gates/proof.ts';
import { secrets } from '../gates/secrets.ts';
import { tamperGuard } from '../gates/tamper-guard.ts';
import type { RunScope } from '../run/scope.ts';
import { Assignment } from './assignment.ts';
import { type TaskContext, taskChart } from './chart.ts';
import { commit, merge, recheck } from './land.ts';
import { leave, recordFailure, recordQuestion, recordSetback, wrapUp } from './outcomes.ts';
import { prepare } from './prepare.ts';
import { REMARK, type Ruling } from './ruling.ts';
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
  const stage = <Output>(act: (job: Assignment, signal: AbortSignal) => Promise<Output>): Effect<Output> =>
    effect((job, _, signal) => act(job, signal));
  const gate = (rule: (job: Assignment, evidence: Evidence, signal: AbortSignal) => Promise<Ruling>): Effect<Ruling> =>
    effect((job, { evidence }, signal) => {
      if (!evidence) throw new Error(`${rule.name} was reached without evidence`);
      return job.hasUnheardRemark ? REMARK : rule(job, evidence, signal);
    });

  const mergeQueue = fromCallback<AnyEventObject, TaskContext>(({ input, sendBack }) => {
    const job = assignmentOf(input);
    let waiting = true;
    let release: (after: Promise<unknown>) => void = () => {};
    const released = new Promise<unknown>((resolve) => {
      release = resolve;
    });
    void run.mergeQueue(() => {
      if (waiting) sendBack({ type: 'turn' });
      return released;
    });
    return () => {
      waiting = false;
      // A commit that was stopped may still be finishing.
      release(job.inFlight.settled());
    };
  });

  return taskChart.provide({
    actors: {
      prepare: stage(prepare),
      work: stage(work),
      taskChecks: stage(async (job, signal) => (job.hasUnheardRemark ? REMARK : taskChecks(job, signal))),
      projectChecks: gate(projectChecks),
      secrets: gate(secrets),
      tamperGuard: gate(tamperGuard),
      proof: gate(proof),
      judges: gate(judges),
      errand: stage(errand),
      review: gate(review),
      mergeQueue,
      merge: gate(merge),
      recheck: gate(recheck),
      commit: gate(commit),
      recordSetback: effect(recordSetback),
      recordQuestion: effect(recordQuestion),
      recordFailure: effect(recordFailure),
      wrapUp: fromPromise(({ input, signal }) =>
        assignmentOf(input).inFlight.track(wrapUp(assignmentOf(input), signal)),
      ),
      leave: fromPromise(({ input }) => leave(assignmentOf(input))),
    },
    actions: { show: ({ context }, stage) => assignmentOf(context).show({ stage, activity: '' }) },
  });
}
