import { assign, setup } from 'xstate';
import type { RunEnd } from '../../state/model/project.ts';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import type { Placement } from '../../state/model/run/schedule.ts';
import { declared, outputOf, whole } from '../effects.ts';
import { type GateResult, PASS } from '../gates/result.ts';
import type { LaneView } from '../protocol.ts';
import { endForError } from '../run/endings.ts';

/** Further tries after a conflict or a red merge, whether or not healing is on. */
const REDOS = 2;

export interface TaskInput {
  placement: Placement;
  /** It is to change the project. Any other task is an sideTask for the supervisor. */
  builds: boolean;
  retries: number;
}

export interface TaskContext extends TaskInput {
  /** What the last stage found. */
  result: GateResult;
  /** What the gates have gathered on this attempt. */
  evidence: Evidence | null;
  outcome: 'done' | 'failed' | 'waiting' | 'stopped';
}

export interface TaskOutput extends Pick<TaskContext, 'placement' | 'outcome'> {
  halt: RunEnd | null;
}

/** `claimed`: an earlier attempt said it was done, and the gates have yet to rule on it. */
export type Prepared = GateResult & { claimed?: boolean };

export interface Tally {
  failures: number;
  clashes: number;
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
    baseline: stage('baseline'),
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
    turn: stage('turn'),
    commit: stage('commit'),
    recordSetback: declared<Tally, TaskContext>('recordSetback'),
    recordQuestion: declared<void, TaskContext>('recordQuestion'),
    recordFailure: declared<void, TaskContext>('recordFailure'),
    wrapUp: declared<void, TaskContext>('wrapUp'),
    leave: declared<void, TaskContext>('leave'),
  },
  actions: {
    show: (_, _stage: LaneView['stage']) => {},
    leaveQueue: () => {},
    accept: assign(({ context }, result: GateResult) => ({ result, evidence: result.evidence ?? context.evidence })),
    forgetEvidence: assign({ evidence: null }),
    halt: assign((_, error: unknown) => ({ result: { kind: 'halt' as const, end: endForError(error) } })),
    conclude: assign((_, outcome: TaskContext['outcome']) => ({ outcome })),
  },
  guards: {
    passes: (_, result: GateResult) => result.kind === 'pass',
    needsRecheck: (_, result: GateResult) => result.kind === 'recheck',
    outdated: (_, result: GateResult) => result.kind === 'outdated',
    claimed: (_, prepared: Prepared) => prepared.kind === 'pass' && prepared.claimed === true,
    objected: ({ context }) => context.result.kind !== 'pass',
    builds: ({ context }) => context.builds,
    ruled: ({ context }, kind: GateResult['kind']) => context.result.kind === kind,
    mayRetry: ({ context }, tally: Tally) => context.result.kind === 'setback' && tally.failures <= context.retries,
    mayRedo: ({ context }, tally: Tally) => context.result.kind === 'mergeConflict' && tally.clashes <= REDOS,
  },
});

const accept = { type: 'accept', params: outputOf<GateResult> } as const;
const halting = {
  target: '#task.stopping',
  actions: { type: 'halt', params: ({ event }: { event: { error: unknown } }) => event.error },
} as const;

type Stage =
  | 'baseline'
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
  | 'turn'
  | 'commit';

/** A state that goes on to `next` if its effect passes, and nowhere near it otherwise. */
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
  guard: { type: 'outdated', params: outputOf<GateResult> },
  target: '#task.active.verify.stack',
} as const;

/** One lane of one task: prepare → work → verify → land, with heal leading back. */
export const taskChart = blueprint.createMachine({
  id: 'task',
  context: ({ input }) => ({ ...input, result: PASS, evidence: null, outcome: 'stopped' }),
  output: ({ context: { placement, outcome, result } }) => ({
    placement: placement,
    outcome,
    halt: result.kind === 'halt' ? result.end : null,
  }),
  initial: 'active',
  states: {
    active: {
      initial: 'prepare',
      on: { stop: 'stopping' },
      states: {
        prepare: {
          entry: { type: 'show', params: 'prepare' },
          invoke: {
            id: 'prepare',
            src: 'prepare',
            input: whole,
            onDone: [
              { guard: { type: 'claimed', params: outputOf<Prepared> }, target: 'verify', actions: accept },
              { guard: { type: 'passes', params: outputOf<GateResult> }, target: 'work', actions: accept },
              { target: 'objection', actions: accept },
            ],
            onError: halting,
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
            baseline: gate('baseline', 'stack'),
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
            recheck: repeatable('recheck', 'turn', 'merge'),
            turn: repeatable('turn', 'commit', 'merge'),
            commit: repeatable('commit', 'landed', 'merge'),
            landed: { always: { target: '#task.active.wrapUp', actions: { type: 'conclude', params: 'done' } } },
          },
        },
        objection: {
          entry: 'leaveQueue',
          always: [
            { guard: { type: 'ruled', params: 'halt' }, target: '#task.stopping' },
            {
              guard: { type: 'ruled', params: 'defer' },
              target: '#task.stopping',
              actions: { type: 'conclude', params: 'waiting' },
            },
            { guard: { type: 'ruled', params: 'ask' }, target: 'ask' },
            { guard: { type: 'ruled', params: 'remark' }, target: 'work' },
            { guard: { type: 'ruled', params: 'lost' }, target: 'prepare' },
            { guard: { type: 'ruled', params: 'exempt' }, target: 'land' },
            { target: 'heal' },
          ],
        },
        heal: {
          invoke: {
            id: 'recordSetback',
            src: 'recordSetback',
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
          invoke: {
            id: 'recordQuestion',
            src: 'recordQuestion',
            input: whole,
            onDone: { target: '#task.stopping', actions: { type: 'conclude', params: 'waiting' } },
            onError: halting,
          },
        },
        fail: {
          invoke: {
            id: 'recordFailure',
            src: 'recordFailure',
            input: whole,
            onDone: { target: 'wrapUp', actions: { type: 'conclude', params: 'failed' } },
            onError: halting,
          },
        },
        wrapUp: { invoke: { id: 'wrapUp', src: 'wrapUp', input: whole, onDone: '#task.stopping', onError: halting } },
      },
    },
    stopping: {
      description: 'Every way out leads through here, and waits until all that the lane started is gone.',
      entry: { type: 'show', params: 'stopping' },
      invoke: { id: 'leave', src: 'leave', input: whole, onDone: 'ended', onError: { ...halting, target: 'ended' } },
    },
    ended: { type: 'final' },
  },
});
