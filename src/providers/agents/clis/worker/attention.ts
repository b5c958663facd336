import type { Wait } from '../../../../machine/ports.ts';
import type { TurnStatus } from './turn.ts';

/** A dialog that a hook approves shows for an instant, and must not call the user. */
const DIALOG_MS = 1000;
/** The dialogs before the first prompt (sign-in, API key) announce nothing; not starting is their only sign. */
const START_MS = 5000;
/** A message that the user sent just before letting go has to be heard of, before the attempt ends under it. */
const LET_GO_MS = 1000;
/** An event can reach the disk a little after the state that follows from it has been reported. */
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
    const situation = (status === 'ended' || status === 'deaf') && typing ? 'held' : status;
    if (situation === this.situation) return;
    this.situation = situation;
    clearTimeout(this.timer);
    if (situation === 'working' || situation === 'held') this.setWait(situation === 'held' ? 'held' : null);
    else if (situation === 'deaf') this.timer = setTimeout(this.reactions.onFinished, LATE_EVENT_MS);
    else if (situation === 'ended') this.timer = setTimeout(this.reactions.onFinished, this.touched ? LET_GO_MS : 0);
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
