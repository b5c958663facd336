import type { PaneFrame } from '../../state/model/views/pane.ts';

const FRAME_MS = 33;
/** In characters per millisecond. Faster output is unreadable anyway, so it gets fewer frames. */
const FLOOD_RATE = 200;
const FLOOD_FRAME_MS = 200;
/** Long enough for the rest of a burst to arrive. */
const GATHER_MS = 2;
/** A program that never ends its synchronized update must not freeze the picture. */
const SYNCHRONIZED_TIMEOUT_MS = 500;

export interface Picture {
  frame(): PaneFrame;
  /** How many characters of output the pane has received. */
  received(): number;
  /** True while the program is in a synchronized update, which should not be shown half done. */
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

  /** Call when the picture may have changed. An `urgent` change skips the frame-rate limit. */
  changed(urgent: boolean): void {
    this.#overdue ||= urgent;
    if (this.#overdue && !this.#picture.unfinished()) this.#paint();
    else this.#timer ??= setTimeout(() => this.#due(), this.#wait());
  }

  /** Call when the watcher scrolls or resizes, so that it does not wait for a flood's slower frame rate. */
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
    // Align all flooded panes to one clock, so that a client can draw them together.
    if (this.#flooded) return FLOOD_FRAME_MS - (now % FLOOD_FRAME_MS) + GATHER_MS;
    return Math.max(GATHER_MS, this.#paintedAt + FRAME_MS - now);
  }

  #due(): void {
    this.#overdue = true;
    if (this.#picture.unfinished()) this.#timer = setTimeout(() => this.#paint(), SYNCHRONIZED_TIMEOUT_MS);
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
