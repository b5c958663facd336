import { expect, test } from 'vitest';
import { rowText } from '../../../src/screens/tui/draw/row.ts';
import { keyOf } from '../../../src/screens/tui/query.ts';
import { history } from '../../../src/screens/tui/views/tabs/history.ts';
import { proof } from '../../../src/screens/tui/views/tabs/proof.ts';
import { setEnv } from '../../support/agents.ts';
import { modelOf, task } from './fixtures.ts';

/** The text of a tab whose first query has this reply. */
function textOf(tab, model, value) {
  const [query] = tab.queries(model);
  model.replies.set(keyOf(query), { value });
  const { head = [], body } = tab.page(model, { width: 78, height: 20 });
  return [...head, ...body].map(rowText).join('\n');
}

test('the Proof tab shows only the evidence that still counts', () => {
  const verdict = (status) => ({ status, command: 'npm test', output: '', duration_ms: 5 });
  const checks = [{ scope: 'task', before: verdict('failed'), after: verdict('passed'), tests_only: null }];
  const attempts = [{ step: 1, evidence: { checks, judges: [], notes: [] } }];
  const shown = (fields) =>
    textOf(proof, modelOf({ tasks: [task(1, { checks: ['npm test'], steps: [1], ...fields })] }), attempts);

  expect(shown({ status: 'done', proof: 'verified', proof_step: 1 })).toContain('red before → green after');
  expect(shown({ status: 'failed', attempts: 1 })).toContain('red before → green after');
  const reverted = shown({ status: 'pending', attempts: 0 });
  expect(reverted).toMatch(/Not proven yet[\s\S]*Must turn from red to green/);
  expect(reverted).not.toContain('green after');
  expect(shown({ status: 'done', proof: 'unverified', attempts: 1 })).toBe(
    '✓ unverified  No check shows that it did what was asked.',
  );
});

test("the History tab dates an old snapshot in the user's time zone", () => {
  setEnv({ TZ: 'America/Los_Angeles' });
  const header = { version: 1, time: '2027-01-02T03:00:00Z', author: 'user', reason: 'Imported' };
  expect(textOf(history, modelOf(), [header])).toContain('user  2027-01-01');
});
