import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldsFor } from '../../../src/screens/tui/control/plan.ts';
import { newField } from '../../../src/screens/tui/draw/field.ts';
import { rowText, rowWidth } from '../../../src/screens/tui/draw/row.ts';
import { contentOf, hitTest } from '../../../src/screens/tui/draw/scene.ts';
import { whyNot } from '../../../src/screens/tui/keys/availability.ts';
import { RUN_TABS, TASK_TABS } from '../../../src/screens/tui/tabs.ts';
import { graphOf } from '../../../src/screens/tui/views/graph.ts';
import { layoutOf, MINIMUM } from '../../../src/screens/tui/views/layout.ts';
import { sceneOf } from '../../../src/screens/tui/views/screen.ts';
import { displayOn, lane, modelOf, NOW, task } from './fixtures.ts';

const LONG = '日本語の長い題名 with 🚀 and a great many more words than fit '.repeat(4);
const range = (count) => Array.from({ length: count }, (_, index) => index + 1);
const running = (count) => ({
  tasks: range(count).map((id) => task(id, { status: 'in_progress' })),
  lanes: range(count).map((id) => lane(id)),
});
const question = {
  id: 'q1',
  topic: 'worker',
  task_id: 1,
  text: LONG,
  options: [LONG, 'No', LONG],
  recommended: 'No',
  diff: null,
  status: 'open',
  answer: '',
};

async function screenOf(model) {
  const terminal = displayOn(model.size.width, model.size.height);
  await terminal.show(sceneOf(model));
  return terminal;
}

const situation = fc.record({
  width: fc.integer({ min: MINIMUM.width, max: 220 }),
  height: fc.integer({ min: MINIMUM.height, max: 70 }),
  workers: fc.integer({ min: 0, max: 64 }),
  asks: fc.boolean(),
  ui: fc.record({
    tab: fc.constantFrom(...TASK_TABS, ...RUN_TABS),
    focus: fc.constantFrom('tasks', 'terminal', 'tabs'),
    zoomed: fc.boolean(),
  }),
});

function crowded({ workers, asks, ...rest }) {
  const tasks = range(12).map((id) =>
    task(id, { title: LONG, description: LONG, checks: [LONG], depends_on: id > 2 ? [1, 2] : [] }),
  );
  return modelOf({
    ...rest,
    tasks,
    lanes: running(workers).lanes,
    project: { goal: LONG, questions: asks ? [question] : [] },
  });
}

test('at any size the panels cover every cell exactly once', () => {
  const property = fc.property(situation, (each) => {
    const covers = new Uint8Array(each.width * each.height);
    for (const { rect } of sceneOf(crowded(each))) {
      expect(rect.x + rect.width <= each.width && rect.y + rect.height <= each.height).toBe(true);
      for (let cell = 0; cell < rect.width * rect.height; cell++) {
        covers[(rect.y + Math.floor(cell / rect.width)) * each.width + rect.x + (cell % rect.width)]++;
      }
    }
    expect(covers.every((count) => count === 1)).toBe(true);
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

test('at any size a dialog holds all its rows, and its cursor', () => {
  const field = newField(LONG, true);
  const dialog = fc.constantFrom(
    { kind: 'help', top: 0 },
    { kind: 'answer', title: LONG, text: LONG.repeat(5), choices: [{ key: 'r', label: 'Reply' }], top: 3 },
    { kind: 'palette', field: newField(), index: 20 },
    { kind: 'prompt', title: LONG, text: 'Why?', example: '', field, error: 'No.' },
    {
      kind: 'form',
      base: null,
      fields: fieldsFor(task(1, { title: LONG, description: LONG })),
      index: 9,
      error: 'No.',
    },
    { kind: 'inbox', id: 'q1', index: 3, field, top: 0 },
    { kind: 'menu', title: 'Sure?', text: LONG.repeat(5), choices: [{ key: 'y', label: 'Yes' }], index: 0 },
  );
  const property = fc.property(situation, dialog, (each, open) => {
    const panel = sceneOf(crowded({ ...each, asks: true, ui: { dialogs: [open] } })).find(
      ({ target }) => target?.kind === 'dialog',
    );
    const { width, height } = contentOf(panel);
    expect(panel.rows.length).toBeLessThanOrEqual(height);
    expect(Math.max(...panel.rows.map(rowWidth))).toBeLessThanOrEqual(width);
    const { x, y } = panel.cursor ?? { x: 0, y: 0 };
    expect(x < width && y >= 0 && y < height).toBe(true);
  });
  fc.assert(property, { seed: 4, numRuns: 60 });
});

test('three workers stand side by side at 80x24, and eight all show in a large window', () => {
  const tops = layoutOf(modelOf({ ...running(3), ui: { tab: 'terminal' } })).tiles.map(({ rect }) => rect.y);
  expect(tops).toEqual([tops[0], tops[0], tops[0]]);
  expect(layoutOf(modelOf({ ...running(8), width: 160, height: 45 })).tiles).toHaveLength(8);
});

test("when not all panes fit, the selected task's does, and its page is named", async () => {
  const { screen } = await screenOf(modelOf({ ...running(8), ui: { tab: 'terminal', selected: 8 } }));
  expect(screen()).toContain('╭ #8 Task number 8');
  expect(screen()).toMatch(/page 2\/2/);
});

test('a worker at a dialog of its own is flagged in the list, on its pane and in the inbox', async () => {
  const model = modelOf({ ...running(1), lanes: [lane(1, { needs_you: true })], width: 120, height: 40 });
  const { screen } = await screenOf(model);
  expect(screen()).toMatch(/\? 1 Task number 1 +needs you/);
  expect(screen()).toMatch(/─ needs you ╮/);
  expect(screen()).toContain('i answer #1');
  expect(screen()).toMatch(/Inbox \(1\).*\n│ #1 needs you/);
  expect(screen()).toContain('claudecode · attempt 1 · 1m02s');
});

test('a worker that has finished under the keyboard says how to have its work checked', async () => {
  const lanes = [lane(1, { needs_you: true, held: true })];
  const { screen } = await screenOf(modelOf({ ...running(1), lanes, ui: { typing: 'task-1' } }));
  expect(screen()).toContain('The worker has finished. Press ctrl+\\ to have its work checked, or type on.');
});

test('of 5,000 tasks only the visible ones are drawn', () => {
  let read = 0;
  const counting = (id) =>
    Object.defineProperty(task(id, { depends_on: id > 1 ? [id - 1] : [] }), 'title', {
      get: () => `Task ${id} ${read++ && ''}`,
    });
  const scene = sceneOf(modelOf({ tasks: range(5000).map(counting), ui: { selected: 4000, tab: 'plan' } }));
  expect(scene.flatMap(({ rows }) => rows.map(rowText)).filter((row) => row.includes('Task 4000'))).toHaveLength(2);
  expect(read).toBeLessThan(30);
});

test('a long message is wrapped and not cut', async () => {
  const { screen } = await screenOf(
    modelOf({ ui: { message: { text: `${'word '.repeat(40)}the end.`, tone: 'bad' } } }),
  );
  expect(screen()).toContain('the end.');
});

test('a window below the minimum says so', async () => {
  const { screen } = await screenOf(modelOf({ width: 40, height: 10 }));
  expect(screen()).toMatch(/too small: 40x10\.\s+cloop needs 60x16/);
});

test('what is drawn is what the mouse finds', async () => {
  const model = modelOf({ tasks: [task(1), task(2)] });
  const { find } = await screenOf(model);
  const under = (text) => hitTest(sceneOf(model), find(text)).target;
  expect(under('Task number 2')).toEqual({ kind: 'task', id: 2 });
  expect(under('History')).toEqual({ kind: 'tab', tab: 'history' });
  expect(under('quit')).toEqual({ kind: 'action', id: 'app.quit' });
});

test('the footer offers only what works, and the rest says why not', async () => {
  const model = modelOf();
  const footer = (await screenOf(model)).screen().split('\n').at(-1);
  expect(footer).toContain('p start');
  expect(footer).not.toMatch(/undo|retry|inbox/);
  expect(whyNot('plan.undo', model)).toBe('There is no edit to undo.');
  expect(whyNot('task.skip', { ...model, link: 'lost' })).toContain('The host has stopped');
});

test('the footer leads with landing while finished work waits on its branch', async () => {
  const last_end = { kind: 'needs_user', message: 'It waits.', once_landed: { kind: 'complete', message: 'Done.' } };
  const model = modelOf({ project: { status: 'paused', branch: 'cloop/api', last_end } });
  expect((await screenOf(model)).screen().split('\n').at(-1)).toMatch(/^\s*L land/);
});

test('the graph joins each task to those it depends on', () => {
  const tasks = [[], [1], [1], [2, 3], []].map((depends_on, index) => ({ id: index + 1, depends_on }));
  const draw = (each) => graphOf(each).map(({ task, left, right }) => `${left}${task.id}${right}`);
  expect(draw(tasks)).toEqual(['1', '├─2', '3 │', '4─╯', '5']);
  expect(draw([tasks[1], tasks[0]])).toEqual(['1', '2']);
});

test('Details shows a deadline, the criteria covered and annotations, when there are any', async () => {
  const local = (day) => new Date(2027, 0, day, 9, 5).toISOString();
  const annotations = [{ time: local(2), author: 'user', text: 'Mind the cache' }];
  const shown = async (fields) => (await screenOf(modelOf({ height: 30, tasks: [task(1, fields)] }))).screen();
  expect(await shown({ deadline: local(3), covers: ['AC-1', 'AC-2'], annotations })).toMatch(
    /Deadline +2027-01-03 09:05, overdue.*\n.*Covers +AC-1, AC-2[\s\S]*user · 2027-01-02 09:05.*\n.*Mind the cache/,
  );
  expect(await shown({ deadline: local(9) })).toMatch(/2027-01-09 09:05 /);
  expect(await shown({ deadline: local(3), status: 'done' })).not.toContain('overdue');
  expect(await shown({})).not.toMatch(/Deadline|Covers|Annotations/);
});

test.each([
  ['stays while it is being read', 1000, 500, true],
  ['stays while there is no news', 9000, 9500, true],
  ['gives way to news that came while it was being read', 9000, 8500, false],
])('a message %s', async (_, age, newsAge, stays) => {
  const model = modelOf({ ...running(1), ui: { message: { text: 'Noted.', tone: 'plain', at: NOW - age } } });
  const journal = [{ type: 'run.phase', phase: 'verify', time: new Date(NOW - newsAge).toISOString() }];
  expect((await screenOf({ ...model, journal })).screen()).toContain(stays ? 'Noted.' : 'Checking the final tree');
});
