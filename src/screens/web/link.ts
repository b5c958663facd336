/** The page's end of the event stream. It reconnects by itself, and holds all that is known of the project. */
import type { View } from '../../machine/protocol.ts';
import { PING_MS, type StreamEvent, type Viewer } from '../../state/model/dashboard.ts';
import type { JournalEntry } from '../../state/model/journal.ts';
import { isSignedOut, post, send } from './http.ts';
import { Watches } from './terminal/watches.ts';

const KEPT_ENTRIES = 1000;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5000;
/** An event of any other name is never delivered, so a newer server's are passed over. */
const HEARD = ['hello', 'view', 'activity', 'journal', 'frame', 'disconnected', 'ping'] as const;

export interface Known {
  view: View | null;
  viewer: Viewer | null;
  journal: JournalEntry[];
  /** Why what is shown may be out of date. Null while it is live. */
  trouble: string | null;
  signedOut: boolean;
}

export class Link {
  readonly watches = new Watches();
  known: Known = { view: null, viewer: null, journal: [], trouble: 'Connecting…', signedOut: false };
  #onChange: () => void = () => {};
  #source: EventSource | null = null;
  #stream = '';
  #retryMs = FIRST_RETRY_MS;
  #timer = 0;

  start(onChange: () => void): void {
    this.#onChange = onChange;
    this.#open();
  }

  async signOut(): Promise<void> {
    await post('/auth/logout');
    location.reload();
  }

  #open(): void {
    const source = new EventSource('/api/events');
    this.#source = source;
    for (const name of HEARD) source.addEventListener(name, ({ data }) => this.#receive(JSON.parse(data)));
    source.onerror = () => void this.#reconnect();
    this.#expectNews();
  }

  /** A connection that died while a phone slept reports no error. It only falls silent. */
  #expectNews(): void {
    window.clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => void this.#reconnect(), PING_MS * 2.5);
  }

  async #reconnect(): Promise<void> {
    window.clearTimeout(this.#timer);
    this.#source?.close();
    this.watches.attach(null);
    this.#learn({ trouble: 'The connection is lost. Reconnecting…' });
    this.#learn({ signedOut: await isSignedOut() });
    // Even when signed out, since signing in from another tab renews this one's cookie too.
    this.#timer = window.setTimeout(() => this.#open(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
  }

  #receive(event: StreamEvent<View>): void {
    this.#expectNews();
    const { view, journal } = this.known;
    switch (event.type) {
      case 'hello':
        this.#stream = event.stream;
        this.#retryMs = FIRST_RETRY_MS;
        this.#learn({ viewer: event.viewer, signedOut: false });
        break;
      case 'view':
        this.#show(event.view);
        break;
      case 'activity':
        if (view) this.#show({ ...event.view, project: view.project });
        break;
      case 'journal':
        this.#learn({ journal: [...journal.slice(1 - KEPT_ENTRIES), event.entry] });
        break;
      case 'frame':
        this.watches.deliver(event.frame);
        break;
      case 'disconnected':
        this.watches.attach(null);
        this.#learn({ trouble: event.reason });
        break;
    }
  }

  #show(view: View): void {
    if (this.known.trouble !== null) {
      this.watches.attach(this.#stream);
      // If this fails, the stream is failing too, and its next start asks again.
      this.#catchUp().catch(() => {});
    }
    this.#learn({ view, trouble: null });
  }

  /** Entries that arrive while the tail is on its way may or may not be in it. */
  async #catchUp(): Promise<void> {
    const old = new Set(this.known.journal);
    const tail = await send({ type: 'journal.tail', limit: KEPT_ENTRIES });
    const identity = ({ time, type }: JournalEntry): string => time + type;
    const inTail = new Set(tail.map(identity));
    const since = this.known.journal.filter((entry) => !old.has(entry) && !inTail.has(identity(entry)));
    this.#learn({ journal: [...tail, ...since] });
  }

  #learn(news: Partial<Known>): void {
    this.known = { ...this.known, ...news };
    this.#onChange();
  }
}
