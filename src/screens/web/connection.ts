/** The page's connection to the event stream. It reconnects by itself, and holds the latest state of the project. */
import type { View } from '../../machine/protocol.ts';
import type { JournalEntry } from '../../state/model/run/journal.ts';
import { type DashboardEvent, PING_MS, type Viewer } from '../../state/model/views/dashboard.ts';
import { post, readEvents, send } from './http.ts';
import { adoptSession, forgetSession } from './session.ts';
import { Watches } from './terminal/watches.ts';

const KEPT_ENTRIES = 1000;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5000;

export interface ConnectionState {
  view: View | null;
  viewer: Viewer | null;
  journal: JournalEntry[];
  /** Why what is shown may be out of date. Null while it is live. */
  connectionProblem: string | null;
  signedOut: boolean;
}

export class Connection {
  readonly watches = new Watches();
  state: ConnectionState = {
    view: null,
    viewer: null,
    journal: [],
    connectionProblem: 'Connecting…',
    signedOut: false,
  };
  #onChange: () => void = () => {};
  #request = new AbortController();
  #stream = '';
  #retryMs = FIRST_RETRY_MS;
  #timer = 0;

  start(onChange: () => void): void {
    this.#onChange = onChange;
    void this.#stayConnected();
  }

  async signOut(): Promise<void> {
    await post('/auth/logout');
    forgetSession();
    location.reload();
  }

  async #stayConnected(): Promise<void> {
    await adoptSession();
    // Keep retrying even when signed out, since signing in from another tab renews this tab's session too.
    for (;;) {
      this.#request = new AbortController();
      this.#restartTimeout();
      const end = await readEvents(this.#request.signal, (event) => this.#receive(event)).catch(() => 'ended');
      window.clearTimeout(this.#timer);
      this.#request.abort();
      this.watches.attach(null);
      this.#update({ connectionProblem: 'The connection is lost. Reconnecting…', signedOut: end === 'signed out' });
      await new Promise((resolve) => window.setTimeout(resolve, this.#retryMs));
      this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
    }
  }

  /** Reconnects after a long silence. A connection that died while a phone slept reports no error. */
  #restartTimeout(): void {
    window.clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#request.abort(), PING_MS * 2.5);
  }

  /** Ignores unknown event types, which come from a newer server. */
  #receive(event: DashboardEvent<View>): void {
    this.#restartTimeout();
    const { view, journal } = this.state;
    switch (event.type) {
      case 'hello':
        this.#stream = event.stream;
        this.#retryMs = FIRST_RETRY_MS;
        this.#update({ viewer: event.viewer, signedOut: false });
        break;
      case 'view':
        this.#show(event.view);
        break;
      case 'activity':
        if (view) this.#show({ ...event.view, project: view.project });
        break;
      case 'journal':
        this.#update({ journal: [...journal.slice(1 - KEPT_ENTRIES), event.entry] });
        break;
      case 'frame':
        this.watches.deliver(event.frame);
        break;
      case 'disconnected':
        this.watches.attach(null);
        this.#update({ connectionProblem: event.reason });
        break;
    }
  }

  #show(view: View): void {
    if (this.state.connectionProblem !== null) {
      this.watches.attach(this.#stream);
      // If this fails, the stream is failing too, and the next reconnect tries again.
      this.#catchUp().catch(() => {});
    }
    this.#update({ view, connectionProblem: null });
  }

  /** Reloads the journal's tail, and merges in any entries that arrived meanwhile and are not in it. */
  async #catchUp(): Promise<void> {
    const old = new Set(this.state.journal);
    const tail = await send({ type: 'journal.tail', limit: KEPT_ENTRIES });
    const identity = ({ time, type }: JournalEntry): string => time + type;
    const inTail = new Set(tail.map(identity));
    const since = this.state.journal.filter((entry) => !old.has(entry) && !inTail.has(identity(entry)));
    this.#update({ journal: [...tail, ...since] });
  }

  #update(changes: Partial<ConnectionState>): void {
    this.state = { ...this.state, ...changes };
    this.#onChange();
  }
}
