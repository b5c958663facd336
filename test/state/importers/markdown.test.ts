import { describe, expect, test } from 'vitest';
import { readCriteria } from '../../../src/state/model/formats/spec-criteria.ts';
import { importPlan } from '../../../src/state/store/importers/index.ts';
import { outline } from './outline.ts';

const read = (...lines: string[]) => importPlan(lines.join('\n'), 'a.md');

describe('nested boxes', () => {
  test('an open one reopens its task, and the ticked ones are not asked for again', () => {
    const plan = read('- [x] 1.1 Mix', '  - [x] 1.1.1 Weigh', '  - [ ] 1.1.2 Sift', '- [x] 1.2 Rest');
    expect(outline(plan)).toEqual(['1 Mix', '2 Rest done']);
    expect(plan.tasks[0].acceptance).toEqual(['1.1.2 Sift']);
    expect(plan.tasks[0].description).toContain('Already done, and not to be done again:\n- [x] 1.1.1 Weigh');
    expect(plan.notes[0]).toContain('a.md:1: this box is ticked and has open ones under it');
  });

  test("Kiro's steps keep their details, and its [-] is work under way", () => {
    const plan = read(
      ...['- [ ] 1. Oven', '  - [x] 1.1 Wire it', '    - _Requirements: 1.1_'],
      ...['- [-] 2. Dough', '  - [-] 2.1 Mix', '    - Slowly', '  - [ ]* 2.2 Taste', '    Depends on: 1.1, 2.1'],
      '- [ ]* 3. Glaze',
    );
    expect(outline(plan)).toEqual(['1 Oven done', '2 Dough <1', '3 Glaze']);
    expect(plan.tasks[1].description).toContain('- [-] 2.1 Mix\n  - Slowly\n- [ ]* 2.2 Taste');
    expect(plan.tasks[2].tags).toEqual(['optional']);
  });
});

describe('a file with front matter', () => {
  test('from Backlog.md is one task', () => {
    const plan = read(
      ...['---', 'id: task-4.10', 'title: Slice', 'status: In Progress', 'assignee: @ann', 'priority: high'],
      ...['labels: [3.10]', 'dependencies: [task-2]', '---', '## Description', 'Thinly.', '## Acceptance Criteria'],
      ...['<!-- AC:BEGIN -->', '- [x] #1 Even', '- [ ] #2 No', '  crumbs', '<!-- AC:END -->', '## Plan', '1. Sharpen'],
    );
    expect(plan.tasks).toMatchObject([
      { title: 'Slice', priority: 2, tags: ['3.10'], acceptance: ['Even', 'No crumbs'] },
    ]);
    expect(plan.tasks[0].description).toMatch(/^Thinly\.\n+## Plan\n1\. Sharpen.*\[x\] Even.*task-2.*task-4\.10/s);
  });

  test('that holds a list of tasks is still a plan', () => {
    const plan = read('---', 'title: Week', 'status: draft', '---', '## Description', '- [ ] Mix', '- [ ] Rest');
    expect(outline(plan)).toEqual(['1 Mix', '2 Rest']);
  });
});

test.each([
  [
    ['## 1. Stack', '- Gas', '## 2. Layout', '## To do', '- Mix', '## Done', '- Buy'],
    ['1 Mix', '2 Buy done'],
  ],
  [['## 1. Stack', '- Gas', '## 2. Tasks', '- Mix'], ['1 Mix']],
  [['## US-1: Eat', 'As a guest.', '## Tasks', '- [ ] Mix'], ['1 Mix']],
  [
    ['## Stage 1: Mix', '### Tasks', '- Weigh', '## Stage 2: Rest', '## Next steps', '- Sell'],
    ['1 Mix', '2 Rest'],
  ],
])('a to-do list goes before headings that are only for reference: %j', (lines, tasks) =>
  expect(outline(read(...lines))).toEqual(tasks),
);

describe('code and comments', () => {
  test.each([
    ['````md', '```', '- [ ] Example', '```', '````'],
    ['```markdown', '```sh', 'ls', '```', '- [ ] Example', '```'],
    ['~~~', '```', '- [ ] Example', '~~~'],
    ['```', '    ```', '- [ ] Example', '```'],
    ['Such as:', '', '    - [ ] Example'],
  ])('hide their own boxes and no others: %#', (...example) => {
    const lines = ['- [ ] Mix', '', ...example, '', '<details>', '- [ ] Rest', '</details>'];
    expect(read(...lines).tasks.map(({ title }) => title)).toEqual(['Mix', 'Rest']);
    expect(readCriteria(lines.join('\n'), null).criteria[0].text).toBe('Mix');
    expect(readCriteria(lines.join('\n'), null).criteria).toHaveLength(2);
  });

  test.each(['```sh', '<!-- later'])('%s, left open above a task, is refused', (opening) =>
    expect(() => read('- [ ] Mix', '', opening, '- [ ] Rest')).toThrow('a.md:3: the code block or comment'),
  );

  test('a list too deep for the parser is refused, not cut short', () => {
    const lines = Array.from({ length: 60 }, (_, depth) => `${'  '.repeat(depth)}- [ ] Deeper`);
    expect(() => read(...lines)).toThrow('nested too deeply');
  });
});
