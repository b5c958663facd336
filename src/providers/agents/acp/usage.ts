import type { Spend } from '../../../machine/ports.ts';
import { spendOf, type Tokens } from '../clis/spend.ts';
import type { Reply } from './messages.ts';

const NO_TOKENS: Tokens = { input: 0, cached: 0, written: 0, output: 0 };

/** What one turn used. Tokens come only with its end. A cost may come at any time, as the whole session's total. */
export class TurnUsage {
  model: string | undefined;
  #tokens = NO_TOKENS;
  /** What the session had cost before this turn. Null if that is not known. */
  #before: number | null = 0;
  #total: number | null = null;

  /** The session has had earlier turns. Their cost is known only if the agent told it when it loaded them. */
  continued(): void {
    this.#before = this.#total;
  }

  noteCost({ amount, currency }: { amount: number; currency: string }): void {
    if (currency.toUpperCase() === 'USD') this.#total = amount;
  }

  noteTokens(usage: NonNullable<Reply['usage']>): void {
    const { inputTokens, outputTokens, totalTokens = 0, thoughtTokens = 0 } = usage;
    const { cachedReadTokens: cached = 0, cachedWriteTokens: written = 0 } = usage;
    // Some agents count the cache within the input and thinking within the output, and some apart. The total tells.
    const apart = totalTokens - inputTokens - outputTokens;
    const cache = apart >= cached + written || cached + written > inputTokens ? cached + written : 0;
    const thought = apart - cache >= thoughtTokens ? thoughtTokens : 0;
    this.#tokens = { input: inputTokens + cache, output: outputTokens + thought, cached, written };
  }

  /** A model was called, by the agent's own account. */
  get reported(): boolean {
    return this.#tokens.input + this.#tokens.output > 0 || this.#cost !== null;
  }

  spend(): Spend {
    return spendOf({ ...this.#tokens, model: this.model }, this.#cost);
  }

  /** An agent that does not know its model's price says 0, so that counts as unknown. */
  get #cost(): number | null {
    const cost = this.#total === null || this.#before === null ? 0 : this.#total - this.#before;
    return cost > 0 ? cost : null;
  }
}
