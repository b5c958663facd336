import { expect, test } from 'vitest';
import { SCHEMA } from '../../../support/agents.ts';
import { chatCall, chatReply, inOrder, scriptedRig } from '../../../support/scripted-api.ts';

const USAGE = { prompt_tokens: 100, completion_tokens: 5 };
const writing = (path: string, usage = USAGE) => chatCall('write', { path, content: '' }, usage);
const DONE = chatReply({ content: 'Done.' }, USAGE);
const BROKEN = [{ choices: [{ delta: { content: 'Half' } }], usage: USAGE }];

test('the running total is told after each call, broken or not, and before its tools run', async () => {
  const told = [];
  const onSpend = ({ usage }) => told.push([usage.input_tokens, rig.has('a')]);
  const rig = await scriptedRig('openai', {}, inOrder(BROKEN, writing('a'), DONE), {}, { onSpend });
  await rig.work();
  expect(told).toEqual([
    [100, false],
    [200, false],
    [300, true],
  ]);
});

test.each([
  ['a tool call', writing('a'), { kind: 'stopped' }],
  ['a broken reply', BROKEN, { kind: 'stopped' }],
  ['the answer', DONE, { kind: 'message', text: 'Done.' }],
])('a worker that is stopped over the cost of %s starts nothing more', async (_, reply, ending) => {
  const rig = await scriptedRig('openai', {}, inOrder(reply), {}, { onSpend: () => attempt.stop() });
  const attempt = rig.start();
  expect(await attempt.result).toMatchObject({ ending, usage: { input_tokens: 100 } });
  expect([rig.requests.length, rig.has('a')]).toEqual([1, false]);
});

test('a supervisor that is stopped over its cost keeps its answer, and reads no further', async () => {
  const rig = await scriptedRig('openai', {}, inOrder(DONE, chatCall('read', { path: '.' }, USAGE)));
  const ask = () => {
    const stopper = new AbortController();
    const request = { purpose: 'judge', prompt: 'Judge it.', schema: SCHEMA, onSpend: () => stopper.abort() };
    return rig.supervisor.ask(request, stopper.signal);
  };
  expect(await ask()).toMatchObject({ text: 'Done.' });
  await expect(ask()).rejects.toThrow('aborted');
  expect(rig.requests).toHaveLength(2);
});

test('calls without usage are counted apart, so that no price makes them free', async () => {
  const zeros = { prompt_tokens: 0, completion_tokens: 0 };
  const rig = await scriptedRig('openai', {}, inOrder(writing('a', null), writing('b', zeros), DONE));
  expect(await rig.work()).toMatchObject({ usage: { input_tokens: 100, unpriced: 1 }, unreported_calls: 2 });
});
