import * as z from 'zod';
import { formatDuration } from '../common/text.ts';

const FIRST_WAIT_MS = 5000;
const LONGEST_WAIT_MS = 15 * 60_000;

/** A provider that is limited or down. Once `until` has passed, one caller tests whether it is back. */
export const outageSchema = z.object({
  kind: z.enum(['limit', 'unavailable']),
  message: z.string(),
  until: z.string(),
  /** How often in a row it has refused without giving a reset time in the future. */
  refusals: z.number(),
});
export type Outage = z.infer<typeof outageSchema>;

export function msLeft(outage: Outage | undefined, now: number): number {
  return outage ? Math.max(0, Date.parse(outage.until) - now) : 0;
}

/** The outage after one more refusal. Several callers that are refused at once count as one. */
export function outageAfter(
  earlier: Outage | undefined,
  { kind, message, retry_at }: Pick<Outage, 'kind' | 'message'> & { retry_at?: string },
  now: number,
): Outage {
  const named = Date.parse(retry_at ?? '');
  // Workers and the supervisor both wait for a limit, but only workers for a provider that is unavailable.
  if (earlier && msLeft(earlier, now) > 0 && !(named > Date.parse(earlier.until)))
    return kind === 'limit' && earlier.kind !== kind ? { ...earlier, kind, message } : earlier;
  if (named > now) return { kind, message, until: new Date(named).toISOString(), refusals: 0 };
  const refusals = (earlier?.refusals ?? 0) + 1;
  const wait = Math.min(FIRST_WAIT_MS * 3 ** (refusals - 1), LONGEST_WAIT_MS);
  return { kind, message, until: new Date(now + wait).toISOString(), refusals };
}

/** Such as `codex has hit its usage limit`. */
export function describeOutage(provider: string, { kind }: Pick<Outage, 'kind'>): string {
  return `${provider} ${kind === 'limit' ? 'has hit its usage limit' : 'is unavailable'}`;
}

/** A countdown for each provider that is being waited for. */
export function outageLines({ outages }: { outages: Record<string, Outage> }, now: number): string[] {
  return Object.entries(outages)
    .filter(([, outage]) => msLeft(outage, now) > 0)
    .map(
      ([name, outage]) =>
        `${describeOutage(name, outage)}: next try in ${formatDuration(Math.max(1000, msLeft(outage, now)))}`,
    );
}
