import { expect, test } from 'vitest';
import { waitFor } from '../../support/wait.ts';
import { ATTENTIVE, ONE, open, planned, THREE, tell } from './support.ts';

test('p, P and Ctrl+C pause; s, r, R and m act on a running task at once', async () => {
  const project = planned(THREE, { worker: `grep -h 'try a queue' "$CLOOP_PROMPT_FILE"\n${ATTENTIVE}` });
  const app = open(project);
  await app.waitFor('p start');
  app.press('P');
  await app.waitFor('No run is going.');
  for (const key of ['p', 'ctrl+c']) {
    app.press('p');
    await app.waitFor(/1 First +running/);
    app.press(key);
    await app.waitFor(/PAUSED[\s\S]*1 First +pending/);
  }
  app.press('p');
  await app.waitFor(/1 First +running/);
  app.press('s');
  await app.waitFor(/1 First +skipped[\s\S]*2 Second +running/);
  app.press('r');
  await app.waitFor(/1 First +pending/);
  app.press('m', 'j', 'R');
  app.type('try a queue\r');
  await app.waitFor(/1 First +unverified[\s\S]*│try a queue/);

  app.press('P');
  await app.waitFor('Pausing once the running tasks finish');
  await tell(app, 2);
  await app.waitFor(/PAUSED[\s\S]*2 Second +verified[\s\S]*3 Third +pending/);
  app.press('ctrl+c');
  expect((await app.exited).code).toBe(0);
});

test('+ puts workers side by side, and x races them', async () => {
  const app = open(planned(THREE, { worker: ATTENTIVE }), { args: ['--start'] });
  await app.waitFor('working on 1');
  app.press('+', '+', '+', '-');
  await app.waitFor('Up to 3 workers at once');
  app.press('x');
  await app.waitFor(/Start the race.*\n.*1 {2}command.*\n.*2 {2}command/);
  app.press('enter');
  await app.waitFor(/#1\.1 First.*#1\.2 First[\s\S]*#2 Second.*#3 Third/);
  await app.waitFor((screen) => screen.match(/working on 1/g)?.length === 2);
  app.press('tab', 'tab', 'enter');
  await app.waitFor('Typing to #1.2');
  app.press('enter');
  await app.waitFor(/1 First +verified/);
});

test("the tabs show a healed task's diff, proof, prompt and attempts, and v reverts it", async () => {
  const worker = `[ "$CLOOP_ATTEMPT" = 1 ] && { echo draft > notes.txt; exit; }\necho bucket > 1.txt\n${ATTENTIVE}`;
  const project = planned([{ title: 'First', checks: ['cat 1.txt'] }], { worker });
  const app = open(project, { args: ['--start'], cols: 120, rows: 40 });
  await app.waitFor('working on 1');
  app.press(']');
  await app.waitFor(/\[Diff\][\s\S]*\+bucket/);
  await tell(app, 1);
  await app.waitFor('COMPLETE');
  for (const [key, shown] of [
    ['3', /red before → green after[\s\S]*No such file/],
    ['4', /\[Prompt\][\s\S]*step 2[\s\S]*First/],
    ['5', /Attempt 2 \(--step 2\) done[\s\S]*Attempt 1 \(--step 1\) claimed done, but was not/],
    ['6', /✓ 1 First[\s\S]*Goal/],
    ['8', /\[Log\][\s\S]*#1 done, verified/],
    ['[', /\[History\]/],
    ['9', /Proven \(1\)/],
    ['1', /2 attempts/],
  ]) {
    app.press(key);
    await app.waitFor(shown);
  }
  app.press('V');
  await app.waitFor('Nothing went stale');
  app.press('v', 'y');
  await app.waitFor(/1 First +pending/);
  expect(project.commits().at(-1)).toContain('Revert');
});

test('an approval shows its diff and waits for the keyboard; a rejection goes back to the worker', async () => {
  const worker = `grep -o 'more detail' "$CLOOP_PROMPT_FILE" | head -1 >> 1.txt; echo start >> 1.txt`;
  const project = planned(ONE, { worker });
  const app = open(project, { args: ['--review'] });
  await app.waitFor('p start');
  app.press('p', '/');
  app.type('fir');
  await waitFor(() => app.title().includes('needs you'));
  expect(app.bells()).toBe(1);
  app.type('st');
  await app.waitFor('Filter: first');
  app.press('enter', 'i');
  await app.waitFor(/needs approval[\s\S]*\+start/);
  app.press('enter');
  await app.waitFor('Press y to approve');
  app.press('n');
  app.type('more detail\r');
  await waitFor(() => project.read('.cloop/project.json').includes('+more detail'));
  await app.waitFor('#1 needs approval:');
  app.press('enter');
  await app.waitFor('+more detail');
  app.press('y');
  await app.waitFor('COMPLETE');
});
