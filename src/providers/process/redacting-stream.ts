import { REDACTED, type Redactor } from '../../state/model/config/redact.ts';
import { TOKEN_SHAPES } from '../../state/model/config/secrets.ts';

const TOKEN_STARTS = TOKEN_SHAPES.flatMap(({ starts }) => starts);
const TOKEN = `(?:${TOKEN_STARTS.join('|')})[\\w-]*`;
const PARTIAL_STARTS = new Set(TOKEN_STARTS.flatMap((start) => [...start].map((_, last) => start.slice(0, last + 1))));
/** A control sequence ends in a letter, so `\b` does not match between it and a token that follows. */
const CSI = '\\x1b\\[[\\d;:?]*[A-Za-z]';
const TOKEN_AFTER_CSI = new RegExp(`(?<=${CSI})${TOKEN}`, 'g');
const ANY_TOKEN = new RegExp(TOKEN_STARTS.join('|'));
const OPEN_TOKEN = new RegExp(`(?:\\b|(?<=${CSI}))(?:${TOKEN}|${[...PARTIAL_STARTS].join('|')})$`);
const LONGEST_TOKEN = 256;
const LONGEST_TAIL = 16_384;

/** A partial match this short is probably coincidence, so it is held only briefly. */
const COINCIDENCE_LENGTH = 4;
const SHORT_HOLD_MS = 40;
const LONG_HOLD_MS = 1500;

/**
 * Redacts text that arrives in chunks. A tail that could be the start of a secret is held back for a moment. The tail
 * is remembered even after it is released, so however late the rest arrives, the whole secret never gets through.
 */
export class RedactingStream {
  readonly #redactor: Redactor;
  readonly #emit: (text: string) => void;
  #tail = '';
  /** The part of the tail that has already been emitted. */
  #released = '';
  #timer: NodeJS.Timeout | undefined;

  constructor(redactor: Redactor, emit: (text: string) => void) {
    this.#redactor = redactor;
    this.#emit = emit;
  }

  write(chunk: string): void {
    clearTimeout(this.#timer);
    const text = this.#tail + chunk;
    const cut = safeCut(text, this.#secrets());
    this.#tail = text.slice(cut);
    const settled = this.#redact(text.slice(0, cut));
    const known = commonLength(settled, this.#released);
    this.#released = known === settled.length ? this.#released.slice(known) : '';
    if (this.#tail) {
      const hold = this.#tail.length <= COINCIDENCE_LENGTH ? SHORT_HOLD_MS : LONG_HOLD_MS;
      this.#timer = setTimeout(() => this.release(), hold);
    }
    if (known < settled.length) this.#emit(settled.slice(known));
  }

  /** Emits the held tail, but still matches it against what is written next. */
  release(): void {
    clearTimeout(this.#timer);
    const tail = this.#redact(this.#tail);
    const known = commonLength(tail, this.#released);
    this.#released = tail;
    if (known < tail.length) this.#emit(tail.slice(known));
  }

  /** Emits the held tail and forgets it. */
  flush(): void {
    this.release();
    this.#tail = '';
    this.#released = '';
  }

  #secrets(): readonly string[] {
    return [...this.#redactor.secrets, ...this.#secretsAsTerminalLines()];
  }

  #secretsAsTerminalLines(): string[] {
    return this.#redactor.secrets.filter((each) => each.includes('\n')).map((each) => each.replaceAll('\n', '\r\n'));
  }

  #redact(text: string): string {
    const whole = this.#secretsAsTerminalLines().reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
    const redacted = this.#redactor.text(whole);
    if (!ANY_TOKEN.test(redacted)) return redacted;
    return redacted.replace(TOKEN_AFTER_CSI, (token) => this.#redactor.text(token));
  }
}

/** The last index in `text` that no unfinished secret or token spans. */
function safeCut(text: string, secrets: readonly string[]): number {
  let cut = text.length;
  while (text.length - cut < LONGEST_TAIL) {
    const open = Math.max(openToken(text, cut), ...secrets.map((secret) => openSecret(text, cut, secret)));
    if (open === 0) break;
    cut -= open;
  }
  return cut;
}

/** The length of the unfinished token that ends at `end`, or 0. */
function openToken(text: string, end: number): number {
  if (!/[\w-]/.test(text.charAt(end - 1))) return 0;
  return OPEN_TOKEN.exec(text.slice(Math.max(0, end - LONGEST_TOKEN), end))?.[0].length ?? 0;
}

/** The length of the longest proper prefix of `secret` that ends at `end`. */
function openSecret(text: string, end: number, secret: string): number {
  for (let length = Math.min(secret.length - 1, end); length > 0; length--) {
    if (text[end - length] === secret[0] && secret.startsWith(text.slice(end - length, end))) return length;
  }
  return 0;
}

function commonLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
