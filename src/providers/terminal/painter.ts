import type { PaneFrame } from '../../state/model/views/pane.ts';

const FRAME_MS = 33;
/** Nobody can read output that comes faster than this many characters a millisecond, so it gets fewer frames. */
const FLOOD_RATE = 200;
const FLOOD_FRAME_MS = 200;
/** Long enough for the rest of a burst to arrive. */
const GATHER_MS = 2;
/** A program that never ends its synchronized update must not freeze the picture. */
const SYNCHRONIZED_PATIENCE_MS = 500;

export interface Picture {
  frame(): PaneFrame;
  /** How many characters it has been given so far. */
  received(): number;
  /** The program has asked that it not be shown until its update is complete. */
  unfinished(): boolean;
}

/** Decides when one watcher gets a frame. It runs no timer while nothing changes. */
export class Painter {
  readonly #picture: Picture;
  readonly #onFrame: (frame: PaneFrame) => void;
  #timer: NodeJS.Timeout | undefined;
  #paintedAt = Number.NEGATIVE_INFINITY;
  #painted = '';
  #overdue = false;
  #received = 0;
  #flooded = false;

  constructor(picture: Picture, onFrame: (frame: PaneFrame) => void) {
    this.#picture = picture;
    this.#onFrame = onFrame;
  }

  /** The picture may have changed. An `urgent` change does not wait for its turn. */
  changed(urgent: boolean): void {
    this.#overdue ||= urgent;
    if (this.#overdue && !this.#picture.unfinished()) this.#paint();
    else this.#timer ??= setTimeout(() => this.#due(), this.#wait());
  }

  /** The watcher has scrolled or resized, and should not have to wait for the beat of a flood. */
  moved(): void {
    if (this.#flooded) this.stop();
    this.#flooded = false;
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #wait(): number {
    const now = performance.now();
    // Flooded panes keep one beat, so that a client draws them all at once.
    if (this.#flooded) return FLOOD_FRAME_MS - (now % FLOOD_FRAME_MS) + GATHER_MS;
    return Math.max(GATHER_MS, this.#paintedAt + FRAME_MS - now);
  }

  #due(): void {
    this.#overdue = true;
    if (this.#picture.unfinished()) this.#timer = setTimeout(() => this.#paint(), SYNCHRONIZED_PATIENCE_MS);
    else this.#paint();
  }

  #paint(): void {
    this.stop();
    this.#overdue = false;
    const [now, received] = [performance.now(), this.#picture.received()];
    this.#flooded = received - this.#received > FLOOD_RATE * Math.max(FRAME_MS, now - this.#paintedAt);
    this.#paintedAt = now;
    this.#received = received;
    const frame = this.#picture.frame();
    const painted = JSON.stringify(frame);
    if (painted === this.#painted) return;
    this.#painted = painted;
    this.#onFrame(frame);
  }
}
