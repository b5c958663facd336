import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  type Command,
  type Event,
  isQuery,
  type PaneFrame,
  type PaneWatch,
  type ResultOf,
  type View,
  type Viewport,
} from '../../../machine/protocol.ts';
import { CloopError, failed } from '../../../state/model/common/errors.ts';
import type { JournalEntry } from '../../../state/model/run/journal.ts';
import { type Session, Unreachable } from './link.ts';

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 15_000;
const CATCH_UP = 300;

/** `lost`: trying again would not help, for the reason given. */
export type Health = { state: 'up' | 'reconnecting' } | { state: 'lost'; reason: string };

interface Watched {
  viewport: Viewport;
  onFrame(frame: PaneFrame): void;
  live: PaneWatch | undefined;
}

/**
 * A client that survives a dropped connection: it reconnects, watches the same panes, and replays missed events.
 * Meanwhile queries wait, commands are refused and keys are dropped, since they might mean something else later.
 */
export class LastingClient implements Client {
  health: Health = { state: 'up' };
  readonly #listeners = new Set<(event: Event) => void>();
  readonly #watches = new Map<string, Watched>();
  readonly #closed = new AbortController();
  #client: Client | null = null;
  #view: View;
  /** The newest journal entry that the listeners have seen. */
  #lastEntry: JournalEntry | undefined;
  #recovery: Promise<void> = Promise.resolve();

  constructor(
    session: Session,
    private readonly redial: () => Promise<Session>,
  ) {
    this.#view = session.client.view();
    this.#adopt(session);
    void this.send({ type: 'journal.tail', limit: 1 }).then(
      ([entry]) => (this.#lastEntry ??= entry),
      () => {},
    );
  }

  view(): View {
    return this.#view;
  }

  async send<C extends Command>(command: C): Promise<ResultOf<C['type']>> {
    for (;;) {
      if (!this.#client && isQuery(command)) await this.#recovery;
      const client = this.#client;
      if (!client) throw failed('There is no connection just now, so nothing was changed.');
      try {
        return await client.send(command);
      } catch (error) {
        if (this.#client === client) throw error;
        if (!isQuery(command))
          throw failed(
            'The connection ended before the answer came. Look whether it took effect before you repeat it.',
          );
      }
    }
  }

  subscribe(listener: (event: Event) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  watch(pane: string, viewport: Viewport, onFrame: (frame: PaneFrame) => void): PaneWatch {
    const watched: Watched = { viewport, onFrame, live: this.#client?.watch(pane, viewport, onFrame) };
    this.#watches.set(pane, watched);
    return {
      update: (next) => {
        watched.viewport = next;
        watched.live?.update(next);
      },
      write: (input) => watched.live?.write(input),
      close: () => {
        if (this.#watches.get(pane) === watched) this.#watches.delete(pane);
        watched.live?.close();
      },
    };
  }

  close(): void {
    this.#closed.abort();
    this.#listeners.clear();
    this.#client?.close();
  }

  #adopt(session: Session): void {
    const { client } = session;
    this.#client = client;
    for (const [pane, each] of this.#watches) each.live = client.watch(pane, each.viewport, each.onFrame);
    client.subscribe((event) => {
      if (event.type !== 'disconnected') return this.#emit(event);
      this.#client = null;
      this.#recovery = this.#recover(session);
    });
  }

  async #recover(ended: Session): Promise<void> {
    if (await ended.hostLeft()) return this.#emit({ type: 'disconnected' });
    this.#report({ state: 'reconnecting' });
    const { signal } = this.#closed;
    for (let wait = FIRST_WAIT_MS; !signal.aborted; wait = Math.min(wait * 2, LONGEST_WAIT_MS)) {
      try {
        const session = await this.redial();
        const recent = await session.client.send({ type: 'journal.tail', limit: CATCH_UP }).catch(() => null);
        if (recent && !signal.aborted) return this.#resume(session, recent);
        session.client.close();
      } catch (error) {
        if (!(error instanceof CloopError)) throw error;
        if (!(error instanceof Unreachable)) return this.#report({ state: 'lost', reason: error.message });
      }
      await sleep(wait, null, { signal }).catch(() => null);
    }
  }

  #resume(session: Session, recent: readonly JournalEntry[]): void {
    const last = JSON.stringify(this.#lastEntry);
    const missed = recent.slice(recent.findLastIndex((entry) => JSON.stringify(entry) === last) + 1);
    const wasRunning = this.#view.run !== null;
    this.#adopt(session);
    this.#view = session.client.view();
    this.#report({ state: 'up' });
    for (const entry of missed) this.#emit({ type: 'journal', entry });
    const { run, project } = this.#view;
    if (wasRunning && !run && project.last_end) this.#emit({ type: 'run.ended', end: project.last_end });
  }

  /** Screens redraw on a view event, so one is sent whenever the health changes. */
  #report(health: Health): void {
    this.health = health;
    this.#emit({ type: 'view', view: this.#view });
  }

  #emit(event: Event): void {
    if (event.type === 'view') this.#view = event.view;
    if (event.type === 'journal') this.#lastEntry = event.entry;
    for (const listener of [...this.#listeners]) listener(event);
  }
}
