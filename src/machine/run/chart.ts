import { type AnyEventObject, assign, enqueueActions, fromCallback, setup } from 'xstate';
import { LONGEST_TIMER_MS } from '../../state/model/common/limits.ts';
import { formatDuration } from '../../state/model/common/text.ts';
import { hasFailed, isOpen } from '../../state/model/plan/task.ts';
import {
  findSavedWork,
  findTask,
  isPlanned,
  openQuestions,
  type Phase,
  type Project,
  type RunEnd,
} from '../../state/model/project.ts';
import { unfinishedIteration } from '../../state/model/run/iterations.ts';
import type { Action } from '../../state/model/run/loop.ts';
import { laneName, sameLane } from '../../state/model/run/saved-work.ts';
import { isOutdated } from '../../state/model/run/schedule.ts';
import { declared, outputOf, whole } from '../effects.ts';
import type { Decision } from '../supervisor/action.ts';
import { type TaskOutput, taskChart } from '../task/chart.ts';
import type { FinalChecks } from './context.ts';
import {
  allTried,
  awaitsProvider,
  awaitsUser,
  endForOutages,
  hasPlan,
  NOTHING_FOUND,
  placementsFor,
  planHasGrown,
  type RunContext,
  type RunInput,
  toRepair,
} from './context.ts';
import {
  atLimit,
  endForError,
  endForFailureStreak,
  endForPlan,
  endForQuestions,
  paused,
  prevailing,
} from './endings.ts';

export type RunEvent =
  | { type: 'project.changed'; project: Project }
  | { type: 'pause' }
  | { type: 'pause.after_tasks' }
  /** The wait for a provider may be over. */
  | { type: 'tick' }
  | { type: 'fault'; end: RunEnd }
  | { type: 'resize'; slots: number }
  | { type: `xstate.done.actor.task-${string}`; output: TaskOutput };

export interface Halting {
  halt?: RunEnd;
}

export interface Chosen extends Halting {
  decision?: Decision;
}

const blueprint = setup({
  types: { input: {} as RunInput, context: {} as RunContext, output: {} as RunEnd, events: {} as RunEvent },
  actors: {
    open: declared<void, RunContext>('open'),
    clarify: declared<Halting, RunContext>('clarify'),
    plan: declared<Halting, RunContext>('plan'),
    critique: declared<void, RunContext>('critique'),
    beginWork: declared<Halting, RunContext>('beginWork'),
    task: taskChart,
    alarm: fromCallback<AnyEventObject>(() => {}),
    choose: declared<Chosen, RunContext>('choose'),
    delegate: declared<void, RunContext>('delegate'),
    askUser: declared<void, RunContext>('askUser'),
    callTool: declared<void, RunContext>('callTool'),
    checkpoint: declared<void, RunContext>('checkpoint'),
    claimComplete: declared<void, RunContext>('claimComplete'),
    finalChecks: declared<FinalChecks, RunContext>('finalChecks'),
    /** True if the supervisor's claim that the goal is met stands. */
    judgeClaim: declared<boolean, RunContext>('judgeClaim'),
    repair: declared<void, RunContext>('repair'),
    conclude: declared<Halting, RunContext>('conclude'),
    nextGoal: declared<Halting, RunContext>('nextGoal'),
    close: declared<RunEnd, RunContext>('close'),
  },
  actions: {
    enterPhase: (_, _phase: Phase) => {},
    /** Sets a task back to pending when its last lane has left it unfinished. */
    release: (_, _left: TaskOutput) => {},
    keepDecision: assign((_, { decision }: Chosen) => ({ decision: decision ?? null })),
    keepFinalChecks: assign((_, final: FinalChecks) => ({ final })),
    endWith: assign((_, end: RunEnd) => ({ end })),
    startClock: enqueueActions(({ context: { policy }, enqueue }) => {
      if (policy.timeout_ms === undefined) return;
      const end = atLimit(`the --timeout of ${formatDuration(policy.timeout_ms)}`);
      enqueue.raise({ type: 'fault', end }, { delay: Math.min(policy.timeout_ms, LONGEST_TIMER_MS) });
    }),
    startNextTask: enqueueActions(({ context, enqueue }) => {
      const placements = placementsFor(context);
      for (const placement of placements) {
        const builds = findTask(context.project, placement.task_id)?.kind === 'build';
        enqueue.spawnChild('task', {
          id: laneName(placement),
          input: { placement, builds, retries: context.policy.retries },
        });
      }
      enqueue.assign({ placements: [...context.placements, ...placements] });
    }),
    stopLanes: enqueueActions(({ context, enqueue }) => {
      for (const placement of context.placements) enqueue.sendTo(laneName(placement), { type: 'stop' });
    }),
    stopOutdatedLanes: enqueueActions(({ context, enqueue }) => {
      for (const placement of context.placements) {
        const task = findTask(context.project, placement.task_id);
        // The lane that landed has no saved work left. It is not stopped, since it still has to wrap up.
        const beaten = task?.status === 'done' && findSavedWork(context.project, placement) !== undefined;
        if (beaten || isOutdated(placement, task)) enqueue.sendTo(laneName(placement), { type: 'stop' });
      }
    }),
    removePlacement: enqueueActions(({ context, enqueue }, { placement, outcome, halt }: TaskOutput) => {
      const placements = context.placements.filter((each) => !sameLane(each, placement));
      const rivals = placements.filter((each) => each.task_id === placement.task_id);
      const task = findTask(context.project, placement.task_id);
      const failed = outcome === 'failed' && task !== undefined && hasFailed(task);
      const streak = outcome === 'done' ? 0 : context.streak + Number(failed);
      // In supervisor mode, failures are counted when the next action is chosen.
      const tooMany = context.project.loop === null && streak >= context.policy.max_failures;
      const cause = halt ?? (tooMany ? endForFailureStreak(streak) : null);
      const end = prevailing(context.end, cause);

      enqueue.stopChild(laneName(placement));
      enqueue.assign({ placements, streak, end });
      if (!task || !isOpen(task)) for (const rival of rivals) enqueue.sendTo(laneName(rival), { type: 'stop' });
    }),
  },
  guards: {
    hasPlan: ({ context }) => hasPlan(context),
    wantsClarifying: ({ context: { policy, project } }) =>
      policy.clarify && !project.skip_clarify && !isPlanned(project),
    notYetAsked: ({ context }) => !context.project.clarified,
    clarified: ({ context }) =>
      hasPlan(context) || !openQuestions(context.project).some(({ topic }) => topic === 'clarify'),
    planOnly: ({ context }) => context.policy.plan_only,
    halts: (_, output: Halting) => output.halt !== undefined,
    canStartTask: ({ context }) => context.end === null && placementsFor(context).length > 0,
    /** A pause lets the running tasks finish. Any other end does not. */
    mustEnd: ({ context: { end, placements } }) => end !== null && (placements.length === 0 || end.kind !== 'paused'),
    waitsTooLong: ({ context }) => endForOutages(context) !== null,
    onlyTaskTried: ({ context, context: { only, project } }) =>
      only !== undefined &&
      allTried(context) &&
      (project.plan.tasks.some(isOpen) || project.loop !== null || !isPlanned(project)),
    goalFollows: ({ context: { project, policy } }, { halt }: Halting) =>
      halt?.kind === 'complete' && Boolean(project.queue?.length) && policy.only === undefined && !policy.plan_only,
    queued: ({ context }) => context.queued,
    supervisorsTurn: ({ context }) => context.project.loop !== null && allTried(context),
    allTried: ({ context }) => allTried(context),
    awaitsUser: ({ context }) => awaitsUser(context),
    awaitsProvider: ({ context }) => awaitsProvider(context),
    userHasActed: ({ context }) => !awaitsUser(context),
    waitIsOver: ({ context }) => !awaitsProvider(context),
    nobodyToAsk: ({ context }) => !context.policy.wait,
    /** The last run ended between the supervisor's claim and the final checks. */
    claimIsPending: ({ context }) => unfinishedIteration(context.project)?.action === 'complete',
    chose: ({ context }, action: Action) => context.decision?.action === action,
    supervised: ({ context }) => context.project.loop !== null,
    claimStands: (_, stands: boolean) => stands,
    planHasGrown: ({ context }) => planHasGrown(context),
    canRepair: ({ context }) => toRepair(context).length > 0,
    vacant: ({ context }) => context.placements.length === 0,
  },
});

const PAUSED = paused('Paused');
const pausing = { target: '#run.stopping', actions: { type: 'endWith', params: PAUSED } } as const;
const failing = {
  target: '#run.stopping',
  actions: { type: 'endWith', params: ({ event }: { event: { error: unknown } }) => endForError(event.error) },
} as const;
const halting = {
  guard: { type: 'halts', params: outputOf<Halting> },
  target: '#run.stopping',
  actions: { type: 'endWith', params: ({ event }: { event: { output: Halting } }) => event.output.halt ?? PAUSED },
} as const;

const following = {
  guard: { type: 'goalFollows', params: outputOf<Halting> },
  target: '#run.active.nextGoal',
  actions: halting.actions,
} as const;

type Routine = 'delegate' | 'askUser' | 'callTool' | 'checkpoint' | 'claimComplete' | 'repair';

/** A state that runs one effect, and then goes on to `next`. */
function routine<const Src extends Routine, const Next extends string>(src: Src, next: Next) {
  return { invoke: { id: src, src, input: whole, onDone: next, onError: failing } } as const;
}

/** How long the questions about a queued goal wait for an answer. A TUI may be attached with nobody in front of it. */
const QUEUED_PATIENCE_MS = 10 * 60_000;

/**
 * One run: clarify → plan → execute → verify. Resuming starts a new run, which finds its place from the saved project.
 */
export const runChart = blueprint.createMachine({
  id: 'run',
  context: ({ input }) => ({
    ...input,
    slots: input.policy.max_parallel,
    in_place: input.policy.in_place,
    routing: input.policy.routing,
    only: input.policy.only,
    placements: [],
    streak: 0,
    queued: false,
    decision: null,
    final: NOTHING_FOUND,
    end: null,
  }),
  output: ({ context }) => context.end ?? PAUSED,
  on: {
    'project.changed': { actions: [assign({ project: ({ event }) => event.project }), 'stopOutdatedLanes'] },
    resize: { actions: assign({ slots: ({ event }) => event.slots }) },
    'xstate.done.actor.*': {
      guard: ({ event }) => event.type.startsWith('xstate.done.actor.task-'),
      actions: [
        { type: 'removePlacement', params: outputOf<TaskOutput> },
        { type: 'release', params: outputOf<TaskOutput> },
      ],
    },
  },
  initial: 'active',
  states: {
    active: {
      initial: 'opening',
      entry: 'startClock',
      on: {
        pause: pausing,
        'pause.after_tasks': pausing,
        fault: { target: 'stopping', actions: { type: 'endWith', params: ({ event }) => event.end } },
      },
      states: {
        opening: {
          invoke: {
            id: 'open',
            src: 'open',
            input: whole,
            onDone: 'resuming',
            onError: failing,
          },
        },
        resuming: {
          always: [
            { guard: 'hasPlan', target: 'planned' },
            { guard: 'wantsClarifying', target: 'clarify' },
            { target: 'plan' },
          ],
        },
        clarify: {
          entry: { type: 'enterPhase', params: 'clarify' },
          initial: 'starting',
          states: {
            starting: { always: [{ guard: 'notYetAsked', target: 'asking' }, { target: 'answering' }] },
            asking: {
              invoke: {
                id: 'clarify',
                src: 'clarify',
                input: whole,
                onDone: [halting, { target: 'answering' }],
                onError: failing,
              },
            },
            answering: {
              after: { [QUEUED_PATIENCE_MS]: { guard: 'queued', target: '#run.active.plan' } },
              always: [
                { guard: 'hasPlan', target: '#run.active.planned' },
                { guard: 'clarified', target: '#run.active.plan' },
              ],
            },
          },
        },
        plan: {
          entry: { type: 'enterPhase', params: 'plan' },
          invoke: {
            id: 'plan',
            src: 'plan',
            input: whole,
            onDone: [following, halting, { target: 'critique' }],
            onError: failing,
          },
        },
        critique: { invoke: { id: 'critique', src: 'critique', input: whole, onDone: 'planned', onError: failing } },
        planned: {
          always: [
            {
              guard: 'planOnly',
              target: '#run.stopping',
              actions: { type: 'endWith', params: ({ context }) => endForPlan(context.project) },
            },
            { target: 'starting' },
          ],
        },
        starting: {
          invoke: {
            id: 'beginWork',
            src: 'beginWork',
            input: whole,
            onDone: [halting, { target: 'execute' }],
            onError: failing,
          },
        },
        execute: {
          entry: { type: 'enterPhase', params: 'execute' },
          invoke: { src: 'alarm' },
          on: { tick: {}, 'pause.after_tasks': { actions: { type: 'endWith', params: PAUSED } } },
          always: [
            { guard: 'mustEnd', target: '#run.stopping' },
            { guard: 'canStartTask', actions: 'startNextTask' },
            {
              guard: 'onlyTaskTried',
              target: '#run.stopping',
              actions: { type: 'endWith', params: ({ context }) => paused(`Task ${context.only} has had its turn`) },
            },
            { guard: 'supervisorsTurn', target: 'supervise' },
            { guard: 'allTried', target: 'verify' },
          ],
          initial: 'working',
          states: {
            working: {
              always: [
                { guard: 'awaitsProvider', target: 'waitingForProvider' },
                { guard: 'awaitsUser', target: 'waitingForUser' },
              ],
            },
            waitingForProvider: {
              always: [
                { guard: 'waitIsOver', target: 'working' },
                {
                  guard: 'waitsTooLong',
                  target: '#run.stopping',
                  actions: { type: 'endWith', params: ({ context }) => endForOutages(context) ?? PAUSED },
                },
              ],
            },
            waitingForUser: {
              always: [
                { guard: 'userHasActed', target: 'working' },
                {
                  guard: 'nobodyToAsk',
                  target: '#run.stopping',
                  actions: { type: 'endWith', params: ({ context }) => endForQuestions(context.project) },
                },
              ],
            },
          },
        },
        supervise: {
          description: 'Supervisor mode has no plan. Whenever no task is left, the supervisor chooses one action.',
          initial: 'starting',
          states: {
            starting: { always: [{ guard: 'claimIsPending', target: '#run.active.verify' }, { target: 'choose' }] },
            choose: {
              invoke: {
                id: 'choose',
                src: 'choose',
                input: whole,
                onDone: [halting, { target: 'chosen', actions: { type: 'keepDecision', params: outputOf<Chosen> } }],
                onError: failing,
              },
            },
            chosen: {
              always: [
                { guard: { type: 'chose', params: 'delegate' }, target: 'delegate' },
                { guard: { type: 'chose', params: 'evaluate' }, target: 'delegate' },
                { guard: { type: 'chose', params: 'delegate_tools' }, target: 'delegate' },
                { guard: { type: 'chose', params: 'ask_user' }, target: 'askUser' },
                { guard: { type: 'chose', params: 'call_tool' }, target: 'callTool' },
                { guard: { type: 'chose', params: 'checkpoint_only' }, target: 'checkpoint' },
                { guard: { type: 'chose', params: 'complete' }, target: 'claimComplete' },
                { target: '#run.active.execute' },
              ],
            },
            delegate: routine('delegate', '#run.active.execute'),
            askUser: routine('askUser', '#run.active.execute'),
            callTool: routine('callTool', '#run.active.execute'),
            checkpoint: routine('checkpoint', '#run.active.execute'),
            claimComplete: routine('claimComplete', '#run.active.verify'),
          },
        },
        verify: {
          entry: { type: 'enterPhase', params: 'verify' },
          initial: 'finalChecks',
          states: {
            finalChecks: {
              invoke: {
                id: 'finalChecks',
                src: 'finalChecks',
                input: whole,
                onDone: { target: 'checked', actions: { type: 'keepFinalChecks', params: outputOf<FinalChecks> } },
                onError: failing,
              },
            },
            checked: {
              always: [
                { guard: 'supervised', target: 'judgeClaim' },
                { guard: 'planHasGrown', target: '#run.active.execute' },
                { guard: 'canRepair', target: 'repair' },
                { target: 'conclude' },
              ],
            },
            judgeClaim: {
              invoke: {
                id: 'judgeClaim',
                src: 'judgeClaim',
                input: whole,
                onDone: [
                  { guard: { type: 'claimStands', params: outputOf<boolean> }, target: 'conclude' },
                  { target: '#run.active.execute' },
                ],
                onError: failing,
              },
            },
            repair: routine('repair', '#run.active.execute'),
            conclude: {
              invoke: { id: 'conclude', src: 'conclude', input: whole, onDone: [following, halting], onError: failing },
            },
          },
        },
        nextGoal: {
          invoke: {
            id: 'nextGoal',
            src: 'nextGoal',
            input: whole,
            onDone: [halting, { target: 'resuming', actions: assign({ end: null, streak: 0, queued: true }) }],
            onError: failing,
          },
        },
      },
    },
    stopping: {
      description: 'Every end leads through here, and waits until the workers are really gone.',
      entry: 'stopLanes',
      initial: 'lanes',
      states: {
        lanes: { always: { guard: 'vacant', target: 'closing' } },
        closing: {
          invoke: {
            id: 'close',
            src: 'close',
            input: whole,
            onDone: { target: '#run.ended', actions: { type: 'endWith', params: outputOf<RunEnd> } },
            onError: { ...failing, target: '#run.ended' },
          },
        },
      },
    },
    ended: { type: 'final' },
  },
});
