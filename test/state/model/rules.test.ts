import { describe, expect, test } from 'vitest';
import { parseDeadline } from '../../../src/state/model/common/text.ts';
import { Redactor } from '../../../src/state/model/config/redact.ts';
import { readCriteria } from '../../../src/state/model/formats/spec-criteria.ts';
import { applyEdit, restorePlan } from '../../../src/state/model/plan/apply-edit.ts';
import { uniqueChecks } from '../../../src/state/model/plan/check.ts';
import { editEffects } from '../../../src/state/model/plan/edit-effects.ts';
import { blockers, graphProblem } from '../../../src/state/model/plan/graph.ts';
import { snapshotOf } from '../../../src/state/model/plan/history.ts';
import { flagOf, relevantTo, sameLesson, surplusOf } from '../../../src/state/model/run/learning.ts';
import { outageAfter } from '../../../src/state/model/run/outage.ts';
import { filesOverlap, nextPlacements } from '../../../src/state/model/run/schedule.ts';
import { costOf, describeCost, usageOf } from '../../../src/state/model/run/usage.ts';
import { projectOf } from '../../support/model.ts';

describe('the graph', () => {
  const node = (id: number, ...depends_on: number[]) => ({ id, depends_on });
  test.for([
    [[node(1), node(1)], 'Two tasks have the id 1'],
    [[node(1, 9)], 'task 9, which does not exist'],
    [[node(1, 2), node(2, 3), node(3, 2)], '2 → 3 → 2'],
    [[node(1, 1)], '1 → 1'],
  ])('is refused by name: %j', ([tasks, message]) => expect(graphProblem(tasks).message).toContain(message));

  test('blocks through any number of tasks, but not past one that was skipped', () => {
    const { plan } = projectOf(
      { state: { status: 'failed' } },
      { depends_on: [1] },
      { depends_on: [2] },
      { depends_on: [1], state: { status: 'skipped' } },
      { depends_on: [4] },
    );
    expect([...blockers(plan.tasks)]).toEqual([
      [2, [1]],
      [3, [1]],
    ]);
  });
});

describe('the next task', () => {
  const next = (project, routing = {}) =>
    nextPlacements(
      project,
      [],
      { slots: 1, in_place: true, routing: { worker: 'claudecode', routes: {}, fallback: [], ...routing } },
      1000,
    )[0];

  test('is an interrupted one, then an overdue one, then the lowest priority, then the first', () => {
    const project = projectOf({ priority: 2 }, { priority: 1 }, { priority: 1 });
    expect(next(project).task_id).toBe(2);
    const overdue = applyEdit(project, {
      type: 'task.edit',
      task_id: 3,
      fields: { deadline: new Date(0).toISOString() },
    }).project;
    expect(next(overdue).task_id).toBe(3);
    expect(next({ ...overdue, progress: [{ task_id: 1 }] }).task_id).toBe(1);
  });

  test('goes alone to a provider whose wait is over, to find out whether it serves again', () => {
    const capacity = { slots: 3, in_place: false, routing: { worker: 'codex', routes: {}, fallback: [] } };
    const served = projectOf({}, {});
    const limited = { ...served, outages: { codex: { until: new Date(1000).toISOString() } } };
    expect(nextPlacements(limited, [], capacity, 999)).toEqual([]);
    const probe = nextPlacements(limited, [], capacity, 1000);
    expect(probe).toMatchObject([{ task_id: 1 }]);
    expect(nextPlacements(limited, probe, capacity, 1000)).toEqual([]);
    expect(nextPlacements(served, probe, capacity, 1000)).toMatchObject([{ task_id: 2 }]);
  });

  test("goes to its own worker, else its role's, else a fallback", () => {
    const routing = { routes: { docs: 'gemini' }, fallback: ['codex'] };
    const limited = { gemini: { until: new Date(2000).toISOString() } };
    expect(next(projectOf({ role: 'docs', worker: 'claude_code' }), routing).worker).toBe('claudecode');
    expect(next(projectOf({ role: 'docs' }), routing).worker).toBe('gemini');
    expect(next({ ...projectOf({ role: 'docs' }), outages: limited }, routing).worker).toBe('codex');
  });

  test.for([
    ['src/**', 'src/a/b.ts', true],
    ['src', './src/a.ts', true],
    ['src/*.css', 'src/*.ts', false],
    ['src/a.ts', 'src/ab.ts', false],
  ])('waits if files overlap: %s and %s', ([a, b, overlap]) => expect(filesOverlap([a], [b])).toBe(overlap));
});

describe('an edit', () => {
  const project = projectOf(
    { state: { status: 'done', proof: 'verified', landed: 1 } },
    { state: { status: 'in_progress' } },
  );

  test('of checks makes a proof stale and restarts a worker, and one of tags does neither', () => {
    const effects = (task_id: number, fields) => editEffects(project, { type: 'task.edit', task_id, fields });
    expect([effects(1, { checks: ['true'] }).stale, effects(2, { checks: ['true'] }).restarted]).toEqual([[1], [2]]);
    expect([effects(1, { tags: ['a'] }).stale, effects(2, { tags: ['a'] }).restarted]).toEqual([[], []]);
  });

  test('that restores an old plan keeps the work that has landed since', () => {
    const empty = snapshotOf(projectOf(), { time: '', author: '', reason: '' });
    expect(restorePlan(project, empty, '').project.plan.tasks).toMatchObject([{ id: 1, status: 'done' }]);
  });

  test('drafted before another task was added keeps its own links', () => {
    const changes = { add: [{ id: 2, title: 'New' }], edit: [{ id: 1, depends_on: [2] }], skip: [], remove: [] };
    const { plan } = applyEdit(projectOf({}, {}), { type: 'plan.change', changes, reason: '' }).project;
    expect(plan.tasks.map(({ id, depends_on }) => [id, depends_on])).toEqual([
      [1, [3]],
      [2, []],
      [3, []],
    ]);
  });
});

test('an outage lasts until its reset, backs off when that has passed, and counts refusals in one go once', () => {
  const refusal = { kind: 'limit', message: '', retry_at: new Date(60_000).toISOString() };
  const first = outageAfter(undefined, refusal, 0);
  expect(outageAfter(first, refusal, 1000)).toBe(first);
  const second = outageAfter(first, refusal, 60_000);
  const third = outageAfter(second, refusal, 65_000);
  expect([first, second, third].map(({ until }) => Date.parse(until))).toEqual([60_000, 65_000, 80_000]);
});

test('a usage limit counts even while its provider is being waited for as unavailable', () => {
  const down = outageAfter(undefined, { kind: 'unavailable', message: 'Down' }, 0);
  expect(outageAfter(down, { kind: 'limit', message: 'Slow' }, 1)).toEqual({ ...down, kind: 'limit', message: 'Slow' });
});

test('undoing the removal of a task that only evaluates does not let it build', () => {
  const before = projectOf({ state: { kind: 'evaluate' } }, {});
  const snapshot = snapshotOf(before, { time: '', author: '', reason: '' });
  const { project } = applyEdit(before, { type: 'task.remove', task_id: 1 });
  expect(restorePlan(project, snapshot, '').project.plan.tasks.map(({ kind }) => kind)).toEqual(['evaluate', 'build']);
});

test('reading and writing a cache each have their own rate', () => {
  const tokens = { input: 4e6, cached: 1e6, cache_write: 2e6, output: 1e5 };
  expect(costOf(tokens, { input: 3, output: 15, cached: 0.3, cache_write: 6 })).toBeCloseTo(3 + 0.3 + 12 + 1.5);
  expect(costOf(tokens, { input: 4, output: 0 })).toBeCloseTo(4 + 4 + 10);
});

test('an unknown cost is never shown as zero', () => {
  const unknown = usageOf(2_000_000, 100_000, null);
  expect(describeCost(unknown)).toBe('cost unknown');
  expect(describeCost({ ...usageOf(1, 1, 0.42), subscription: true })).toBe('~$0.42 API-equivalent');
});

test.for([
  ['2h', '1970-01-01T02:00:00.000Z'],
  ['2027-01-05', '2027-01-05T23:59:59.000Z'],
  ['2027-01-05T10:00:00+02:00', '2027-01-05T08:00:00.000Z'],
  ['2027-02-30', null],
  ['soon', null],
])('the deadline %s', ([text, time]) => expect(parseDeadline(text, new Date(0))).toBe(time));

test.for([
  [
    '# Product requirements\n- Background\n\n## Acceptance Criteria\r\n* One\n  goes on\n1. Two\n\n## Non-goals\n- Three\n## Non-requirements\n- Four',
    ['AC-1 One goes on', 'AC-2 Two'],
  ],
  [
    'Intro\n- [X] Boxed\n- plain\n```\n- [ ] code\n```\n- **AC-1**: Own\n| FR-2 | In a table |',
    ['AC-2 Boxed', 'AC-1 Own', 'FR-2 In a table'],
  ],
  ['### Story\n**Acceptance criteria:**\n- One\n### Notes\n- Two', ['AC-1 One']],
  ['Done when\n=========\n- One', ['AC-1 One']],
  ['Just a list:\n- One\n- Two', ['AC-1 One', 'AC-2 Two']],
])("a spec's criteria: %j", ([text, criteria]) => {
  expect(readCriteria(text, null).criteria.map(({ id, text }) => `${id} ${text}`)).toEqual(criteria);
});

describe('learnings', () => {
  const learning = (text: string, more = {}) => ({
    id: text,
    text,
    paths: [],
    seen: 1,
    carried: 0,
    passed: 0,
    created_at: '',
    ...more,
  });

  test('are one when their words nearly are', () => {
    expect(sameLesson('Freeze the clock in tests of expiry', 'freeze the clock in all tests of expiry.')).toBe(true);
    expect(sameLesson('Freeze the clock in tests of expiry', 'Never freeze the database')).toBe(false);
  });

  test('reach only the tasks that they concern, five at most', () => {
    const [task] = projectOf({ files: ['src/db/**'] }).plan.tasks;
    const cited = [
      learning('Mind the styles', { paths: ['web/app.css'] }),
      learning('Use a transaction', { paths: ['src/db/pool.ts'] }),
    ];
    const chosen = relevantTo(task, [...'abcdef'].map((text) => learning(text)).concat(cited));
    expect(chosen.map(({ text }) => text)).toEqual(['Use a transaction', 'a', 'b', 'c', 'd']);
  });

  test('that do not help are flagged and then dropped, and the rest are capped', () => {
    const [doubtful, useless] = [
      learning('doubtful', { carried: 3, passed: 1 }),
      learning('useless', { carried: 8, passed: 3 }),
    ];
    expect([flagOf(doubtful), surplusOf([doubtful, useless])]).toEqual(['unhelpful', [useless]]);
    expect(surplusOf([doubtful, ...Array.from({ length: 50 }, (_, n) => learning(`${n}`))])).toEqual([doubtful]);
  });
});

test("the redactor hides known secrets and token shapes, and spares cloop's own words", () => {
  const redactor = new Redactor();
  redactor.learn(['verified', 'a.secret+', '8080']);
  const data = { proof: 'verified', output: `verified a.secret+ on 8080 ghp_${'x'.repeat(36)}` };
  expect(redactor.data(data)).toEqual({ proof: 'verified', output: '[redacted] [redacted] on 8080 [redacted]' });
});

test('a check that is listed twice gates wherever either entry does', () => {
  const [a, b, final] = [
    { run: 'test', paths: ['a'] },
    { run: 'test', paths: ['b'] },
    { run: 'test', when: 'final' },
  ];
  expect(
    [
      [a, b],
      [a, 'test'],
      [a, final],
      [final, final],
    ].flatMap(uniqueChecks),
  ).toEqual([{ run: 'test', paths: ['a', 'b'] }, { run: 'test' }, a, final]);
});
