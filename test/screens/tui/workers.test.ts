import { expect, test } from 'vitest';
import { Renderer } from '../../../src/screens/tui/control/renderer.ts';
import { layoutOf } from '../../../src/screens/tui/views/layout.ts';
import { crowd, lane, task } from './fixtures.ts';
import { workbench } from './workbench.ts';

const TO_WORKER_FIELD = `e${'\t'.repeat(7)}`;
const [PAGE_DOWN, PAGE_UP, SAVE, LEAVE] = ['\x04', '\x15', '\x13', '\x1c'];
const inView = ({ model }) => layoutOf(model).tiles.map(({ pane }) => pane.task_id);

test.each([
  [`${TO_WORKER_FIELD}\r2${SAVE}`, null, 'quick'],
  [`${TO_WORKER_FIELD}\rj\r${SAVE}`, 'quick', 'work-account'],
  [':worker\r4', null, 'claudecode'],
  [':worker\r1', 'a-profile-that-is-gone', null],
])('%j changes the worker from %s to %s', async (keys, was, worker) => {
  const { sent, type } = workbench({ tasks: [task(1, { worker: was })] });
  await type(keys);
  expect(sent).toMatchObject([{ type: 'task.edit', task_id: 1, fields: { worker } }]);
});

test('the list opens on the worker that the task has, even one that the config has lost', async () => {
  const { sent, type, screen } = workbench({ tasks: [task(1, { worker: 'gone' })] });
  await type(':worker\r');
  expect(screen()).toMatch(/▸ 2 {2}gone +unknown/);
  await type('\r');
  expect(sent).toEqual([]);
});

test('a race is put together from the list, and starts only with two workers', async () => {
  const { sent, type, screen } = workbench();
  await type('xa1');
  expect(screen()).not.toContain('Start the race');
  await type('a\x1ba2a321s');
  expect(sent).toEqual([{ type: 'task.race', task_id: 1, workers: ['quick', 'claudecode'] }]);
});

test.each([
  [80, 24, 4],
  [120, 40, 9],
  [160, 45, 12],
])('at %ix%i, 64 panes come %i to a page, and only those are watched', async (width, height, perPage) => {
  const { app, type } = workbench({ width, height, ...crowd(64) });
  const watched = new Set();
  app.client.watch = (pane) => watched.add(pane) && { update() {}, close: () => watched.delete(pane) };
  const seen = [];
  for (let page = 0; page < 64 / perPage; page++) {
    new Renderer(app).syncWithHost();
    expect([...watched]).toEqual(inView(app).map((id) => `task-${id}`));
    expect(layoutOf(app.model).tiles.filter(({ rect }) => rect.width < 40 || rect.height < 6)).toEqual([]);
    seen.push(...inView(app));
    await type(PAGE_DOWN);
  }
  expect(seen).toEqual(crowd(64).tasks.map(({ id }) => id));
  await type(`g${PAGE_DOWN}${PAGE_UP}`);
  expect([inView(app).length, app.ui.selected, app.ui.focus]).toEqual([perPage, 1, 'tasks']);
});

test('the page stays when the selected task ends', () => {
  const { app, update } = workbench(crowd(64));
  app.ui.selected = 30;
  const others = ({ task_id }) => task_id !== 30;
  const { run, panes } = app.view;
  update({}, { run: { ...run, lanes: run.lanes.filter(others) }, panes: panes.filter(others) });
  expect(inView(app)).toEqual([29, 31, 32, 33]);
});

test('paging gets past a race that spans two pages', async () => {
  const { tasks, lanes } = crowd(9);
  const { app, type } = workbench({ tasks, lanes: [...lanes, lane(4, { lane: 2, pane: 'task-4.2' })] });
  await type(PAGE_DOWN);
  expect(inView(app)).toEqual([4, 5, 6, 7]);
  await type(PAGE_DOWN);
  expect(inView(app)).toEqual([8, 9]);
});

test('i goes round the workers that wait, and the filter lists them', async () => {
  const { app, type } = workbench(crowd(64, [11, 40]));
  for (const id of [11, 40, 11]) {
    await type(`i${LEAVE}`);
    expect(inView(app)).toContain(id);
  }
  await type('/needs\rG');
  expect(app.ui.selected).toBe(40);
});

test('+ and - move in larger increments above eight, and any number can be typed', async () => {
  const { sent, type, update, answer, screen } = workbench();
  for (const [max_parallel, keys] of [
    [7, '+'],
    [8, '+'],
    [48, '+'],
    [20, '-'],
    [1, ':number of workers\r65\r'],
  ]) {
    update({}, { max_parallel });
    await type(keys);
    if (keys.length === 1) await answer({ message: 'Done' });
  }
  expect(screen()).toContain('Type a whole number from 1 to 64.');
  await type('\x1540\r');
  expect(sent.map(({ max_parallel }) => max_parallel)).toEqual([8, 12, 64, 16, 40]);
});
