import type { Outcome } from '../reader.ts';
import type { TurnEvent } from '../types.ts';

/** The OSC sequence with which an agent's UI reports its state. Claude Code first sends `?` and expects it echoed. */
export const STATE_OSC = 7501;

export interface StateReport {
  state: string;
  /** What the agent is doing or asking. Must be sanitised before printing. */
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
 * `starting`: the prompt is not accepted yet. `waiting`: at a dialog, or interrupted. `unreported`: the turn is over,
 * but no event has said how it ended.
 */
export type TurnStatus = 'starting' | 'working' | 'waiting' | 'unreported' | 'ended';

/**
 * The state of an agent that runs in its own UI. Events say how a turn ended. State reports cover dialogs and
 * interruptions, which send no event. Either may arrive first, and some versions send no state reports.
 */
export class Turn {
  started = false;
  outcome: Outcome | null = null;
  private state: string | null = null;
  private gotEvent = false;

  /** If `prompted` is false, the CLI was launched without a prompt and starts out waiting for the user. */
  constructor(private readonly prompted = true) {}

  onEvent(event: TurnEvent): void {
    this.gotEvent = true;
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

  /** The state reports say that the turn is over, but no event has ever arrived, so the outcome is unknown. */
  get unreported(): boolean {
    return !this.gotEvent && this.started && (this.state === 'done' || this.state === 'error');
  }

  get status(): TurnStatus {
    if (this.unreported) return 'unreported';
    // While the agent is still busy, one of the user's own Stop hooks may send it back to work.
    if (this.outcome && (this.outcome.kind !== 'message' || !this.busy)) return 'ended';
    if (this.state === 'blocked') return 'waiting';
    if (!this.started) return this.prompted ? 'starting' : 'waiting';
    return this.state === 'working' || this.state === null ? 'working' : 'waiting';
  }

  private get busy(): boolean {
    return this.state === 'working' || this.state === 'blocked';
  }
}
