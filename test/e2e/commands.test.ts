import { expect, test } from 'vitest';
import { folder, planned, task } from '../support/project.ts';
import { receiver } from '../support/receiver.ts';

test('init keeps its settings, never overwrites without --force, and --dry-run calls and saves nothing', () => {
  const project = folder({ replies: { plan: { tasks: [task(1), task(2)] } } });
  expect(project.exits(2, 'init').stderr).toContain('needs a goal');
  expect(project.exits(2, 'init', 'Goal', '--provider', 'nobody').stderr).toContain('claudecode');
  expect(project.exits(2, '-C', project.home, 'init', 'Goal').stderr).toContain('global settings');
  expect(project.read('.cloop/config.yaml')).toBeNull();
  project.ok(
    'init',
    'Build the thing',
    '--provider',
    'command',
    '--model',
    'big',
    '--instructions',
    'Use tabs',
    '--max-steps',
    '1',
  );
  expect(project.read('.cloop/config.yaml')).toMatch(/provider: command\nmodel: big/);
  expect(project.exits(2, 'init', 'Another').stderr).toContain('--force');

  const fingerprint = () => project.sh('find .cloop .git ~/.cloop -type f | sort | xargs cksum');
  const before = fingerprint();
  expect(project.ok('run', '--dry-run').stdout).toMatch(
    /To the supervisor, to plan[\s\S]*Build the thing[\s\S]*Use tabs/,
  );
  expect([project.asked('plan'), fingerprint()]).toEqual([[], before]);

  expect(project.exits(3, 'run').stdout).toContain('--add-steps');
  expect(project.asked('clarify')).toEqual([]);
  project.ok('run', '--add-steps', '1');

  project.reply('plan', 0, { tasks: [task(1, { title: 'Afresh' })] });
  project.ok('run', '--replan', '--plan-only');
  expect(project.asked('plan')[1]).toMatch(/Already done[\s\S]*Task 2/);
  expect(project.tasks()).toMatchObject([{ title: 'Afresh', status: 'pending' }]);
});

test('the plan is edited, exported and imported, and an unsound edit changes nothing', () => {
  const project = planned([task(1), task(2, { depends_on: [1] })]);
  project.ok(
    'task',
    'add',
    '--no-ai',
    'Third \u001b]0;title\u0007',
    '--depends-on',
    '1,2',
    '--check',
    'true',
    '--check',
    'ls',
  );
  expect(project.exits(2, 'task', 'edit', '1', '--depends-on', '3').stderr).toContain('cycle');
  expect(project.exits(2, 'task', 'edit', '1', '--depends-on', '9').stderr).toContain('task 9, which does not exist');
  expect(project.exits(2, 'task', 'show', 'one').stderr).toContain('named by its number');
  project.ok('task', 'remove', '2');
  project.ok('task', 'skip', '1');
  expect(project.ok('task', 'list').stdout).toBe('[-] 1  P1  skipped  Task 1\n[ ] 3  P3  pending  Third\n');
  project.ok('task', 'reset', '1');

  const tasks = project.json('task', 'list');
  expect(tasks[1]).toMatchObject({ depends_on: [1], checks: ['true', 'ls'] });
  project.ok('plan', 'export', 'plan.yaml');
  expect(project.exits(2, 'plan', 'import', 'plan.yaml').stderr).toContain('--merge');
  project.ok('plan', 'import', 'plan.yaml', '--replace');
  expect(project.tasks()).toEqual(tasks);
  project.ok('plan', 'import', 'plan.yaml', '--merge');
  expect(project.tasks().map(({ id, depends_on }) => [id, depends_on])).toEqual([
    [1, []],
    [3, [1]],
    [4, []],
    [5, [4]],
  ]);
});

test('a wrong config value is an error with file, line and key, and an unknown key is a warning', () => {
  const project = planned([task(1)]);
  project.write({ '.cloop/config.yaml': '# mine\nmax_paralel: 2\n' });
  expect(project.ok('run', '--dry-run').stderr).toContain('Did you mean "max_parallel"?');
  project.write({ '.cloop/config.yaml': '# mine\nworker:\n  mode: loud\n' });
  expect(project.exits(2, 'run').stderr).toMatch(/config\.yaml:3: worker\.mode/);
  expect(project.ok('status').stdout).toContain('Task 1');
});

test('the doctor names the file and line of a wrong key binding', () => {
  const project = folder();
  const keys = (code: number) =>
    JSON.parse(project.exits(code, 'doctor', '--json').stdout).checks.find(({ name }) => name === 'keys');
  project.write({ '.cloop/config.yaml': 'keys:\n  task.skip: S\n' });
  expect(keys(0)).toMatchObject({ status: 'ok', detail: '1 action rebound' });
  project.write({ '.cloop/config.yaml': 'keys:\n  task.skip: S\n  app.quit: p\n' });
  expect(keys(1).fix).toMatch(/project\/\.cloop\/config\.yaml:3: .*bound to both run\.toggle and app\.quit/);
});

test('the demo runs without a terminal: it catches the lie and resolves the conflict, and calls nobody', async () => {
  const hook = await receiver();
  const project = folder({ git: false, env: { CLOOP_SLACK_WEBHOOK: hook.url } });
  project.env.TMPDIR = project.dir;
  const demo = project.start('demo');
  const [code, all] = [await demo.exited, demo.output()];
  expect(hook.got).toEqual([]);
  expect(code, all).toBe(0);
  expect(all).toMatch(/^Demo: scripted/);
  expect(all).toContain('#2 not done: The check `node --test test/sentences.test.js` fails');
  expect(all).toContain('conflicts with work that landed meanwhile, in index.js');
  expect(all.match(/\[x\] \d +P\d +verified/g)).toHaveLength(4);
});

test('init below the top of a repository says where the checks will run', () => {
  const project = folder({ files: { 'test/a.js': '' } });
  expect(project.ok('-C', 'test', 'init', 'A goal').stderr).toContain(`run cloop init in ${project.dir}.`);
  expect(project.ok('init', 'A goal').stderr).not.toContain('top of its repository');
});
