import { expect, test } from 'vitest';
import { certificate, dashboard } from '../support/dashboard.ts';
import { CLIENT, identityProvider } from '../support/identity-provider.ts';
import { folder, HONEST, planned, task } from '../support/project.ts';
import { browse } from './support.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

test('a run is planned, watched, typed to, paused, resumed and answered from the page', async () => {
  const project = folder({
    replies: {
      clarify: { questions: [{ question: 'Which store?', options: ['Files', 'SQLite'], recommended: 'Files' }] },
      plan: { tasks: [task(1, { title: `First ${MARKUP}` }), task(2, { depends_on: [1] })] },
    },
    worker: `case $id in
1) if [ ! -e "$HOME/released-one" ]; then
     seq -f 'line %g' 50; printf '\\033[38;2;215;119;87mlive output\\033[0m\\n'; read word; echo "heard $word"; hold one
   fi;;
2) grep -q Teal "$CLOOP_PROMPT_FILE" || { result '{"status":"question","question":"Which colour? ${MARKUP}"}'; exit; };;
esac
${HONEST}
result '{"status":"done","summary":"Done","usage":{"input_tokens":9,"output_tokens":1,"cost_usd":0.25}}'`,
  });
  project.ok('init', 'Build the thing');
  const { origin, address } = await dashboard(project);
  const { page, faults, press, follow, sees } = await browse(origin);
  await page.goto(address);
  await page.waitForURL(`${origin}/`);

  await press('Make a plan');
  await page.getByRole('button', { name: 'SQLite' }).click();
  await sees(`First ${MARKUP}`, '.tasks');
  expect(project.asked('plan')[0]).toContain('SQLite');
  await press('Start');

  await sees('live output', '.pane');
  const colour = () =>
    page
      .getByText('live output')
      .last()
      .evaluate((span) => getComputedStyle(span).color);
  await expect.poll(colour).toBe('rgb(215, 119, 87)');
  await page.keyboard.press('j');
  await press('Earlier');
  await sees(/^line\s1\s*$/, '.pane');
  await press('Type');
  // Each of these letters is also a key of the page.
  await page.keyboard.type('spare\n');
  await sees('heard spare', '.pane');
  await page.keyboard.press('Control+\\');
  await page.getByRole('button', { name: 'Type', exact: true }).waitFor();

  await page.keyboard.press('p');
  await sees('Pause now? Ctrl+Enter confirms.');
  await page.keyboard.press('Control+Enter');
  await sees('paused', '.totals');
  expect(project.status().status).toBe('paused');
  project.release('one');
  await press('Resume');

  await sees(`Which colour? ${MARKUP}`, '.inbox');
  await expect.poll(() => page.title()).toMatch(/^\(1\) /);
  await page.getByLabel('Your answer').fill('Teal');
  await page.keyboard.press('Enter');
  await sees('complete', '.totals');
  expect(project.tasks().map(({ proof }) => proof)).toEqual(['verified', 'verified']);

  await follow('Diff');
  await sees('+task 1', '.diff');
  await follow('Proof');
  await sees('red before');
  await follow('Graph');
  await sees('#2 · verified', '.graph');
  await follow('Cost');
  await page.getByRole('img', { name: 'Rises to $0.50' }).waitFor();
  await follow('Log');
  await sees('browser sent run.pause');

  // The next goal is supervised and judged, and meets a usage limit.
  project.configure({ mode: 'supervise', loop: { pause_seconds: 0 }, verify: { judges: null } });
  project.script(`mkdir ~/refused && result '{"status":"limit","retry_at":"2099-01-01T00:00:00Z"}' || echo > more.txt`);
  const step = { action: 'delegate', delegate_task: 'Add more', reasoning: `It is missing ${MARKUP}` };
  project.reply('supervise', { ...step, checkpoint_update: { next_steps: ['Wrap up'] } }, { action: 'complete' });
  project.reply('judge', { metrics: [{ metric_name: 'met', score: 0.9, justification: 'It is all there' }] });
  project.ok('goal', 'Build more');
  await follow('Overview');
  await press('Make a plan');
  await press('Start');
  await sees(/command has hit its usage limit: next try in \d+h/, '.outages');
  await sees(`Why: It is missing ${MARKUP}`, '.iterations');
  await sees('paused', '.totals');
  await press('Try now');
  await sees('complete', '.totals');
  await page.locator('.iterations').getByRole('link', { name: '#1' }).click();
  await follow('Proof');
  await page.getByText('Judge acceptance').click();
  await sees('It is all there', '.record');
  expect(await page.locator('img[src=x]').count()).toBe(0);
  expect(faults).toEqual([]);
});

test('on a phone the plan is edited and a change approved, across a dead host and a restarted dashboard', async () => {
  const project = planned([task(1), task(2)], {
    files: { 'test/old.test.js': "test('old', () => {});\n" },
    worker: `rm -f test/old.test.js; ${HONEST}`,
  });
  const first = await dashboard(project);
  const phone = { viewport: { width: 375, height: 720 }, isMobile: true, hasTouch: true };
  const { page, faults, press, follow, sees } = await browse(first.origin, phone);
  await page.goto(first.address);

  await press('Add task');
  await page.getByLabel('Title').fill('Third');
  await page.getByLabel('Depends on').fill('9');
  await press('Add');
  await sees('task 9, which does not exist', 'dialog');
  await page.getByLabel('Depends on').fill('1');
  await press('Add');
  await follow(/Third/);
  await press('Edit');
  await page.getByLabel('Checks').fill('test -f 3.txt');
  await press('Save');
  await sees('test -f 3.txt', '.task');
  await press('Skip');
  await sees('skipped', '.task');
  await press('Retry');
  await page.getByLabel('A note for the worker').fill('Mind the gap');
  await press('Retry');
  await sees('Mind the gap', '.task');

  process.kill(project.status().host_pid, 'SIGKILL');
  project.ok('task', 'skip', '2');
  await follow('Tasks');
  await sees('skipped', '.tasks');

  await press('Start');
  await follow('Read the change');
  await sees("-test('old'", '.diff');
  await press('Approve');
  await sees('complete', '.totals');
  expect(project.prompt(3)).toContain('Mind the gap');
  for (const place of ['tasks', 'live', 'graph', 'cost', 'log', 'task/1/terminal', 'task/1/diff', 'task/1/proof']) {
    await page.goto(`${first.origin}/#${place}`);
    await page.locator('.workspace .card').first().waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), place).toBe(375);
  }

  first.process.signal('SIGTERM');
  await sees('Reconnecting');
  await first.process.exited;
  const second = await dashboard(project, '--port', new URL(first.origin).port);
  await sees('You are signed out');
  const tab = await page.context().newPage();
  await tab.goto(second.address);
  await tab.waitForURL(`${second.origin}/`);
  await tab.close();
  await sees('complete', '.totals');

  await follow('Tasks');
  await press('Sign out');
  await sees('Open the newest address');
  expect(faults).toEqual([]);
});

test('a plan with a failed task is not finished, so its goal is changed and nothing is archived', async () => {
  const project = planned([task(1)]);
  project.ok('task', 'fail', '1');
  const { origin, address } = await dashboard(project);
  const { page, press } = await browse(origin);
  await page.goto(address);
  await press('Set the goal');
  expect(await page.locator('dialog h2').textContent()).toBe('Change the goal');
  expect(await page.getByLabel('Goal', { exact: true }).inputValue()).toBe(project.status().goal);
});

test('a viewer signs in at the provider, over TLS, and is offered no controls', async () => {
  const provider = await identityProvider();
  const project = planned(
    [task(1, { priority: 3 }), task(2, { priority: 2 }), task(3, { priority: 1, checks: ['false'] })],
    {
      worker: `${HONEST}; [ $id != 1 ] || { echo "at work"; hold end; }`,
    },
  );
  const oidc = { enabled: true, issuer: provider.issuer, ...CLIENT, viewer_emails: ['viewer@example.com'] };
  project.configure({ ui: { oidc } });
  project.ok('goal', '--queue', 'A cart');
  project.ok('run', '--detach', '--review', '--no-heal');
  await project.held('end');
  const { cert, key } = certificate(project.home);
  // Another site than the provider's, as it would be for a team, so the cookies have to survive the way back.
  const { origin, address } = await dashboard(project, '--host', 'localhost', '--tls-cert', cert, '--tls-key', key);
  provider.register(origin);
  const { page, press, follow, sees } = await browse(origin, { ignoreHTTPSErrors: true });

  await page.goto(address);
  await follow('Sign in');
  await page.locator('[name=login]').fill('viewer@example.com');
  await page.locator('[name=password]').fill('any');
  await press('Sign-in');
  await press('Continue');
  await sees('viewer@example.com (read only)');
  await follow(/Task 1/);
  await page.locator('.task .pane').getByText('at work').waitFor();
  const buttons = () => page.locator('button:not(.files button)').allTextContents();
  expect(await buttons()).toEqual(['Keys', 'Sign out']);
  for (const [place, text] of [
    ['live', 'A cart'],
    ['review/q1', '+task 2'],
    ['task/3/terminal', 'Task 3'],
    ['projects', 'Only the owner sees the list of projects.'],
  ]) {
    await page.goto(`${origin}/#${place}`);
    await sees(text, 'main');
    await page.keyboard.type('dGtmAR');
    expect(await buttons(), place).toEqual(['Keys', 'Sign out']);
  }
  expect(await page.getByRole('link', { name: 'Projects' }).count()).toBe(0);

  await press('Sign out');
  await sees('Sign in to see this project');
});
