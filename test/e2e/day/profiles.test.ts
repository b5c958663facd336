import { expect, test } from 'vitest';
import { startMock } from '../../support/mock-model.ts';
import { folder, HONEST, planned, task } from '../../support/project.ts';

const NOTING = 'echo "$id $ACCOUNT $*" >> "$HOME/accounts"';
const account = (name: string, more = {}) => ({ backend: 'command', env: { ACCOUNT: name }, ...more });

test('a profile goes wherever a backend does, with its own arguments and environment', () => {
  const project = planned([task(1), task(2, { role: 'docs' }), task(3)], {
    worker: `${NOTING}; ${HONEST}`,
    replies: { judge: { metrics: [{ metric_name: 'met', score: 1, justification: 'Fine' }] } },
    config: {
      profiles: {
        work: account('~/work', { args: ['--fast'] }),
        writer: account('$'.concat('{LANG}')),
        strict: account('strict'),
      },
      router: { routes: { docs: 'writer' } },
      verify: { judges: [{ name: 'acceptance', backend: 'strict' }] },
    },
  });
  project.ok('task', 'edit', '1', '--worker', 'work');
  project.ok('run');
  expect(project.readHome('accounts')).toBe(`1 ${project.home}/work --fast\n2 C.UTF-8 \n3  \n`);
  expect(project.json('log').map(({ worker }) => worker)).toEqual(['work', 'writer', 'command']);
  expect(project.ok('cost').stdout).toMatch(/strict/);
});

test('a second account stands in while the first is at its limit, and each has its own cost', () => {
  const used = (status: string) => `result '{"status":"${status}","usage":{"input_tokens":1000000}}'`;
  const project = planned([task(1)], {
    worker: `${NOTING}; [ $ACCOUNT = first ] && { ${used('limit')}; exit; }; ${HONEST}; ${used('done')}`,
    config: {
      profiles: { first: account('first'), second: account('second') },
      worker: { backend: 'first' },
      router: { fallback: ['second'] },
      prices: { first: { input: 1, output: 1 }, second: { input: 2, output: 2 } },
    },
  });
  project.ok('run');
  expect(project.readHome('accounts')).toBe('1 first \n1 second \n');
  expect(project.ok('cost').stdout).toMatch(/\$2\.00.*second/);
  expect(project.tasks()).toMatchObject([{ proof: 'verified', attempts: 1 }]);
});

test('an API profile has its own server, model and key, and is never lent the stored one', async () => {
  const mock = await startMock({ scenario: () => [{ json: { tasks: [], answer: 'Nothing to do' } }] });
  const profile = { backend: 'anthropic', model: 'claude-haiku-4-5', base_url: mock.url, api_key_env: 'SECOND' };
  const project = folder({ config: { profiles: { quick: profile } } });
  project.cloopWith({ input: 'made-up-stored-key\n' }, 'login', 'anthropic');
  expect(project.cloop('login', 'status', 'quick').stdout).toContain('no key');
  project.env.SECOND = 'made-up-second-key';
  const run = project.start('run', '--goal', 'Look', '--supervisor-backend', 'quick');
  expect(await run.exited, run.output()).toBe(0);
  expect(mock.requests[0]).toMatchObject({
    body: { model: 'claude-haiku-4-5' },
    headers: { authorization: 'Bearer made-up-second-key' },
  });
});

test('a name that no layer defines is refused with those that exist', () => {
  const project = planned([task(1)]);
  project.ok('config', 'set', '--global', 'profiles.work.env.ACCOUNT', '007');
  project.ok('config', 'set', 'worker.backend', 'work');
  expect(project.ok('config', 'get', 'profiles.work.env.ACCOUNT').stdout).toContain('007');
  expect(project.exits(2, 'config', 'set', 'provider', 'wrok').stderr).toMatch(/expected one of claudecode.*, work/);
  expect(project.exits(2, 'task', 'edit', '1', '--worker', 'wrok').stderr).toMatch(/no worker called "wrok".*, work/);
  project.ok('config', 'set', '--global', 'profiles.work.env.MY_TOKEN', 'made-up-token');
  expect(project.ok('config', 'list').stdout).not.toContain('made-up-token');
  expect(project.exits(2, 'config', 'set', 'profiles.work.env.MY_TOKEN', 'made-up-token').stderr).toContain(
    'cloop env set',
  );
  project.ok('config', 'set', 'profiles.work.env.MY_TOKEN', '$'.concat('{ABSENT}'));
  expect(project.exits(1, 'run').all).toContain('needs the variable ABSENT');
  project.write({ '.cloop/config.yaml': 'profiles:\n  codex: { model: x }\n' });
  expect(project.exits(2, 'run').stderr).toContain('config.yaml:2');
});
