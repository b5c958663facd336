import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { endHost, folder } from '../../support/project.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';
import { waitFor } from '../../support/wait.ts';
import { ATTENTIVE, masked, open, tell, titles } from './support.ts';

const QUESTIONS = [
  {
    question: 'Limit per API key or per address?',
    options: ['Per API key', 'Per address'],
    recommended: 'Per API key',
  },
  { question: 'How many requests a second?', recommended: '10' },
  { question: 'Is there a deadline?' },
];
const PLAN = [
  {
    title: 'Add a token bucket',
    description: 'Refill at a steady rate.',
    acceptance: ['The eleventh request is refused'],
    checks: ['test -f 1.txt'],
  },
  { title: 'Answer 429', depends_on: [1], checks: ['test -f 2.txt'] },
  { title: 'Exempt admins', depends_on: [1], checks: ['test -f 3.txt'] },
];
const SLOW_SUITE = { run: 'until test ! -f 3.txt -o -f ~/go; do sleep 0.05; done', when: 'final' };
const WORKER = `
if [ "$CLOOP_TASK_ID.$CLOOP_ATTEMPT" = 3.1 ]; then
  echo '{"status": "question", "question": "Are service keys exempt too?"}' > "$CLOOP_RESULT_FILE"; exit
fi
${ATTENTIVE}`;

test.each([
  [80, 24],
  [120, 40],
])('a goal goes from an empty folder to the next goal at %ix%i', async (cols, rows) => {
  const project = folder({
    git: false,
    worker: WORKER,
    files: {},
    replies: { clarify: { questions: QUESTIONS }, plan: { tasks: PLAN } },
    config: { verify: { commands: [SLOW_SUITE] } },
  });
  const app = open(project, { cols, rows });
  const screens = [];
  const look = async (name, ...expected) => {
    for (const each of expected) await app.waitFor(each);
    screens.push(`=== ${name}\n${masked(app.screen(), project)}`);
  };

  await look('goal', 'What do you want built?');
  app.type('Rate-limit the API\r');
  await app.waitFor('not a git repository');
  app.press('y');
  await look('clarify', '1 of 3');
  app.press('enter');
  await app.waitFor('2 of 3');
  app.press('shift+tab', 'down', 'enter');
  app.type('毎秒20\r');
  await app.waitFor('Is there a deadline?');
  app.press('ctrl+x');
  await look('plan', 'PLAN READY', 'press p to start');
  expect(project.read('.cloop/clarification.json')).toMatch(/Per address[\s\S]*毎秒20/);
  expect(titles(project)).toHaveLength(3);

  app.press('p');
  await look('execute', 'working on 1', '(attempt 1, command)');
  await tell(app, 1);
  app.press('j');
  await tell(app, 2);
  await look('question', '#3 asks', /\? 3 Exempt admins +asks/, 'Done, verified');
  await waitFor(() => app.title().includes('needs you'), app.title);
  app.press('j', 'enter');
  await app.waitFor('enter answer');
  app.type('No\r');
  await tell(app, 3);
  // Any key puts a message away.
  app.press('~');
  await look('verify', 'VERIFY', 'Final check: until', 'Checking the final tree');
  writeFiles(project.home, { go: '' });
  await look('summary', 'COMPLETE', 'Proven (3)');
  expect(project.commits().join()).toContain('Answer 429');
  await expect(screens.join('\n\n')).toMatchFileSnapshot(`snapshots/${cols}x${rows}.txt`);

  app.press('o');
  app.type('Add metrics\r');
  await app.waitFor(/Add metrics[\s\S]*1 of 3/);
});

test('with no agent it says how to get one, and offers the demo', async () => {
  const scratch = scratchDir();
  const project = folder({ config: { provider: 'claudecode', claudecode: { binary: 'no-such-claude' } } });
  const app = open(project, { env: { TMPDIR: scratch } });
  await app.waitFor(/No agent can run yet[\s\S]*npm install -g[\s\S]*Watch the demo/);
  app.press('d');
  await app.waitFor(/Demo: scripted[\s\S]*p pause/);
  app.press('q', 's');
  expect((await app.exited).code).toBe(0);
  expect(app.history()).toContain("The demo's project is still there");
  const [demo] = readdirSync(scratch).filter((name) => name.startsWith('cloop-demo-'));
  await endHost(join(scratch, demo, 'home'));
});

test('a clash of keys is named before the screen is taken', async () => {
  const refused = open(folder({ config: { keys: { 'task.skip': 'q' } } }));
  expect((await refused.exited).code).toBe(2);
  expect(refused.output()).toContain('"q" is bound to both task.skip and app.quit');
});
