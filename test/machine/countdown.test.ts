import { expect, onTestFinished, test, vi } from 'vitest';
import { Countdown } from '../../src/machine/task/countdown.ts';
import { configSchema } from '../../src/state/model/config.ts';
import { parseDuration } from '../../src/state/model/text.ts';

test("an attempt's time runs out by default, but stands still while the worker waits for the user", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const countdown = new Countdown(parseDuration(configSchema.parse({}).worker.timeout));
  const expiredAfter = (minutes: number) => {
    vi.advanceTimersByTime(minutes * 60_000);
    return countdown.signal.aborted;
  };

  countdown.run();
  expect(expiredAfter(30)).toBe(false);
  countdown.hold();
  expect(expiredAfter(600)).toBe(false);
  countdown.run();
  expect([expiredAfter(29), expiredAfter(1)]).toEqual([false, true]);
});
