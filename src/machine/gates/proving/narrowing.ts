/**
 * Proving runs a change's own tests several times. To avoid waiting for the rest of a slow suite, the other test files
 * are removed from the tree, which works with any runner.
 */
import { type Check, passed } from '../../../state/model/plan/check.ts';
import type { Evidence } from '../../../state/model/proof/evidence.ts';
import { isGreen, pairTests } from '../../../state/model/proof/test-results.ts';
import type { TreeEdit } from '../../ports.ts';
import type { TaskRun } from '../../task/task-run.ts';
import type { Outcome } from '../check-runner.ts';
import { testRole } from '../tamper/layout.ts';

/** A quicker suite is not narrowed, since finding out whether it can be costs a run. */
const SLOW_MS = 2000;

export interface Narrowing {
  /** The edits that remove the other test files. */
  edits: TreeEdit[];
  /** The check on the change with those edits. */
  outcome: Outcome;
}

/** Null unless the change's tests pass just as well without the other files. */
export async function narrow(
  taskRun: TaskRun,
  { change, files }: Evidence,
  check: Check,
  whole: Outcome,
  signal: AbortSignal,
): Promise<Narrowing | null> {
  const tests = whole.tests?.tests ?? [];
  const own = tests.filter((test) => files.includes(test.file) && isGreen(test));
  const others = [...new Set(tests.map(({ file }) => file))].filter(
    (file) => !files.includes(file) && !file.startsWith('../') && testRole(file) === 'test',
  );
  const isWorthIt = whole.verdict.duration_ms >= SLOW_MS && own.length > 0 && others.length > 1;
  if (!isWorthIt || taskRun.run.policy.in_place) return null;

  const edits = others.map((path) => ({ path, text: null }));
  const outcome = await taskRun.check(
    check,
    await taskRun.ports.repository.editTree(change.tree, edits),
    'narrowed',
    signal,
  );
  const still = pairTests(own, outcome.tests?.tests.filter(isGreen) ?? []);
  return passed(outcome.verdict) && own.every((test) => still.has(test)) ? { edits, outcome } : null;
}
