import { setTimeout as sleep } from 'node:timers/promises';
import type { Post } from './formats.ts';
import { send } from './send.ts';

const RETRY_WAITS_MS = [1000, 5000];
const LONGEST_WAIT_MS = 30_000;
const LONGEST_QUEUE = 50;
/** Just under a second, so that `close` has time to abort and still returns within one. */
const GRACE_MS = 900;

/** Sends notifications to one endpoint in the background, in order and with retries. */
export class WebhookQueue {
  readonly #queue: Post[] = [];
  readonly #hurry = new AbortController();
  readonly #giveUp = new AbortController();
  #working: Promise<void> | null = null;

  constructor(private readonly onFailure: (problem: string) => void) {}

  /** If the queue is full because the endpoint is stuck, the oldest notification is dropped. */
  add(post: Post): void {
    if (this.#queue.push(post) > LONGEST_QUEUE) this.#queue.shift();
    this.#working ??= this.#work();
  }

  /** Stops the waits between retries, and gives the remaining notifications less than a second. */
  async close(): Promise<void> {
    this.#hurry.abort();
    const limit = setTimeout(() => this.#giveUp.abort(), GRACE_MS);
    await this.#working;
    clearTimeout(limit);
  }

  async #work(): Promise<void> {
    for (let post = this.#queue.shift(); post && !this.#giveUp.signal.aborted; post = this.#queue.shift()) {
      const problem = await this.#deliver(post);
      if (problem) this.onFailure(problem);
    }
    this.#working = null;
  }

  async #deliver(post: Post): Promise<string | null> {
    for (let tries = 0; ; tries++) {
      const delivery = await send(post, this.#giveUp.signal);
      if (delivery.delivered) return null;
      const usual = RETRY_WAITS_MS[tries];
      if (!delivery.transient || usual === undefined || this.#hurry.signal.aborted) return delivery.problem;
      const wait = Math.min(delivery.retry_after_ms ?? usual, LONGEST_WAIT_MS);
      await sleep(wait, null, { signal: this.#hurry.signal }).catch(() => null);
    }
  }
}
