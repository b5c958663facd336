import { describe, expect, test } from 'vitest';
import { findSavedWork, getTask, patchTask } from '../../../src/state/model/project.ts';
import { NO_USAGE, usageOf } from '../../../src/state/model/run/usage.ts';
import { endAttempt, salvageAttempt, startAttempt } from '../../../src/state/model/transitions/attempt.ts';
import { recordFirstBase, recordGreenChecks, relabelProofs } from '../../../src/state/model/transitions/checks.ts';
import { queueGoal, startQueuedGoal, unqueueGoal } from '../../../src/state/model/transitions/goal.ts';
import { beginLanding, finishLanding, recordDelivery } from '../../../src/state/model/transitions/landing.ts';
import { landUnchecked } from '../../../src/state/model/transitions/overrule.ts';
import { addRepairTask, editPlan, tellTask } from '../../../src/state/model/transitions/plan.ts';
import { askUser, settleQuestion } from '../../../src/state/model/transitions/questions.ts';
import { beginRun, endRun, pauseAfterCrash } from '../../../src/state/model/transitions/run.ts';
import { closeAbandonedRequests, openRequest, recordSpending } from '../../../src/state/model/transitions/spending.ts';
import {
  closeSavedWork,
  failLane,
  openSavedWork,
  recordSetback,
  saveWork,
  startTask,
} from '../../../src/state/model/transitions/task.ts';
import { projectOf } from '../../support/model.ts';

const NOW = new Date('2027-01-05T10:00:00Z');
const USER = { author: 'user', now: NOW };
const CHANGE = { base: 'base', tree: 'changed' };
const SETBACK = { reason: 'npm test failed', output: 'expected 2' };

/** Freezes the project first, so that a transition which changes it in place throws. */
function apply(project, transition, ...args) {
  const freeze = (value) => {
    if (typeof value === 'object' && value !== null && !Object.isFrozen(value))
      Object.values(Object.freeze(value)).forEach(freeze);
  };
  freeze(project);
  return transition(project, ...args);
}
const through = (project, ...steps) =>
  steps.reduce((each, [transition, ...args]) => apply(each, transition, ...args).project, project);
const types = ({ events = [] }) => events.map(({ type }) => type);

/** Task 1 in the middle of its first attempt. */
function working(start = projectOf({}, { depends_on: [1] })) {
  const { serial, epoch } = getTask(start, 1);
  const lane = { task_id: 1, lane: 0, serial, epoch, worker: 'mock' };
  const project = through(
    start,
    [beginRun, { now: NOW, announcement: {} }],
    [startTask, lane],
    [openSavedWork, lane, { change: { base: 'base', tree: 'base' }, place: 'shelf' }],
    [startAttempt, lane, { type: 'step.started', step: 1, worker: 'mock' }, { work: {}, mark: {}, now: NOW }],
  );
  return { project, lane };
}
const ending = (outcome: string) => [
  { type: 'step.ended', outcome, duration_ms: 1000 },
  { work: { change: CHANGE, claim: { step: 1, summary: 'Done' } }, warnings: [] },
];

describe('an attempt', () => {
  test.for([
    ['claimed', 1, 1],
    ['failed', 1, 1],
    ['stopped', 0, 1],
    ['refused', 0, 0],
  ])('that ends as %s counts %i against its task, and %i against the project', ([outcome, attempts, steps]) => {
    const { project, lane } = working();
    const ended = through(project, [endAttempt, lane, ...ending(outcome)]);
    expect([getTask(ended, 1).attempts, ended.totals.steps]).toEqual([attempts, steps]);
    expect(findSavedWork(ended, lane)).toMatchObject({ attempt: null, change: CHANGE });
  });

  test('on a task that was edited meanwhile keeps its files, and loses its claim', () => {
    const { project, lane } = working();
    const edit = { type: 'task.edit', task_id: 1, fields: { description: 'Something else' } };
    const ended = through(project, [editPlan, USER, edit], [endAttempt, lane, ...ending('claimed')]);
    expect(findSavedWork(ended, lane)).toMatchObject({ claim: null, change: CHANGE });
    expect(getTask(ended, 1).attempts).toBe(0);
  });

  test('that a crash cut short is salvaged once, with what it had spent', () => {
    const { project, lane } = working();
    const usage = usageOf(100, 10, 0.5);
    const spending = { spender: { lane }, owner: getTask(project, 1), added: usage, total: { usage }, final: false };
    const salvaged = apply(through(project, [recordSpending, spending, NOW]), salvageAttempt, lane, CHANGE, []);
    expect(salvaged.events).toMatchObject([{ type: 'step.ended', outcome: 'stopped', usage }]);
    expect(salvaged.project.totals.usage.cost_usd).toBe(0.5);
    expect(apply(salvaged.project, salvageAttempt, lane, CHANGE, [])).toEqual({ project: salvaged.project });
    expect(through(salvaged.project, [pauseAfterCrash])).toMatchObject({
      status: 'paused',
      plan: { tasks: [{ status: 'pending' }, {}] },
      progress: [{ change: CHANGE }],
    });
  });
});

describe('a setback', () => {
  test('drops the claim, and counts failures apart from merge conflicts', () => {
    const { project, lane } = working();
    const sentBack = through(
      project,
      [endAttempt, lane, ...ending('claimed')],
      [recordSetback, lane, { reason: 'Conflict' }, { conflicted: true, learns: true }],
      [recordSetback, lane, SETBACK, { conflicted: false, learns: true }],
    );
    expect(findSavedWork(sentBack, lane)).toMatchObject({ failures: 1, clashes: 1, claim: null, setback: SETBACK });
    expect(getTask(sentBack, 1).lessons).toEqual(['npm test failed\nexpected 2']);
  });

  test('fails a race only with its last lane', () => {
    const racing = patchTask(projectOf({}), 1, () => ({ race: ['codex', 'gemini'] }));
    const first = apply(racing, failLane, { task_id: 1, lane: 1 }, SETBACK, 'failed', NOW);
    expect([getTask(first.project, 1).status, types(first)]).toEqual(['pending', []]);
    const second = apply(first.project, failLane, { task_id: 1, lane: 2 }, SETBACK, 'failed', NOW);
    expect([getTask(second.project, 1).status, types(second)]).toEqual(['failed', ['task.failed']]);
  });

  test('that fails the task keeps its change, which the user can still land', () => {
    const { project, lane } = working();
    const failed = through(project, [endAttempt, lane, ...ending('claimed')], [failLane, lane, SETBACK, 'failed', NOW]);
    const closed = through(failed, [closeSavedWork, findSavedWork(failed, lane)]);
    expect([closed.progress, getTask(closed, 1).change]).toEqual([[], CHANGE]);
    expect(findSavedWork(through(closed, [landUnchecked, USER, 1]), lane)).toMatchObject({
      change: CHANGE,
      waiver: { by: 'user', of: 'checks' },
    });
    expect(() => apply(closed, landUnchecked, USER, 2)).toThrow('Task 2 has no work to land');
  });
});

describe('a landing', () => {
  function committing() {
    const { project, lane } = working();
    const landing = { ...lane, id: 'l1', change: CHANGE, summary: 'Done', step: 1, proof: 'verified' };
    return { landing, project: through(project, [endAttempt, lane, ...ending('claimed')], [beginLanding, landing]) };
  }

  test('makes its task done, and leaves no saved work or question behind', () => {
    const { project, landing } = committing();
    const asked = through(project, [askUser, { topic: 'review', task_id: 1, text: 'Land it?' }]);
    const landed = apply(asked, finishLanding, landing, 'abc', NOW);
    expect(getTask(landed.project, 1)).toMatchObject({ status: 'done', proof: 'verified', commit: 'abc', landed: 1 });
    expect(landed.project).toMatchObject({ landing: null, progress: [], questions: [] });
    expect(types(landed)).toEqual(['task.done']);
  });

  test('that has begun refuses a remark on its task, but not an edit of another', () => {
    const { project } = committing();
    expect(() => apply(project, tellTask, USER, 1, 'Wait')).toThrow('Task 1 is being committed just now');
    expect(getTask(through(project, [editPlan, USER, { type: 'task.skip', task_id: 2 }]), 2).status).toBe('skipped');
  });

  test('that cannot be delivered warns once, and takes the id of a commit that was made anew', () => {
    const { project, landing } = committing();
    const blocked = { committed: true, commits: [{ id: 'abc', task_id: 1 }], obstacle: 'You have edited a.js.' };
    const waiting = apply(through(project, [finishLanding, landing, 'abc', NOW]), recordDelivery, blocked);
    expect([waiting.project.waiting?.tasks, types(waiting)]).toEqual([[1], ['notice']]);
    expect(apply(waiting.project, recordDelivery, blocked)).toEqual({ project: waiting.project });
    const rebased = { committed: true, commits: [{ id: 'def', task_id: 1 }], obstacle: null };
    const arrived = through(waiting.project, [recordDelivery, rebased]);
    expect([arrived.waiting, getTask(arrived, 1).commit]).toEqual([null, 'def']);
  });
});

describe('a question', () => {
  test('that is rejected sends the change back with the comment', () => {
    const { project, lane } = working();
    const rejected = through(
      project,
      [saveWork, lane, { claim: { step: 1, summary: 'Done' } }],
      [askUser, { topic: 'review', task_id: 1, lane: 0, text: 'Land it?' }],
      [settleQuestion, 'Q1', { status: 'rejected', text: 'Use a map' }, NOW],
    );
    expect(findSavedWork(rejected, lane)).toMatchObject({
      claim: null,
      setback: { reason: expect.stringContaining('Their comment: Use a map') },
    });
    expect(() => apply(rejected, settleQuestion, 'q1', { status: 'approved', text: '' }, NOW)).toThrow(
      'already rejected',
    );
  });

  test('that needs an approval takes no answer', () => {
    const asked = through(projectOf({}), [askUser, { topic: 'review', task_id: 1, text: 'Land it?' }]);
    expect(() => apply(asked, settleQuestion, 'q1', { status: 'answered', text: 'yes' }, NOW)).toThrow(
      'cloop approve q1',
    );
  });
});

describe('the checks', () => {
  test('that were red at the start lose that excuse once they pass', () => {
    const started = through(projectOf({}), [recordFirstBase, 'base', [{ command: 'lint', status: 'failed' }], []]);
    expect(through(started, [recordGreenChecks, [{ command: 'lint', status: 'failed' }]])).toBe(started);
    expect(through(started, [recordGreenChecks, [{ command: 'lint', status: 'passed' }]]).start.green).toEqual({
      lint: true,
    });
  });

  test('do not relabel a proof whose checks were edited while they ran', () => {
    const project = projectOf({ checks: ['true'], state: { status: 'done', proof: 'stale' } });
    const rerun = [{ task: getTask(project, 1), proof: 'verified' }];
    expect(getTask(through(project, [relabelProofs, rerun]), 1).proof).toBe('verified');
    const edited = patchTask(project, 1, () => ({ checks: ['false'] }));
    expect(getTask(through(edited, [relabelProofs, rerun]), 1).proof).toBe('stale');
  });

  test('that fail at the end start a repair round, which a complete run gives back', () => {
    const project = projectOf({ state: { status: 'done', proof: 'stale' } });
    const repairing = through(project, [addRepairTask, [{ run: 'npm test', when: 'final' }], ['1 failed']]);
    expect(getTask(repairing, 2)).toMatchObject({ title: 'Repair the regression in task 1', checks: ['npm test'] });
    const rounds = (kind: string) => through(repairing, [endRun, { kind, message: '' }, 'paused', NOW]).repair_rounds;
    expect([rounds('paused'), rounds('complete')]).toEqual([1, 0]);
  });
});

test('the next goal of the queue archives the finished one, and keeps counting attempts', () => {
  const queued = through(working().project, [queueGoal, 'Second'], [queueGoal, 'Third']);
  expect(() => apply(queued, unqueueGoal, 1, 'Third')).toThrow('The queue has changed');
  const next = apply(
    queued,
    startQueuedGoal,
    { kind: 'complete', message: 'Complete.' },
    { attended: false, now: NOW },
  );
  expect(next.archive).toMatchObject({ goal: 'Build the thing', status: 'complete' });
  expect(next.project).toMatchObject({ goal: 'Second', queue: ['Third'], skip_clarify: true, counters: { step: 1 } });
});

test('of the requests that a crash left open, only those that used something reach the journal', () => {
  const usage = usageOf(100, 10, 0.5);
  const project = through(
    projectOf(),
    [openRequest, { id: 'idle', purpose: 'plan' }],
    [openRequest, { id: 'busy', purpose: 'judge' }],
    [recordSpending, { spender: { request_id: 'busy' }, added: usage, total: { usage }, final: false }, NOW],
  );
  expect(project.requests.map((each) => each.usage)).toEqual([NO_USAGE, usage]);
  expect(apply(project, closeAbandonedRequests)).toMatchObject({
    project: { requests: [] },
    events: [{ type: 'supervisor.replied', purpose: 'judge', usage }],
  });
});
