import type { Spend } from '../../../machine/ports.ts';
import { spendOf, type Tokens } from '../clis/spend.ts';
import type { Reply } from './messages.ts';

const NO_TOKENS: Tokens = { input: 0, cached: 0, written: 0, output: 0 };

/** One turn's usage. Tokens arrive when the turn ends. Cost can arrive at any time, as the whole session's total. */
export class TurnUsage {
  model: string | undefined;
  #tokens = NO_TOKENS;
  /** The session's cost before this turn, or null if unknown. */
  #before: number | null = 0;
  #total: number | null = null;

  /** Marks the session as resumed. Its earlier cost is known only if the agent reported it while loading. */
  continued(): void {
    this.#before = this.#total;
  }

  noteCost({ amount, currency }: { amount: number; currency: string }): void {
    if (currency.toUpperCase() === 'USD') this.#total = amount;
  }

  noteTokens(usage: NonNullable<Reply['usage']>): void {
    const { inputTokens, outputTokens, totalTokens = 0, thoughtTokens = 0 } = usage;
    const { cachedReadTokens: cached = 0, cachedWriteTokens: written = 0 } = usage;
    // Agents differ on whether input includes cached tokens and output includes thinking. Infer it from the total.
    const apart = totalTokens - inputTokens - outputTokens;
    const cache = apart >= cached + written || cached + written > inputTokens ? cached + written : 0;
    const thought = apart - cache >= thoughtTokens ? thoughtTokens : 0;
    this.#tokens = { input: inputTokens + cache, output: outputTokens + thought, cached, written };
  }

  /** Whether the agent reported any tokens or cost. */
  get reported(): boolean {
    return this.#tokens.input + this.#tokens.output > 0 || this.#cost !== null;
  }

  spend(): Spend {
    return spendOf({ ...this.#tokens, model: this.model }, this.#cost);
  }

  /** Null if unknown. Zero counts as unknown, since agents report 0 for a model they cannot price. */
  get #cost(): number | null {
    const cost = this.#total === null || this.#before === null ? 0 : this.#total - this.#before;
    return cost > 0 ? cost : null;
  }
}
