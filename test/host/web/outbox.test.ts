import { expect, test } from 'vitest';
import { Outbox } from '../../../src/host/web/outbox.ts';

test('a slow reader gets the newest picture and every entry, until it is too far behind', async () => {
  const outbox = new Outbox(3);
  const reader = outbox[Symbol.asyncIterator]();
  const next = async () => (await reader.next()).value;
  outbox.put('view 1', 'view');
  outbox.put('entry 1');
  outbox.put('view 2', 'view');
  outbox.put('entry 2');
  expect([await next(), await next(), await next()]).toEqual(['view 2', 'entry 1', 'entry 2']);

  const waiting = next();
  outbox.put('view 3', 'view');
  expect(await waiting).toBe('view 3');

  for (const entry of 'abcd') outbox.put(entry);
  expect((await reader.next()).done).toBe(true);
});
