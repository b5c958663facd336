/** The gates over a project in memory, with scripted ports and no process. */

import { describe, expect, test } from 'vitest';
import { review } from '../../src/machine/gates/approval.ts';
import { mustStayGreen } from '../../src/machine/gates/checks.ts';
import { checkClaim } from '../../src/machine/gates/claim.ts';
import { landOverRed } from '../../src/machine/gates/red-checks.ts';
import { secrets } from '../../src/machine/gates/secrets.ts';
import { getTask } from '../../src/state/model/project.ts';
import { newSavedWork } from '../../src/state/model/run/saved-work.ts';
import { askUser, settleQuestion } from '../../src/state/model/transitions/questions.ts';
import { projectOf } from '../support/model.ts';

const CHANGE = { base: 'base', tree: 'changed' };
const EVIDENCE = { change: CHANGE, files: ['a.js'], checks: [], judges: [], notes: [] };

function taskRunOf({ policy = {}, repository = {}, known = [] } = {}) {
  let project = projectOf({});
  const taskRun = {
    placement: { task_id: 1, lane: 0 },
    task: getTask(project, 1),
    saved: { ...newSavedWork({ task_id: 1, lane: 0, serial: 1 }, CHANGE, 0), claim: { step: 1, summary: '' } },
    save: (patch) => Object.assign(taskRun.saved, patch),
    run: { policy: { retries: 2, ...policy } },
    ports: { store: { project: () => project }, repository, secrets: async () => known, redact: (text) => text },
    /** Puts a gate's question to the user, who gives this answer. */
    answer({ question }, status: string, text = '') {
      project = askUser(project, { ...question, task_id: 1 }).project;
      project = settleQuestion(project, project.questions.at(-1).id, { status, text }, new Date(0)).project;
    },
  };
  return taskRun;
}

describe('the claim', () => {
  const said = (text: string, denied_tools = []) => ({ kind: 'message', text, denied_tools });
  const refused = (kind: string) => ({ kind: 'refused', refusal: { kind, message: 'No' } });

  test.for([
    ['says it is done', said('Did it.\nTASK_DONE'), {}, 'pass'],
    ['only mentions the word', said('I cannot print TASK_DONE yet.\nTASK_FAILED'), {}, 'setback'],
    ['asks, and has changed nothing', said('Which database?'), { idle: true }, 'ask'],
    ['was denied its tools, and has changed nothing', said('TASK_DONE', ['Edit']), { idle: true }, 'halt'],
    ['crashed', { kind: 'crashed', message: 'Out of memory' }, {}, 'setback'],
    ['met a usage limit', refused('limit'), {}, 'defer'],
    ['is not signed in', refused('auth'), {}, 'halt'],
    ['ran out of time', { kind: 'stopped' }, { timeout: 'Too slow' }, 'timeout'],
  ])('of a worker that %s', ([, ending, circumstances, kind]) => {
    const { result } = checkClaim(ending, { idle: false, timeout: null, output: '', ...circumstances }, (text) => text);
    expect(result.kind).toBe(kind);
  });
});

describe("a project's check", () => {
  /** An outcome in which the named tests fail, and the others pass. */
  function failing(...names: string[]) {
    const tests = ['old', 'new'].map((name) => ({
      file: 'a.test.js',
      name,
      status: names.includes(name) ? 'failed' : 'passed',
    }));
    const status = names.length > 0 ? 'failed' : 'passed';
    return {
      verdict: { command: 'npm test', status, exit_code: names.length, output: '' },
      tests: { tests, partial: false },
    };
  }

  test.for([
    ['stays green', failing(), failing(), false],
    ['turns red', failing(), failing('new'), true],
    ['is as red as it was', failing('old'), failing('old'), false],
    ['was red, and fails one more test', failing('old'), failing('old', 'new'), true],
  ])('that %s', async ([, base, change, isSentBack]) => {
    const taskRun = { ...taskRunOf(), check: async () => change, onBase: async () => base };
    const { setback } = await mustStayGreen(taskRun, 'project', [{ run: 'npm test' }], null, { secondChance: false });
    expect(setback && JSON.stringify(setback)).toEqual(isSentBack ? expect.stringContaining('a.test.js') : null);
  });
});

describe('a check that is red before and after', () => {
  const red = (more = {}) => ({
    ...EVIDENCE,
    checks: [{ scope: 'project', after: { command: 'make lint', status: 'failed', output: 'Error' }, ...more }],
  });

  test('passes if it was compared test by test', () => {
    expect(landOverRed(taskRunOf(), red({ compared: true })).kind).toBe('pass');
  });

  test.for([
    ['approved', 'pass'],
    ['rejected', 'setback'],
  ])('is otherwise asked about, and once %s gives a %s', ([status, kind]) => {
    const taskRun = taskRunOf();
    const asked = landOverRed(taskRun, red());
    expect(asked).toMatchObject({ kind: 'ask', question: { topic: 'red', subject: 'make lint' } });
    taskRun.answer(asked, status);
    expect(landOverRed(taskRun, red()).kind).toBe(kind);
  });
});

describe('a secret in the change', () => {
  const value = 'correct-horse-battery';
  const leaking = (committed = false) =>
    taskRunOf({
      known: [{ name: 'PAY_KEY from .env', value }],
      repository: {
        additions: async () => new Map([['pay.js', `const key = '${value}';`]]),
        isCommitted: async () => committed,
        diff: async () => `+const key = '${value}';`,
      },
    });

  test('goes back to the worker, then to the user, and is never shown', async () => {
    const taskRun = leaking();
    const [first, second] = [await secrets(taskRun, EVIDENCE), await secrets(taskRun, EVIDENCE)];
    expect([first.kind, second.kind]).toEqual(['setback', 'ask']);
    expect(JSON.stringify([first, second])).not.toContain(value);
    taskRun.answer(second, 'approved');
    expect(await secrets(taskRun, EVIDENCE)).toMatchObject({
      kind: 'pass',
      evidence: { notes: [expect.stringContaining('PAY_KEY')] },
    });
  });

  test('is not held against it if the user had committed it already', async () => {
    expect((await secrets(leaking(true), EVIDENCE)).kind).toBe('pass');
  });
});

describe('a review', () => {
  async function reviewed(status: string) {
    const repository = { diff: async () => '@@ -1 +1 @@\n context\n+one' };
    const taskRun = taskRunOf({ policy: { review: true }, repository });
    taskRun.answer(await review(taskRun, EVIDENCE), status, 'Too clever');
    return (diff: string) => {
      repository.diff = async () => diff;
      return review(taskRun, EVIDENCE);
    };
  }

  test('that approves covers the same lines on a newer base, and no others', async () => {
    const next = await reviewed('approved');
    expect((await next('@@ -9 +9 @@\n newer context\n+one')).kind).toBe('pass');
    expect((await next('@@ -1 +1 @@\n context\n+two')).kind).toBe('ask');
  });

  test('that rejects is not asked for again while the diff is the same', async () => {
    const next = await reviewed('rejected');
    expect(await next('@@ -1 +1 @@\n context\n+one')).toMatchObject({
      kind: 'setback',
      setback: { reason: expect.stringContaining('Too clever') },
    });
  });
});
