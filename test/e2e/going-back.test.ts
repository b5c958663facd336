import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';

const proofs = (project) => project.tasks().map(({ status, proof }) => proof ?? status);

test('verify marks what went stale, and the report hands over the proof', () => {
  const project = planned([task(1, { acceptance: ['A <b>file</b> | exists'] }), task(2)]);
  project.ok('run');
  project.sh('rm 1.txt');
  project.ok('verify', '2');
  expect(project.exits(1, 'verify').stdout).toMatch(/#1 +stale +Task 1 \(failing: test -f 1.txt\)/);
  expect(proofs(project)).toEqual(['stale', 'verified']);
  project.sh('git checkout 1.txt');
  expect(project.json('verify')).toMatchObject({ ok: true, tasks: [{ proof: 'verified' }, { proof: 'verified' }] });

  const markdown = project.ok('report').stdout;
  expect(markdown).toContain('- A \\<b\\>file\\</b\\> \\| exists');
  expect(markdown).toContain('| `test -f 1.txt` | task | red | green |');
  expect(project.json('report').tasks[1]).toMatchObject({
    commit: project.sh('git rev-parse HEAD'),
    attempts: 1,
    evidence: { files: ['2.txt'], checks: [{ before: { status: 'failed' }, after: { status: 'passed' } }] },
  });
});

test('a check can be bound to a folder, to paths and to the final phase', () => {
  const log = (name: string) => `echo ${name} >> ~/ran`;
  const commands = [
    { run: log('$(basename "$PWD")'), cwd: 'web', paths: ['web/**'] },
    { run: log('never'), paths: ['api/**'] },
    { run: log('final'), when: 'final' },
  ];
  const project = planned([task(1), task(2)], {
    files: { 'web/page.txt': '' },
    config: { verify: { commands } },
    worker: `${log('task$id')}; ${HONEST}; [ $id = 1 ] || echo more > web/page.txt`,
  });
  project.ok('run');
  expect(project.readHome('ran').split('\n')).toEqual(['task1', 'task2', 'web', 'never', 'final', '']);
});

test('revert and checkpoints take the plan and the code back together', () => {
  const project = planned([task(1), task(2, { depends_on: [1] })]);
  project.exits(3, 'run', '--steps', '1');
  project.ok('checkpoint', 'save', 'half');
  project.ok('run');
  expect(project.ok('task', 'diff', '1').stdout).toContain('+task 1');

  project.ok('task', 'revert', '1');
  expect([project.read('1.txt'), proofs(project), project.commits().at(-1)]).toEqual([
    null,
    ['pending', 'stale'],
    'Revert "Task 1"',
  ]);

  project.ok('checkpoint', 'restore', 'half');
  expect([project.read('1.txt'), project.read('2.txt'), proofs(project)]).toEqual([
    'task 1\n',
    null,
    ['verified', 'pending'],
  ]);
  expect(project.json('checkpoint', 'list').map(({ name }) => name)).toEqual(['half', 'before-restore-1']);
  project.ok('checkpoint', 'restore', 'before-restore-1');
  expect([project.read('2.txt'), proofs(project)]).toEqual(['task 2\n', ['pending', 'stale']]);
  expect(project.ok('plan', 'undo').stdout).toContain('Only the plan went back');
});

test('in a terminal, run asks its questions inline, and --review holds each diff', async () => {
  const project = planned([task(1)], { worker: `${HONEST}; echo "attempt $attempt" >> 1.txt` });
  project.ok('init', 'Build another', '--force');
  project.reply('clarify', {
    questions: [{ question: 'Which colour?', options: ['Red', 'Blue'], recommended: 'Blue' }, { question: 'How big?' }],
  });
  project.reply('plan', { tasks: [task(1)] });
  const terminal = project.terminal(['run', '--review'], { rows: 60 });

  await terminal.waitFor('2. Blue (recommended)');
  terminal.type('2\r');
  await terminal.waitFor('How big?');
  terminal.type('\r');
  await terminal.waitFor(/\+attempt 1[\s\S]*Type y to approve[\s\S]*Approve q3 on #1\?/);
  terminal.type('n Use fewer words\r');
  await terminal.waitFor(/\+attempt 2[\s\S]*Type y to approve/);
  expect(project.commits()).toEqual([]);
  terminal.type('y\r');

  expect((await terminal.exited).code, terminal.history()).toBe(0);
  expect(project.prompt(1)).toMatch(/Which colour\?\n +Answer: Blue[\s\S]*Use fewer words/);
  expect(project.commits()).toEqual(['Task 1']);
});

test("Ctrl+C while verify has the files at the start's tree puts them back", async () => {
  const project = planned([task(1)]);
  project.ok('run', '--in-place');
  project.configure({ verify: { commands: ['test ! -f 1.txt || exit 1; echo $$ > ~/held-base; sleep 300'] } });
  project.write({ 'mine.txt': 'mine\n' });
  const verify = project.start('verify');
  await project.held('base');
  expect(project.read('1.txt')).toBeNull();
  verify.signal('SIGINT');
  await waitFor(() => project.read('1.txt') && project.read('mine.txt'), 'the files to come back');
});

test("a checkpoint of an earlier goal brings back that goal's totals", () => {
  const project = planned([task(1), task(2)]);
  project.ok('run');
  project.ok('checkpoint', 'save', 'first');
  project.ok('goal', 'Another goal');
  project.ok('checkpoint', 'restore', 'first');
  expect(project.json('report')).toMatchObject({ goal: 'Build the thing', totals: { steps: 2 } });
});

test('the report counts the attempts from before a retry too', () => {
  const project = planned([task(1)], { worker: 'exit 1' });
  project.exits(1, 'run', '--no-heal');
  project.script(HONEST);
  project.ok('run', '--retry-failed');
  const { stdout } = project.ok('report');
  expect(stdout).toMatch(/2 attempts.*\| verified \| \w{7} \| 2 \|.*Attempt 1 \(--step 1\) fell short/s);
});
