import * as z from 'zod';

export const usageSchema = z.object({
  input_tokens: z.number().nonnegative(),
  output_tokens: z.number().nonnegative(),
  /** What the provider said it cost. Calls that came with no price add nothing here. */
  cost_usd: z.number().nonnegative(),
  /** How many calls came with no price, so that an unknown cost is never shown as zero. */
  unpriced: z.number().int().nonnegative(),
});
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0, cost_usd: 0, unpriced: 0 };

/** The usage of one call. `cost` is null when the provider named none. */
export function usageOf(input: number, output: number, cost: number | null): Usage {
  return { input_tokens: input, output_tokens: output, cost_usd: cost ?? 0, unpriced: cost === null ? 1 : 0 };
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: Math.round((a.cost_usd + b.cost_usd) * 1e8) / 1e8,
    unpriced: a.unpriced + b.unpriced,
  };
}

export function formatCost({ cost_usd, unpriced }: Usage): string {
  const dollars = cost_usd > 0 && cost_usd < 0.005 ? '<$0.01' : `$${cost_usd.toFixed(2)}`;
  if (unpriced === 0) return dollars;
  return cost_usd > 0 ? `${dollars}+` : 'cost unknown';
}
