import { createContext, runInContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CloopError } from '../../src/state/model/common/errors.ts';
import { damaged, stretch, stretched } from './mutations.ts';
import { runs } from './options.ts';
import { PARSERS } from './parsers.ts';

const HANG_MS = 15_000;
const watched = createContext({});

/** A test's own timeout cannot interrupt a regular expression; that of a script can. */
function survives(parse: (text: string) => unknown, text: string) {
  watched.parse = () => parse(text);
  try {
    expect(runInContext('parse()', watched, { timeout: HANG_MS })).toBeDefined();
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
  }
}

test.for(Object.keys(PARSERS))('%s gives a value or a clear error, however damaged or long', (name) => {
  const { samples, parse } = PARSERS[name];
  for (const sample of samples) expect(parse(sample)).toBeDefined();
  fc.assert(
    fc.property(damaged(samples), (text) => survives(parse, text)),
    runs(70),
  );
  fc.assert(
    fc.property(stretched(samples), (parts) => survives(parse, stretch(parts))),
    { ...runs(2), endOnFailure: true },
  );
});

test.for([
  ["a worker's claim", 'Done', ' ', 'at last'],
  ["a provider's error", '\x1b[', ';', '!'],
  ['a spec', '- It', ' ', 'bakes'],
  ['a plan in markdown', '- [', ' ', 'Mix'],
  ['a plan in markdown', '- [ ] Mix\n  Depends on: ', '?', 'flour'],
  ['a plan in JSON', '{"content":"Bake","pendingTasks":[{"description":"Mix","id":"', '1', '"}]}'],
  ['front matter', '---\nname: ', 'a: ', '\nmodel: m\n---\nTaste it.'],
])('%s survives %j and a long run of %j', ([name, ...parts]) => survives(PARSERS[name].parse, stretch(parts)));

test('an error named like a property of every object is only an error', () => {
  const events = [
    '{"type":"session.error","data":{"errorType":"constructor","message":"No"}}',
    '{"type":"result","sessionId":"s","exitCode":1}',
  ];
  const [, outcome] = PARSERS['the stream of copilot'].parse(events.join('\n'));
  expect(outcome.kind).toBe('crashed');
});
