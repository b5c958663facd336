import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findTemplate, listTemplates } from '../../../src/host/services/templates.ts';
import { readDocument } from '../../../src/state/model/formats/document.ts';
import { formatFor, writePlan } from '../../../src/state/model/formats/plan-export.ts';
import { applyEdit } from '../../../src/state/model/plan/apply-edit.ts';
import { newSpec } from '../../../src/state/model/plan/task.ts';
import { newProject } from '../../../src/state/model/project.ts';
import { loadConfig } from '../../../src/state/store/config.ts';
import { importPlan } from '../../../src/state/store/importers/index.ts';
import { layoutOf } from '../../../src/state/store/layout.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

const read = (text: string, options = {}) => importPlan(text, 'plan.yaml', options);
const PLAN = 'goal: Bake\ntasks:\n  - {id: 1, title: Mix, status: done}\n  - {id: 2, title: Rest, depends_on: [1]}\n';

function folder(files = {}) {
  const dir = scratchDir();
  writeFiles(dir, files);
  return layoutOf(dir, join(dir, 'home'));
}

describe('a plan as people save it', () => {
  test.each(
    Object.entries({
      'a byte-order mark and CRLF': `\uFEFF${PLAN.replaceAll('\n', '\r\n')}`,
      'a title and blank lines': `\n\nOur plan\n========\n\n${PLAN}`,
      'a code fence': `\`\`\`yaml\n${PLAN}\`\`\`\n`,
      'other letter case':
        'GOAL: Bake\nTasks:\n- {ID: 1, Title: Mix, Status: DONE}\n- {Id: 2, title: Rest, dependsOn: 1}',
      'numbers as strings':
        '{"goal": "Bake", "tasks": [{"id": "1", "title": "Mix", "done": true}, {"id": "02", "title": "Rest", "depends_on": ["#1"]}]}',
      'names as ids':
        'goal: Bake\ntasks:\n- {id: mix, title: Mix, status: done}\n- {id: rest, title: Rest, depends_on: [Mix]}',
    }),
  )('%s', (_, text) => {
    expect(read(text)).toMatchObject({ goal: 'Bake', tasks: read(PLAN).tasks });
  });

  test.each([
    ['tasks:\n- title: a\n  Title: b', 'plan.yaml:3: "Title" and "title" mean the same'],
    ['tasks:\n- title: a\n  title: b', 'plan.yaml:3: "title" is given twice'],
    ['Plan\n\nTasks:\n- title: a\n  check: x', 'plan.yaml:5: a task has no field "check". Did you mean "checks"?'],
    ['tasks:\n- title: a\n  Priority: soon', 'plan.yaml:3: tasks[0].priority'],
    ['tasks:\n- title: *bold*', 'plan.yaml:2: *bold* names no anchor'],
    ['format: 2\ntasks: [{title: a}]', 'newer cloop'],
    [' \n', 'is empty'],
  ])('%j is refused', (text, message) => expect(() => read(text)).toThrow(message));

  test('an unknown status is pending, with a warning', () => {
    const { tasks, warnings } = read('- title: a\n  status: nearly');
    expect(tasks[0].mark).toBeUndefined();
    expect(warnings[0]).toContain('plan.yaml:2: the status "nearly"');
  });

  test('a merged file may depend on tasks of the project', () => {
    expect(read('- {title: a, depends_on: [7]}', { existing: [7] }).tasks[0].depends_on).toEqual([7]);
  });
});

test('a config is read as people save it', () => {
  const text =
    '\uFEFFShop settings\r\n\r\nProvider: OpenAI\r\nMAX_PARALLEL: "3"\r\nTUI:\r\n  Mouse: no\r\nkeys: {Pause: P}\r\n';
  const { config, warnings } = loadConfig(folder({ '.cloop/config.yaml': text }), {});
  expect(config).toMatchObject({ provider: 'openai', max_parallel: 3, tui: { mouse: false }, keys: { Pause: 'P' } });
  expect(warnings).toEqual([expect.stringContaining('config.yaml:1: "Shop settings" is taken for a title')]);
  expect(() => loadConfig(folder({ '.cloop/config.yaml': '\nWorker:\n  Retries: many' }), {})).toThrow(
    'config.yaml:3: worker.retries',
  );
});

describe('limits', () => {
  const bomb = (use: (alias: string) => string) =>
    [
      'a0: &a0 {k: v}',
      ...Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} ${use(`*a${n}, `.repeat(9))}`),
    ].join('\n');

  test.each([
    bomb((all) => `[${all}]`),
    bomb((all) => `{<<: [${all}]}`),
    'a: &a [*a]',
    `#${'-'.repeat(200_000)}\n${bomb((all) => `[${all}]`)}`,
  ])('alias bomb %#', (text) =>
    expect(() => readDocument(text, 'x')).toThrow(/^x:\d+: its aliases expand to more than 20 MB/),
  );

  test('an anchor may be used many times', () => {
    const { tasks } = read(`- {title: a, checks: &c [make]}\n${'- {title: b, checks: *c}\n'.repeat(150)}`);
    expect(tasks[150].checks).toEqual(['make']);
  });

  test('20,000 tasks are read, and one more is refused', () => {
    const text = Array.from({ length: 20_000 }, (_, n) => `- {title: t, depends_on: [${n || ''}]}\n`).join('');
    expect(read(text).tasks.at(-1)).toMatchObject({ id: 20_000, depends_on: [19_999] });
    expect(() => importPlan('- [ ] t\n'.repeat(20_001), 'x.md')).toThrow(
      'x.md has 20,001 tasks, and a plan holds at most 20,000',
    );
  });

  test('a mistake in a large file still has its line', () => {
    expect(() => read(`- title: a\n  description: ${'x'.repeat(200_000)}\n- priority: 1`)).toThrow(
      'plan.yaml:3: tasks[1].title',
    );
  });
});

describe('export', () => {
  const projectOf = (goal, tasks) =>
    applyEdit(newProject({ goal }, new Date()), { type: 'plan.import', tasks }).project;
  const pieces = [
    'a',
    ' ',
    '\n',
    '- [x] ',
    '# ',
    '```',
    '`',
    '"',
    '{',
    '> ',
    'Check: ',
    '<!--',
    '---',
    '1. ',
    'é',
    '**',
    '✅',
    '[x]',
    'tasks:',
  ];
  const prose = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(''));
  const words = prose.map((text) => text.trim() || 'a');
  const task = fc.record({
    ...{
      title: words,
      description: prose,
      role: words,
      priority: fc.nat(3),
      acceptance: fc.array(words, { maxLength: 2 }),
    },
    checks: fc.array(fc.oneof(words, fc.record({ run: words, cwd: words }, { noNullPrototype: true })), {
      maxLength: 2,
    }),
    mark: fc.constantFrom(undefined, 'done', 'skipped'),
  });

  test.each(['yaml', 'json', 'markdown'] as const)('%s imports again as it was, whatever the tasks say', (format) => {
    const rest = {
      files: ['src/**'],
      may_edit: ['a.test.js'],
      tags: ['1'],
      covers: ['AC-1'],
      worker: 'openai',
      max_minutes: 2.5,
      deadline: '2027-01-05T16:00:00Z',
    };
    const property = fc.property(words, task, task, (goal, first, second) => {
      const tasks = [
        { ...newSpec(7, first), mark: first.mark },
        { ...newSpec(3, { ...second, ...rest, depends_on: [7] }), mark: second.mark },
      ];
      const again = importPlan(writePlan(projectOf(goal, tasks), format), 'stdin');
      expect({ goal: again.goal, tasks: again.tasks }).toEqual({ goal, tasks });
    });
    fc.assert(property, { numRuns: 30, seed: 1 });
  });

  test('Mermaid shows the graph, and titles as text', () => {
    const tasks = [
      { ...newSpec(1, { title: 'Say "<b>"' }), mark: 'done' },
      newSpec(2, { title: 'End', depends_on: [1] }),
    ];
    const graph = writePlan(projectOf('g', tasks), formatFor('plan.MMD'));
    expect(graph).toContain(
      'flowchart TD\n  t1["1: Say #34;#60;b#62;#34; (done)"]:::done\n  t2["2: End"]\n  t1 --> t2\n',
    );
    expect(() => importPlan(graph, 'stdin')).toThrow('no tasks');
  });
});

describe('templates', () => {
  test('each built-in one has a goal, and criteria for every task', () => {
    const { templates, warnings } = listTemplates(folder());
    expect([templates.length, warnings]).toEqual([6, []]);
    for (const { goal, tasks } of templates) {
      expect(goal).not.toBe('');
      for (const task of tasks) {
        expect(task.acceptance.length).toBeGreaterThan(1);
        // A worker must be told of the file that a check looks for.
        for (const check of task.checks)
          expect([task.description, ...task.acceptance].join()).toContain(check.split(' ').at(-1));
      }
    }
  });

  test("the project's own come before the user's, and a broken one hides no other", () => {
    const layout = folder({
      'home/templates/refactor.md': '- [ ] Mine',
      'home/templates/bread.yaml': '- title: Loses',
      '.cloop/templates/Bread.yml': PLAN,
      '.cloop/templates/broken.yaml': 'tasks: [',
    });
    expect(findTemplate(layout, 'refactor')).toMatchObject({ origin: 'user', goal: '', tasks: [{ title: 'Mine' }] });
    expect(findTemplate(layout, 'bread').tasks[0]).toEqual(newSpec(1, { title: 'Mix' }));
    expect(listTemplates(layout).warnings).toEqual([expect.stringContaining('broken.yaml:1')]);
    expect(() => findTemplate(layout, 'webapp')).toThrow('Did you mean "web-app"?');
  });
});
