import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onMouse } from '../../../src/screens/tui/control/mouse.ts';
import { rowWidth } from '../../../src/screens/tui/draw/row.ts';
import { contentOf } from '../../../src/screens/tui/draw/scene.ts';
import { keyOf } from '../../../src/screens/tui/query.ts';
import { sceneOf } from '../../../src/screens/tui/views/screen.ts';
import { invalid } from '../../../src/state/model/common/errors.ts';
import { approval, DIFF, shelved } from './changes.ts';
import { displayOn, task } from './fixtures.ts';
import { workbench } from './workbench.ts';

const reviewing = (questions = [approval()], setup = {}) =>
  workbench({ tasks: [shelved(1), task(2)], project: { questions }, ...setup });
const SHELL = { panes: [{ id: 'shell-1', kind: 'shell', task_id: 1, live: true }] };

test('comments on lines go with the overall one, in the order of the diff', async () => {
  const { type, sent, screen } = reviewing();
  await type('i]cName it\r[cWhy lower?\r}jcGood');
  expect(screen()).toMatch(/41 \+ {2}reply.status\(429\).*\n +┃ Good/);
  await type('\rnAdd a test\r');
  expect(sent).toEqual([
    {
      type: 'question.reject',
      id: 'q1',
      comment: 'Add a test',
      comments: [
        { path: 'src/server.ts', line: 9, old: true, text: 'Why lower?' },
        { path: 'src/server.ts', line: 41, text: 'Good' },
        { path: 'src/bucket.ts', line: 1, text: 'Name it' },
      ],
    },
  ]);
});

test('a comment on a removed line of a renamed file names the file as it was', async () => {
  const diff = 'diff --git a/app/a b/lib/b\nrename from app/a\nrename to lib/b\n@@ -1 +1 @@\n-one\n+two\n';
  const { type, sent } = reviewing([approval({ diff })]);
  await type('icOld\rjcNew\rn\r');
  expect(sent[0].comments.map(({ path }) => path)).toEqual(['app/a', 'lib/b']);
});

test('a comment is edited, deleted after a question, and kept through Esc and other questions', async () => {
  const { type, screen } = reviewing([approval(), approval({ id: 'q2', task_id: 2 })]);
  await type('icOne\rc more\rjcTwo\r\t');
  expect(screen()).not.toContain('One more');
  await type('\x1bi');
  expect(screen()).toMatch(/┃ One more\n.*\n +┃ Two/);
  await type('dyCC');
  expect(screen()).toMatch(/▸ 9 -.*\n +┃ One more/);
  expect(screen()).not.toContain('Two');
});

test('a half-typed comment is kept as a draft, and holds the rejection back until it is dealt with', async () => {
  const { type, sent, screen } = reviewing();
  await type('icHalf\x1bGnOverall\r');
  expect([sent, screen()]).toEqual([[], expect.stringMatching(/Draft: Half[\s\S]*Not sent: this line has a draft/)]);
  await type('c done\rn\r');
  expect(sent).toMatchObject([{ comment: 'Overall', comments: [{ text: 'Half done' }] }]);
});

test('a rejection that the host refuses loses nothing', async () => {
  const { type, answer, screen } = reviewing();
  await type('icMine\rnOverall\r');
  await answer(invalid('The change has no text file'));
  expect(screen()).toMatch(/┃ Mine[\s\S]*no text file/);
  await type('n');
  expect(screen()).toContain('› Overall');
});

test('approving or quitting with unsent comments asks first, and a repeated key is no answer', async () => {
  const { type, sent, screen, results } = reviewing();
  await type('icMine\ryy');
  expect(screen()).toContain('Approve, and drop 1 unsent comment?');
  await type('\r\x1bq');
  expect([sent, results, screen()]).toEqual([[], [], expect.stringContaining('That drops 1 unsent comment')]);
  await type('niya');
  expect(sent).toEqual([{ type: 'question.approve', id: 'q1' }]);
});

test('comments on an approval that someone else settles are handed back', async () => {
  const { type, update, screen } = reviewing();
  await type('icSaved\rjcBeing typed');
  update({ questions: [approval({ status: 'approved' })] });
  expect(screen()).toMatch(/comments were not sent[\s\S]*Being typed\n\nSaved/);
});

test('! goes to a shell on the change and back, and the same shell serves again', async () => {
  const { app, type, answer, update, sent, screen } = reviewing();
  await type('icMine\r!');
  expect(screen()).toContain("Setting up a copy of #1's change");
  update({}, SHELL);
  await answer({ pane: 'shell-1', notice: 'Port 4000.' });
  expect(screen()).toMatch(/Shell in a copy of #1's change[\s\S]*Port 4000[\s\S]*back to the review/);
  await type('\x1c');
  expect(screen()).toContain('┃ Mine');
  await type('!');
  expect([app.ui.typing, sent]).toEqual(['shell-1', [{ type: 'pane.shell', task_id: 1 }]]);
  update({}, { panes: [] });
  expect([app.ui.zoomed, screen()]).toEqual([false, expect.stringContaining('┃ Mine')]);
});

test('a shell that is slow to open does not take the keyboard from a comment', async () => {
  const { app, type, answer, update, screen } = reviewing();
  await type('i!cStill typing');
  update({}, SHELL);
  await answer({ pane: 'shell-1' });
  expect([app.ui.typing, screen()]).toEqual([null, expect.stringMatching(/Still typing[\s\S]*The shell is ready/)]);
});

test.each([
  ['review', 'gc', 'Move to a line that has a number'],
  ['review', 'd', 'This line has no comment'],
  ['review', ']]', 'This is the last file'],
  ['review', '/nowhere\r', 'No match for "nowhere"'],
  ['tool', 'c', 'its lines take no comments'],
  ['adopt', '!', 'no copy of it to try'],
])('in a %s approval, %j is refused with the reason', async (topic, keys, reason) => {
  const { type, screen } = reviewing([approval({ topic })]);
  await type(`i${keys}`);
  expect(screen()).toContain(reason);
});

test.each([
  ['doubt', /y {2}It is right: land it +n {2}It is not: send it back/],
  ['secret', /y {2}It is made up: commit it +n {2}Have the worker take it out/],
])('a %s approval has its own verdicts', async (topic, words) => {
  const { app, type } = reviewing([approval({ topic })]);
  const terminal = displayOn(80, 24);
  await type('i');
  await terminal.show(sceneOf(app.model));
  expect(terminal.screen()).toMatch(words);
});

test('a click picks a file or a line, and a second one comments', async () => {
  const { app, type, screen } = reviewing();
  const terminal = displayOn(80, 24);
  const click = async (text) => {
    app.renderer.scene = sceneOf(app.model);
    await terminal.show(app.renderer.scene);
    onMouse(app, { action: 'press', code: 0, ...terminal.find(text) });
  };
  await type('i');
  await click('src/bucket.ts');
  expect(screen()).toContain('▸ 1 +export class Bucket');
  await click('constructor');
  await click('constructor');
  await type('Here');
  expect(screen()).toMatch(/constructor.*\n +┃ Here/);
});

test('a diff of 500 KB is searched and paged to its end, and a line taller than the window is read through', async () => {
  const pairs = Array.from({ length: 10_000 }, (_, n) => `-const value${n} = old();\n+const value${n} = now();\n`);
  const diff = `diff --git a/big b/big\n@@ -1 +1 @@\n${pairs.join('')}+${'word '.repeat(400)}  END\n`;
  const { type, screen } = reviewing([approval({ diff })]);
  await type('i/value7777\r/\r');
  expect(screen()).toContain('▸ 7778 +const value7777 = now();');
  await type('/word\r');
  expect(screen()).not.toContain('END');
  await type('j'.repeat(30));
  expect(screen()).toContain('END');
});

test('at any size and after any keys, the review fits, with its cursor in view', async () => {
  const keys = fc.array(fc.constantFrom(...'jk][}{gGzbC', `c${'1234 56789 '.repeat(30)}\r`), { maxLength: 12 });
  const size = fc.record({ width: fc.integer({ min: 60, max: 200 }), height: fc.integer({ min: 16, max: 60 }) });
  const property = fc.asyncProperty(size, keys, fc.constantFrom('', 'c', 'n'), async (size, moves, last) => {
    const { app, type } = reviewing(undefined, size);
    await type(`i${moves.join('')}${last}`);
    const scene = sceneOf(app.model);
    for (const panel of scene) {
      const { width, height } = contentOf(panel);
      expect(panel.rows.length).toBeLessThanOrEqual(height);
      expect(Math.max(0, ...panel.rows.map(rowWidth))).toBeLessThanOrEqual(width);
      const { x, y } = panel.cursor ?? { x: 0, y: 0 };
      expect(x < width && y >= 0 && y < height).toBe(true);
    }
    const rows = scene.flatMap((panel) => panel.rows.flat());
    const { line } = [...app.ui.reviews.values()][0] ?? { line: 3 };
    expect(rows.some(({ target }) => target?.kind === 'line' && target.index === line)).toBe(true);
  });
  await fc.assert(property, { seed: 6, numRuns: 40 });
});

test.each([
  ['2', { type: 'task.diff', task_id: 1 }],
  ['0', { type: 'goal.diff' }],
])('the tab on %s lists the files, and steps through them and their hunks', async (key, command) => {
  const { app, type, screen } = reviewing([], { height: 16 });
  app.fetcher.replies.set(keyOf({ command }), { value: { diff: DIFF } });
  await type(key);
  expect(screen()).toMatch(/2 files {2}\+6 -2\n +src\/server.ts +\+3 -2\n +src\/bucket.ts/);
  await type('>}}');
  expect(screen()).toMatch(/Goal\]?\n +@@ -40,2/);
  await type('<<');
  expect(screen()).toContain('2 files');
});
