/** Model list prices, from Pydantic's price table. The table is bundled, so nothing is fetched. */
import { calcPrice, type ModelPrice, type PriceOptions } from '@pydantic/genai-prices';
import type { Price } from '../../../state/model/run/usage.ts';

/** Default models that are newer than the table. */
const NOT_YET_LISTED: Record<string, Price> = {
  'claude-opus-5-6': { input: 4, output: 20, cached: 0.2, cache_write: 5 },
};

/** A model's list price. It depends on `input_tokens`, since some models charge more for long prompts. */
export function listPrice(model: string, input_tokens: number, address: string | undefined): Price | undefined {
  const [, vendor, name = model] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  const tries: [string, PriceOptions][] = [
    [model, { providerApiUrl: address }],
    [name, { providerId: /(^|\.)anthropic\./.test(name) ? 'aws' : vendor }],
    [name, {}],
  ];
  for (const [id, options] of tries) {
    const rates = calcPrice({}, id, options)?.model_price;
    const price = rates && priceIn(rates, input_tokens);
    if (price) return price;
  }
  return Object.entries(NOT_YET_LISTED).find(([id]) => name.replace(/-\d{8}$|\[.*\]$/, '') === id)?.[1];
}

function priceIn(rates: ModelPrice, input_tokens: number): Price | undefined {
  const rate = (key: string): number | undefined => {
    const given = rates[`${key}_mtok`];
    if (typeof given !== 'object') return given;
    return given.tiers.findLast(({ start }) => input_tokens > start)?.price ?? given.base;
  };
  const [input, output] = [rate('input'), rate('output')];
  if (input === undefined || output === undefined) return undefined;
  return { input, output, cached: rate('cache_read'), cache_write: rate('cache_write') };
}
