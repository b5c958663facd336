import type { Outcome, TurnEvent } from '../types.ts';

/** The OSC sequence in which an agent's UI reports its state. Claude Code first asks `?`, and wants it back. */
export const STATE_OSC = 7501;

export interface StateReport {
  state: string;
  /** What it is doing or asking. Not yet safe to print. */
  message: string;
}

/** Reads `state=working:app=claude-code:msg=BASE64`. Null for anything else, such as the state of a side task. */
export function readStateReport(payload: string): StateReport | null {
  const field = (name: string): string | undefined => new RegExp(`(?:^|:)${name}=([^:]*)`).exec(payload)?.[1];
  const state = field('state');
  if (state === undefined || field('id') !== undefined) return null;
  return { state, message: Buffer.from(field('msg') ?? '', 'base64').toString() };
}

/**
 * `starting`: it has not taken the prompt yet. `waiting`: it is at a dialog, or was interrupted. `deaf`: its turn is
 * over, and no event has come.
 */
export type TurnStatus = 'starting' | 'working' | 'waiting' | 'deaf' | 'ended';

/**
 * Where an agent in its own UI stands. Its events say how a turn ended; its state reports tell of dialogs and
 * interruptions, which bring no event. Either may run ahead of the other, and some versions report no state at all.
 */
export class Turn {
  started = false;
  outcome: Outcome | null = null;
  private state: string | null = null;
  private heard = false;

  /** Unless it was `prompted` at its launch, it waits for the user from the start. */
  constructor(private readonly prompted = true) {}

  onEvent(event: TurnEvent): void {
    this.heard = true;
    if (event.kind === 'alive') return;
    this.started = true;
    this.outcome = event.kind === 'ended' ? event.outcome : null;
  }

  onState(state: string): void {
    const interrupted = state === 'idle' && this.busy;
    if (interrupted) this.outcome = null;
    this.started ||= state === 'working';
    this.state = state === 'clear' ? null : state;
  }

  /** It finished a turn and no event came, so nothing says how. */
  get deaf(): boolean {
    return !this.heard && this.started && (this.state === 'done' || this.state === 'error');
  }

  get status(): TurnStatus {
    if (this.deaf) return 'deaf';
    // While it is still busy, a Stop hook of the user's own may yet send it back to work.
    if (this.outcome && (this.outcome.kind !== 'message' || !this.busy)) return 'ended';
    if (this.state === 'blocked') return 'waiting';
    if (!this.started) return this.prompted ? 'starting' : 'waiting';
    return this.state === 'working' || this.state === null ? 'working' : 'waiting';
  }

  private get busy(): boolean {
    return this.state === 'working' || this.state === 'blocked';
  }
}
