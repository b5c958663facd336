/**
 * The order in which changes land. Each is checked on top of those ahead of it, all at the same time, in the hope that they
 * will land too. The queue is only in memory: after a crash, each change is merged onto what has really landed.
 */
import { EventEmitter, once } from 'node:events';
import type { Task } from '../../state/model/plan/task.ts';

export class MergeQueue {
  tickets: readonly Ticket[] = [];
  readonly #events = new EventEmitter().setMaxListeners(0);

  join(task: Task): Ticket {
    const ticket = new Ticket(this, task);
    this.tickets = [...this.tickets, ticket];
    return ticket;
  }

  changed(): void {
    this.tickets = this.tickets.filter(({ fate }) => fate === 'queued');
    this.#events.emit('change');
  }

  async until(holds: () => boolean, signal: AbortSignal): Promise<void> {
    while (!holds()) await once(this.#events, 'change', { signal });
  }
}

/** One change's place in the queue. */
export class Ticket {
  fate: 'queued' | 'landed' | 'dropped' = 'queued';
  /** The tree that landing it would give. Null until it has been merged. */
  #tree: string | null = null;
  #below: { ticket: Ticket; tree: string | null } | null = null;
  #hasPassed = false;

  constructor(
    private readonly queue: MergeQueue,
    readonly task: Task,
  ) {}

  /** The tickets ahead of this one, starting with the next to land. */
  get ahead(): readonly Ticket[] {
    const { tickets } = this.queue;
    return tickets.slice(0, Math.max(0, tickets.indexOf(this)));
  }

  /** It was merged onto a change that had not landed at the time. */
  get isStacked(): boolean {
    return this.#below !== null;
  }

  /** Something that it was merged onto has dropped out, or has changed. */
  get isStale(): boolean {
    return this.watchBelow()();
  }

  /**
   * Returns a function that tells whether the present stack has gone stale, even after this ticket has left or moved.
   */
  watchBelow(): () => boolean {
    if (!this.#below) return () => false;
    const { ticket, tree } = this.#below;
    return () => ticket.fate === 'dropped' || ticket.#tree !== tree || (ticket.fate === 'queued' && ticket.isStale);
  }

  /**
   * Waits until those ahead are merged. `onto` is the last one's tree, if any; call `onMerged` with the merged tree.
   */
  async place(signal: AbortSignal): Promise<{ onto: string | null; onMerged(tree: string): void }> {
    const isMerged = (ticket: Ticket | undefined): boolean => !ticket || (ticket.#tree !== null && !ticket.isStale);
    await this.queue.until(() => isMerged(this.ahead.at(-1)), signal);
    const ticket = this.ahead.at(-1);
    const onto = ticket ? ticket.#tree : null;
    const onMerged = (tree: string): void => {
      this.#hasPassed &&= tree === this.#tree;
      this.#tree = tree;
      this.#below = ticket ? { ticket, tree: onto } : null;
      this.queue.changed();
    };
    return { onto, onMerged };
  }

  /** Records that its checks have passed. */
  pass(): void {
    this.#hasPassed = true;
    this.queue.changed();
  }

  /** Resolves when all those ahead have passed their checks, or it has gone stale. */
  aheadPassed(signal: AbortSignal): Promise<void> {
    return this.queue.until(() => this.isStale || this.ahead.every((ticket) => ticket.#hasPassed), signal);
  }

  /** Resolves when it is the next to land, or has gone stale. */
  turn(signal: AbortSignal): Promise<void> {
    return this.queue.until(() => this.isStale || this.ahead.length === 0, signal);
  }

  /** Runs `act`, and aborts it if this ticket goes stale, in which case the result is null. */
  async unlessStale<T>(signal: AbortSignal, act: (signal: AbortSignal) => Promise<T>): Promise<T | null> {
    const over = new AbortController();
    const abort = (): void => over.abort();
    this.queue.until(() => this.isStale, over.signal).then(abort, abort);
    try {
      const result = await act(AbortSignal.any([signal, over.signal]));
      return this.isStale ? null : result;
    } catch (error) {
      if (over.signal.aborted && !signal.aborted) return null;
      throw error;
    } finally {
      abort();
    }
  }

  /** Leaves the queue and waits for the tickets that were ahead. Returns true if they all land. */
  async dropAndSeeThrough(signal: AbortSignal): Promise<boolean> {
    const { ahead } = this;
    this.leave('dropped');
    const allLanded = (): boolean => ahead.every(({ fate }) => fate === 'landed');
    await this.queue.until(() => allLanded() || ahead.some(({ fate }) => fate === 'dropped'), signal);
    return allLanded();
  }

  leave(fate: 'landed' | 'dropped'): void {
    if (this.fate !== 'queued') return;
    this.fate = fate;
    this.#below = null;
    this.queue.changed();
  }
}
