const LONGEST_TICK_MS = 1000;
const SHORTEST_TICK_MS = 25;

/**
 * A time limit that stands still while the machine sleeps. No clock does that on every system, so it counts short ticks
 * and ignores any that come much too late.
 */
export class AwakeTimer {
  readonly #tick_ms: number;
  #spent = 0;
  #running: { since: number; timer: NodeJS.Timeout } | null = null;

  constructor(
    private readonly limit_ms: number,
    private readonly onExpiry: () => void,
  ) {
    this.#tick_ms = Math.min(LONGEST_TICK_MS, Math.max(SHORTEST_TICK_MS, limit_ms / 10));
  }

  /** As of the last tick or `hold`. */
  get spent_ms(): number {
    return Math.round(this.#spent);
  }

  run(): this {
    const wait = Math.min(this.#tick_ms, Math.max(0, this.limit_ms - this.#spent));
    this.#running ??= { since: performance.now(), timer: setTimeout(() => this.#tick(), wait) };
    return this;
  }

  hold(): void {
    if (!this.#running) return;
    clearTimeout(this.#running.timer);
    this.#spent += Math.min(performance.now() - this.#running.since, 2 * this.#tick_ms);
    this.#running = null;
  }

  /** Counts from zero again. */
  reset(): void {
    this.#spent = 0;
    if (this.#running) this.#running.since = performance.now();
  }

  #tick(): void {
    this.hold();
    if (this.#spent >= this.limit_ms) this.onExpiry();
    else this.run();
  }
}
