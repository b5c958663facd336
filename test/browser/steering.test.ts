import { expect, test } from 'vitest';
import { folder, HONEST, planned, task } from '../support/project.ts';
import { writeFiles } from '../support/scratch.ts';
import { opened, PHONE } from './support.ts';

const score = (value: number) => ({
  metrics: [{ metric_name: 'met', score: value, justification: `Scored ${value}` }],
});
const part = (name: string) => ({ tasks: [{ title: name, checks: [`test -f ${name}`] }] });
const silenceSupervisor = ({ home }) => writeFiles(home, { model: '#!/bin/sh\nexec tail -f /dev/null\n' });

test('the morning after says what landed and what failed, and failed work is accepted or landed', async () => {
  const failing = 'echo "expected 3 metres"; echo "got 10 feet"; false';
  const project = planned([task(1), task(2), task(3, { checks: [failing] }), task(4)], {
    config: { verify: { judges: ['acceptance'] } },
    replies: { judge: [score(1), score(0.4)] },
    worker: `${HONEST}; result '{"status":"done","summary":"Wrote it. Caveat: untried on Sundays.","usage":{"input_tokens":9,"output_tokens":1,"cost_usd":0.25}}'`,
  });
  project.ok('task', 'skip', '4');
  project.ok('goal', '--queue', 'Draw the curve');
  project.exits(1, 'run', '--no-heal');
  const { page, faults, sent, button, press, follow, sees } = await opened(project);
  await sees('1 of 4 done, 1 skipped', '.totals');
  for (const text of [
    /^Landed \(1\)/,
    'Scored 0.4',
    /expected 3 metres\ngot 10 feet/,
    /#1 .*untried on Sundays/,
    '$0.75',
  ])
    await sees(text, '.summary');
  await sees('Draw the curve', '.goals');

  expect(await page.getByRole('button', { name: 'Accept' }).count()).toBe(1);
  await press('Accept');
  await press('Land it');
  await sees(/^Landed \(2\)/, '.summary');
  expect(project.ok('task', 'show', '2').stdout).toContain('overruled by browser');

  await follow(/Task 3/);
  await press('Mark done');
  await sees('Its work is in no commit', 'dialog');
  await press('Land it');
  await expect.poll(() => project.commits(), { timeout: 60_000 }).toEqual(['Task 1', 'Task 2', 'Task 3']);
  expect(await sent()).toEqual(['task.accept', 'run.start', 'task.land', 'run.start']);
  expect(project.attempts().slice(0, 3)).toEqual(['1.1', '2.1', '3.1']);

  await follow(/Task 1/);
  await sees('Task 1', '.task h2');
  await button('Retry').click();
  await sees(/Task 1 has landed \(verified, \w{7}\), and its work stays/, 'dialog');
  expect(faults).toEqual([]);
});

test('one task is done with no plan, and a goal that needs no change shows its answer', async () => {
  const project = folder({ replies: { plan: { tasks: [], answer: 'It is <b>sorted</b> already.' } } });
  project.ok('init', 'Sort it', '--skip-clarify');
  const { page, button, press, sees } = await opened(project);
  await press('Do one task');
  await press('Do it');
  await sees('Say what to do.', 'dialog');
  await page.getByLabel('What to do').fill('Write the file');
  await page.getByLabel('A command that checks it').fill('test -f 1.txt');
  await press('Do it');
  await sees(/^Landed \(1\)/, '.summary');
  expect([project.commits(), project.tasks()[0].proof, project.asked('plan')]).toEqual([
    ['Write the file'],
    'verified',
    [],
  ]);
  expect(await button('Resume').count()).toBe(0);

  await press('Make a plan');
  await sees('It is <b>sorted</b> already.', '.summary');
  expect(await button('Make a plan').count()).toBe(0);
});

test('during a run a worker is told, goals are queued and run beside, and the page follows to the next', async () => {
  const project = folder({
    replies: { plan: [part('first'), part('beside'), part('next')] },
    worker: `echo ok > "$CLOOP_TASK_TITLE"; [ "$CLOOP_TASK_TITLE" = beside ] || hold "$CLOOP_TASK_TITLE"`,
  });
  project.ok('init', 'Tides', '--skip-clarify');
  project.ok('run', '--detach');
  await project.held('first');
  const { page, faults, button, press, follow, sees } = await opened(project);
  await follow(/first/);
  await press('Tell');
  await page.keyboard.type('Use metres');
  await press('Send');
  await sees('Told the worker of task 1');
  await expect.poll(() => project.prompt(1), { timeout: 60_000 }).toContain('Use metres');

  const another = async (goal: string, way: string) => {
    await press('Another goal');
    await page.keyboard.type(goal);
    await press(way);
    await page.locator('dialog').waitFor({ state: 'detached' });
  };
  await another('Dropped', 'Queue it');
  await another('A cart', 'Queue it');
  await follow('2 goals queued');
  await button('Remove').click();
  await sees('1 goal queued', '.totals');
  expect(project.status().queue).toEqual(['A cart']);

  await another('Draw the curve', 'Run it beside');
  await follow('Projects');
  await sees('cloop --project draw-the-curve ui', '.projects');
  await sees('Finished work waits to land', '.projects');
  await project.start('--project', 'draw-the-curve', 'ui', '--port', '0', '--no-browser').until('http://127.0.0.1');

  // The next goal has a task 1 too, and words for the old one must not reach it.
  await follow(/first/);
  await press('Tell');
  await page.keyboard.type('Too late');
  project.reply('clarify', { questions: [] });
  project.release('first');
  await sees('next', '.tasks');
  await press('Send');
  await sees('has left the plan', 'dialog');
  await press('Cancel');
  expect([await page.locator('h1').textContent(), new URL(page.url()).hash]).toEqual(['A cart', '#live']);
  await sees(/Tides.*Complete/, '.goals');
  expect(faults).toEqual([]);
});

test('the header names the call that is awaited, and what waits for trust is shown in full', async () => {
  const project = folder();
  project.ok('init', 'Tides', '--skip-clarify');
  silenceSupervisor(project);
  const { page, fitsPhone, press, sees } = await opened(project, PHONE);
  await press('Make a plan');
  await sees('Supervisor: plan (command)', '.header');
  await fitsPhone();
  await press('Pause now');
  await sees('paused', '.totals');
  expect(await page.locator('.awaited').textContent()).toBe('');

  const hooks = { pre_plan: `echo ${'first '.repeat(40)}`, post_plan: 'echo last' };
  project.write({ '.cloop/config.yaml': JSON.stringify({ hooks }) });
  project.sh('git add -f .cloop/config.yaml; git commit -qm Hooks');
  await press('Make a plan');
  await sees(/pre_plan[\s\S]*echo last[\s\S]*cloop trust/, 'dialog');
  await fitsPhone();
});

test('between runs a paused task is run alone, a call is cancelled, and the queue is started', async () => {
  const project = folder({
    replies: { plan: { tasks: [task(1, { title: 'Queued work' })] } },
    worker: `hold 1; ${HONEST}`,
  });
  const doing = project.start('do', 'Write the file', '--check', 'test -f 1.txt');
  await project.held('1');
  doing.signal('SIGINT');
  await doing.exited;
  project.release('1');
  project.ok('goal', '--queue', 'A cart');
  const { page, button, press, follow, sees } = await opened(project);
  await follow(/Write the file/);
  await press('Run this task');
  await button('Start the queued goal').waitFor();
  expect(project.commits()).toEqual(['Write the file']);

  const model = project.readHome('model');
  silenceSupervisor(project);
  const amending = project.start('plan', 'amend', 'Add more');
  await press('Cancel the call');
  expect(await amending.exited).not.toBe(0);
  await button('Cancel the call').waitFor({ state: 'detached' });

  writeFiles(project.home, { model });
  project.reply('clarify', { questions: [] });
  await press('Start the queued goal');
  await sees('Queued work', '.tasks');
  expect(await page.locator('h1').textContent()).toBe('A cart');
});
