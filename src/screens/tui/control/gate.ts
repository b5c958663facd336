import type { Input } from '../adapter/input.ts';

/** A slow command must not take the keyboard with it. */
const LONGEST_HOLD_MS = 1500;
/** Keys closer together than this belong to one burst of typing. */
const BURST_MS = 800;

/** Makes sure that a key acts on the screen that the user meant it for. */
export class InputGate {
  private queue: Input[] = [];
  private holds = 0;
  private closed = false;
  private lastText = 0;
  private swallowing = false;

  constructor(private readonly deliver: (input: Input) => void) {}

  push(input: Input): void {
    this.queue.push(input);
    this.drain();
  }

  /** Holds input back until the work is done and whoever waited for it has gone on. */
  during<T>(work: Promise<T>): Promise<T> {
    let held = true;
    const release = (): void => {
      clearTimeout(limit);
      if (held) this.holds--;
      held = false;
      this.drain();
    };
    const limit = setTimeout(release, LONGEST_HOLD_MS).unref();
    this.holds++;
    return work.finally(() => setImmediate(release));
  }

  /** What had the keyboard is gone. The rest of a line being typed is dropped, or it would fire as hotkeys. */
  swallowBurst(): void {
    this.swallowing = true;
  }

  close(): void {
    this.closed = true;
  }

  private drain(): void {
    while (this.holds === 0 && !this.closed) {
      const input = this.queue.shift();
      if (!input) return;
      if (!this.swallows(input)) this.deliver(input);
    }
  }

  private swallows(input: Input): boolean {
    if (input.type !== 'key') return false;
    const inLine = input.text !== '' || input.name === 'backspace';
    this.swallowing &&= Date.now() - this.lastText < BURST_MS && (inLine || input.name === 'enter');
    this.lastText = inLine ? Date.now() : 0;
    return this.swallowing;
  }
}
