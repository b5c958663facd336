/** What waits to be sent to one reader. A slow reader gets fewer pictures, and misses nothing else. */
export class Outbox<T> {
  readonly #waiting = new Map<string | symbol, T>();
  readonly #limit: number;
  #wake: () => void = () => {};
  #closed = false;

  /** A reader that falls behind by more than `limit` items is disconnected. */
  constructor(limit: number) {
    this.#limit = limit;
  }

  /** An item takes the place of one with the same `key` that is still waiting. */
  put(item: T, key: string | symbol = Symbol()): void {
    if (this.#closed) return;
    this.#waiting.set(key, item);
    if (this.#waiting.size > this.#limit) this.close();
    this.#wake();
  }

  withdraw(key: string): void {
    this.#waiting.delete(key);
  }

  close(): void {
    this.#closed = true;
    this.#waiting.clear();
    this.#wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    for (;;) {
      for (const [key, item] of this.#waiting) {
        this.#waiting.delete(key);
        yield item;
      }
      if (this.#closed) return;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }
}
