import { expect, test } from 'vitest';
import { writeFiles } from '../../support/scratch.ts';
import { ATTENTIVE, open, planned, THREE, tell, titles } from './support.ts';

test('tasks are added, edited, moved and deleted, every edit can be taken back, and E opens $EDITOR', async () => {
  const project = planned(THREE, { worker: ATTENTIVE, config: { keys: { 'task.skip': 'S' } } });
  const editor = '#!/bin/sh\nprintf "sed: "; read script; sed "$script" "$1" > "$1.new"; mv "$1.new" "$1"\n';
  writeFiles(project.home, { editor });
  const app = open(project, { env: { EDITOR: `${project.home}/editor` } });
  await app.waitFor('p start');
  app.press('a', 'enter');
  await app.waitFor('A task needs a title.');
  app.type('Write docs');
  app.press('alt+b');
  app.type('日本語 ');
  await app.waitFor('Write 日本語 docs');
  expect(app.cursor()).toEqual(app.find('docs'));
  app.press('tab', 'tab');
  app.paste('quit is explained\ndelete is too');
  app.press('tab', 'tab');
  app.type('9\r');
  await app.waitFor('task 9, which does not exist');
  app.press('backspace', '1', 'ctrl+s');
  await app.waitFor(/▸· 4 Write 日本語 docs +after 1/);
  expect(project.status().plan.tasks[3].acceptance).toEqual(['quit is explained', 'delete is too']);

  app.press('K', 'K', 'J', 'k', 'e', 'ctrl+u');
  app.type('Renamed\r');
  app.press('up', 'd');
  await app.waitFor('Removed task 1');
  expect(titles(project)).toEqual(['Renamed', 'Write 日本語 docs', 'Third']);
  app.press('u', 'u', 'U');
  await app.waitFor('Redid');
  expect(titles(project)).toEqual(['First', 'Renamed', 'Write 日本語 docs', 'Third']);

  app.press('7');
  await app.waitFor(/▸v\d+ +Redid.*user/);
  app.press('space', 'G');
  await app.waitFor(/v1 → v\d+[\s\S]*\+ #4 Write/);
  app.press('b', 'y');
  await app.waitFor('Restored the plan of v1');
  expect(titles(project)).toEqual(['First', 'Second', 'Third']);

  // A mistake is named by its line, and the draft is kept.
  app.press('E');
  await app.waitFor('sed:');
  app.type('s/Second/Mine/; s/priority: 3/priority: soon/\r');
  await app.waitFor(/not saved[\s\S]*plan\.yaml:\d+: .*priority/);
  app.press('e');
  await app.waitFor(/sed: *$/m);
  app.type('s/soon/3/\r');
  await app.waitFor('Rewrote the plan');
  expect(titles(project)).toEqual(['First', 'Mine', 'Third']);

  app.press('1', 'escape', 'g', 's', 'j', 'S');
  await app.waitFor(/1 First +pending[\s\S]*2 Mine +skipped/);
});

test("an edit says what it affects, and never silently replaces another client's", async () => {
  const project = planned(THREE, { worker: ATTENTIVE });
  const app = open(project, { args: ['--start'] });
  await tell(app, 1);
  await app.waitFor(/1 First +verified[\s\S]*2 Second +running/);
  app.press('e', 'tab', 'tab', 'x', 'ctrl+s');
  await app.waitFor('Proof goes stale: #1');
  app.press('y', 'j', 'e', '!', 'enter');
  await app.waitFor(/1 First +stale[\s\S]*Running, and restarts: #2/);
  app.press('n', 'ctrl+c', 'y', 'j', 'e', '?');
  await app.waitFor('Third?');

  const other = open(project);
  await other.waitFor('working on 2');
  other.press('G', 'e', '!', 'enter');
  await other.waitFor('Edited task 3');
  app.press('enter');
  await app.waitFor('someone else has just changed its title');
  expect(titles(project)).toEqual(['First', 'Second', 'Third!']);
  app.press('enter');
  await other.waitFor('Third?');
});

test('a plan of 5,000 tasks scrolls, filters and answers the mouse, the palette and ?', async () => {
  const app = open(planned(Array.from({ length: 5000 }, (_, index) => ({ title: `Job ${index + 1}.` }))));
  await app.waitFor(/1 of 5000[\s\S]*p start/);
  app.type('j'.repeat(300));
  await app.waitFor('301 of 5000');
  app.press('G');
  await app.waitFor('#5000 Job 5000.');
  app.click(app.find('Job 4998.'));
  app.wheel('up', app.find('Job 4998.'));
  await app.waitFor('4997 of 5000');
  app.click(app.find('Plan History'));
  await app.waitFor(/\[Plan\][\s\S]*4997 Job 4997/);
  app.type('/job 1234\r');
  await app.waitFor('1 of 1 ');
  app.type(':skip\r');
  await app.waitFor(/1234 Job 1234\. +skipped/);
  app.press('escape');
  await app.waitFor('1234 of 5000');
  app.press('?');
  await app.waitFor('Pause once the running tasks finish');
  app.press('pagedown', 'pagedown');
  await app.waitFor('Skip the task');
  app.press('q', 'q');
  expect((await app.exited).code).toBe(0);
});
