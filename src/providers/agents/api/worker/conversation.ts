import { oneLine, plural, trimMiddle } from '../../../../state/model/common/text.ts';
import type { Redactor } from '../../../../state/model/config/redact.ts';
import type { Exchange, Tokens } from '../wires/types.ts';
import { recapPrompt } from './prompts.ts';

/** Deliberately low, so that the tokens in code and other dense text are not underestimated. */
export const CHARS_PER_TOKEN = 3;
/** The share of the free context that a recap may fill. The rest is room to work in before the next one. */
const RECAP_SHARE = 0.4;
/** The minimum working space in tokens, even if the prompt fills the budget. Otherwise every turn would restart. */
const LEAST_ROOM = 2000;

/**
 * The messages sent to the model, redacted and kept within a token budget. Append-only, because providers cache the
 * prefix and sign reasoning over everything before it. When full, it restarts from the prompt and a recap.
 */
export class Conversation {
  readonly system: string;
  prompt: string;
  exchanges: Exchange[] = [];
  readonly #task: string;
  readonly #redactor: Redactor;
  readonly #all: Exchange[] = [];
  /** `#fixed` is the tokens in the system and task prompts. `#room` is how many more may follow them. */
  readonly #fixed: number;
  #room: number;
  #size: number;

  /** `budget` is in tokens. */
  constructor(system: string, prompt: string, budget: number, redactor: Redactor) {
    this.#redactor = redactor;
    this.system = redactor.text(system);
    this.#task = this.prompt = redactor.text(prompt);
    this.#size = this.#fixed = tokensIn(this.system + this.prompt);
    this.#room = Math.max(LEAST_ROOM, budget - this.#fixed);
  }

  get full(): boolean {
    return this.exchanges.length > 0 && this.#size > this.#fixed + this.#room;
  }

  /** `tokens` is what the provider counted for this reply, if anything. */
  add(raw: Exchange, tokens: Tokens | null): void {
    const calls = raw.calls.map((call) => ({
      ...call,
      result: { ...call.result, text: this.#redactor.text(call.result.text) },
    }));
    const replyTokens = tokensIn(raw.text + calls.map(({ args }) => args).join(''));
    const resultTokens = tokensIn(raw.note + calls.map(({ result }) => result.text).join(''));
    // A server that truncates counts only what it kept, so never let its count lower the estimate.
    this.#size = Math.max(this.#size + replyTokens, tokens ? tokens.input + tokens.output : 0) + resultTokens;
    for (const list of [this.exchanges, this.#all]) list.push({ ...raw, calls });
  }

  /** Shrinks the budget after the provider reports an overflow. Returns false if there is nothing left to drop. */
  lowerBudget(): boolean {
    if (this.exchanges.length > 0) {
      this.#room = Math.min(this.#room, this.#size - this.#fixed) * 0.7;
      return true;
    }
    // The recap itself may be too long.
    if (this.#all.length === 0 || this.#room <= LEAST_ROOM) return false;
    this.#room /= 2;
    this.restart();
    return true;
  }

  restart(): void {
    const steps = recap(this.#all, Math.floor(this.#room * RECAP_SHARE * CHARS_PER_TOKEN));
    const note = this.#all.at(-1)?.note ?? '';
    this.prompt = this.#redactor.text(recapPrompt(this.#task, steps, note));
    this.exchanges = [];
    this.#size = tokensIn(this.system + this.prompt);
  }
}

function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARS_PER_TOKEN);
}

/** Summarises past turns in `room` characters: the latest in full, then as many earlier ones as fit in brief. */
function recap(exchanges: readonly Exchange[], room: number): string {
  const detail = Math.floor(room * 0.7);
  const parts: string[] = [];
  let used = 0;
  let brief = false;
  for (const exchange of exchanges.toReversed()) {
    const whole = parts.length === 0 ? trimMiddle(inFull(exchange), detail) : inFull(exchange);
    brief ||= parts.length > 0 && used + whole.length > detail;
    const text = brief ? inBrief(exchange) : whole;
    used += text.length;
    if (used > room && parts.length > 0) break;
    parts.unshift(text);
  }
  const lost = exchanges.length - parts.length;
  return [...(lost > 0 ? [`[${plural(lost, 'earlier turn')} left out]`] : []), ...parts].join('\n\n');
}

function inFull({ text, calls }: Exchange): string {
  const steps = calls.map(({ name, args, result }) => `> ${name} ${oneLine(args, 500)}\n${result.text}`);
  return [text.trim(), ...steps].filter(Boolean).join('\n');
}

function inBrief({ text, calls }: Exchange): string {
  const steps = calls.map(
    ({ name, args, result }) => `> ${name} ${oneLine(args, 120)}${result.failed ? ' (failed)' : ''}`,
  );
  return [oneLine(text, 400), ...steps].filter(Boolean).join('\n');
}
