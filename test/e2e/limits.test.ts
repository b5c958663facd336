import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';

const limit = (seconds: number) =>
  `result "{\\"status\\":\\"limit\\",\\"retry_at\\":\\"$(node -p 'new Date(Date.now() + ${seconds * 1000}).toISOString()')\\"}"`;
const costing = (usage) => `${HONEST}; result '${JSON.stringify({ status: 'done', usage })}'`;

test('a usage limit holds all of its tasks, outlasts a restart and spends no attempt', () => {
  const project = planned([task(1), task(2), task(3)], { worker: limit(7 * 3600) });
  expect(project.exits(3, 'run').stdout).toMatch(/command has hit its usage limit, until .*, in (6h59m|7h00m)/);
  project.exits(3, 'run', '--no-wait');
  expect(project.attempts()).toEqual(['1.1']);
  expect(project.ok('status').stdout).toMatch(/next try in (6h59m|7h00m)/);

  project.script(`if mkdir ~/refused; then ${limit(0.5)}; else ${HONEST}; fi`);
  project.ok('run', '--retry-limited', '--steps', '3');
  expect(project.status()).toMatchObject({
    outages: [],
    plan: { tasks: [{ attempts: 1 }, { attempts: 1 }, { attempts: 1 }] },
  });
});

test('tasks are routed by role, and a fallback takes over from a provider that is limited', () => {
  const claude = `#!/bin/sh\ncase "$*" in *auth*) exit 1 ;; esac\ncat > /dev/null; echo call >> ~/claude-calls; cat "$HOME/limit.jsonl"; exit 1\n`;
  const project = planned([task(1, { role: 'Docs' }), task(2, { role: 'docs' }), task(3)]);
  project.write({
    '../home/claude': claude,
    '../home/limit.jsonl': readFileSync('test/providers/fixtures/claude-limit.jsonl', 'utf8'),
  });
  project.configure({ claudecode: { binary: `${project.home}/claude` }, router: { routes: { docs: 'claudecode' } } });
  const { stderr } = project.ok('run', '--fallback', 'command');

  expect(stderr).toContain('claudecode has hit its usage limit');
  expect(
    project
      .json('log')
      .map(({ task_id, worker, outcome }) => `${task_id} ${worker} ${outcome}`)
      .slice(0, 2),
  ).toEqual(['1 claudecode refused', '1 command claimed']);
  expect(project.tasks().map(({ attempts }) => attempts)).toEqual([1, 1, 1]);
});

test('workers that all lose their sign-in make one pause and one notice', () => {
  const project = planned([task(1), task(2), task(3)]);
  project.write({
    '../home/claude': '#!/bin/sh\ncat > /dev/null; cat "$HOME/401.jsonl"; exit 1\n',
    '../home/401.jsonl': readFileSync('test/providers/fixtures/claude-401.jsonl', 'utf8'),
  });
  project.configure({ claudecode: { binary: `${project.home}/claude` } });
  const { all } = project.exits(4, 'run', '-j', '3', '--worker-backend', 'claude_code');
  expect(all).toContain('Billing: claudecode through');
  expect(all.match(/is not signed in/g)).toHaveLength(1);
  expect(project.read('.cloop/events.jsonl').match(/"run\.ended"/g)).toHaveLength(1);
  expect(project.status()).toMatchObject({
    provider: 'command',
    plan: { tasks: [1, 2, 3].map(() => ({ status: 'pending', attempts: 0 })) },
  });
});

test('each budget pauses after the work that used it up, and the cost is reported', async () => {
  const ids = [1, 2, 3, 4, 5];
  const project = planned(
    ids.map((id) => task(id)),
    { worker: costing({ input_tokens: 900_000, output_tokens: 100_000 }) },
  );
  const unpriced = project.exits(3, 'run', '--cost-limit', '1');
  expect(unpriced.stdout).toMatch(/command has no price[\s\S]*cost unknown/);

  const prices = { command: { input: 1, output: 10 } };
  project.configure({ prices });
  expect(project.exits(3, 'run', '--cost-limit', '3').stdout).toContain('Reached the --cost-limit');
  expect(project.commits()).toHaveLength(3);
  project.configure({ prices, budget: { daily_usd_limit: 3.5 } });
  expect(project.exits(3, 'run').stdout).toContain("today's budget.daily_usd_limit");

  project.configure({ prices });
  project.script('hold forever');
  expect(project.exits(3, 'run', '--timeout', '500ms').stdout).toContain('Reached the --timeout');
  expect(project.json('cost')).toMatchObject({
    total: { cost_usd: 3.8, input_tokens: 2_700_000 },
    by_task: expect.arrayContaining([expect.objectContaining({ task_id: 2, cost_usd: 1.9 })]),
    by_model: [{ model: 'command' }],
    by_day: [{ cost_usd: 3.8 }],
  });
  expect(project.ok('cost').stdout).toMatch(/Total: \$3\.80\+[\s\S]*cost unknown .*#1 Task 1/);
});

test("a paused worker continues its conversation, and can be taken over into the CLI's own UI", async () => {
  const session_id = '6f1c0de0-0000-4000-8000-000000000001';
  const project = planned([task(1)]);
  project.write({
    '../home/opening.jsonl': `${JSON.stringify({ type: 'system', subtype: 'init', session_id })}\n`,
    [`../home/.claude/projects/any/${session_id}.jsonl`]: '',
    '../home/claude': `#!/bin/sh
      case "$*" in auth*) exit 1 ;; esac
      echo "$*" | tr '\\n' ' ' >> ~/calls; echo >> ~/calls
      case "$*" in *stream-json*) cat ~/opening.jsonl; echo $$ > ~/held-$(wc -l < ~/calls | tr -d ' '); sleep 300 ;; esac
      touch 1.txt`,
  });
  project.configure({ claudecode: { binary: `${project.home}/claude` }, worker: { backend: 'claudecode' } });

  const first = project.start('run');
  await waitFor(() => project.read('.cloop/project.json').includes(session_id), 'the conversation to be on record');
  first.signal('SIGINT');
  await first.exited;
  const second = project.start('run');
  await project.held('2');
  project.ok('task', 'take-over', '1');

  expect(await second.exited, second.output()).toBe(0);
  const calls = project.readHome('calls').trim().split('\n');
  expect(calls.map((call) => [call.includes(`--resume=${session_id}`), call.includes('stream-json')])).toEqual([
    [false, true],
    [true, true],
    [true, false],
  ]);
});
