/** Providers that are limited or down: recording that, waiting for them, and giving up. */

import { formatDuration, formatTime, oneLine } from '../../state/model/common/text.ts';
import type { Project, RunEnd } from '../../state/model/project.ts';
import { describeOutage, msLeft, type Outage } from '../../state/model/run/outage.ts';
import { recordOutage } from '../../state/model/transitions/run.ts';
import type { Ports, Refusal } from '../ports.ts';
import { paused } from './endings.ts';
import type { Policy } from './policy.ts';

/** A run with no client attached waits no longer than this. */
const LONGEST_UNWATCHED_MS = 6 * 3_600_000;
/** Timers stand still while a laptop sleeps, so a long wait is taken in pieces. */
export const LONGEST_NAP_MS = 30_000;

export type PassingRefusal = Refusal & { kind: Outage['kind'] };

export function willPass(refusal: Refusal): refusal is PassingRefusal {
  return refusal.kind === 'limit' || refusal.kind === 'unavailable';
}

export function noteRefusal({ store, now, redact }: Ports, provider: string, refusal: PassingRefusal): void {
  store.update(recordOutage, provider, { ...refusal, message: oneLine(redact(refusal.message), 500) }, now());
}

/** How the run ends if it should wait for none of these providers. Null if one is worth the wait. */
export function endOfWaiting(
  { outages }: Project,
  policy: Policy,
  providers: readonly string[],
  now: number,
): RunEnd | null {
  const waits = Object.entries(outages)
    .filter(([name]) => providers.includes(name))
    .sort(([, a], [, b]) => msLeft(a, now) - msLeft(b, now));
  // A limit is sure to pass. A provider that seems down may be misconfigured, which an unattended run should report.
  const worthWaiting = (outage: Outage): boolean =>
    policy.wait_for_limits &&
    (outage.kind === 'limit' || policy.wait) &&
    (policy.interactive || msLeft(outage, now) <= LONGEST_UNWATCHED_MS);
  const [soonest] = waits;
  if (!soonest || waits.some(([, outage]) => worthWaiting(outage))) return null;
  const [name, outage] = soonest;
  const when = `, until ${formatTime(outage.until)}, in ${formatDuration(msLeft(outage, now))}`;
  return paused(
    `${describeOutage(name, outage)}${outage.kind === 'limit' ? when : ''} (${outage.message.replace(/\.$/, '')})`,
  );
}
