import type { PaneFrame } from '../../../machine/protocol.ts';
import type { PaneRequest } from '../../../state/model/views/dashboard.ts';
import { post } from '../http.ts';

export interface Watcher {
  top: number | null;
  typing: boolean;
  onFrame(frame: PaneFrame): void;
}

interface Queued {
  request: PaneRequest;
  onError?(error: unknown): void;
}

/** The panes on screen. Requests go one at a time, so that keys arrive in the order they were pressed. */
export class Watches {
  readonly #watchers = new Map<string, Watcher>();
  #queue: Queued[] = [];
  #stream: string | null = null;
  #sending = false;

  /** Watches the same panes again on a new stream or host. Pass null while disconnected. */
  attach(stream: string | null): void {
    this.#stream = stream;
    this.#queue = [];
    for (const [pane, watcher] of this.#watchers) this.watch(pane, watcher);
  }

  watch(pane: string, watcher: Watcher): void {
    this.#watchers.set(pane, watcher);
    // Errors are ignored: this fails only if the pane or the stream is gone, which the page shows anyway.
    this.#enqueue({ request: { type: 'watch', pane, top: watcher.top, typing: watcher.typing } });
  }

  unwatch(pane: string): void {
    if (this.#watchers.delete(pane)) this.#enqueue({ request: { type: 'unwatch', pane } });
  }

  type(pane: string, input: string, onError: (error: unknown) => void): void {
    const last = this.#queue.at(-1)?.request;
    if (last?.type === 'input' && last.pane === pane) last.input += input;
    else this.#enqueue({ request: { type: 'input', pane, input }, onError });
  }

  deliver(frame: PaneFrame): void {
    this.#watchers.get(frame.pane)?.onFrame(frame);
  }

  #enqueue(queued: Queued): void {
    if (!this.#stream) return;
    this.#queue.push(queued);
    if (!this.#sending) void this.#drain();
  }

  async #drain(): Promise<void> {
    this.#sending = true;
    for (let next = this.#queue.shift(); next; next = this.#queue.shift()) {
      await post(`/api/streams/${this.#stream}`, next.request).catch((error) => next?.onError?.(error));
    }
    this.#sending = false;
  }
}
