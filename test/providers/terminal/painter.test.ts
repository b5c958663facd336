import { expect, onTestFinished, test, vi } from 'vitest';
import { Painter } from '../../../src/providers/terminal/painter.ts';

test('a flood gets fewer frames, its end is shown, and quiet output is prompt again', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let received = 0;
  const frames = [];
  const picture = { frame: () => received, received: () => received, unfinished: () => false };
  const painter = new Painter(picture, (frame) => frames.push(frame));
  const framesInASecondOf = (chunk: number) => {
    frames.length = 0;
    for (let tick = 0; tick < 100; tick++) {
      received += chunk;
      painter.changed(false);
      vi.advanceTimersByTime(10);
    }
    vi.runAllTimers();
    expect(frames.at(-1)).toBe(received);
    return frames.length;
  };
  expect(framesInASecondOf(50_000)).toBeLessThan(8);
  expect(framesInASecondOf(80)).toBeGreaterThan(20);
});
