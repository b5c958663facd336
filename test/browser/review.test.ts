import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../support/project.ts';
import { opened, PHONE } from './support.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const TIDES = 'src/marée table.js';
const saying = (summary: string) => `result '${JSON.stringify({ status: 'done', summary })}'`;

function awaitingReview() {
  const project = planned([task(1)], {
    files: { [TIDES]: 'export function height(gauge) {\n  const unit = "feet";\n  return gauge.read(unit);\n}\n' },
    worker: `sed -i.bak s/feet/metres/ '${TIDES}'; rm src/*.bak; ${HONEST}; echo '${MARKUP}' >> 1.txt
${saying(`Switched to metres. Caveat: untried on Sundays ${MARKUP}`)}`,
  });
  project.exits(4, 'run', '--review');
  return project;
}

test('comments on lines are edited, deleted, kept over a reload and sent together', async () => {
  const project = awaitingReview();
  const { page, faults, sent, press, follow, sees } = await opened(project);
  await follow('Read the change');
  await sees(`untried on Sundays ${MARKUP}`, '.about');
  await sees('Switched to metres.', '.about');
  await sees(/^a text match only$/, '.about');
  expect(await page.locator('.files .path').allTextContents()).toEqual(['1.txt', TIDES]);
  expect(await page.locator('mark').allTextContents()).toEqual(['feet', 'metres']);

  const comment = async (line: string, text: string) => {
    await press(`Comment on ${line}`);
    await page.keyboard.type(text);
  };
  await comment('removed line 2', 'Keep feet as an option');
  await comment('line 2', 'Spell it');
  await comment('line 3', 'Never mind');
  await press('Delete');
  await comment('line 4', ' ');
  await page.getByLabel('If you reject it').fill('Nearly there');
  await page.reload();
  await page.getByLabel(`Comment on ${TIDES}:2`, { exact: true }).fill('Spell it meters');
  await sees('2 comments', '.files');

  await press('Approve');
  await sees('You wrote 3 comments', 'dialog');
  await page.keyboard.type('so be it\n');
  await press('Cancel');
  expect(await sent()).toEqual([]);

  await press('Reject');
  await sees('q1 rejected');
  project.script('echo again >> 1.txt');
  await press('Resume');
  await follow('Read the change');
  await sees('+again', '.diff');
  expect(await page.locator('.comment').count()).toBe(0);
  expect(project.prompt(1)).toContain('Nearly there');
  expect(project.prompt(1)).toContain(`${TIDES}:2 (a line that you removed)\n> const unit = "feet";\nKeep feet as`);
  expect(project.prompt(1)).toContain(`${TIDES}:2\n> const unit = "metres";\nSpell it meters`);
  expect(project.prompt(1)).not.toMatch(/Never mind|table\.js:4/);
  expect(await page.locator('img[src=x]').count()).toBe(0);
  expect(faults).toEqual([]);
});

test('on a phone a change is tried in a shell, approved over a comment, and seen as part of the goal', async () => {
  const project = awaitingReview();
  const { page, faults, fitsPhone, button, press, follow, sees } = await opened(project, PHONE);
  await follow('Read the change');
  await press('Try it in a shell');
  await sees('Edits here do not land');
  await press('Type');
  await page.keyboard.type('grep -o "metre." src/*\n');
  await sees('metres', '.pane');
  await press('Comment on line 3');
  await page.keyboard.type('Fine');
  await fitsPhone();
  await press('Close');
  await button('Try it in a shell').waitFor();

  await press('Approve');
  await press('Discard and approve');
  await press('Resume');
  await sees(/^complete$/, '.totals');
  await follow('Changes');
  await sees('2 files', '.files');
  expect(await page.locator('mark').allTextContents()).toEqual(['feet', 'metres']);
  await fitsPhone();
  expect(faults).toEqual([]);
});

test('of a 500 KB diff only a part is drawn, any line takes a comment, and typing redraws no line', async () => {
  const names = Array.from({ length: 8 }, (_, index) => `table-${index}.txt`);
  const lines = Array.from({ length: 900 }, (_, index) => `the tide at hour ${index} is in feet\n`).join('');
  const project = planned([task(1)], {
    files: Object.fromEntries(names.map((name) => [name, lines])),
    worker: `sed -i.bak s/feet/metres/ table-*; rm *.bak; ${HONEST}`,
  });
  project.exits(4, 'run', '--review');
  expect(project.status().questions[0].diff.length).toBeGreaterThan(480_000);
  const { page, press, follow, sees } = await opened(project);
  await follow('Read the change');
  await sees('9 files', '.files');
  expect(await page.locator('.line').count()).toBeLessThan(2000);

  const last = page.locator('.diff details').last();
  await page.locator('.files').getByText('table-7.txt').click();
  await last.locator('.line').first().waitFor();
  expect(Math.abs((await last.boundingBox()).y)).toBeLessThan(2);
  await last.getByText('Show more').click();
  await last.getByLabel('Comment on line 900').click();
  await page.evaluate(() => {
    window.redrawn = 0;
    const watcher = new MutationObserver((changes) => (window.redrawn += changes.length));
    for (const lines of document.querySelectorAll('.lines')) watcher.observe(lines, { childList: true, subtree: true });
  });
  await page.keyboard.type('The last one is wrong');
  expect(await page.evaluate(() => window.redrawn)).toBe(0);

  await page.reload();
  expect(await page.getByLabel('Comment on table-7.txt:900').inputValue()).toBe('The last one is wrong');
  await press('Reject');
  await sees('q1 rejected');
  expect(project.read('.cloop/project.json')).toContain('hour 899 is in metres\\nThe last one is wrong');
});

test("a doubt, a secret and a red check have their own words, and a worker's question has its context", async () => {
  const unsure = { metric_name: 'met', score: 0.2, unsure: true, justification: 'No gauge to try it on' };
  const project = planned([task(1), task(2), task(3)], {
    config: { verify: { judges: ['acceptance'] } },
    replies: { judge: { metrics: [unsure] } },
    worker: `${HONEST}; case $id in
2) echo made-up-pay-key-123456 >> 2.txt;;
3) result '{"status":"question","question":"Metres?","summary":"The gauge has both."}';;
esac`,
  });
  project.write({ '.cloop/env.yaml': 'PAY_KEY: made-up-pay-key-123456\n' });
  project.exits(4, 'run', '--no-heal');
  const { page, press, follow, sees } = await opened(project);
  await sees('The gauge has both.', '.inbox');
  const words = () => page.locator('.inbox .decision button').allTextContents();
  expect(await words()).toEqual(['Send it back', 'Land it', 'Have it removed', 'Commit it']);

  await follow('Read the change');
  await sees('cannot tell (met): No gauge to try it on', '.about');
  await page.getByLabel('A comment for the worker').fill('Half a thought');
  project.ok('approve', 'q1');
  await sees('q1 was approved', 'main');
  await sees('Half a thought', 'main');

  await press('Resume');
  await expect.poll(() => project.tasks()[0].status, { timeout: 60_000 }).toBe('done');
  await page.evaluate(() => location.assign('#task/1/proof'));
  await sees('cannot tell', '.record .badge');
  await sees('unsure', '.metric');

  const red = planned([task(1)], { config: { verify: { commands: ['false'] } } });
  red.exits(4, 'run');
  const other = await opened(red);
  await other.button('Have it fixed').waitFor();
  await other.press('Land over it');
  await other.sees('q1 approved');
});
