import { expect, test } from 'vitest';
import { begin } from '../../../src/screens/tui/control/connection.ts';
import { refreshProjects } from '../../../src/screens/tui/control/projects.ts';
import { rowText } from '../../../src/screens/tui/draw/row.ts';
import { scoreRows } from '../../../src/screens/tui/views/scores.ts';
import { failed, invalid } from '../../../src/state/model/common/errors.ts';
import { caseScore } from '../../../src/state/model/proof/score.ts';
import { approval, entry, shelved } from './changes.ts';
import { lane, modelOf, NOW, task } from './fixtures.ts';
import { workbench } from './workbench.ts';

const RUNNING = { tasks: [task(1, { status: 'in_progress' }), task(2)], lanes: [lane(1)] };
const REFUSED = { tasks: [shelved(1, { status: 'failed', result: 'The judge acceptance scored it too low.' })] };
const DONE = { message: 'Done' };
const CALL = { id: 'r1', purpose: 'judge', provider: 'codex', since: new Date(NOW).toISOString() };

/** A workbench that starts up on a host with this view. */
async function opened(setup, options = {}) {
  const sent = [];
  const client = { subscribe() {}, close() {}, view: () => modelOf(setup).view };
  const send = async (command) => sent.push(command.type) && [];
  const connect = async () => ({ client: { ...client, send }, warnings: [] });
  const harness = workbench(setup, { connect, warnings: [], ...options });
  await begin(harness.app);
  clearInterval(harness.app.poll);
  return { ...harness, sent };
}

test('c tells a running task something', async () => {
  const { type, sent } = workbench(RUNNING);
  await type('cUse metres\r');
  expect(sent).toEqual([{ type: 'task.tell', task_id: 1, text: 'Use metres' }]);
});

test.each([
  ['yy', 'task.accept'],
  ['ml', 'task.land'],
])('%j sends %s, and runs that task alone unless a run is going', async (keys, command) => {
  const [resting, running] = [workbench(REFUSED), workbench({ ...REFUSED, lanes: [lane(2)] })];
  for (const { type, answer } of [resting, running]) await type(keys).then(() => answer(DONE));
  expect(resting.sent).toMatchObject([{ type: command }, { type: 'run.start', options: { only: 1, heal: false } }]);
  expect(running.sent).toEqual([{ type: command, task_id: 1 }]);
});

test('m can still only mark a task, and asks nothing about one with no work', async () => {
  const { type, sent } = workbench({ tasks: [...REFUSED.tasks, task(2)] });
  await type('mmjm');
  expect(sent).toEqual([1, 2].map((task_id) => ({ type: 'task.done', task_id })));
});

test('retrying a task that has landed warns first', async () => {
  const { type, sent, screen } = workbench({ tasks: [shelved(1, { status: 'done', landed: 1, proof: 'verified' })] });
  await type('r');
  expect([sent, screen()]).toEqual([[], expect.stringContaining('Task 1 has landed (verified)')]);
  await type('y');
  expect(sent).toEqual([{ type: 'task.retry', task_id: 1 }]);
});

test.each([
  ['c', REFUSED, 'has no worker to tell'],
  ['y', {}, 'has no change that a judge refused'],
  ['y', { project: { questions: [approval()] } }, 'Task 1 waits for you'],
  ['C', {}, 'No model call is in progress'],
  ['>', {}, 'This works in a diff'],
  ['O', {}, 'tied to one project'],
  ['Q', { project: { beside: 'docs' } }, 'has no queue'],
  ['2', { tasks: [], project: { answer: 'Yes.' } }, 'needed no task'],
])('%j is refused with the reason', async (keys, setup, reason) => {
  const { type, sent, screen } = workbench(setup);
  await type(keys);
  expect([sent, screen()]).toEqual([[], expect.stringContaining(reason)]);
});

test('a metric that a judge is unsure of shows no score', () => {
  const metric = {
    metric_name: 'met',
    score: 0.2,
    threshold: 0.8,
    justification: 'Unseen',
    findings: [],
    unsure: true,
  };
  expect(scoreRows(caseScore('acceptance', [metric]), 60).map(rowText)).toEqual([
    '? Judge acceptance cannot tell',
    '     ? met (unsure): Unseen',
  ]);
});

test('D runs one task in plan mode, and a run that cannot start does not offer to add it twice', async () => {
  const { type, sent, answer, screen } = workbench({}, { run: { config: { mode: 'supervise', model: 'm' } } });
  await type('DFix it\r');
  await answer({ task_id: 2 });
  expect(sent).toMatchObject([
    { type: 'task.do', text: 'Fix it' },
    { type: 'run.start', options: { only: 2, config: { mode: 'plan', model: 'm' } } },
  ]);
  await answer(failed('No agent can run.'));
  expect(screen()).toContain('No agent can run.');
  expect(screen()).not.toContain('Do one thing now');
});

test('a quick task does not count as a plan: p starts planning, but opening the project does not', async () => {
  const setup = { tasks: [task(1, { quick: true, status: 'done' })] };
  const { type, sent } = workbench(setup);
  await type('p');
  expect(sent).toMatchObject([{ options: { plan_only: true } }]);
  expect((await opened(setup)).sent).not.toContain('run.start');
});

test.each([
  ['on', { type: 'goal.queue', goal: 'More' }],
  ['ob', { type: 'goal.beside', goal: 'More', options: { review: true, interactive: true } }],
])('during a run, %j takes another goal', async (keys, command) => {
  const { type, sent } = workbench(RUNNING, { run: { review: true } });
  await type(`${keys}More\r`);
  expect(sent).toMatchObject([command]);
});

test('a queued goal is found by its text, even after the queue has moved', async () => {
  const { type, sent, update, answer } = workbench({ project: { queue: ['One', 'Two'] } });
  await type('Q2');
  update({ queue: ['Two'] });
  await type('d');
  await answer(DONE);
  await type('Q1e too\r');
  await answer(DONE);
  expect(sent).toEqual([
    { type: 'goal.unqueue', place: 1, goal: 'Two' },
    { type: 'goal.queue', goal: 'Two too' },
    { type: 'goal.unqueue', place: 1, goal: 'Two' },
  ]);
});

test("when the run moves on to a queued goal, nothing of the last goal's tasks stays open", async () => {
  const next = { id: 'next', goal: 'Add metrics', plan: { version: 2, tasks: [task(1, { title: 'Count' }), task(2)] } };
  const { app, type, update, screen } = workbench(RUNNING);
  app.fetcher.replies.set('old', { value: 1 });
  await type('jcFor the old task');
  update(next);
  expect([app.ui.selected, app.ui.dialogs, app.fetcher.replies.size, app.ui.tab]).toEqual([1, [], 0, 'terminal']);
  await type('onHalf a goal');
  update({ ...next, id: 'third' });
  expect(screen()).toContain('Half a goal');
});

test('what another project needs rings once, waits in the inbox, and Enter goes there with the comments', async () => {
  let others = [entry('shop')];
  const projects = { current: '/code/api', all: () => others, others: () => others };
  const setup = { tasks: [shelved(1)], project: { questions: [approval()] } };
  const { app, type, screen, bells, results } = workbench(setup, { projects, settings: { tui: { bell: true } } });
  const before = bells();
  for (const done of [1, 2]) {
    others = [entry('shop', { done, needs: ['#2 Which currency?'] })];
    refreshProjects(app);
  }
  expect([bells() - before, screen()]).toEqual([1, expect.stringContaining('shop needs you')]);
  await type('icMine\r\t');
  expect(screen()).toContain('shop: #2 Which currency?');
  await type('\r');
  expect(results).toMatchObject([{ next: { dir: '/code/shop', arrival: { at: 'inbox' } } }]);
  expect((await opened(setup, { arrival: results[0].next.arrival })).screen()).toContain('┃ Mine');
});

test('switching to a project starts no run there, and leaves the number of its workers alone', async () => {
  const options = { arrival: { at: 'project', reviews: new Map() }, run: { max_parallel: 3 } };
  expect((await opened({ tasks: [] }, { ...options, run: {} })).sent).toEqual(['journal.tail']);
  expect((await opened(RUNNING, options)).sent).toEqual(['journal.tail']);
});

test('a long list of projects scrolls', async () => {
  const all = Array.from({ length: 40 }, (_, index) => entry(`p${index}`));
  const { type, screen, results } = workbench({}, { projects: { current: '/code/p0', all: () => all } });
  await type(`O${'j'.repeat(38)}`);
  expect(screen()).toMatch(/▸ +p39 .*\n +p0 .*open here/);
  await type('\r');
  expect(results[0].next.dir).toBe('/code/p39');
});

test.each(['complete', 'failed', 'paused', 'needs_user'])(
  'a run that ended as %s opens on its summary',
  async (kind) => {
    const totals = { ...modelOf().view.project.totals, steps: 1 };
    const { screen } = await opened({ project: { totals, last_end: { kind, message: 'It ended.' } } });
    expect(screen()).toMatch(/\[Summary\].*\nIt ended\./);
  },
);

test('the header counts a skipped task apart, and names the model call in progress', () => {
  const tasks = [task(1, { status: 'done' }), task(2, { status: 'skipped' }), task(3)];
  expect(workbench({ tasks, project: { requests: [CALL] } }).screen()).toMatch(/● judge · codex \S+ +1\/3, 1 skipped/);
});

test("C cancels the user's own call and restores what was typed, and ends a run's call by pausing", async () => {
  const own = workbench();
  await own.type('AMy notes\rC');
  await own.answer(invalid('Cancelled. Nothing was changed.'));
  expect([own.sent[1], own.screen()]).toEqual([
    { type: 'supervisor.cancel' },
    expect.stringContaining('Cancelled while'),
  ]);
  await own.type('r');
  expect(own.screen()).toContain('› My notes');

  const run = workbench({ ...RUNNING, project: { requests: [CALL] } });
  await run.type('Cy');
  expect(run.sent).toEqual([{ type: 'run.pause', when: 'now' }]);
});

test("an amendment during a run lists its edits, and not the run's progress", async () => {
  const { type, answer, screen } = workbench(RUNNING);
  await type('ARename the second\r');
  await answer({ message: 'Renamed.', versions: [1, 2], offer: null });
  await answer({ goal: 'Goal', tasks: [task(1), task(2)] });
  await answer({ goal: 'Goal', tasks: [task(1, { status: 'done' }), task(2, { title: 'Renamed' })] });
  expect(screen()).toMatch(/Changed in the plan\n~ #2 Renamed/);
  expect(screen()).not.toContain('~ #1');
});
