import { expect, onTestFinished, test, vi } from 'vitest';
import { AwakeTimer } from '../../../src/state/model/common/awake-timer.ts';
import { parseDuration } from '../../../src/state/model/common/text.ts';
import { configSchema } from '../../../src/state/model/config/config.ts';

const MINUTE = 60_000;

function attemptTimer() {
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.restoreAllMocks();
    vi.useRealTimers();
  });
  const expire = vi.fn();
  const timer = new AwakeTimer(parseDuration(configSchema.parse({}).worker.timeout), expire).run();
  const expiredAfter = (minutes: number) => {
    vi.advanceTimersByTime(minutes * MINUTE);
    return expire.mock.calls.length > 0;
  };
  return { timer, expiredAfter };
}

test("an attempt's time runs out by default, but stands still while the worker waits for the user", () => {
  const { timer, expiredAfter } = attemptTimer();
  expect(expiredAfter(30)).toBe(false);
  timer.hold();
  expect(expiredAfter(600)).toBe(false);
  timer.run();
  expect([expiredAfter(29), expiredAfter(1)]).toEqual([false, true]);
});

test('a night in which the machine slept does not count', () => {
  const { timer, expiredAfter } = attemptTimer();
  expiredAfter(30);
  const awake = performance.now.bind(performance);
  vi.spyOn(performance, 'now').mockImplementation(() => awake() + 480 * MINUTE);
  expect(expiredAfter(29)).toBe(false);
  expect(Math.round(timer.spent_ms / MINUTE)).toBe(59);
  expect(expiredAfter(1)).toBe(true);
});
