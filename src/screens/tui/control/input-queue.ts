import type { Input } from '../adapter/input.ts';

/** The limit on holding input, so that a slow command cannot freeze the keyboard. */
const MAX_HOLD_MS = 1500;
/** Keys closer together than this belong to one burst of typing. */
const BURST_MS = 800;

/** Queues and drops input so that a key acts only on the screen that the user meant it for. */
export class InputQueue {
  private queue: Input[] = [];
  private holds = 0;
  private closed = false;
  private lastText = 0;
  private dropping = false;

  constructor(private readonly deliver: (input: Input) => void) {}

  push(input: Input): void {
    this.queue.push(input);
    this.drain();
  }

  /** Holds input until `work` has settled and the code awaiting it has run. */
  holdDuring<T>(work: Promise<T>): Promise<T> {
    let held = true;
    const release = (): void => {
      clearTimeout(limit);
      if (held) this.holds--;
      held = false;
      this.drain();
    };
    const limit = setTimeout(release, MAX_HOLD_MS).unref();
    this.holds++;
    return work.finally(() => setImmediate(release));
  }

  /**
   * Drops the rest of the line being typed. Call when the input's target closes, or the letters would act as hotkeys.
   */
  dropRestOfLine(): void {
    this.dropping = true;
  }

  close(): void {
    this.closed = true;
  }

  private drain(): void {
    while (this.holds === 0 && !this.closed) {
      const input = this.queue.shift();
      if (!input) return;
      if (!this.shouldDrop(input)) this.deliver(input);
    }
  }

  private shouldDrop(input: Input): boolean {
    if (input.type !== 'key') return false;
    const inLine = input.text !== '' || input.name === 'backspace';
    this.dropping &&= Date.now() - this.lastText < BURST_MS && (inLine || input.name === 'enter');
    this.lastText = inLine ? Date.now() : 0;
    return this.dropping;
  }
}
