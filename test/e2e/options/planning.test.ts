import { expect, test } from 'vitest';
import { folder, planned, task } from '../../support/project.ts';

const FIELDS = [
  ['--description', 'In full', { description: 'In full' }],
  ['--priority', '7', { priority: 7 }],
  ['--role', 'docs', { role: 'docs' }],
  ['--depends-on', '1', { depends_on: [1] }],
  ['--check', 'ls', { checks: ['ls'] }],
  ['--acceptance', 'It lists', { acceptance: ['It lists'] }],
  ['--files', 'src/**', { files: ['src/**'] }],
  ['--may-edit', 'test/**', { may_edit: ['test/**'] }],
  ['--tags', 'a,b', { tags: ['a', 'b'] }],
  ['--covers', 'AC-1', { covers: ['AC-1'] }],
  ['--deadline', '2040-01-05T10:00:00Z', { deadline: '2040-01-05T10:00:00.000Z' }],
  ['--max-minutes', '2.5', { max_minutes: 2.5 }],
  ['--worker', 'codex', { worker: 'codex' }],
];

test("every field is set by task add, over the supervisor's draft too, and set and cleared by task edit", () => {
  const flags = FIELDS.flatMap((row) => row.slice(0, 2));
  const fields = Object.assign({}, ...FIELDS.map(([, , field]) => field));
  const project = folder({
    files: { 'prd.md': '# Lister\n\n## Acceptance criteria\n\n- It lists\n' },
    replies: { add: { title: 'Drafted', description: 'Its own', priority: 1, checks: ['true'] } },
  });
  project.ok('init', '--spec', 'prd.md');
  project.ok('task', 'add', '--no-ai', 'First');
  project.ok('task', 'add', '--no-ai', 'Second', '--desc', 'In short');
  project.ok('task', 'add', '--no-ai', 'Typed', ...flags);
  expect(project.ok('task', 'add', 'Words', '--dry-run', '--yes').stdout).toContain('+ #4 Drafted');
  project.ok('task', 'add', 'Words', '--auto', ...flags);
  const before = project.tasks()[1];
  expect(before.description).toBe('In short');

  project.ok('task', 'edit', '2', '--title', 'Edited', ...flags);
  expect(project.tasks()).toMatchObject([{}, ...['Edited', 'Typed', 'Drafted'].map((title) => ({ title, ...fields }))]);
  project.ok('task', 'edit', '2', ...FIELDS.flatMap(([flag]) => (flag === '--priority' ? [] : [flag, ''])));
  const cleared = Object.fromEntries(Object.keys(fields).map((key) => [key, before[key]]));
  expect(project.tasks()[1]).toMatchObject({ ...cleared, description: '', priority: 7 });
});

test('each draft is only shown with --dry-run and applied with --auto, and --reason reaches the supervisor', () => {
  const parts = (...names) => ({ tasks: names.map((title) => ({ title })) });
  const project = planned([task(1), task(2)], {
    replies: {
      reorder: { order: [2, 1] },
      split: parts('A', 'B'),
      merge: { title: 'AB' },
      decompose: parts('X', 'Y', 'Z'),
    },
  });
  const open = () => project.tasks().flatMap(({ title, status }) => (status === 'pending' ? title : []));
  for (const [words, after] of [
    ['reorder', ['Task 2', 'Task 1']],
    ['split 1 --reason Halves', ['Task 2', 'A', 'B']],
    ['merge 3 4', ['Task 2', 'AB']],
    ['decompose 5 --reason Thirds', ['Task 2', 'X', 'Y', 'Z']],
  ]) {
    const before = open();
    expect(project.ok('task', ...words.split(' '), '--auto', '--dry-run').stdout).not.toBe('');
    expect(open()).toEqual(before);
    project.ok('task', ...words.split(' '), '--auto');
    expect(open()).toEqual(after);
  }
  expect(project.asked('split')[1]).toContain('Halves');
  expect(project.asked('decompose')[1]).toContain('Thirds');
});

test('plan import reads the tag that is named, and plan export writes the format that is', () => {
  const list = (title: string) => ({ tasks: [{ id: 1, title, status: 'pending', details: '', dependencies: [] }] });
  const project = folder({ files: { 'tasks.json': JSON.stringify({ master: list('Usual'), next: list('Tagged') }) } });
  expect(project.ok('plan', 'import', 'tasks.json', '--goal', 'Ship', '--dry-run').stdout).toContain('title: Usual');
  expect(project.read('.cloop/project.json')).toBeNull();
  project.ok('plan', 'import', 'tasks.json', '--goal', 'Ship', '--tag', 'next');
  expect(project.json('plan', 'diff')).toMatchObject({ to: 1, added: [{ title: 'Tagged' }] });
  project.ok('plan', 'export', '--output', 'plan.yaml', '--format', 'mermaid');
  expect(project.read('plan.yaml')).toMatch(/^(flowchart|graph) [\s\S]*Tagged/m);
});
