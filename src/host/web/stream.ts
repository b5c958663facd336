import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, PaneWatch, View } from '../../machine/protocol.ts';
import { messageOf } from '../../state/model/common/errors.ts';
import { type DashboardEvent, type PaneRequest, PING_MS } from '../../state/model/views/dashboard.ts';
import type { Layout } from '../../state/store/layout.ts';
import { connect } from '../transport/connect.ts';
import type { Credential } from './credentials.ts';
import { Outbox } from './outbox.ts';
import { checkPaneRequest, refusal } from './rights.ts';

const LONGEST_BACKLOG = 10_000;
const RECHECK_MS = 1000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 8000;

/** A page takes the terminal at the size it has, and scales the picture. */
const ONLOOKER = { cols: 100, rows: 30, passive: true };

/** One reader of `/api/events`: a client of whichever process is the project's host just now. */
export class Stream {
  readonly id = randomUUID();
  readonly #outbox = new Outbox<DashboardEvent<View>>(LONGEST_BACKLOG);
  readonly #watches = new Map<string, PaneWatch>();
  readonly #ending = new AbortController();
  #client: Client | null = null;

  constructor(
    layout: Layout,
    readonly credential: Credential,
  ) {
    this.#outbox.put({ type: 'hello', stream: this.id, viewer: { name: credential.name, scope: credential.scope } });
    this.#every(PING_MS, () => this.#outbox.put({ type: 'ping' }, 'ping'));
    this.#every(RECHECK_MS, () => this.#recheck());
    void this.#stayAttached(layout);
  }

  async *events(): AsyncGenerator<DashboardEvent<View>> {
    let sent: View['project'] | null = null;
    for await (const event of this.#outbox) {
      if (event.type === 'view') {
        const { project, ...view } = event.view;
        yield project === sent ? { type: 'activity', view } : event;
        sent = project;
      } else {
        yield event;
      }
    }
  }

  pane(request: PaneRequest): void {
    const client = this.#client;
    if (!client) throw refusal(503, 'The host is starting. Try again in a moment.');
    checkPaneRequest(this.credential, request, client.view());
    const { pane } = request;
    const watch = this.#watches.get(pane);
    if (request.type === 'unwatch') {
      this.#unwatch(pane);
    } else if (request.type === 'input') {
      if (!watch) throw refusal(409, 'Watch a pane before you type into it.');
      watch.write(request.input);
    } else {
      const viewport = { ...ONLOOKER, top: request.top, typing: request.typing };
      watch?.update(viewport);
      this.#watches.set(
        pane,
        watch ?? client.watch(pane, viewport, (frame) => this.#outbox.put({ type: 'frame', frame }, `frame ${pane}`)),
      );
    }
  }

  close(): void {
    this.#ending.abort();
    this.#outbox.close();
    this.#client?.close();
  }

  async #stayAttached(layout: Layout): Promise<void> {
    const { signal } = this.#ending;
    for (let delay = FIRST_RETRY_MS; !signal.aborted; delay = Math.min(delay * 2, LAST_RETRY_MS)) {
      let reason = 'The host has stopped. Starting another…';
      try {
        const { client } = await connect(layout, 'detached', this.credential.name);
        if (signal.aborted) return client.close();
        await this.#relay(client);
        delay = FIRST_RETRY_MS;
      } catch (error) {
        reason = messageOf(error);
      }
      // Drop the old host's queued view, or the next host's view would take its place in the queue, ahead of this
      // event.
      this.#outbox.withdraw('view');
      this.#outbox.put({ type: 'disconnected', reason }, 'disconnected');
      await sleep(delay, undefined, { ref: false });
    }
  }

  /** Resolves when the host is gone. */
  #relay(client: Client): Promise<void> {
    this.#client = client;
    this.#show(client.view());
    return new Promise((resolve) => {
      client.subscribe((event) => {
        if (event.type === 'view') this.#show(event.view);
        else if (event.type === 'journal' || event.type === 'run.ended') this.#outbox.put(event);
        else if (event.type === 'disconnected') {
          this.#client = null;
          this.#watches.clear();
          resolve();
        }
      });
    });
  }

  #show(view: View): void {
    for (const pane of this.#watches.keys()) if (!view.panes.some(({ id }) => id === pane)) this.#unwatch(pane);
    this.#outbox.put({ type: 'view', view }, 'view');
  }

  #unwatch(pane: string): void {
    this.#watches.get(pane)?.close();
    this.#watches.delete(pane);
  }

  #recheck(): void {
    try {
      if (!this.credential.holds()) this.close();
    } catch {
      // Close the stream if the token cannot be read. The reader's next request gets the reason.
      this.close();
    }
  }

  #every(ms: number, act: () => void): void {
    const timer = setInterval(act, ms);
    this.#ending.signal.addEventListener('abort', () => clearInterval(timer));
  }
}
