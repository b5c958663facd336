import { Terminal } from '@xterm/headless';
import { expect, test } from 'vitest';
import { diffFiles } from '../../../src/screens/diff-files.ts';
import { layOut } from '../../../src/screens/web/graph-layout.ts';
import { narration } from '../../../src/screens/web/looks.ts';
import { measureOf, spending } from '../../../src/screens/web/spending.ts';
import { paint } from '../../../src/screens/web/terminal/paint.ts';
import { usageOf } from '../../../src/state/model/run/usage.ts';

test('a frame is painted over the last one, down to its last line in use', async () => {
  const terminal = new Terminal({ cols: 10, rows: 2, allowProposedApi: true });
  const show = (lines, cursor = null) =>
    new Promise((resolve) => terminal.write(paint({ lines, cursor, modes: { bracketed_paste: true } }, 2), resolve));
  const row = (y: number) => terminal.buffer.active.getLine(y);
  await show([[['', 'xxxxxxxxxx']], [['', 'xxxxxxxxxx']]]);
  await show(
    [
      [['', 'gone']],
      [
        ['31', '漢', 2],
        ['', 'a'],
      ],
      [['', 'last']],
      [],
    ],
    { x: 4, y: 2 },
  );
  expect([0, 1].map((y) => row(y).translateToString(true))).toEqual(['漢a', 'last']);
  expect([row(0).getCell(0).getFgColor(), row(0).getCell(2).isFgDefault()]).toEqual([1, true]);
  expect(terminal.buffer.active).toMatchObject({ cursorX: 4, cursorY: 1 });
  expect(terminal.modes.bracketedPasteMode).toBe(true);
});

test('a diff is split by file and numbered, even where its lines look like headers', () => {
  const diff = `diff --git a/a b.sql b/a b.sql
index 1..2 100644
--- a/a b.sql
+++ b/a b.sql
@@ -7,2 +9,2 @@
--- a comment
+++ \x1b[31mmore
 same
diff --git a/logo.png b/logo.png
Binary files differ
`;
  expect(diffFiles(diff)).toEqual([
    {
      path: 'a b.sql',
      lines: [
        { kind: 'note', number: null, text: '@@ -7,2 +9,2 @@' },
        { kind: 'removed', number: 7, text: '--- a comment' },
        { kind: 'added', number: 9, text: '+++ more' },
        { kind: 'same', number: 10, text: ' same' },
      ],
    },
    { path: 'logo.png', lines: [{ kind: 'note', number: null, text: 'Binary files differ' }] },
  ]);
});

test('a task stands below its dependencies, and no edge runs behind one', () => {
  const tasks = [
    { id: 3, depends_on: [1, 2] },
    { id: 1, depends_on: [] },
    { id: 2, depends_on: [1] },
  ];
  const {
    nodes: [three, one, two],
    edges,
    width,
  } = layOut(tasks, 100);
  expect(two.top).toBeGreaterThan(one.top + one.height);
  expect(three.top).toBeGreaterThan(two.top + two.height);
  const passage = Number(/(\d+) \d+v/.exec(edges.find(({ from, to }) => from === 1 && to === 3).path)[1]);
  expect(passage).toBeGreaterThan(two.left + two.width);
  expect(passage).toBeLessThan(width);
});

test("spending ends at the project's total, and leaves out an earlier goal's", () => {
  const project = { created_at: '2027-01-02T00:00:00Z', totals: { usage: usageOf(0, 0, 10) } };
  const call = (day: number, cost: number) => ({
    type: 'step.ended',
    time: `2027-01-0${day}T00:00:00Z`,
    usage: usageOf(0, 0, cost),
  });
  const points = spending(project, [call(1, 50), call(3, 1), call(4, 2)], measureOf(project));
  expect(points.map(({ total }) => total)).toEqual([7, 8, 10]);
  expect(measureOf({ totals: { usage: usageOf(5, 5, null) } }).name).toBe('Tokens');
});

test('a journal entry of an unknown kind is passed over', () => {
  expect(narration({ type: 'from.the.future' })).toBeNull();
  expect(narration({ type: 'notice', level: 'info', message: 'Hello' }).text).toBe('Hello');
});
