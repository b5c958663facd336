/** Describes in one line what a proof label rests on. */

import { listSome, plural } from '../../../state/model/common/text.ts';
import { mention } from '../../../state/model/plan/check.ts';
import { isEmpty } from '../../../state/model/proof/change.ts';
import { matchesTextOnly } from '../../../state/model/proof/check-kinds.ts';
import type { Evidence } from '../../../state/model/proof/evidence.ts';
import type { Inspection } from '../tamper/index.ts';
import { type Probe, vouchers } from './probe.ts';
import type { Witness } from './witnesses.ts';

export function provenSummary({ checks }: Evidence, witnesses: readonly Witness[], probe: Probe | null): string {
  const named = (pick: typeof vouchers): number =>
    new Set(witnesses.flatMap(pick).map(({ file, name }) => `${file}\n${name}`)).size;
  const turned = named(({ failed }) => failed) || named(vouchers);
  const commands = witnesses
    .filter(({ check }) => !matchesTextOnly(check))
    .map(({ outcome }) => mention(outcome.verdict));
  const what = turned > 0 ? plural(turned, 'test') : listSome(commands, 2);
  const others = passing(checks) - turned;
  const tried = probe ? probe.caught + probe.survivors.length : 0;
  return [
    what ? `${what} red → green` : 'a text match only',
    others > 0 && `${what ? others : plural(others, 'test')} still ${others === 1 ? 'passes' : 'pass'}`,
    probe && (tried > 0 ? `${probe.caught} of ${plural(tried, 'mutant')} caught` : 'no mutants tried'),
  ]
    .filter(Boolean)
    .join(', ');
}

export function unprovenSummary(
  evidence: Evidence,
  { onlyTests, tests, product }: Inspection,
  probe: Probe | null,
): string {
  const { change, checks } = evidence;
  const count = passing(checks);
  const pass = `${plural(count, 'test')} ${count === 1 ? 'passes' : 'pass'}`;
  if (isEmpty(change)) return 'nothing was changed';
  if (probe?.passWhenEmptied) return 'its tests pass with the new code emptied';
  if (probe?.finding === 'hollow') return `its tests caught none of ${plural(probe.survivors.length, 'mutant')}`;
  if (probe) return 'its tests only fail to load without it';
  if (checks.length === 0) return 'no check ran';
  if (count === 0)
    return checks.some(({ after }) => after.tests) ? 'its checks ran no test' : 'no check fails without it';
  if (onlyTests) return `tests only: ${pass}`;
  if (tests.saysMore) return `its tests pass without it too; ${pass}`;
  return `${product.length > 0 ? 'a refactor' : 'no code changed'}: ${plural(count, 'test')} unchanged`;
}

/**
 * Counts the passing tests. A task's check usually runs a subset of the project's, so count those, or else the task's
 * largest.
 */
function passing(checks: Evidence['checks']): number {
  const counts = (scope: string): number[] =>
    checks.flatMap((record) => (record.scope === scope ? (record.after.tests?.passed ?? 0) : []));
  return Math.max(
    counts('project').reduce((sum, count) => sum + count, 0),
    ...counts('task'),
  );
}
