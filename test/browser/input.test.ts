import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../support/project.ts';
import { opened } from './support.ts';

const ASKS = `result '{"status":"question","question":"Which colour for '$id'?"}'`;
const STRAY = 'skip it, undo and pause\t\nadd a test\n';

function awaitingApprovals() {
  const project = planned([task(1), task(2)], {
    files: { 'test/1.test.js': "test('old', () => {});\n", 'test/2.test.js': "test('old', () => {});\n" },
    worker: `rm -f test/$id.test.js; ${HONEST}`,
  });
  project.exits(4, 'run');
  return project;
}

test('a double click approves one card, and a reason typed in the inbox is sent from under the diff', async () => {
  const project = awaitingApprovals();
  const { page, faults, sent, doubleClick, follow, sees } = await opened(project);
  await doubleClick('Approve', () => page.locator('.inbox').getByText('#1').first().waitFor({ state: 'detached' }));
  expect(await sent()).toEqual(['question.approve']);
  await sees('Waiting for you on q2.', '.summary');

  await page.getByLabel('If you reject it').fill('Keep the old test');
  await follow('Read the change');
  await page.locator('.review').getByRole('button', { name: 'Reject' }).click();
  await sees('q2 rejected');
  await page.getByRole('button', { name: 'Resume' }).click();
  await expect.poll(() => project.prompt(2), { timeout: 60_000 }).toContain('Keep the old test');
  expect(faults).toEqual([]);
});

test('at a terminal, clicks land once and where they aim, and stray text changes nothing', async () => {
  const project = planned([task(1), task(2), task(3)], { worker: `echo "at work on $id"; hold $id; ${HONEST}` });
  project.ok('task', 'skip', '3');
  project.ok('run', '--detach');
  const { page, faults, sent, button, doubleClick, press, follow, sees } = await opened(project);

  await sees('at work on 1', '.pane');
  await page.keyboard.type(`pause ${STRAY}`);
  await sees('press Type on its terminal');
  await follow(/Task 1/);
  await button('Type').waitFor();
  // Each begins with another key of the page. The last leads away from the terminal.
  for (const text of ['s\n', 'undo', 'edit it\n', 'it is ', 'just ']) {
    await page.keyboard.press('Escape');
    await page.keyboard.type(text + STRAY);
  }
  expect(await sent()).toEqual([]);
  expect(await page.locator('dialog').count()).toBe(0);

  await follow(/Task 1/);
  await sees('at work on 1', '.task .pane');
  const places = () => Promise.all(['.tabs', '.screen', '.toggle'].map((each) => page.locator(each).boundingBox()));
  const before = await places();
  await doubleClick('Type', () => button('Stop typing').waitFor());
  expect(await button('Stop typing').count()).toBe(1);
  expect(await places()).toEqual(before);
  const tab = await page.getByRole('link', { name: 'Details' }).boundingBox();
  await page.mouse.click(tab.x + 5, tab.y + 5);
  await sees('Checks', '.task');

  await follow('Terminal');
  await press('Type');
  await page.keyboard.type('please ');
  project.ok('task', 'skip', '1');
  await button('Stop typing').waitFor({ state: 'detached' });
  await page.keyboard.type(STRAY);
  expect(await sent()).toEqual([]);

  await follow('Overview');
  await sees('at work on 2', '.pane');
  await doubleClick('Pause now', () => button('Resume').waitFor());
  expect(await sent()).toEqual(['run.pause']);
  expect(faults).toEqual([]);
});

test('on a phone a half-typed answer outlasts other pages and a reload, and the last answer leads on', async () => {
  const project = planned([task(1), task(2)], { worker: ASKS });
  project.exits(4, 'run');
  const phone = { viewport: { width: 375, height: 720 }, isMobile: true, hasTouch: true };
  const { page, sent, button, follow, sees } = await opened(project, phone);
  const field = page.getByLabel('Your answer').first();
  await field.fill('Te');
  await follow('Graph');
  await follow(/^Tasks/);
  expect(await field.inputValue()).toBe('Te');
  await page.reload();
  expect(await field.inputValue()).toBe('Te');
  expect(await page.getByLabel('Your answer').last().inputValue()).toBe('');

  // Someone else answers in the middle of a word.
  await field.pressSequentially('al, ');
  project.ok('answer', 'q1', 'Red');
  await page.getByText('Which colour for 1?').waitFor({ state: 'detached' });
  await page.keyboard.type(`p${STRAY}`);
  expect(await sent()).toEqual([]);

  await button('Leave unanswered').click();
  await follow('Overview');
  await sees('No question is open now.', '.summary');
  await sees('Press Resume to go on.', '.summary');
  expect(await page.locator('.summary').textContent()).not.toContain('Waiting for you');
});

test('a form takes what is typed at once, and each undo says what it undid', async () => {
  const project = planned([task(1)]);
  const { page, follow, sees } = await opened(project);
  await page.keyboard.type('aSecond\n');
  await follow(/Second/);
  await sees('Second', '.task');
  await page.keyboard.type('e thoughts\n');
  await sees('Second thoughts', '.task');
  await page.locator('dialog').waitFor({ state: 'detached' });
  await page.keyboard.press('s');
  await sees('skipped', '.task');

  for (const undone of [/^Undid: Skipped task 2/, /^Undid: Edited task 2/, /^Undid: Added task 2/]) {
    await page.keyboard.press('u');
    await sees(undone, '.toast');
  }
  expect(project.ok('plan', 'redo').stdout).toMatch(/^Redid: Added task 2/);
  expect(project.ok('plan', 'redo').stdout).toMatch(/^Redid: Edited task 2/);
  expect(project.ok('plan', 'undo').stdout).toMatch(/^Undid: Edited task 2/);
});

test('with only a failed task left, the page offers to retry it', async () => {
  const project = planned([task(1), task(2, { depends_on: [1] })], { worker: 'true' });
  project.exits(1, 'run');
  const { button, press, sees } = await opened(project);
  await sees('Nothing can run until a failed task is retried or skipped', '.summary');
  expect(await button('Resume').count()).toBe(0);
  project.script(HONEST);
  await press('Retry what failed');
  await sees(/^complete$/, '.totals');
  expect(project.tasks().map(({ status }) => status)).toEqual(['done', 'done']);
});
