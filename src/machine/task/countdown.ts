import { LONGEST_TIMER_MS } from '../../state/model/limits.ts';

/** A time limit that stands still while the worker waits for the user. */
export class Countdown {
  readonly #expiry = new AbortController();
  #spent = 0;
  #running: { since: number; timer: NodeJS.Timeout } | null = null;

  constructor(private readonly limit_ms: number) {}

  /** Aborts when the time is up. */
  get signal(): AbortSignal {
    return this.#expiry.signal;
  }

  /** As of the last `hold`. */
  get spent_ms(): number {
    return Math.round(this.#spent);
  }

  run(): void {
    const left = Math.min(Math.max(0, this.limit_ms - this.#spent), LONGEST_TIMER_MS);
    this.#running ??= { since: performance.now(), timer: setTimeout(() => this.#expiry.abort(), left) };
  }

  hold(): void {
    if (!this.#running) return;
    clearTimeout(this.#running.timer);
    this.#spent += performance.now() - this.#running.since;
    this.#running = null;
  }
}
