import type { Duplex } from 'node:stream';
import {
  commandSchema,
  isQuery,
  type PaneFrame,
  type PaneWatch,
  PROTOCOL_VERSION,
  type View,
  type Viewport,
} from '../../machine/protocol.ts';
import { CloopError, failed, invalid } from '../../state/model/common/errors.ts';
import { describeIssues } from '../../state/model/common/values.ts';
import { dispatch } from '../commands/index.ts';
import type { AttachedClient, Host } from '../host.ts';
import { encodeFrame, receive } from './channel.ts';
import {
  type ClientMessage,
  clientMessageSchema,
  type HostMessage,
  paneInputSchema,
  patchBetween,
} from './messages.ts';
import { refusalToWorkers } from './worker-guard.ts';

/** A client this far behind is stopped or stuck, and is dropped so that the host's memory stays bounded. */
const LARGEST_BACKLOG = 256 * 1024 * 1024;

/** The host's side of one client. */
export class Connection implements AttachedClient {
  readonly #host: Host;
  readonly #stream: Duplex;
  readonly #watches = new Map<string, PaneWatch>();
  /** While the client is behind, only the newest frame of each pane is kept for it. */
  readonly #heldFrames = new Map<string, PaneFrame>();
  /** Aborts when the client has gone, and with it any slow work that only this client was waiting for. */
  readonly #gone = new AbortController();
  #shown: View | null = null;
  #user: string | undefined;
  #isWorker: Promise<boolean> = Promise.resolve(true);

  constructor(host: Host, stream: Duplex) {
    this.#host = host;
    this.#stream = stream;
    stream.on('drain', () => this.#flushFrames());
    receive(stream, {
      control: { schema: clientMessageSchema, receive: (message) => this.#receive(message) },
      pane: { schema: paneInputSchema, receive: ({ pane, input }) => void this.#type(pane, input) },
      closed: () => {
        this.#gone.abort();
        for (const pane of this.#watches.keys()) this.#unwatch(pane);
        host.removeClient(this);
      },
    });
  }

  show(view: View): void {
    if (!this.#shown || this.#shown === view) return;
    this.#write({ type: 'patch', patch: patchBetween(this.#shown, view) });
    this.#shown = view;
    for (const pane of this.#watches.keys()) if (!view.panes.some(({ id }) => id === pane)) this.#unwatch(pane);
  }

  /** Sends the latest view first, so that the client never hears of something that its view does not show. */
  tell(message: HostMessage): void {
    if (!this.#shown) return;
    this.show(this.#host.view());
    this.#write(message);
  }

  dismiss(error?: CloopError): void {
    if (this.#shown) this.show(this.#host.view());
    this.#write({ type: 'goodbye', error: error && { kind: error.kind, message: error.message } });
    this.#stream.end();
  }

  #receive(message: ClientMessage): void {
    if (this.#host.closing) return;
    if (message.type === 'hello') this.#greet(message);
    else if (!this.#shown) this.dismiss(invalid('A connection has to begin with hello.'));
    else if (message.type === 'request') this.#host.busyWith(this.#serve(message.id, message.command));
    else if (message.type === 'watch') this.#watch(message.pane, message.viewport);
    else this.#unwatch(message.pane);
  }

  #greet({ version, pid, inside, user }: Extract<ClientMessage, { type: 'hello' }>): void {
    if (version !== PROTOCOL_VERSION) {
      const versions = `The running host (pid ${process.pid}) speaks protocol ${PROTOCOL_VERSION}, and this cloop speaks ${version}`;
      this.dismiss(failed(`${versions}. Pause the run with the version that started it, then try again.`));
      return;
    }
    this.#user = user;
    this.#isWorker = this.#host.isWorker(pid, inside);
    this.#shown = this.#host.view();
    this.#write({ type: 'patch', patch: patchBetween(null, this.#shown) });
  }

  async #serve(id: number, raw: unknown): Promise<void> {
    try {
      const parsed = commandSchema.safeParse(raw);
      if (!parsed.success) throw invalid(`${describeIssues(parsed.error)}.`);
      if (!isQuery(parsed.data) && (await this.#isWorker)) throw refusalToWorkers();
      this.tell({
        type: 'result',
        id,
        value: await dispatch(this.#host, parsed.data, { user: this.#user, gone: this.#gone.signal }),
      });
    } catch (error) {
      const { kind, message } =
        error instanceof CloopError
          ? error
          : failed(`cloop hit a bug. ${error instanceof Error ? error.stack : error}`);
      this.tell({ type: 'refusal', id, error: { kind, message: this.#host.redactor.text(message) } });
    }
  }

  #watch(pane: string, viewport: Viewport): void {
    const existing = this.#watches.get(pane);
    existing?.update(viewport);
    const watch = existing ?? this.#host.watch(pane, viewport, (frame) => this.#sendFrame(frame));
    if (watch) this.#watches.set(pane, watch);
  }

  #unwatch(pane: string): void {
    const watch = this.#watches.get(pane);
    this.#watches.delete(pane);
    this.#heldFrames.delete(pane);
    watch?.close();
  }

  async #type(pane: string, input: string): Promise<void> {
    const watch = this.#watches.get(pane);
    if (!(await this.#isWorker)) watch?.write(input);
  }

  #sendFrame(frame: PaneFrame): void {
    this.#heldFrames.set(frame.pane, frame);
    if (!this.#stream.writableNeedDrain) this.#flushFrames();
  }

  #flushFrames(): void {
    if (this.#stream.writable)
      for (const frame of this.#heldFrames.values()) this.#stream.write(encodeFrame('pane', frame));
    this.#heldFrames.clear();
  }

  #write(message: HostMessage): void {
    if (this.#stream.writableLength > LARGEST_BACKLOG) this.#stream.destroy();
    else if (this.#stream.writable) this.#stream.write(encodeFrame('control', message));
  }
}
