import {
  type AnyEventObject,
  type CallbackActorLogic,
  createActor,
  fromCallback,
  fromPromise,
  type PromiseActorLogic,
  toPromise,
} from 'xstate';
import type { Phase, RunEnd } from '../../state/model/project.ts';
import { msLeft } from '../../state/model/run/outage.ts';
import { skipClarifying } from '../../state/model/transitions/questions.ts';
import { enterPhase } from '../../state/model/transitions/run.ts';
import { askForSupervisor, recordChoice } from '../../state/model/transitions/supervisor.ts';
import { releaseTask } from '../../state/model/transitions/task.ts';
import type { Ports, Store, Workspace } from '../ports.ts';
import type { RunView } from '../protocol.ts';
import { critiqueNewPlan } from '../steering/critics.ts';
import type { Decision } from '../supervisor/action.ts';
import { clarify } from '../supervisor/clarify.ts';
import { choose, delegate, judgeCompletion, updateCheckpoint, useTool } from '../supervisor/decide.ts';
import { plan } from '../supervisor/plan.ts';
import { taskLogic } from '../task/actors.ts';
import type { TaskOutput } from '../task/chart.ts';
import { type Halting, runChart } from './chart.ts';
import { close, startNextGoal } from './close.ts';
import type { RunContext, RunInput } from './context.ts';
import { planHasGrown, toRepair } from './context.ts';
import { endForError, paused } from './endings.ts';
import { conclude, repair, runFinalChecks } from './final.ts';
import { runPlanHook } from './hooks.ts';
import { open } from './open.ts';
import { LONGEST_NAP_MS } from './outages.ts';
import type { Policy } from './policy.ts';
import { RunScope } from './scope.ts';
import { prepareWorkspaces } from './workspaces.ts';

export interface Run {
  readonly policy: Policy;
  /** Never rejects: an error is an end like any other. */
  readonly ended: Promise<RunEnd>;
  view(): RunView;
  /** Where a task is being worked on just now. */
  workspaceOf(task_id: number, lane?: number): Workspace | null;
  pause(when: 'now' | 'after_tasks'): void;
  resize(slots: number): void;
  /** Only for a lane whose view has `can_take_over`. */
  takeOver(pane: string): void;
  /** Stops the task's workers so that they restart with the user's remark. False if none is running. */
  interrupt(task_id: number): boolean;
}

/** Starts the run chart with its real effects. `onChange` is called whenever `view()` may have changed. */
export function startRun(ports: Ports, policy: Policy, onChange: () => void): Run {
  const { store } = ports;
  const scope: RunScope = new RunScope(ports, policy, onChange, (end) => actor.send({ type: 'fault', end }));
  const effect = <Output>(
    act: (context: RunContext, signal: AbortSignal) => Output | Promise<Output>,
  ): PromiseActorLogic<Output, RunContext> =>
    fromPromise<Output, RunContext>(({ input, signal }) => scope.inFlight.track((async () => act(input, signal))()));
  const action = (act: (decision: Decision, signal: AbortSignal) => unknown): PromiseActorLogic<void, RunContext> =>
    effect(async ({ decision }, signal) => {
      if (!decision) throw new Error('An action was reached without a decision');
      await act(decision, signal);
    });

  let entered: Phase | null = null;
  const enter = (phase: Phase): void => {
    if (phase !== entered) store.update(enterPhase, phase);
    entered = phase;
  };
  /** A throw in an action would stop the chart at once, and leave its workers running. */
  const safely = (act: () => void): void => {
    try {
      act();
    } catch (error) {
      actor.send({ type: 'fault', end: endForError(error) });
    }
  };
  const logic = runChart.provide({
    actors: {
      open: effect(() => open(scope)),
      clarify: effect((_, signal) => clarify(scope, signal)),
      plan: effect((_, signal) => plan(scope, signal)),
      critique: effect(async (_, signal) => (scope.spendingLimit() ? undefined : critiqueNewPlan(scope, signal))),
      beginWork: effect(async (_, signal): Promise<Halting> => {
        store.update(skipClarifying);
        const failure = await runPlanHook(scope, 'pre_plan', signal);
        if (failure) return { halt: { kind: 'failed', message: failure.message } };
        return { halt: (await prepareWorkspaces(scope, signal)) ?? undefined };
      }),
      task: taskLogic(scope),
      alarm: alarmFor(ports),
      choose: effect((_, signal) => choose(scope, signal)),
      delegate: action((decision) => delegate(ports, decision)),
      askUser: action((decision) => store.update(askForSupervisor, decision)),
      callTool: action((decision, signal) => useTool(ports, decision, signal)),
      checkpoint: action((decision) => updateCheckpoint(ports, decision)),
      claimComplete: action((decision) => store.update(recordChoice, decision)),
      finalChecks: effect((_, signal) => runFinalChecks(scope, signal)),
      judgeClaim: effect((context) => judgeCompletion(ports, context.final, planHasGrown(context))),
      repair: effect((context) => repair(ports, toRepair(context))),
      conclude: effect(async ({ final }, signal): Promise<Halting> => ({ halt: await conclude(scope, final, signal) })),
      nextGoal: effect(({ end }) => startNextGoal(scope, end ?? paused('Paused'))),
      close: fromPromise(({ input }) => close(scope, input.end ?? paused('Paused'))),
    },
    actions: {
      enterPhase: (_, phase) => safely(() => enter(phase)),
      release: ({ context }, left) => safely(() => release(store, context, left)),
    },
  });

  const input: RunInput = {
    policy,
    project: store.project(),
    now: () => ports.now().getTime(),
    spending: scope.spending,
    reportsAtEnd: (worker) => reportsAtEnd(ports, worker),
  };
  const actor = createActor(logic, { input });
  const unsubscribe = store.subscribe((project) => actor.send({ type: 'project.changed', project }));
  actor.subscribe({ next: onChange, error: onChange });
  const ended = toPromise(actor).catch(endForError).finally(unsubscribe);
  actor.start();

  return {
    policy,
    ended,
    view() {
      const snapshot = actor.getSnapshot();
      const state = !snapshot.matches('active') ? 'stopping' : snapshot.context.end ? 'draining' : 'running';
      return { started_at: scope.startedAt.toISOString(), state, lanes: scope.lanes() };
    },
    workspaceOf(task_id, lane) {
      const placement = actor
        .getSnapshot()
        .context.placements.find((each) => each.task_id === task_id && each.lane === (lane ?? each.lane));
      return (placement && scope.leases.get(placement)?.workspace) ?? null;
    },
    pause: (when) => actor.send({ type: when === 'now' ? 'pause' : 'pause.after_tasks' }),
    takeOver: (pane) => scope.takeovers.get(pane)?.(),
    interrupt(task_id) {
      const stops = [...scope.interruptions].flatMap(([placement, stop]) =>
        placement.task_id === task_id ? stop : [],
      );
      for (const stop of stops) stop();
      return stops.length > 0;
    },
    resize: (slots) => actor.send({ type: 'resize', slots }),
  };
}

/** False for a worker that is not set up. That error is reported when its task starts. */
function reportsAtEnd({ workers }: Ports, name: string): boolean {
  try {
    return !workers.get(name).reportsAsItGoes;
  } catch {
    return false;
  }
}

/** Ticks when a provider's wait is over, and keeps no timer while there is none. */
function alarmFor({ store, now }: Ports): CallbackActorLogic<AnyEventObject> {
  return fromCallback(({ sendBack }) => {
    let timer: NodeJS.Timeout | undefined;
    let { outages } = store.project();
    const ring = (): void => {
      clearTimeout(timer);
      ({ outages } = store.project());
      const waits = Object.values(outages).map((outage) => msLeft(outage, now().getTime()));
      if (waits.some(Boolean)) timer = setTimeout(ring, Math.min(LONGEST_NAP_MS, ...waits.filter(Boolean)));
      sendBack({ type: 'tick' });
    };
    const unsubscribe = store.subscribe((project) => project.outages !== outages && ring());
    // A wait may have run out since the chart last looked.
    ring();
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  });
}

function release(store: Store, { placements, end }: RunContext, { placement: { task_id }, outcome }: TaskOutput): void {
  if (placements.some((placement) => placement.task_id === task_id)) return;
  // Keep only the first sentence. The rest is advice, which is shown once for the whole run.
  const note = end && outcome === 'stopped' ? (/^.*?\.(?=\s|$)/s.exec(end.message)?.[0] ?? end.message) : null;
  store.update(releaseTask, task_id, note);
}
