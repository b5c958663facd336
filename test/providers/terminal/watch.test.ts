import { expect, onTestFinished, test, vi } from 'vitest';
import { waitFor } from '../../support/wait.ts';
import { rig } from '../process/rig.ts';

const VIEWPORT = { cols: 20, rows: 4, top: null, typing: false };
const rowsOf = (frame) => frame.lines.map((spans) => spans.map(([, text]) => text).join(''));

function watching(panes, viewport = {}) {
  const frames = [];
  const watch = panes.watch('main', { ...VIEWPORT, ...viewport }, (frame) => frames.push(frame));
  const showing = (row: string) => waitFor(() => frames.findLast((frame) => rowsOf(frame).includes(row)), row);
  return { frames, watch, showing };
}

/** A watched pane on a clock that the test moves. */
function clocked() {
  const { panes } = rig();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { frames, watch } = watching(panes);
  const print = (text: string, wait = 50) => {
    panes.terminal('main').print(text);
    vi.advanceTimersByTime(wait);
    return frames.at(-1);
  };
  return { panes, frames, watch, print };
}

test('a frame holds styles, widths and the cursor, and no trailing blanks', () => {
  const frame = clocked().print(
    '\x1b[1;2;3;4;7;9ma\x1b[0;38;2;215;119;87;48;5;200mb\x1b[0;91;42mc\x1b[0m   \n漢😀e\u0301xy\n\x1b[44m  \x1b[0m',
  );
  expect(frame.lines).toEqual([
    [
      ['1;2;3;4;7;9', 'a'],
      ['38;2;215;119;87;48;5;200', 'b'],
      ['91;42', 'c'],
    ],
    [
      ['', '漢', 2],
      ['', '😀', 2],
      ['', 'e\u0301', 1],
      ['', 'xy'],
    ],
    [['44', '  ']],
    [],
  ]);
  expect(frame).toMatchObject({ pane: 'main', cols: 20, cursor: { x: 2, y: 2 } });
});

test('frames are paced, are sent only for a change, and leave no timer behind', () => {
  const { frames, print } = clocked();
  for (let ms = 0; ms < 1000; ms++) print(`\r${ms}`, 1);
  expect(rowsOf(print(''))[0]).toBe('999');
  const sent = frames.length;
  expect(sent).toBeGreaterThan(25);
  expect(sent).toBeLessThan(34);
  print('\r999');
  expect([frames.length, vi.getTimerCount()]).toEqual([sent, 0]);
});

test('a synchronized update is shown when complete, or when it never ends', () => {
  const { print } = clocked();
  print('old');
  expect(rowsOf(print('\x1b[?2026h\rne', 200))[0]).toBe('old');
  expect(rowsOf(print('w\x1b[?2026l', 0))[0]).toBe('new');
  expect(rowsOf(print('\x1b[?2026h!', 1000))[0]).toBe('new!');
});

test('line numbers hold as old lines are dropped', () => {
  const { panes, watch, print } = clocked();
  const numbered = (from: number, count: number) => Array.from({ length: count }, (_, n) => `${from + n}\n`).join('');
  print(numbered(0, 4000));
  watch.update({ ...VIEWPORT, top: 3000 });
  const frame = print(numbered(4000, 3000));
  expect(frame).toMatchObject({ top: 3000, oldest: 1997, tail: 6997, cursor: null });
  expect(rowsOf(frame)).toEqual(['3000', '3001', '3002', '3003']);
  expect(panes.search('main', '6543')).toEqual([{ line: 6543, column: 0, width: 4 }]);
  watch.update({ ...VIEWPORT, top: 0 });
  expect(rowsOf(print(''))[0]).toBe('1997');
});

test('modes pass through, and are reset when their program ends', async () => {
  const { panes, sh } = rig();
  const { frames, showing } = watching(panes);
  const program = sh("printf '\\033[?1049;1;2004;1002;1006h\\033[?25l\\033[2;3r\\033[41mon'; sleep 120");
  expect(await showing('on')).toMatchObject({
    cursor: null,
    modes: { alternate_screen: true, application_cursor: true, bracketed_paste: true, mouse: 'drag', sgr_mouse: true },
  });
  await program.end();
  panes.terminal('main').print('off');
  await showing('off');
  expect(frames.at(-1)).toMatchObject({
    lines: [[['41', 'on']], [['', 'off']], [], []],
    cursor: { x: 3, y: 1 },
    modes: {
      alternate_screen: false,
      application_cursor: false,
      bracketed_paste: false,
      mouse: 'none',
      sgr_mouse: false,
    },
  });
});

test('the echo of a key waits for no timer, even if a secret starts with it', async () => {
  const { panes, sh } = rig();
  sh('cat');
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const frame = await new Promise((resolve) => panes.watch('main', VIEWPORT, resolve).write('m'));
  expect(rowsOf(frame)[0]).toBe('m');
});

test('the program has the size of the watcher that last resized or typed; keys without a program are dropped', async () => {
  const { panes, sh } = rig();
  const small = watching(panes);
  small.watch.write('early');
  sh('stty -echo; echo ready; while read word; do echo $word $(stty size); done');
  await small.showing('ready');
  const large = watching(panes, { cols: 60, rows: 10 });
  large.watch.write('a\r');
  await large.showing('a 10 60');
  large.watch.update({ ...VIEWPORT, cols: 50, rows: 9 });
  large.watch.write('b\rb\rb\rc\r');
  expect((await small.showing('c 9 50')).lines).toHaveLength(4);
  small.watch.write('d\r');
  await large.showing('d 4 20');
});

test('a passive watcher leaves the size alone, even when it types', async () => {
  const { panes, sh } = rig();
  const owner = watching(panes);
  sh('stty -echo; echo ready; while read word; do echo $word $(stty size); done');
  await owner.showing('ready');
  const onlooker = watching(panes, { cols: 60, rows: 10, passive: true });
  watching(panes, { cols: 40, rows: 8 }).watch.close();
  onlooker.watch.write('a\r');
  expect((await onlooker.showing('a 4 20')).cols).toBe(20);
});

test('typing holds while any watcher says so', () => {
  const { panes } = rig();
  const changes = [];
  panes.terminal('main').onTyping((typing) => changes.push(typing));
  const [first, second] = [watching(panes, { typing: true }), watching(panes, { typing: true })];
  first.watch.update(VIEWPORT);
  expect(panes.terminal('main').typing).toBe(true);
  second.watch.close();
  expect(changes).toEqual([true, false]);
});
