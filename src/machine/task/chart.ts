import { assign, setup } from 'xstate';
import type { RunEnd } from '../../state/model/project.ts';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import type { Placement } from '../../state/model/run/schedule.ts';
import { declared, outputOf, whole } from '../effects.ts';
import { type GateResult, PASS } from '../gates/result.ts';
import type { LaneView } from '../protocol.ts';
import { endForError } from '../run/endings.ts';

/** Further attempts after a merge conflict or checks that fail on the merged tree, whether or not healing is on. */
const REDOS = 2;

export interface TaskInput {
  placement: Placement;
  /** False for a side task, which evaluates or writes a tool for the supervisor and leaves the project as it is. */
  builds: boolean;
  retries: number;
}

export interface TaskContext extends TaskInput {
  /** What the last stage found. */
  result: GateResult;
  /** What the gates have gathered on this attempt. */
  evidence: Evidence | null;
  /** The lane's saved work held a claim when it was prepared, so the gates come before any worker. */
  claimed: boolean;
  outcome: 'done' | 'failed' | 'waiting' | 'stopped';
}

export interface TaskOutput extends Pick<TaskContext, 'placement' | 'outcome'> {
  halt: RunEnd | null;
}

/** `claimed`: an earlier attempt said it was done, and has not been through the gates yet. */
export type Prepared = GateResult & { claimed?: boolean };

export interface Tally {
  failures: number;
  conflicts: number;
}

const stage = (name: string) => declared<GateResult, TaskContext>(name);

const blueprint = setup({
  types: {
    input: {} as TaskInput,
    context: {} as TaskContext,
    output: {} as TaskOutput,
    events: {} as { type: 'stop' },
  },
  actors: {
    prepare: declared<Prepared, TaskContext>('prepare'),
    work: stage('work'),
    startBaseline: stage('startBaseline'),
    awaitBaseline: stage('awaitBaseline'),
    stack: stage('stack'),
    taskChecks: stage('taskChecks'),
    projectChecks: stage('projectChecks'),
    secrets: stage('secrets'),
    tamperGuard: stage('tamperGuard'),
    proof: stage('proof'),
    judges: stage('judges'),
    sideTask: stage('sideTask'),
    review: stage('review'),
    merge: stage('merge'),
    recheck: stage('recheck'),
    awaitTurn: stage('awaitTurn'),
    commit: stage('commit'),
    sendBack: declared<Tally, TaskContext>('sendBack'),
    ask: declared<void, TaskContext>('ask'),
    giveUp: declared<void, TaskContext>('giveUp'),
    wrapUp: declared<void, TaskContext>('wrapUp'),
    leave: declared<void, TaskContext>('leave'),
  },
  actions: {
    show: (_, _stage: LaneView['stage']) => {},
    leaveQueue: () => {},
    accept: assign(({ context }, result: GateResult) => ({ result, evidence: result.evidence ?? context.evidence })),
    noteClaim: assign((_, { claimed = false }: Prepared) => ({ claimed })),
    forgetEvidence: assign({ evidence: null }),
    halt: assign((_, error: unknown) => ({ result: { kind: 'halt' as const, end: endForError(error) } })),
    conclude: assign((_, outcome: TaskContext['outcome']) => ({ outcome })),
  },
  guards: {
    passes: (_, result: GateResult) => result.kind === 'pass',
    needsRecheck: (_, result: GateResult) => result.kind === 'recheck',
    gatesAreStale: (_, result: GateResult) => result.kind === 'staleGates',
    /** The user has changed the task, or another lane has finished it. Provided with the effects, since it reads the store. */
    outdated: () => false,
    claimed: ({ context }) => context.claimed,
    objected: ({ context }) => context.result.kind !== 'pass',
    builds: ({ context }) => context.builds,
    resultIs: ({ context }, kind: GateResult['kind']) => context.result.kind === kind,
    mayRetry: ({ context }, tally: Tally) => context.result.kind === 'setback' && tally.failures <= context.retries,
    mayRedo: ({ context }, tally: Tally) => context.result.kind === 'mergeConflict' && tally.conflicts <= REDOS,
  },
});

const accept = { type: 'accept', params: outputOf<GateResult> } as const;
const halting = {
  target: '#task.stopping',
  actions: { type: 'halt', params: ({ event }: { event: { error: unknown } }) => event.error },
} as const;

type Stage =
  | 'startBaseline'
  | 'awaitBaseline'
  | 'stack'
  | 'taskChecks'
  | 'projectChecks'
  | 'secrets'
  | 'tamperGuard'
  | 'proof'
  | 'judges'
  | 'sideTask'
  | 'review'
  | 'merge'
  | 'recheck'
  | 'awaitTurn'
  | 'commit';

/** A state that goes on to `next` if its effect passes, and to `objection` otherwise. */
function gate<const Src extends Stage, const Next extends string>(src: Src, next: Next) {
  const onDone = [
    { guard: { type: 'passes', params: outputOf<GateResult> }, target: next, actions: accept },
    { target: '#task.active.objection', actions: accept },
  ] as const;
  return { invoke: { id: src, src, input: whole, onDone, onError: halting } } as const;
}

/** A gate whose effect may find that the change is no longer what was checked, and go back to `again`. */
function repeatable<const Src extends Stage, const Next extends string, const Again extends string>(
  src: Src,
  next: Next,
  again: Again,
) {
  const { invoke } = gate(src, next);
  const back = { guard: { type: 'needsRecheck', params: outputOf<GateResult> }, target: again, reenter: true } as const;
  return { invoke: { ...invoke, onDone: [back, ...invoke.onDone] } } as const;
}

const merging = repeatable('merge', 'recheck', 'merge').invoke;
const backToGates = {
  guard: { type: 'gatesAreStale', params: outputOf<GateResult> },
  target: '#task.active.verify.stack',
} as const;

/** One lane of one task: prepare → work → verify → land, with heal leading back. */
export const taskChart = blueprint.createMachine({
  id: 'task',
  context: ({ input }) => ({ ...input, result: PASS, evidence: null, claimed: false, outcome: 'stopped' }),
  output: ({ context: { placement, outcome, result } }) => ({
    placement,
    outcome,
    halt: result.kind === 'halt' ? result.end : null,
  }),
  initial: 'active',
  states: {
    active: {
      initial: 'prepare',
      on: { stop: 'stopping' },
      always: { guard: 'outdated', target: 'outdated' },
      states: {
        prepare: {
          entry: { type: 'show', params: 'prepare' },
          initial: 'workspace',
          states: {
            workspace: {
              invoke: {
                id: 'prepare',
                src: 'prepare',
                input: whole,
                onDone: { target: 'opened', actions: [accept, { type: 'noteClaim', params: outputOf<Prepared> }] },
                onError: halting,
              },
            },
            opened: {
              always: [
                { guard: 'objected', target: '#task.active.objection' },
                { guard: 'builds', target: 'baseline' },
                { target: 'ready' },
              ],
            },
            baseline: gate('startBaseline', 'ready'),
            ready: { always: [{ guard: 'claimed', target: '#task.active.verify' }, { target: '#task.active.work' }] },
          },
        },
        work: {
          entry: [{ type: 'show', params: 'work' }, 'forgetEvidence'],
          invoke: {
            id: 'work',
            src: 'work',
            input: whole,
            onDone: { target: 'verify', actions: accept },
            onError: halting,
          },
        },
        verify: {
          entry: { type: 'show', params: 'verify' },
          initial: 'claim',
          states: {
            claim: {
              always: [
                { guard: 'objected', target: '#task.active.objection' },
                { guard: 'builds', target: 'baseline' },
                { target: 'sideTask' },
              ],
            },
            baseline: gate('awaitBaseline', 'stack'),
            stack: gate('stack', 'taskChecks'),
            taskChecks: repeatable('taskChecks', 'projectChecks', 'stack'),
            projectChecks: repeatable('projectChecks', 'secrets', 'stack'),
            secrets: gate('secrets', 'tamperGuard'),
            tamperGuard: gate('tamperGuard', 'proof'),
            proof: gate('proof', 'judges'),
            judges: gate('judges', 'review'),
            review: gate('review', '#task.active.land'),
            sideTask: gate('sideTask', '#task.active.land'),
          },
        },
        land: {
          entry: { type: 'show', params: 'land' },
          initial: 'merge',
          states: {
            merge: { invoke: { ...merging, onDone: [backToGates, ...merging.onDone] } },
            recheck: repeatable('recheck', 'awaitTurn', 'merge'),
            awaitTurn: repeatable('awaitTurn', 'commit', 'merge'),
            commit: repeatable('commit', 'landed', 'merge'),
            landed: { always: { target: '#task.wrapUp', actions: { type: 'conclude', params: 'done' } } },
          },
        },
        objection: {
          description: 'Any result but a pass comes here, and its kind decides what follows.',
          entry: 'leaveQueue',
          always: [
            { guard: { type: 'resultIs', params: 'halt' }, target: '#task.stopping' },
            {
              guard: { type: 'resultIs', params: 'defer' },
              target: '#task.stopping',
              actions: { type: 'conclude', params: 'waiting' },
            },
            { guard: { type: 'resultIs', params: 'ask' }, target: 'ask' },
            { guard: { type: 'resultIs', params: 'remark' }, target: 'work' },
            { guard: { type: 'resultIs', params: 'lost' }, target: 'prepare' },
            { guard: { type: 'resultIs', params: 'exempt' }, target: 'land' },
            { target: 'heal' },
          ],
        },
        heal: {
          description: 'Saves what went wrong for the next prompt. This is where a failed check becomes a retry.',
          invoke: {
            id: 'sendBack',
            src: 'sendBack',
            input: whole,
            onDone: [
              { guard: { type: 'mayRetry', params: outputOf<Tally> }, target: 'work' },
              { guard: { type: 'mayRedo', params: outputOf<Tally> }, target: 'prepare' },
              { target: 'fail' },
            ],
            onError: halting,
          },
        },
        ask: {
          description: 'Opens a question and frees the slot. The run starts the task again once it is answered.',
          invoke: {
            id: 'ask',
            src: 'ask',
            input: whole,
            onDone: { target: '#task.stopping', actions: { type: 'conclude', params: 'waiting' } },
            onError: halting,
          },
        },
        fail: {
          invoke: {
            id: 'giveUp',
            src: 'giveUp',
            input: whole,
            onDone: { target: '#task.wrapUp', actions: { type: 'conclude', params: 'failed' } },
            onError: halting,
          },
        },
      },
    },
    outdated: {
      description: 'Whatever the lane has found decides nothing now, so it starts nothing more.',
      always: 'stopping',
    },
    wrapUp: {
      description: 'The task is done or has failed. Its hook runs, and a lesson may be drawn from it.',
      on: { stop: 'stopping' },
      invoke: { id: 'wrapUp', src: 'wrapUp', input: whole, onDone: 'stopping', onError: halting },
    },
    stopping: {
      description: 'Every way out leads through here, and waits until all that the lane started is gone.',
      entry: { type: 'show', params: 'stopping' },
      invoke: { id: 'leave', src: 'leave', input: whole, onDone: 'ended', onError: { ...halting, target: 'ended' } },
    },
    ended: { type: 'final' },
  },
});
