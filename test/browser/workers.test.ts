import { expect, test } from 'vitest';
import { planned, task } from '../support/project.ts';
import { opened } from './support.ts';

test('a profile is picked in the form, the number of workers is set, and their terminals take pages', async () => {
  const project = planned(
    [1, 2, 3, 4, 5, 6, 7, 8].map((id) => task(id)),
    {
      worker: 'echo "at work on $id"; exec sleep 600',
      config: { profiles: { quick: { backend: 'command' } } },
    },
  );
  const { page, faults, press, follow, sees } = await opened(project);
  await follow(/Task 7/);
  await press('Edit');
  await page.getByLabel('Worker', { exact: true }).selectOption('quick');
  await press('Save');
  await expect.poll(() => project.tasks()[6].worker).toBe('quick');

  await press('1 worker');
  await page.getByLabel('Workers', { exact: true }).fill('20');
  await press('Save');
  await follow('Overview');
  await press('Start');
  await sees('8 of 20 workers', '.totals');
  await sees('Page 1 of 2');
  expect(await page.locator('.pane').count()).toBe(6);
  await press('#7–8');
  await sees('at work on 8', '.tiles');
  await sees(/^quick/, '.tiles');
  expect([await page.locator('.pane').count(), faults]).toEqual([2, []]);
});
