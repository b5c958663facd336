import { expect, test } from 'vitest';
import { diffPlans } from '../../../src/state/model/plan/diff.ts';
import { newSpec } from '../../../src/state/model/plan/task.ts';
import { caveatsIn } from '../../../src/state/model/proof/evidence.ts';

test.each([
  ['Done.\nCaveat: untried on macOS', ['untried on macOS']],
  ['Done. Caveat: one. And more.', ['one. And more.']],
  ['- **Caveat:** one\n- Added a test', ['one']],
  ['## Known issues\n\n- one\n2. two\n\nAll else works.', ['one', 'two']],
  ['Caveats: none.', []],
  ['Untested code is now tested.', []],
])('the caveats in %j are %j', (summary, caveats) => {
  expect(caveatsIn(summary)).toEqual(caveats);
});

test.each([
  ['pending', 'in_progress', null, false],
  ['in_progress', 'done', null, false],
  ['in_progress', 'pending', null, false],
  ['pending', 'failed', null, false],
  ['pending', 'skipped', 'skipped', true],
  ['failed', 'pending', null, true],
])('a task that went from %s to %s, marked %s, was edited: %s', (before, after, mark, edited) => {
  const plan = (status, mark) => ({ goal: '', tasks: [{ ...newSpec(1, { title: 'One' }), serial: 1, status, mark }] });
  expect(diffPlans(plan(before, null), plan(after, mark)).changed.length > 0).toBe(edited);
});
