import { expect, test } from 'vitest';
import { waitForCache } from '../../../../src/providers/agents/api/cache-wait.ts';
import { apiRig, call, WIRES } from '../../../support/apis.ts';

const [ANTHROPIC, RESPONSES] = WIRES;
const SHARED = ['The map.\n\n', 'The guidance.\n\n', 'The plan.\n\n'];
const never = new AbortController().signal;

function ask({ supervisor }, own: string, shared = SHARED) {
  return supervisor.ask({ purpose: own, prompt: SHARED.join('') + own, shared, schema: { title: own } }, never);
}

test.for(WIRES)('$name: calls with different schemas differ only after their shared sections', async (wire) => {
  const rig = await apiRig(wire, [{ text: '{}' }]);
  await ask(rig, 'Criticise');
  await ask(rig, 'Revise');
  expect(rig.sent(0).replaceAll('Criticise', 'Revise')).toBe(rig.sent(1));
  expect(rig.sent(0).indexOf('Criticise')).toBeGreaterThan(rig.sent(0).indexOf('The plan.'));
  expect(rig.requests[0].prompt).toContain('{"title":"Criticise"}');
});

test('Anthropic gets a breakpoint after each shared section, and never more than four', async () => {
  const read = call('read', { path: 'a.txt' });
  const rig = await apiRig(ANTHROPIC, [read, read, { text: '{}' }], {}, { 'a.txt': 'a' });
  await ask(rig, 'Revise');
  const marked = rig.requests.map(({ body }) =>
    [...body.system, ...body.messages.flatMap(({ content }) => content)].filter((block) => block.cache_control),
  );
  expect(marked[0].map(({ text }) => text)).toEqual([...SHARED, expect.stringMatching(/^Revise/)]);
  expect(marked.map((blocks) => blocks.length)).toEqual([4, 4, 4]);
});

test('a section that the prompt does not hold is not sent', async () => {
  const rig = await apiRig(ANTHROPIC, [{ text: '{}' }]);
  await ask(rig, 'Revise', [SHARED[0], 'Half of a secret']);
  expect(rig.requests[0].body.messages[0].content.map(({ text }) => text)).toEqual([
    SHARED[0],
    expect.stringMatching(/^The guidance\.\n\nThe plan/),
  ]);
});

test.for([
  ['gpt-5.5', 0],
  ['gpt-5.6', 3],
  ['gpt-6', 3],
])('%s gets %i breakpoints', async ([model, count]) => {
  const rig = await apiRig(RESPONSES, [{ text: '{}' }], { supervisor: { model } });
  await ask(rig, 'Revise');
  expect(rig.sent(0).split('prompt_cache_breakpoint').length - 1).toBe(count);
});

test('a call waits for one with the same prefix to begin its reply, and for no other', async () => {
  const order = [];
  const begin = await waitForCache('diff', never);
  const second = waitForCache('diff', never).then(() => order.push('second'));
  (await waitForCache('another diff', never))();
  await new Promise(setImmediate);
  order.push('first');
  begin();
  await second;
  expect(order).toEqual(['first', 'second']);
});

test('a call that waits can be stopped', async () => {
  const begin = await waitForCache('diff', never);
  await expect(waitForCache('diff', AbortSignal.abort(new Error('stopped')))).rejects.toThrow('stopped');
  begin();
});
