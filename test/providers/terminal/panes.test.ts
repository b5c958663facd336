import { expect, test } from 'vitest';
import { rig, SECRET } from '../process/rig.ts';

const VIEWPORT = { cols: 100, rows: 30, top: null, typing: false };

function pane() {
  const { panes } = rig();
  const print = (text: string) => panes.terminal('main').print(text);
  return { panes, print, text: async () => (await panes.log('main')).text };
}

test("cloop's own line starts afresh, whatever was left unfinished, and cannot steer the terminal", async () => {
  const { panes, print } = pane();
  print('half\x1b[31m\x1b]0;unfinished');
  panes.say('main', `a\x1b[2J\x07b ${SECRET}`);
  print('plain');
  expect((await panes.log('main')).styled).toBe('half\n\x1b[1mab [redacted]\x1b[0m\nplain');
});

test("cloop's own lines break between words, and a word longer than a row stays whole", async () => {
  const { panes, text } = pane();
  const [row, path] = [`${'word '.repeat(19)}and`, 'x'.repeat(150)];
  panes.say('main', `${row} another\n\n${path} end`);
  expect((await text()).split('\n')).toEqual([row, 'another', '', path, 'end']);
});

test('the log is what was seen since its restart, with wrapped lines joined, through a resize', async () => {
  const { panes, print, text } = pane();
  const long = `${'word '.repeat(19)}abcd漢字 ${'word '.repeat(30)}end`;
  print(`${long}\nold`);
  panes.restartLog('main');
  print(`10%\r100%\n${long}\n`);
  expect(await text()).toBe(`100%\n${long}`);
  panes.watch('main', { ...VIEWPORT, cols: 40 }, () => {});
  expect(await text()).toBe(`100%\n${long}`);
});

test('a secret that colours broke up is kept out of the log', async () => {
  const { panes, print } = pane();
  print('made-up-\x1b[1msecret\x1b[0m-value\n');
  expect(await panes.log('main')).toEqual({ styled: '[redacted]', text: '[redacted]' });
});

test('one endless line is cut to fit the log', async () => {
  const { print, text } = pane();
  print(`${'x'.repeat(400_000)}!\nlast`);
  expect(await text()).toMatch(/^x{50000,262000}!\nlast$/);
});

test.each([[['\x1b[H\x1b[2J\x1b[3J']], [['\x1b[H\x1b[J']], [['\x1bc']], [['\x1b', 'c']]])(
  'clearing the screen with %j erases no history',
  async (chunks) => {
    const { print, text } = pane();
    for (const chunk of ['one\ntwo\n', ...chunks, 'three']) print(chunk);
    expect(await text()).toBe('one\ntwo\nthree');
  },
);

test('odd sequences neither throw nor stall', async () => {
  const { print, text } = pane();
  for (const odd of ['x\x1b[2000000000b', '\x1b[2000000000L', '\x1b[30;100H\x1b[1J', 'fine']) print(odd);
  expect(await text()).toMatch(/fine$/);
});

test('search ignores case, counts cells and crosses a wrap', () => {
  const { panes, print } = pane();
  print(`漢 Error error\n${' '.repeat(98)}ERROR\n`);
  expect(panes.search('main', 'eRRor')).toEqual([
    { line: 0, column: 3, width: 5 },
    { line: 0, column: 9, width: 5 },
    { line: 1, column: 98, width: 2 },
  ]);
  expect(panes.search('main', '漢')).toEqual([{ line: 0, column: 0, width: 2 }]);
  expect(panes.search('main', '')).toEqual([]);
  print('e\n'.repeat(1500));
  expect(panes.search('main', 'e')).toHaveLength(1000);
});

test('a closed pane can be read, opened again, or restored from its log', async () => {
  const { panes, print, text } = pane();
  const lists = [];
  panes.onChange(() => lists.push(panes.list().map(({ id, live }) => `${id} ${live}`)));
  print('\x1b[38;5;200mfirst\x1b[0m\n');
  panes.close('main');
  expect(() => panes.terminal('main')).toThrow('not open');
  panes.open('main');
  print('second');
  expect(await text()).toBe('first\nsecond');

  const log = await panes.log('main');
  panes.restore('copy', log.styled);
  expect(await panes.log('copy')).toEqual(log);
  expect(lists).toEqual([['main false'], ['main true'], ['main true', 'copy false']]);
});

test('only the latest closed panes are kept, and those being watched', () => {
  const { panes } = pane();
  const watch = panes.watch('main', VIEWPORT, () => {});
  for (const id of ['main', ...Array.from({ length: 20 }, (_, task) => `task-${task}`)]) {
    panes.open(id);
    panes.close(id);
  }
  expect(['main', 'task-3', 'task-4'].map((id) => panes.has(id))).toEqual([true, false, true]);
  watch.close();
  expect(panes.list()).toHaveLength(16);
  expect(() => panes.watch('main', VIEWPORT, () => {})).toThrow('There is no terminal main.');
});
