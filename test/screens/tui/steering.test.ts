import { expect, test } from 'vitest';
import { begin } from '../../../src/screens/tui/control/connection.ts';
import { onJournal, onView } from '../../../src/screens/tui/control/events.ts';
import { failed } from '../../../src/state/model/common/errors.ts';
import { caseScore, unscored } from '../../../src/state/model/proof/score.ts';
import { NEW_LOOP } from '../../../src/state/model/run/loop.ts';
import { lane, modelOf, NOW, task } from './fixtures.ts';
import { textOf, workbench } from './workbench.ts';

test.each([
  [':fail\rflaky\r', { type: 'task.fail', task_id: 1, reason: 'flaky' }],
  [':tag\ra, b\r', { type: 'task.tag', task_id: 1, tags: ['a', 'b'] }],
  [':untag\rdb\r', { type: 'task.untag', task_id: 1, tags: ['db'] }],
  [':annotate\rMind it\r', { type: 'task.annotate', task_id: 1, text: 'Mind it' }],
  [':reset\ry', { type: 'project.reset' }],
  [':draft\rDocs\r', { type: 'plan.draft', request: { kind: 'add', text: 'Docs' } }],
  [':decompose\r\r', { type: 'plan.draft', request: { kind: 'decompose', task_id: 1 } }],
  [':merge\r#2\r', { type: 'plan.draft', request: { kind: 'merge', task_ids: [1, 2] } }],
  [':reorder\r', { type: 'plan.draft', request: { kind: 'reorder' } }],
  [':critique\r', { type: 'plan.critique' }],
  [':debate\rcodex\r', { type: 'plan.debate', with: 'codex' }],
  [':write checks\r', { type: 'plan.write_checks' }],
  [':judge the plan\r', { type: 'judge.run', subject: 'plan' }],
  [
    `e${'\t'.repeat(10)}2027-01-05\tAC-1, AC-2\r`,
    { type: 'task.edit', fields: { deadline: '2027-01-05T23:59:59.000Z', covers: ['AC-1', 'AC-2'] } },
  ],
])('%j sends its command', async (keys, command) => {
  const { type, sent } = workbench();
  await type(keys);
  expect(sent).toMatchObject([command]);
});

test.each([
  [':merge\r1\r', 'at least two different tasks'],
  [':judge the spec\r', 'The project has no spec'],
  [`e${'\t'.repeat(10)}soon\r`, 'Deadline: "soon" is not a time'],
  ['T', 'No worker is at work on task 1'],
  ['w', 'No provider is being waited for'],
])('%j is refused with the reason', async (keys, reason) => {
  const { type, sent, screen } = workbench();
  await type(keys);
  expect(screen()).toContain(reason);
  expect(sent).toEqual([]);
});

test('keys work during a model call, and its offer waits without interrupting until it is applied', async () => {
  const { type, sent, screen, answer } = workbench({ tasks: [task(1), task(2, { status: 'in_progress' })] });
  await type(':reorder\rjA');
  expect(screen()).toMatch(/#2 Task number 2[\s\S]*Reordering the plan… 0s[\s\S]*One call at a time/);
  await type('e');
  const offer = { reason: 'Less', base_version: 1, changes: { add: [], edit: [], skip: [], remove: [2] } };
  await answer(offer);
  expect(screen()).toMatch(/Edit task 2[\s\S]*The supervisor's draft +I read/);
  await type('\x1bI\x1bI\r');
  expect(screen()).toMatch(/Running, and stops: #2[\s\S]*- #2 Task number 2/);
  expect(sent).toHaveLength(1);
  await type('y');
  expect(sent[1]).toEqual({ type: 'plan.change', ...offer });
  await answer(failed('Task 2 has changed'));
  expect(screen()).toMatch(/I read[\s\S]*Task 2 has changed/);
});

test('a call that fails gives back what was typed', async () => {
  const { type, screen, answer } = workbench();
  await type('AMy long notes\r');
  await answer(failed('The supervisor is unavailable.'));
  expect(screen()).toContain('The supervisor is unavailable.');
  await type('r');
  expect(screen()).toMatch(/Amend the plan[\s\S]*› My long notes/);
});

test('scores say what fell short, where, and which judge could not run', async () => {
  const { type, screen, answer } = workbench();
  const findings = [{ path: 'a.ts', line: 3, text: 'Here' }];
  const metric = { metric_name: 'met', score: 0.4, threshold: 0.8, justification: 'A stub', findings };
  await type(':judge the plan\r');
  await answer([caseScore('acceptance', [metric]), unscored('security', 'No reply')]);
  expect(screen()).toMatch(
    /acceptance failed\n +0.40 met \(needs 0.80\): A stub\n +a.ts:3 Here\n\n.*could not run\n +No reply/,
  );
});

test('T takes over a headless worker and hands it the keyboard', async () => {
  const setup = { tasks: [task(1, { status: 'in_progress' })], lanes: [lane(1, { can_take_over: true })] };
  const { app, type, sent, screen, answer } = workbench(setup);
  expect(screen()).toContain('T take over');
  await type('T');
  await answer({ message: 'Reopening' });
  expect([sent, app.ui.typing]).toEqual([[{ type: 'task.take_over', task_id: 1, lane: 0 }], 'task-1']);
});

test.each([
  [{}, {}, true],
  [{}, { run: { config: { mode: 'supervise' } } }, false],
  [{}, { settings: { mode: 'supervise' } }, false],
  [{ loop: NEW_LOOP }, {}, false],
])('with %j and %j, a first run stops at the plan: %s', async (project, options, plan_only) => {
  const { type, sent } = workbench({ tasks: [], project }, options);
  await type('p');
  expect(sent).toMatchObject([{ type: 'run.start', options: { plan_only } }]);
});

test('a run says who pays, and a subscription is counted as API-equivalent', async () => {
  const usage = { input_tokens: 1, output_tokens: 1, cost_usd: 1.5, unpriced: 0, subscription: true };
  const { app, type, screen } = workbench({ project: { totals: { steps: 1, duration_ms: 1, usage } } });
  onJournal(app, { type: 'run.started', time: '', checks: [], billing: 'codex through ChatGPT' });
  expect(screen()).toMatch(/~\$1.50[\s\S]*Billing: codex through ChatGPT\./);
  await type('9');
  expect(screen()).toMatch(/~\$1.50 API-equivalent\nBilling: codex/);
});

test('a shell says when its workspace changes hands', () => {
  const { app, screen } = workbench();
  const shellOf = (task_id) => onView(app, { ...app.view, panes: [{ id: 's', kind: 'shell', task_id, live: true }] });
  shellOf(1);
  shellOf(null);
  expect(screen()).toContain("#1 has left your shell's workspace");
  shellOf(2);
  expect(screen()).toContain("#2 now works in your shell's workspace");
});

test('each provider that is waited for has a countdown, and many share a line', () => {
  const outage = (seconds) => ({ kind: 'limit', until: new Date(NOW + seconds * 1000).toISOString() });
  const outages = { codex: outage(90), gemini: outage(-1), claudecode: outage(7200) };
  const screen = textOf(modelOf({ project: { outages } }));
  expect(screen).toMatch(/codex has hit its usage limit: next try in 1m30s +w try now\n.*claudecode .* 2h00m/);
  expect(screen).not.toContain('gemini');
  expect(textOf(modelOf({ project: { outages: { ...outages, gemini: outage(5) } } }))).toContain(
    'codex 1m30s · gemini 5s · claudecode 2h00m',
  );
});

test('the loop shows the real outcome of each action, the newest first', () => {
  const step = { phase: 'build', reasoning: '', subject: '', task_id: null, question_id: null, result: null };
  const log = [
    { ...step, number: 1, action: 'delegate', task_id: 1, reasoning: 'This will be easy' },
    { ...step, number: 2, action: 'complete', result: { ok: false, output: 'npm test is red' } },
  ];
  const project = { loop: { ...NEW_LOOP, log, blockers: ['No key'], next_steps: ['Mend it'] } };
  const tasks = [task(1, { status: 'failed', result: 'Out of attempts' })];
  expect(textOf(modelOf({ project, tasks, ui: { tab: 'plan' } }))).toMatch(
    /2 complete · build +failed\n +→ npm test is red[\s\S]*! No key[\s\S]*• Mend it[\s\S]*1 delegate · build +#1 failed\n.*easy\n +→ Out of/,
  );
});

test("the summary names the spec's criteria that no task covers or no proof backs", () => {
  const spec = { path: 'prd.md', criteria: ['One', 'Two', 'Three'].map((text, at) => ({ id: `AC-${at + 1}`, text })) };
  const tasks = ['verified', 'unverified'].map((proof, at) =>
    task(at + 1, { status: 'done', proof, covers: [`AC-${at + 1}`] }),
  );
  const totals = { ...modelOf().view.project.totals, steps: 2 };
  const screen = textOf(modelOf({ project: { spec, totals }, tasks, ui: { tab: 'summary' } }));
  expect(screen).toMatch(/No task covers \(1 of 3 in prd.md\)\n! AC-3 Three\n\nNo proof backs .*\n○ AC-2 Two \(#2\)/);
});

test.each([
  ['tool', /A tool needs approval[\s\S]*y {2}Let the supervisor run it/],
  ['judge', /y {2}Land it unjudged/],
  ['supervisor', /The supervisor asks[\s\S]*Type your own answer/],
])('the inbox words a %s question for what it is', async (topic, words) => {
  const question = { id: 'q1', topic, task_id: null, text: 'May I?', options: [], diff: null, status: 'open' };
  const { type, screen } = workbench({ project: { questions: [question] } });
  await type('i');
  expect(screen()).toMatch(words);
});

test.each([
  [':untag\rops\r', 'It has no tag "ops".'],
  [':tag\rdb\r', 'It has the tag "db" already.'],
])('%j would change nothing, and says so', async (keys, problem) => {
  const { type, screen, sent } = workbench();
  await type(keys);
  expect([sent, screen()]).toEqual([[], expect.stringContaining(problem)]);
});

test('"Still connecting." goes once the host is there', async () => {
  let arrive: (attachment: object) => void;
  const connect = () => new Promise((resolve) => (arrive = resolve));
  const { app, type, screen } = workbench({}, { connect, warnings: [] });
  const begun = begin(app);
  await type('s');
  expect(screen()).toContain('Still connecting.');
  arrive({ client: { subscribe() {}, view: () => app.view, send: async () => [] }, warnings: [] });
  await begun;
  expect(screen()).not.toContain('Still connecting.');
});
