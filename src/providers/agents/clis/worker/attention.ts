import type { Wait } from '../../../../machine/ports.ts';
import type { TurnStatus } from './turn.ts';

/** How long a dialog must stay open before the user is alerted. One that a hook approves shows only for an instant. */
const DIALOG_MS = 1000;
/** Dialogs before the first prompt (sign-in, API key) send no event. Assume one if the CLI takes this long to start. */
const START_MS = 5000;
/**
 * The wait after the user releases the keyboard, so that a message they just sent registers before the attempt ends.
 */
const RELEASE_MS = 1000;
/** How long to wait for a turn's event, which can reach the disk slightly after its state report. */
const LATE_EVENT_MS = 1500;

interface Reactions {
  onWaiting(wait: Wait | null): void;
  onFinished(): void;
}

/** Decides, from the turn and the keyboard, when a worker needs the user and when its attempt is over. */
export class Attention {
  private situation = '';
  private wait: Wait | null = null;
  private touched = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly reactions: Reactions) {}

  update(status: TurnStatus, typing: boolean): void {
    this.touched ||= typing;
    const situation = (status === 'ended' || status === 'unreported') && typing ? 'held' : status;
    if (situation === this.situation) return;
    this.situation = situation;
    clearTimeout(this.timer);
    if (situation === 'working' || situation === 'held') this.setWait(situation === 'held' ? 'held' : null);
    else if (situation === 'unreported') this.timer = setTimeout(this.reactions.onFinished, LATE_EVENT_MS);
    else if (situation === 'ended') this.timer = setTimeout(this.reactions.onFinished, this.touched ? RELEASE_MS : 0);
    else this.timer = setTimeout(() => this.setWait('dialog'), situation === 'starting' ? START_MS : DIALOG_MS);
  }

  close(): void {
    clearTimeout(this.timer);
    this.setWait(null);
  }

  private setWait(wait: Wait | null): void {
    if (wait === this.wait) return;
    this.wait = wait;
    this.reactions.onWaiting(wait);
  }
}
