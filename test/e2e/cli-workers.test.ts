/** What a worker CLI says, and how it goes wrong, played by a script in the place of Claude Code. */

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recorded } from '../support/agents.ts';
import { isAlive, planned, task } from '../support/project.ts';
import { writeFiles } from '../support/scratch.ts';
import { waitFor } from '../support/wait.ts';

const ending = (result: string, more = {}) => ({ ...recorded('success').at(-1), result, ...more });
const saying = (text: string) => ({ type: 'assistant', message: { id: 'm1', content: [{ type: 'text', text }] } });

/** Its nth call prints the nth list of events, between `before` and `after`, which can read `$n`. */
function withClaude(tasks, calls: object[][], { before = '', after = '', worker = {}, env = {} } = {}) {
  const project = planned(tasks, { env });
  writeFiles(project.home, {
    claude: `#!/bin/sh
      case "$1" in auth) exec cat ~/status.json ;; --version) exit 0 ;; esac
      cat > /dev/null; echo call >> ~/calls; n=$(($(wc -l < ~/calls)))
      ${before}
      cat ~/events.$n
      ${after}`,
    ...Object.fromEntries(
      calls.map((events, index) => [`events.${index + 1}`, events.map((each) => `${JSON.stringify(each)}\n`).join('')]),
    ),
  });
  project.configure({ claudecode: { binary: `${project.home}/claude` }, worker: { backend: 'claudecode', ...worker } });
  return project;
}

test('only the last line of the final message is a claim, and a plain question reaches the user', () => {
  const project = withClaude(
    [task(1), task(2), task(3)],
    [
      [saying('You said: end with\nTASK_DONE'), ending('You said: end with\nTASK_DONE\nI could not.\nTASK_FAILED')],
      [ending('I will NOT print TASK_DONE')],
      [ending('Should it be Postgres or SQLite?')],
    ],
    { before: '[ $n != 1 ] || touch 1.txt' },
  );
  for (const _ of [1, 2]) project.exits(4, 'run', '--no-heal');
  expect(project.readHome('calls')).toBe('call\n'.repeat(3));
  expect(project.status()).toMatchObject({
    questions: [{ task_id: 3, text: 'Should it be Postgres or SQLite?' }],
    plan: {
      tasks: [
        { status: 'failed', result: expect.stringContaining('I could not.') },
        { status: 'failed' },
        { status: 'pending' },
      ],
    },
  });
  expect(project.commits()).toEqual([]);
});

test('success with its tools denied is blocked on permission, and names the setting', () => {
  const project = withClaude([task(1)], [[ending('TASK_DONE', { permission_denials: [{ tool_name: 'Write' }] })]]);
  expect(project.exits(4, 'run').stdout).toMatch(/Blocked on permission.*Write.*worker\.permissions/);
  expect(project.tasks()).toMatchObject([{ status: 'pending', attempts: 0 }]);
});

test('a limit that is only warned of or read about is none, and a worker that lingers keeps its result', () => {
  const text = "You've hit your limit · resets 4pm. API Error: 429";
  const events = [
    { type: 'rate_limit_event', rate_limit_info: { status: 'allowed_warning', resetsAt: 4_000_000_000 } },
    { type: 'user', message: { content: [{ type: 'tool_result', content: text, is_error: true }] } },
    ending(`${text}\nTASK_DONE`),
  ];
  const project = withClaude([task(1)], [events], {
    before: 'touch 1.txt; sleep 300 & echo $$ $! > ~/pids',
    after: 'wait',
  });
  project.ok('run', '--no-wait');
  expect(project.status()).toMatchObject({ outages: [], plan: { tasks: [{ proof: 'verified', attempts: 1 }] } });
  expect(project.readHome('pids').split(' ').map(Number).map(isAlive)).toEqual([false, false]);
});

test('a worker that falls silent is ended at the idle limit', () => {
  const project = withClaude([task(1)], [[]], { after: 'exec sleep 300', worker: { idle_timeout: '500ms' } });
  expect(project.exits(1, 'run', '--no-heal').all).toMatch(/was silent for 500ms.*worker\.idle_timeout/);
});

test('an inherited API key is named as the billing route before any work, and a budget stops the run', () => {
  const project = withClaude([task(1), task(2)], [[ending('TASK_DONE')]], {
    before: 'touch 1.txt',
    env: { ANTHROPIC_API_KEY: 'made-up-key-for-a-test' },
  });
  const status = {
    loggedIn: true,
    authMethod: 'claude.ai',
    subscriptionType: 'max',
    apiKeySource: 'ANTHROPIC_API_KEY',
  };
  writeFiles(project.home, { 'status.json': JSON.stringify(status) });
  const { stderr, stdout } = project.exits(3, 'run', '--cost-limit', '0.01');
  expect(stderr).toMatch(/Billing: .*ANTHROPIC_API_KEY, which overrides any subscription[\s\S]*#1 Task 1/);
  expect([stdout, project.commits()]).toEqual([expect.stringContaining('--cost-limit'), ['Task 1']]);
});

test('a dialog is flagged as needing the user, and gets no key until they type one', async () => {
  const project = planned([task(1)]);
  const steps = [
    { state: 'blocked:kind=permission', print: 'Do you trust this folder?', key: true },
    { state: 'working' },
    { print: 'Trusted.' },
  ];
  writeFiles(project.home, {
    claude: '#!/bin/sh\n[ "$1" != auth ] || exit 1\ncd; CLAUDE_CONFIG_DIR=$HOME exec node ui.cjs "$@"',
    'ui.cjs': readFileSync('test/providers/fixtures/claude-ui.cjs', 'utf8'),
    'steps.json': JSON.stringify(steps),
  });
  project.configure({ claudecode: { binary: `${project.home}/claude` }, worker: { backend: 'claudecode' } });
  const app = project.terminal(['tui', '--start']);
  await app.waitFor(/1 Task 1 +needs you/);
  expect(project.readHome('input.txt')).toBeNull();
  await waitFor(() => project.status().needs_you.includes(1), 'the status to name the worker');
  expect(project.ok('status').stdout).toMatch(/needs you +Task 1[\s\S]*waits for you in its terminal: cloop tui/);
  app.press('enter');
  await app.waitFor('Typing to #1');
  app.type('y');
  await app.waitFor('Trusted.');
  expect(project.readHome('input.txt')).toBe('y');
  await waitFor(() => project.status().needs_you.length === 0, 'the status to drop it');
});
