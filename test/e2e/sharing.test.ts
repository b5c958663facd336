import { expect, test } from 'vitest';
import { comment, PULL_URL, thread, withGitHub } from '../support/github.ts';
import { planned, task } from '../support/project.ts';
import { receiver } from '../support/receiver.ts';

test('a run becomes a pull request, and its review becomes tasks', () => {
  const findings = [
    { path: '1.txt', line: 1, text: 'Ask @someone about hunter2-secret' },
    { path: 'README.md', line: 1, text: 'Says nothing of it' },
  ];
  const project = planned([task(1)], {
    config: { verify: { judges: null } },
    replies: { judge: { metrics: [{ metric_name: 'met', score: 0.9, justification: 'Fine', findings }] } },
  });
  const hub = withGitHub(project);
  project.ok('run');
  project.write({ '.cloop/env.yaml': 'LEARNED_LATER: hunter2-secret\n' });

  expect(project.ok('pr', '--dry-run').stdout).toContain('1 of 1 tasks done, 1 verified');
  expect(hub.calls()).toEqual([]);
  expect(project.exits(2, 'pr').stderr).toMatch(/Task 1\n.*add --yes/);
  expect(hub.git('branch')).toBe('* main');

  expect(project.ok('pr', '--yes', '--review').stdout).toBe(`${PULL_URL}\n`);
  const [created] = hub.callsWith('create');
  const branch = created.args[created.args.indexOf('--head') + 1];
  expect(branch).toMatch(/^cloop\/build-the-thing-/);
  expect(hub.git(`log --format=%s main..${branch}`)).toBe('Task 1');
  const review = JSON.parse(hub.callsWith('POST')[0].input);
  expect(review).toMatchObject({ event: 'COMMENT', commit_id: project.sh('git rev-parse HEAD') });
  expect(review.comments).toMatchObject([{ path: '1.txt', line: 1, side: 'RIGHT' }]);
  expect(review.comments[0].body).toContain('Ask @&#8203;someone about');
  expect(review.body).toContain('README.md:1: Says nothing of it');
  expect(JSON.stringify(hub.calls())).not.toContain('hunter2');

  hub.pull({ body: `Closes #3\n\n${created.input}` });
  hub.threads(
    [thread([comment(1, 'Fine now')], { isResolved: true })],
    [thread([comment(2, 'Run `make clean` first')])],
  );
  expect(project.ok('pr', 'comments', '--dry-run').stderr).toContain('Would add 1 task');
  project.ok('pr', 'comments');
  expect(project.ok('pr', 'comments').stderr).toContain('1 imported before');
  const { tasks } = JSON.parse(project.read('.cloop/project.json')).plan;
  expect(tasks.slice(1)).toMatchObject([{ checks: [], description: expect.stringContaining('> Run `make clean`') }]);

  project.ok('task', 'revert', '1');
  project.ok('pr');
  expect(hub.git(`log --format=%s main..${branch}`)).toBe('Revert "Task 1"\nTask 1');
  expect(hub.callsWith('create')).toHaveLength(1);
  const { body } = JSON.parse(hub.callsWith('PATCH')[0].input);
  expect(body).toMatch(/^Closes #3\n[\s\S]*0 of 2 tasks done/);
  expect(body).not.toContain('1 of 1 tasks');
});

test('a run tells of a question, a failure and a limit, and a hanging endpoint does not hold it', async () => {
  const [hook, hanging] = [await receiver(), await receiver(() => null)];
  const project = planned([task(1), task(2), task(3)], {
    worker: `if [ $id = 1 ]; then echo "TASK_QUESTION: Is it $CLOOP_SLACK_WEBHOOK?"; else echo TASK_FAILED; fi`,
    env: { CLOOP_SLACK_WEBHOOK: hanging.url },
  });
  project.write({ '.cloop/env.yaml': `CLOOP_CUSTOM_WEBHOOK: ${hook.url}\nCLOOP_WEBHOOK_SECRET: a-shared-secret\n` });
  const run = project.start('run', '--no-heal', '--steps', '2');
  expect(await run.exited, run.output()).toBe(4);
  expect(hook.got.map(({ json }) => json.event)).toEqual(['question', 'failure', 'limit']);
  expect(hook.got[0].json.text).toContain('Is it [redacted]?');
  expect(hanging.got).toHaveLength(1);
  expect(project.read('.cloop/events.jsonl')).toContain('notify.slack_webhook failed: no answer in time');

  project.env.CLOOP_SLACK_WEBHOOK = (await receiver(() => 404)).url;
  const trial = project.start('notify', 'test');
  expect(await trial.exited).toBe(1);
  expect(trial.output()).toContain('Sent to notify.custom_webhook, signed');
  expect(trial.output()).toContain('Not sent to notify.slack_webhook: it answered 404');
});
