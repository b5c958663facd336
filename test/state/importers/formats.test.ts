import { describe, expect, test } from 'vitest';
import { importPlan } from '../../../src/state/store/importers/index.ts';
import { outline } from './outline.ts';

const read = (value, source = 'stdin', options = {}) =>
  importPlan(typeof value === 'string' ? value : JSON.stringify(value, null, 2), source, options);

describe("Ralph's prd.json", () => {
  const story = (id, title, more = {}) => ({ id, title, passes: false, ...more });

  test('user stories keep their order, dependencies, criteria and marks', () => {
    const plan = read({
      project: 'Bakery',
      description: 'Take orders online',
      userStories: [
        story('US-7', 'Menu', { passes: true, priority: 2, acceptanceCriteria: ['Lists loaves'], owner: 'shop' }),
        story('US-3', 'Basket', { priority: 1, DependsOn: ['us-7'], labels: ['web'] }),
      ],
    });
    expect(outline(plan)).toEqual(['1 Menu done', '2 Basket <1']);
    expect(plan).toMatchObject({
      goal: 'Take orders online',
      states_goal: false,
      notes: ['Left out 1 unused field: owner.'],
    });
    expect(plan.tasks).toMatchObject([
      { priority: 2, acceptance: ['Lists loaves'], description: 'Imported as US-7.' },
      { tags: ['web'] },
    ]);
  });

  test('a cycle, a twin and a missing story are refused in the ids of the file', () => {
    const refused = (...userStories) => expect(() => read({ userStories }, 'prd.json'));
    refused(story('A-1', 'a', { dependsOn: ['A-2'] }), story('A-2', 'b', { dependsOn: ['A-1'] })).toThrow(
      /prd.json:3: .*A-1 → A-2 → A-1/,
    );
    refused(story('A-1', 'a'), story('A-1', 'b')).toThrow('prd.json:8: Two tasks have the id A-1');
    refused(story('A-1', 'a', { dependsOn: ['A-9'] })).toThrow('Task A-1 depends on task A-9, which does not exist');
  });

  test('a list of features gets its titles from the descriptions', () => {
    const plan = read([
      {
        category: 'Bug',
        description: 'Stop burning the rolls. The timer drifts.',
        steps: ['Rolls are golden'],
        complete: true,
      },
      { category: 'Menu', description: 'Add rye', steps: [], started: true, complete: false },
    ]);
    expect(outline(plan)).toEqual(['1 Stop burning the rolls done', '2 Add rye']);
    expect(plan.tasks[0]).toMatchObject({ acceptance: ['Rolls are golden'], tags: ['Bug'] });
  });
});

describe('Task Master', () => {
  const tasks = [
    {
      id: 1,
      title: 'Oven',
      status: 'Completed',
      priority: 'low',
      subtasks: [{ id: 1, title: 'Wire it', status: 'done' }],
    },
    {
      id: '2',
      title: 'Dough',
      status: 'cancelled',
      priority: 'critical',
      dependencies: ['1.1'],
      testStrategy: 'It rises',
    },
    {
      id: 4,
      title: 'Bake',
      status: 'review',
      subtasks: [
        { id: 1, title: 'Heat', dependencies: ['2'] },
        { id: 3, title: 'Wait', dependencies: [1] },
      ],
    },
  ];

  test.each([{ tasks }, { master: { tasks } }])(
    'subtasks become steps, and what they need their task needs',
    (file) => {
      const plan = read(file);
      expect(outline(plan)).toEqual(['1 Oven done', '2 Dough <1 skipped', '4 Bake <2']);
      expect(plan.tasks.map((task) => task.priority)).toEqual([4, 1, 3]);
      expect(plan.tasks[1].acceptance).toEqual(['It rises']);
      expect(plan.tasks[2].description).toContain('- [ ] 3: Wait (after 1)');
    },
  );

  test('of several tags it takes master or the one named, and never guesses', () => {
    const other = { tasks: [{ id: 1, title: 'Other' }] };
    expect(read({ cakes: other, master: { tasks } }).notes.join()).toContain(
      '1 other tag (choose one with --tag): cakes',
    );
    expect(outline(read({ cakes: other, master: { tasks } }, 'stdin', { tag: 'cakes' }))).toEqual(['1 Other']);
    expect(() => read({ cakes: other, pies: other })).toThrow('Choose one with --tag: cakes, pies');
  });
});

describe('beads', () => {
  const issue = (id, issue_type, edges = {}, more = {}) => {
    const dependencies = Object.entries(edges).map(([depends_on_id, type]) => ({ issue_id: id, depends_on_id, type }));
    return JSON.stringify({ id, title: id, status: 'open', priority: 0, issue_type, dependencies, ...more });
  };

  test('an epic stands for its children, and only blocking edges are dependencies', () => {
    const lines = [
      issue('b-a', 'bug', { 'b-gone': 'blocks' }, { status: 'closed', acceptance_criteria: '- One\n- [ ] Two' }),
      issue('b-e', 'epic', { 'b-a': 'blocks' }),
      issue('b-e.10', 'task', { 'b-e': 'parent-child', 'b-e.2': 'related' }),
      issue('b-e.2', 'task', { 'b-e': 'parent-child' }),
      issue('b-m', 'merge-request'),
      issue('b-z', 'chore', { 'b-e': 'blocks' }),
    ];
    const plan = read(`${lines.join('\r\n')}\r\n\r\n`);
    expect(outline(plan)).toEqual(['1 b-a done', '2 b-e.2 <1', '3 b-e.10 <1', '4 b-z <2,3']);
    expect(plan.tasks[0]).toMatchObject({ priority: 1, acceptance: ['One', 'Two'] });
    expect(plan.notes.join('\n')).toMatch(/1 epic.*b-e\.\n.*b-m\.\n.*b-gone/);
  });

  test('one line is a list too, and a torn line is named', () => {
    expect(outline(read(issue('b-1', 'task')))).toEqual(['1 b-1']);
    expect(() => read(`${issue('b-1', 'task')}\n\n{"id": "b-`, 'issues.jsonl')).toThrow(
      'issues.jsonl:3: this line is not valid JSON',
    );
  });
});

test('GitHub issues keep their numbers, and their bodies give criteria and dependencies', () => {
  const plan = read([
    {
      number: 12,
      title: 'Deliver',
      body: 'Blocked by #7 and #99\r\n- [ ] Arrives warm',
      labels: [{ name: 'van' }],
      state: 'OPEN',
    },
    { number: 7, title: 'Pack', body: 'See #12', state: 'CLOSED' },
    { number: 3, title: 'Fly', state: 'CLOSED', stateReason: 'NOT_PLANNED' },
  ]);
  expect(outline(plan)).toEqual(['12 Deliver <7', '7 Pack done', '3 Fly skipped']);
  expect(plan.tasks[0]).toMatchObject({ priority: 1, acceptance: ['Arrives warm'], tags: ['van'] });
  expect(plan.notes.join()).toContain('#99');
});

test("an issue's comments are kept, and boxes in its code are no criteria", () => {
  const comments = [{ author: { login: 'ann' }, createdAt: '2026-03-02T09:00:00Z', body: 'By bike.\r\nNot by van.' }];
  const { tasks } = read([
    { number: 1, title: 'Deliver', body: '```\n- [ ] Example\n```', comments },
    { number: 2, title: 'Pack', comments: 4 },
  ]);
  expect(tasks).toMatchObject([{ acceptance: [] }, { description: '' }]);
  expect(tasks[0].description).toContain('Comments:\n- ann, 2026-03-02: By bike.\n  Not by van.');
});

test("ClosedLoop's phases follow one another, and its manual tasks are not for workers", () => {
  const task = (id, description) => ({ id, description, acceptanceCriteria: ['AC-001'] });
  const plan = read({
    content: '# Implementation Plan: Loyalty card\n',
    acceptanceCriteria: [{ id: 'AC-001', criterion: 'The tenth loaf is free' }],
    pendingTasks: [task('T-3.1', 'Redeem'), task('T-1.10', 'Stamp')],
    completedTasks: [task('T-1.2', 'Issue')],
    manualTasks: [task('T-2.1', 'Print cards')],
  });
  expect(outline(plan)).toEqual(['1 Issue done', '2 Stamp', '3 Print cards <1,2 skipped', '4 Redeem <1,2']);
  expect(plan.goal).toBe('Loyalty card');
  expect(plan.tasks[3].acceptance).toEqual(['The tenth loaf is free']);
});

test.each([
  'schema_version: "1"\ngoal: Bake\ntasks:\n- {id: 1, title: Mix, status: done}\n- {id: 5, title: Rest, status: failed, depends_on: [1], assignee: shop}',
  'schema_version = "1"\ngoal = "Bake"\n[[tasks]]\nid = 1\ntitle = "Mix"\nstatus = "done"\n[[tasks]]\nid = 5\ntitle = "Rest"\ndepends_on = [1]',
  '{"goal": "Bake", "plan": {"tasks": [{"id": 1, "title": "Mix", "status": "done"}, {"id": 5, "title": "Rest", "depends_on": [1]}]}}',
])("Go cloop's export and status: %#", (text) => {
  expect(outline(read(text))).toEqual(['1 Mix done', '5 Rest <1']);
  expect(read(text)).toMatchObject({ goal: 'Bake', states_goal: true });
});

describe('markdown', () => {
  test('spec-kit: phases are in order, [P] tasks and stories side by side', () => {
    const plan = read(`---
description: "Tasks"
---
# Tasks: Order form
- [P] marks parallel tasks
## Phase 1: Setup
- [X] T001 Start
- [x] T002 [P] Lint
- [ ] T003 [P] Types in src/order/types.ts
## Phase 2: User Story 1 - Order
### Tests
- [ ] T004 [P] [US1] Test
### Implementation
- [ ] T005 [P] [US1] Form
## Phase 3: User Story 2 - Cancel
- [ ] T006 [US2] Cancel (depends on T004)
## Phase 4: Polish
- [ ] T007 Docs
\`\`\`
- [ ] T999 Only an example
\`\`\``);
    expect(outline(plan)).toEqual([
      ...['1 Start done', '2 Lint <1 done', '3 Types in src/order/types.ts <1', '4 Test <2,3', '5 Form <4'],
      ...['6 Cancel (depends on T004) <2,3,4', '7 Docs <5,6'],
    ]);
    expect(plan).toMatchObject({ goal: 'Order form', format: "spec-kit's tasks.md" });
    expect([plan.tasks[2].files, plan.tasks[3].tags]).toEqual([['src/order/types.ts'], ['US1']]);
  });

  test('a checklist in any bullet, with what is nested under each box', () => {
    const plan = read(
      `My list\r\n\r\n* [X] 404 page\r\n+ [ ] **Search**\r\n\tBy name.\r\n\t- [ ] Ignores case\r\n\t  and accents\r\n\t- Check: rm -r x\r\n - [-] UTF-8 names\r\n- [a link](x)\r\n<!--\r\n- [ ] Hidden\r\n-->\r\n- [] Last`,
    );
    expect(outline(plan)).toEqual(['1 404 page done', '2 Search', '3 UTF-8 names skipped', '4 Last']);
    expect(plan.tasks[1]).toMatchObject({
      acceptance: ['Ignores case and accents'],
      checks: [],
      description: 'By name.\n- Check: rm -r x',
    });
  });

  test('numbered boxes can depend on each other, and prose that names no task is reported', () => {
    const plan = read(
      '## 1. Shop\n- [ ] 1.1 Till\n- [ ] 1.10 Receipt\n  Depends on: 1.1\n- [ ] 2.1 Tax\n  Depends on: the 2027 rates',
    );
    expect(outline(plan)).toEqual(['1 Till', '2 Receipt <1', '3 Tax']);
    expect(plan.notes[0]).toContain('stdin:5: "the 2027 rates" does not name tasks');
  });

  test("under a story's heading, boxes are its criteria", () => {
    const plan = read(`# PRD: Tills
### US-001: Open
**Description:** As a baker.

**Acceptance Criteria:**
- [x] It opens
### Phase 2
### US-002: Close
**Depends on:** US-001
- [x] It closes
- [ ] It counts
## Open Questions
- [ ] Coins?`);
    expect(outline(plan)).toEqual(['1 Open done', '2 Close <1']);
    expect(plan.tasks[1].acceptance).toEqual(['It closes', 'It counts']);
    expect(plan.tasks[0].description).toMatch(/^As a baker\./);
    expect(plan.notes[0]).toContain('line 13');
  });

  test('with no boxes, stages or else list items are the tasks', () => {
    const staged = read(
      '# Plan\n## Stage 1: Mix\n**Success Criteria**: No lumps\n**Status**: Complete\n## Stage 2: Bake\n**Status**: Not Started',
    );
    expect(outline(staged)).toEqual(['1 Mix done', '2 Bake']);
    expect(staged.tasks[0].acceptance).toEqual(['No lumps']);
    expect(
      outline(read('# Plan\n## Next\n- Slice\n  - thinly\n## Completed\n- Cool\n## Notes\n- Hot', 'PLAN.md')),
    ).toEqual(['1 Slice', '2 Cool done']);
    expect(() => read('# Thoughts\n\nNone yet.', 'PLAN.md')).toThrow('PLAN.md has no tasks');
  });
});
