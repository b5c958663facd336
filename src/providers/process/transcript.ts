import { plainText } from '../../state/model/common/text.ts';

/** The start and the end of a program's output, in bounded memory. */
export class Transcript {
  readonly #headLimit: number;
  readonly #tailLimit: number;
  #head = '';
  #tail = '';
  #dropped = 0;

  /** Most of `limit` goes to the end, since that is where tools report. */
  constructor(limit: number) {
    this.#headLimit = Math.floor(limit / 4);
    this.#tailLimit = limit - this.#headLimit;
  }

  /** Keeps several times the limit, since `text` strips escape sequences before it cuts. */
  add(chunk: string): void {
    const room = Math.max(0, this.#headLimit * 8 - this.#head.length);
    this.#head += chunk.slice(0, room);
    this.#tail += chunk.slice(room);
    if (this.#tail.length < this.#tailLimit * 16) return;
    const excess = this.#tail.length - this.#tailLimit * 8;
    this.#dropped += excess;
    this.#tail = this.#tail.slice(excess);
  }

  /**
   * `redact` gets the text without escape sequences and before the cut, so it finds a secret that colours had split.
   */
  text(redact: (text: string) => string): string {
    const kept = redact(plainText(this.#head + (this.#dropped > 0 ? '\n' : '') + this.#tail));
    const excess = kept.length - this.#headLimit - this.#tailLimit;
    if (excess <= 0) return kept;
    const gap = `[… ${excess + this.#dropped} characters left out …]`;
    return `${kept.slice(0, this.#headLimit)}\n${gap}\n${kept.slice(-this.#tailLimit)}`;
  }
}
