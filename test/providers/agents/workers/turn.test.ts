import { expect, onTestFinished, test, vi } from 'vitest';
import { Attention } from '../../../../src/providers/agents/clis/worker/attention.ts';
import { readStateReport, Turn } from '../../../../src/providers/agents/clis/worker/turn.ts';

const HOOKS = {
  Open: { kind: 'alive' },
  Prompt: { kind: 'prompted' },
  Stop: { kind: 'ended', outcome: { kind: 'message', text: '', denied_tools: [] } },
  Failure: { kind: 'ended', outcome: { kind: 'crashed', message: '' } },
};

test.each([
  ['Open idle', 'starting'],
  ['blocked', 'waiting'],
  ['blocked clear', 'starting'],
  ['working Prompt blocked', 'waiting'],
  ['working Prompt idle', 'waiting'],
  ['working Prompt Stop', 'working'],
  ['working Prompt Stop idle', 'waiting'],
  ['working Prompt Stop done', 'ended'],
  ['working Prompt Stop done idle', 'ended'],
  ['working Prompt Stop done working', 'working'],
  ['working Prompt Stop done Prompt', 'waiting'],
  ['working Prompt Failure', 'ended'],
  ['Open Prompt Stop idle working done', 'ended'],
])('after %s it is %s', (events, status) => {
  const turn = new Turn();
  for (const event of events.split(' ')) {
    if (event in HOOKS) turn.onEvent(HOOKS[event]);
    else turn.onState(event);
  }
  expect(turn.status).toBe(status);
});

test('the state of a side task is not the state of the turn', () => {
  expect(readStateReport('state=done:app=claude-code:id=b1:title=eA==')).toBeNull();
  expect(readStateReport('state=blocked:kind=permission:msg=b2s=')).toEqual({ state: 'blocked', message: 'ok' });
});

function attention() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const told = [];
  const reactions = { onWaiting: (waiting) => told.push(waiting), onFinished: () => told.push('finished') };
  const subject = new Attention(reactions);
  return (status, typing: boolean, ms: number) => {
    subject.update(status, typing);
    vi.advanceTimersByTime(ms);
    return told.splice(0);
  };
}

test('a dialog calls the user only if it stays', () => {
  const after = attention();
  expect(after('waiting', false, 100)).toEqual([]);
  expect(after('working', false, 60_000)).toEqual([]);
  expect(after('waiting', false, 60_000)).toEqual(['dialog']);
  expect(after('working', false, 0)).toEqual([null]);
});

test('a worker that does not start is taken to be at a dialog', () => {
  const after = attention();
  expect(after('starting', false, 2000)).toEqual([]);
  expect(after('starting', false, 60_000)).toEqual(['dialog']);
});

test('a message sent just before letting go still gets its turn', () => {
  const after = attention();
  expect(after('ended', true, 60_000)).toEqual(['held']);
  expect(after('ended', false, 200)).toEqual([]);
  expect(after('working', false, 60_000)).toEqual([null]);
  expect(after('ended', false, 60_000)).toEqual(['finished']);
});
