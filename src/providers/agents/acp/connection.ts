/** Runs an ACP agent's process and connects to it over stdin and stdout. */

import { PassThrough } from 'node:stream';
import { type AnyMessage, type ClientContext, client } from '@agentclientprotocol/sdk';
import type { ProgramRequest, ProgramResult } from '../../../machine/ports.ts';
import { LONGEST_TIMER_MS } from '../../../state/model/common/limits.ts';
import { oneLine, plainText } from '../../../state/model/common/text.ts';
import { eventOn, Lines } from '../clis/json-lines.ts';
import { STACK_FRAME, STRAY_LINES } from '../clis/output.ts';
import { type PermissionRequest, permissionRequest, type Update, updateNotification } from './messages.ts';

/** How long an agent gets to end a cancelled turn, or to exit after its input closes. */
const GRACE_MS = 2000;

/** Starts the agent's program with these pipes. After an abort, rejects once all its processes have exited. */
export type Start = (
  pipes: Required<Pick<ProgramRequest, 'input' | 'onStdout' | 'onStderr' | 'timeout_ms'>>,
  signal: AbortSignal,
) => Promise<ProgramResult>;

export interface Handlers {
  /** Called on any output from the agent. */
  onOutput?(): void;
  /** Called with each line that is not a protocol message. */
  onStray?(line: string): void;
  onUpdate?(sessionId: string, update: Update): void;
  /** Returns the id of the chosen option, or null to cancel the request. */
  onPermission?(request: PermissionRequest): Promise<string | null>;
}

export class Connection {
  readonly agent: ClientContext;
  /** Aborts when the connection closes. Pending requests then reject. */
  readonly closed: AbortSignal;
  readonly #input = new PassThrough();
  readonly #kill = new AbortController();
  readonly #exited: Promise<ProgramResult | null>;
  readonly #disconnect: () => void;
  #stray: string[] = [];

  constructor(
    start: Start,
    private readonly handlers: Handlers,
  ) {
    const incoming = new PassThrough({ objectMode: true });
    const onStdout = this.#byLine((line) => {
      // Agents print banners and warnings among their messages.
      const message = eventOn(line);
      if (isMessage(message)) incoming.write(message);
      else this.#noteStray(line);
    });
    const onStderr = this.#byLine((line) => this.#noteStray(line));
    this.#exited = start({ input: this.#input, onStdout, onStderr, timeout_ms: LONGEST_TIMER_MS }, this.#kill.signal)
      .catch((error: unknown) => {
        if (this.#kill.signal.aborted) return null;
        throw error;
      })
      .finally(() => {
        for (const flush of [onStdout, onStderr]) flush('\n');
        incoming.end();
      });
    // Avoid an unhandled rejection: `end` reports the failure.
    this.#exited.catch(() => {});

    const connection = client({ name: 'cloop' })
      .onRequest('session/request_permission', permissionRequest, async ({ params }) => {
        const optionId = (await handlers.onPermission?.(params)) ?? null;
        return { outcome: optionId === null ? { outcome: 'cancelled' } : { outcome: 'selected', optionId } };
      })
      .connect({
        readable: withoutUpdates(incoming[Symbol.asyncIterator](), handlers),
        writable: new WritableStream<AnyMessage>({
          write: (message) => {
            if (this.#input.writable) this.#input.write(`${JSON.stringify(message)}\n`);
          },
        }),
      });
    this.agent = connection.agent;
    this.closed = connection.signal;
    this.#disconnect = () => connection.close();
  }

  /** The last lines of output that were not protocol messages. */
  get printed(): string {
    return this.#stray.join('\n');
  }

  /** Kills the agent unless it exits within the grace period. */
  endSoon(): void {
    const timer = setTimeout(() => this.kill(), GRACE_MS);
    void Promise.allSettled([this.#exited]).then(() => clearTimeout(timer));
  }

  kill(): void {
    this.#kill.abort();
  }

  /** Resolves when the agent and its children have exited. The result is null if it had to be killed. */
  end(): Promise<ProgramResult | null> {
    this.#disconnect();
    if (this.#input.writable) this.#input.end();
    this.endSoon();
    return this.#exited;
  }

  #byLine(read: (line: string) => void): (text: string) => void {
    const lines = new Lines();
    return (text) => {
      this.handlers.onOutput?.();
      for (const line of lines.push(text)) read(line);
    };
  }

  #noteStray(line: string): void {
    const text = STACK_FRAME.test(line) ? '' : oneLine(plainText(line), 500);
    if (text === '') return;
    this.#stray = [...this.#stray, text].slice(-STRAY_LINES);
    this.handlers.onStray?.(text);
  }
}

/**
 * Passes session updates to `onUpdate` and all other messages to the SDK, which would log an error to the console for
 * each unknown kind of update. Nothing is read ahead, so all messages take effect in the order they were sent.
 */
function withoutUpdates(messages: AsyncIterator<AnyMessage>, { onUpdate }: Handlers): ReadableStream<AnyMessage> {
  const pull = async (controller: ReadableStreamDefaultController<AnyMessage>): Promise<void> => {
    for (let next = await messages.next(); !next.done; next = await messages.next()) {
      const message = next.value;
      if (!('method' in message) || message.method !== 'session/update') return controller.enqueue(message);
      const { data } = updateNotification.safeParse(message.params);
      if (data) onUpdate?.(data.sessionId, data.update);
    }
    controller.close();
  };
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** A shallow check. The SDK validates the rest. */
function isMessage(value: unknown): value is AnyMessage {
  return typeof value === 'object' && value !== null && 'jsonrpc' in value;
}
