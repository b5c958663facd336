import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, HONEST, planned, task } from '../support/project.ts';

const titles = (project) => project.tasks().map(({ title }) => title);

test('a first project, from init to clean', async () => {
  const project = folder({
    worker: `[ $id != 2 ] || hold 2; ${HONEST}`,
    replies: {
      plan: [{ tasks: [task(1), task(2), task(3)] }, { tasks: [task(1, { title: 'Anew', checks: [] })] }],
      add: { title: 'Report the database', priority: 9, role: 'backend', depends_on: [1], checks: ['test -f 4.txt'] },
    },
  });
  project.ok('init', 'Add a health check', '--instructions', 'No ORM', '--max-minutes', '5', '--skip-clarify');
  expect(project.json('templates')).toHaveLength(6);
  expect(project.ok('run', '--dry-run').stdout).toContain('No ORM');
  project.ok('run', '--plan-only');
  expect(project.ok('status').stdout).toMatch(/initialized[\s\S]*0\/3 tasks complete/);
  expect(project.json('task', 'next')).toMatchObject({ id: 1 });

  const run = project.start('run');
  await project.held('2');
  expect(project.exits(2, 'task', 'add', 'report the database state').stderr).toContain('--yes');
  const added = project.ok(
    'task',
    'add',
    'report the database state',
    '--auto',
    '--role',
    'data',
    '--deadline',
    '2020-01-01',
  );
  expect(added.stdout).toMatch(/\+ #4 Report the database\n +priority 9, data, after 1/);
  project.ok('task', 'annotate', '4', 'Mind the timeout');
  project.ok('task', 'tag', '4', 'db', 'ops');
  expect(project.ok('task', 'list', '--tags', 'db', '--graph').stdout).toMatch(/^● +\[ \] 4 .*\(db, ops\)\n$/);
  run.signal('SIGINT');
  expect(await run.exited).toBe(130);

  project.release('2');
  project.ok('task', 'fail', '3');
  project.exits(3, 'run', '--steps', '1');
  project.ok('run', '--retry-failed', '--timeout', '30m', '--token-budget', '1000');
  expect(project.commits()).toEqual(['Task 1', 'Task 2', 'Report the database', 'Task 3']);
  expect(project.prompt(4)).toContain('Mind the timeout');
  expect(project.ok('log', '--step', '3', '--lines', '20').stdout).toMatch(/^Attempt \d \(--step 3\): #2/);

  project.ok('reset');
  expect([project.json('log'), new Set(project.tasks().map(({ status }) => status))]).toEqual([
    [],
    new Set(['pending']),
  ]);
  expect(project.exits(2, 'run', '--goal', 'Something else').stderr).toContain('--replan');
  project.ok('goal', 'Something else');
  project.ok('run', '--replan', '--plan-only');
  expect([project.ok('goal').stdout, titles(project)]).toEqual(['Something else\n', ['Anew']]);

  project.exits(2, 'clean');
  project.ok('clean', '--yes');
  expect([existsSync(join(project.dir, '.cloop')), project.read('4.txt'), project.dirty()]).toEqual([
    false,
    'task 4\n',
    '',
  ]);
  project.exits(2, 'status');
});

test('split, merge, decompose and reorder keep the graph sound, and history undoes them', () => {
  const parts = (...names) => ({ tasks: names.map((title) => ({ title })) });
  const project = planned([task(1), task(2, { depends_on: [1] }), task(3, { depends_on: [2] })], {
    replies: {
      split: parts('A', 'B'),
      merge: { title: 'AB' },
      decompose: parts('X', 'Y', 'Z'),
      reorder: [{ order: [1] }, { order: [3, 1, 2] }],
    },
  });
  const graph = () =>
    project.tasks().flatMap(({ title, status, depends_on }) => (status === 'skipped' ? [] : `${title}<${depends_on}`));
  expect(project.ok('task', 'split', '2', '--dry-run').stdout).toMatch(/\+ #4 A[\s\S]*- #2 Task 2/);
  project.ok('task', 'split', '2', '--auto');
  expect(graph()).toEqual(['Task 1<', 'A<1', 'B<4', 'Task 3<5']);
  expect(project.exits(2, 'task', 'merge', '1', '5', '--yes').stderr).toContain('Another task stands between');
  project.ok('task', 'merge', '4', '5', '--yes');
  project.ok('task', 'decompose', '6', '--yes');
  expect(graph()).toEqual(['Task 1<', 'X<1', 'Y<7', 'Z<8', 'Task 3<9']);
  expect(project.json('task', 'show', '9').checks).toEqual(['test -f 2.txt']);

  expect(
    project
      .json('plan', 'history')
      .map(({ reason }) => reason)
      .slice(1),
  ).toEqual(['Split task 2 into 2', 'Merged tasks 4, 5', 'Decomposed task 6 into 3']);
  expect(project.ok('plan', 'diff', '1', 'v2').stdout).toContain('- #2 Task 2');
  project.ok('plan', 'rollback', '1');
  project.ok('task', 'reorder', '--auto');
  expect(project.tasks().map(({ id, priority }) => [id, priority])).toEqual([
    [3, 1],
    [1, 2],
    [2, 3],
  ]);
});

test('amend applies a directive, only answers a question, and applies an offer on a yes', () => {
  const project = planned([task(1), task(2, { checks: [] })], {
    replies: {
      amend: [
        { kind: 'directive', reply: 'Renamed.', edit: [{ id: 1, title: 'Renamed' }] },
        { kind: 'question', reply: 'It is not needed.', remove: [{ id: 2 }] },
        { kind: 'notes', reply: 'One change.', add: [{ id: 3, title: 'From the notes' }] },
        { kind: 'confirmation', reply: 'Done.' },
      ],
      checks: {
        summary: '',
        edit: [
          { id: 1, checks: ['false'] },
          { id: 2, title: 'Sneaky', checks: ['true'] },
        ],
      },
    },
  });
  expect(project.ok('plan', 'amend', 'Rename task 1').stdout).toMatch(/Renamed\.[\s\S]*\+ Renamed/);
  expect(project.ok('plan', 'amend', 'Is task 2 needed?').stdout).toContain('It is not needed.');
  expect(project.cloopWith({ input: 'Minutes: we agreed on more' }, 'plan', 'amend', '-').stdout).toContain(
    '+ #3 From the notes',
  );
  expect(titles(project)).toEqual(['Renamed', 'Task 2']);
  project.ok('plan', 'amend', 'yes');
  expect(project.asked('amend')[3]).toMatch(/Developer: Minutes[\s\S]*waiting for their yes/);

  expect(project.ok('plan', 'checks').stdout).toContain('Still without: 3');
  expect(project.tasks().map(({ title, checks }) => [title, checks])).toEqual([
    ['Renamed', ['test -f 1.txt']],
    ['Task 2', ['true']],
    ['From the notes', []],
  ]);
});

test('a yes does not remove a task that has landed since the offer', () => {
  const amend = [
    { kind: 'question', reply: 'It is not needed.', remove: [{ id: 1 }] },
    { kind: 'confirmation', reply: 'Done.' },
  ];
  const project = planned([task(1), task(2)], { replies: { amend } });
  project.ok('plan', 'amend', 'Is task 1 needed?');
  project.exits(3, 'run', '--steps', '1');
  expect(project.ok('plan', 'amend', 'yes').stdout).toContain('The plan stays as it is. Task 1 is done');
  expect(titles(project)).toEqual(['Task 1', 'Task 2']);
});

test('critics revise a new plan once, and a debate goes on until approval or its limit', () => {
  const finding = { findings: [{ task_id: 2, problem: 'Its check is weak.' }] };
  const project = folder({
    config: { critics: null },
    files: {
      '.cloop/critics/db.md': '---\npatterns: [migration]\n---\nCheck rollbacks.',
      '.cloop/critics/mine.md': 'Mind the budget.',
    },
    replies: {
      plan: { tasks: [1, 2, 3, 4].map((id) => task(id)) },
      critique: [finding, { findings: [] }],
      revise: { summary: 'A firmer check.', edit: [{ id: 2, checks: ['grep task 2.txt'], why: 'It reads the file' }] },
      debate: [finding, finding, { findings: [] }],
    },
  });
  expect(project.ok('run', '--goal', 'Build the thing', '--plan-only').stderr).toMatch(
    /on #2: Its check is weak[\s\S]*Edited #2: It reads the file/,
  );
  expect(project.asked('critique')).toHaveLength(4);
  expect(project.asked('critique').join()).toContain('Mind the budget.');
  expect(project.asked('revise')).toHaveLength(1);
  expect(project.json('plan', 'history').at(-1)).toMatchObject({ author: 'critics' });

  project.exits(3, 'plan', 'debate', '--with', 'command', '--max-rounds', '1');
  expect(project.ok('plan', 'debate', '--with', 'command').stdout).toContain('approved the plan in round 2');
  expect(project.asked('debate')[2]).toContain('The author: A firmer check.');
  expect(project.ok('plan', 'critique').stdout).toContain('nothing to change');
});

test('a spec gets ids, its gaps are shown, and a change to it is noticed', () => {
  const spec = (second: string) => `# Greeter\n\n## Acceptance criteria\n\n- It greets\n- ${second}\n- It waves\n`;
  const project = folder({
    files: { 'prd.md': spec('It bows') },
    replies: { plan: { tasks: [task(1, { covers: ['AC-1', 'AC-2'] })] } },
  });
  project.ok('init', '--spec', 'prd.md');
  expect(project.ok('run', '--plan-only').stdout).toContain('AC-3 It waves (no task covers it)');
  expect(project.asked('plan')[0]).toMatch(/# Greeter[\s\S]*- AC-2: It bows/);
  project.write({ 'prd.md': spec('It bows twice') });
  expect(project.ok('status').stderr).toContain('prd.md has changed');

  expect(project.ok('run').stderr).toContain('new or reworded: AC-4; no longer there: AC-2');
  expect(project.prompt(1)).toContain('- AC-1: It greets');
  expect(project.json('report').spec.criteria.map(({ id, state }) => `${id} ${state}`)).toEqual([
    'AC-1 backed',
    'AC-4 uncovered',
    'AC-3 uncovered',
  ]);
});

test('hooks run around the plan and each task, and a failing one skips its task or stops the run', () => {
  const log = (text: string) => `echo "${text}" >> ~/hooks`;
  const hooks = {
    pre_plan: `${log('plan $CLOOP_PLAN_TOTAL')}; test -f ~/go`,
    pre_task: 'test $CLOOP_TASK_ID != 2',
    post_task: `${log('$CLOOP_TASK_TITLE $CLOOP_TASK_STATUS')}; false`,
    post_plan: log('end $CLOOP_PLAN_DONE $CLOOP_PLAN_SKIPPED'),
  };
  const project = planned([task(1), task(2)], { config: { hooks } });
  expect(project.exits(1, 'run').stdout).toContain('The pre_plan hook failed');
  project.sh('touch ~/go');
  project.ok('run', '-p', 'Be brief');
  expect(project.readHome('hooks')).toBe('plan 2\nplan 2\nTask 1 done\nend 1 1\n');
  expect([project.attempts(), project.prompt(1).includes('Be brief')]).toEqual([['1.1'], true]);
});

test('a template starts with its plan, and bash completes commands and flags', () => {
  const project = folder();
  project.ok('init', '--yes', '--goal', 'A tool', 'app', '--template', 'cli-tool', '--iters', '7');
  expect(project.json('-C', 'app', 'status')).toMatchObject({ goal: 'A tool', plan: { version: 1 } });
  expect(project.read('app/.cloop/config.yaml')).toContain('max_iterations: 7');

  project.write({ 'completion.bash': project.ok('completion', 'bash').stdout });
  const complete = (...words: string[]) =>
    project.sh(
      `bash -c '. ./completion.bash; COMP_WORDS=(cloop ${words.join(' ')}); COMP_CWORD=${words.length}; _cloop; echo \${COMPREPLY[*]}'`,
    );
  expect([complete('-y', 'task', 'sp'), complete('run', '--plan-')]).toEqual(['split', '--plan-only']);
});
