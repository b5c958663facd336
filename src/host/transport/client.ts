import type { Duplex } from 'node:stream';
import {
  type Client,
  type Command,
  type Event,
  type PaneFrame,
  type PaneWatch,
  PROTOCOL_VERSION,
  type ResultOf,
  type View,
  type Viewport,
} from '../../machine/protocol.ts';
import { CloopError, failed } from '../../state/model/common/errors.ts';
import { encodeFrame, receive } from './channel.ts';
import { applyPatch, type ClientMessage, type HostMessage, hostMessageSchema, paneFrameSchema } from './messages.ts';
import { WORKER_VARIABLE } from './worker-guard.ts';

/** The host left without carrying out the request, so it is safe to try another host. */
export class HostLeft extends CloopError {
  constructor() {
    super('failed', 'The host has exited. Try again.');
  }
}

interface Waiter<T> {
  resolve(value: T): void;
  reject(error: Error): void;
}

/**
 * Speaks the protocol over any stream: a socket, ssh, or a pipe to a host in this process. Resolves with the first view.
 * `pid` is the process that stands for this client on the host's machine.
 */
export function openClient(stream: Duplex, user?: string, pid = process.pid): Promise<Client> {
  return new Promise((resolve, reject) => new StreamClient(stream, { resolve, reject }, pid, user));
}

class StreamClient implements Client {
  readonly #stream: Duplex;
  readonly #opening: Waiter<Client>;
  readonly #requests = new Map<number, Waiter<unknown>>();
  readonly #listeners = new Set<(event: Event) => void>();
  readonly #watches = new Map<string, (frame: PaneFrame) => void>();
  #view: View | null = null;
  #lastId = 0;
  #gone: Error | null = null;

  constructor(stream: Duplex, opening: Waiter<Client>, pid: number, user?: string) {
    this.#stream = stream;
    this.#opening = opening;
    receive(stream, {
      control: { schema: hostMessageSchema, receive: (message) => this.#receive(message) },
      pane: { schema: paneFrameSchema, receive: (frame) => this.#watches.get(frame.pane)?.(frame) },
      closed: (problem) => this.#disconnect(this.#lossOfHost(problem)),
    });
    this.#post({
      type: 'hello',
      version: PROTOCOL_VERSION,
      pid,
      inside: process.env[WORKER_VARIABLE] ?? null,
      user,
    });
  }

  view(): View {
    if (!this.#view) throw new Error('The client has no view yet');
    return this.#view;
  }

  send<C extends Command>(command: C): Promise<ResultOf<C['type']>> {
    if (this.#gone) return Promise.reject(this.#gone);
    const id = ++this.#lastId;
    this.#post({ type: 'request', id, command });
    return new Promise((resolve, reject) => this.#requests.set(id, { resolve, reject }));
  }

  subscribe(listener: (event: Event) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  watch(pane: string, viewport: Viewport, onFrame: (frame: PaneFrame) => void): PaneWatch {
    this.#watches.set(pane, onFrame);
    this.#post({ type: 'watch', pane, viewport });
    return {
      update: (next) => this.#post({ type: 'watch', pane, viewport: next }),
      write: (input) => this.#write(encodeFrame('pane', { pane, input })),
      close: () => {
        if (this.#watches.get(pane) !== onFrame) return;
        this.#watches.delete(pane);
        this.#post({ type: 'unwatch', pane });
      },
    };
  }

  close(): void {
    this.#listeners.clear();
    this.#stream.end(() => this.#stream.destroy());
  }

  #receive(message: HostMessage): void {
    switch (message.type) {
      case 'patch':
        this.#view = applyPatch(this.#view, message.patch);
        this.#opening.resolve(this);
        this.#emit({ type: 'view', view: this.#view });
        break;
      case 'result':
        this.#take(message.id)?.resolve(message.value);
        break;
      case 'refusal':
        this.#take(message.id)?.reject(new CloopError(message.error.kind, message.error.message));
        break;
      case 'goodbye':
        this.#disconnect(message.error ? new CloopError(message.error.kind, message.error.message) : new HostLeft());
        break;
      default:
        this.#emit(message);
    }
  }

  #lossOfHost(problem: string | null): Error {
    if (problem)
      return failed(`The host sent something that this cloop cannot read (${problem}). Use the same version for both.`);
    return this.#view
      ? failed('The host died before it answered. See what was saved with: cloop status')
      : new HostLeft();
  }

  #disconnect(error: Error): void {
    if (this.#gone) return;
    this.#gone = error;
    for (const waiter of [this.#opening, ...this.#requests.values()]) waiter.reject(error);
    this.#requests.clear();
    this.#stream.destroy();
    this.#emit({ type: 'disconnected' });
  }

  #take(id: number): Waiter<unknown> | undefined {
    const waiter = this.#requests.get(id);
    this.#requests.delete(id);
    return waiter;
  }

  #emit(event: Event): void {
    for (const listener of [...this.#listeners]) listener(event);
  }

  #post(message: ClientMessage): void {
    this.#write(encodeFrame('control', message));
  }

  #write(frame: Buffer): void {
    if (this.#stream.writable) this.#stream.write(frame);
  }
}
