import { expect, test } from 'vitest';
import { call } from '../../support/apis.ts';
import { startMock } from '../../support/mock-model.ts';
import { folder, HONEST, planned, task } from '../../support/project.ts';
import { waitFor } from '../../support/wait.ts';

/** With the mock's 1,050 tokens, a call costs $0.105. */
const prices = { anthropic: { input: 100, output: 100 } };
const writing = (count: number) =>
  Array.from({ length: count }, (_, index) => call('write', { path: '1.txt', content: `${index}\n` }));
const DONE = { say: 'TASK_DONE' };
const on = (mock, config = {}) => ({
  config: { provider: 'anthropic', prices, ...config, anthropic: { base_url: mock.url, ...config.anthropic } },
  env: { ANTHROPIC_API_KEY: 'made-up-key' },
});
async function exits(project, code: number, ...args: string[]) {
  const run = project.start(...args);
  expect(await run.exited, run.output()).toBe(code);
  return run.output();
}
const costing = (usage) => `${HONEST}; result '${JSON.stringify({ status: 'done', usage })}'`;

test.for([
  [['--cost-limit', '0.2'], {}],
  [['--token-budget', '2000'], {}],
  [[], { budget: { daily_usd_limit: 0.2 } }],
])('%j stops a worker in mid-attempt, with its files kept and no attempt spent', async ([flags, config]) => {
  const mock = await startMock({ scenario: [...writing(6), DONE] });
  const project = planned([task(1)], on(mock, config));
  expect(await exits(project, 3, 'run', ...flags)).toMatch(
    /Reached .* of (\$0\.20|2,000 tokens), with (\$0\.21|2,100 tokens)/,
  );
  expect(mock.requests).toHaveLength(2);
  expect(project.tasks()[0]).toMatchObject({ status: 'pending', attempts: 0 });
  expect(project.ok('task', 'diff', '1').stdout).toContain('+0');

  project.configure(on(mock).config);
  await exits(project, 0, 'run');
  expect(project.json('cost').total.cost_usd).toBeCloseTo(mock.requests.length * 0.105);
});

test('each of several workers overruns by one call at most', async () => {
  const mock = await startMock({ scenario: [...writing(30), DONE] });
  await exits(planned([task(1), task(2), task(3)], on(mock)), 3, 'run', '-j', '3', '--cost-limit', '1');
  expect(mock.requests.length).toBeLessThanOrEqual(9 + 3);
});

test('a supervisor that reads on and on is stopped too, and no judge is called past the limit', async () => {
  const reading = await startMock({ scenario: Array.from({ length: 30 }, () => call('search', {})) });
  const planning = folder(on(reading));
  await exits(planning, 3, 'run', '--goal', 'Build it', '--cost-limit', '0.2');
  expect([reading.requests.length, planning.json('cost').total.cost_usd]).toEqual([2, 0.21]);

  const mock = await startMock({ scenario: [...writing(1), DONE] });
  const project = planned(
    [task(1)],
    on(mock, { supervisor: { backend: 'command' }, verify: { judges: ['acceptance'] } }),
  );
  project.reply('judge', { metrics: [{ metric_name: 'met', score: 1, justification: 'Fine', findings: [] }] });
  await exits(project, 3, 'run', '--cost-limit', '0.2');
  expect(project.asked('judge')).toEqual([]);
  await exits(project, 0, 'run');
  expect([mock.requests.length, project.asked('judge').length]).toEqual([2, 1]);
});

test.for(['worker', 'supervisor'])('what a %s had used before a crash still counts, once', async (side) => {
  const steps = side === 'worker' ? writing(3) : writing(3).map(() => call('search', {}));
  const mock = await startMock({ scenario: [...steps, { stream: 'hang' }] });
  const project = side === 'worker' ? planned([task(1)], on(mock)) : folder(on(mock));
  const run = project.start('run', ...(side === 'worker' ? [] : ['--goal', 'Build it']));
  await waitFor(() => mock.requests.length === 4, 'the fourth call');
  run.signal('SIGKILL');
  await run.exited;
  const spent = () => [project.status().total_input_tokens, project.json('cost').total.input_tokens];
  expect(spent()).toEqual([3000, 3000]);
  project.ok('task', 'add', 'More', '--no-ai');
  expect(spent()).toEqual([3000, 3000]);
});

test('a well-known model has a price, and a cost limit pauses at the first call of one that has none', async () => {
  const mock = await startMock({ scenario: [...writing(1), DONE] });
  const project = planned([task(1)], on(mock, { prices: {}, anthropic: { model: 'home-grown' } }));
  expect(await exits(project, 3, 'run', '--cost-limit', '5')).toContain('cloop config set prices.home-grown');
  expect(mock.requests).toHaveLength(1);

  project.configure(on(mock, { prices: {}, anthropic: { model: 'claude-sonnet-4-5' } }).config);
  await exits(project, 0, 'run', '--cost-limit', '5');
  expect(project.status().total_cost_usd).toBeCloseTo(2 * (0.003 + 0.00075), 6);
});

test('workers that report only at their end start no faster than the budget covers', () => {
  const tasks = [1, 2, 3, 4, 5, 6, 7, 8].map((id) => task(id));
  const project = planned(tasks, { worker: costing({ input_tokens: 10, output_tokens: 10, cost_usd: 1 }) });
  project.exits(3, 'run', '-j', '8', '--cost-limit', '4');
  expect([project.attempts().length, project.status().total_cost_usd]).toEqual([4, 4]);
});

test('time in which nothing could run counts against no worker', async () => {
  const project = planned([task(1)], {
    worker: `hold work; ${HONEST}`,
    config: { worker: { timeout: '3s', idle_timeout: '3s', retries: 0 } },
  });
  const run = project.start('run');
  await project.held('work');
  run.signal('SIGSTOP');
  const wakes = Date.now() + 3500;
  await waitFor(() => Date.now() > wakes, 'the limit to pass on the clock');
  run.signal('SIGCONT');
  project.release('work');
  expect(await run.exited, run.output()).toBe(0);
});
