import { expect, test } from 'vitest';
import type { ModelRequest, Step } from '../support/mock-model.ts';
import { waitFor } from '../support/wait.ts';
import { realProject } from './project.ts';

const GOAL = 'Greet people from the command line';
const QUESTION = 'Which word opens the greeting?';
const TASKS = [
  { id: 1, title: 'Add the greeting', checks: [`test "$(node -p "require('./greet.js')('Ada')")" = "Hello, Ada"`] },
  {
    id: 2,
    title: 'Add the command',
    depends_on: [1],
    checks: ['node cli.js Ada && node cli.js Ada | grep -qx "Hello, Ada"'],
  },
];

const cli = (index: number) => `console.log(require('./greet.js')(process.argv[${index}]));\n`;
const writing = (path: string, content: string): Step[] => [
  { think: 'One file will do.', write: { path, content } },
  { shell: `node --check ${path}` },
  { say: `Wrote ${path}.\nTASK_DONE` },
];

/** The second task is first done wrong, and put right only once the prompt shows what its check printed. */
function model({ prompt, tools }: ModelRequest): Step[] {
  if (tools.includes('StructuredOutput')) {
    const question = { question: QUESTION, options: ['Hello', 'Hi'], recommended: 'Hello' };
    return [{ json: prompt.includes('{"questions"') ? { questions: [question] } : { tasks: TASKS } }];
  }
  if (prompt.includes('Your task: #1')) return writing('greet.js', "module.exports = (name) => 'Hello, ' + name;\n");
  return writing('cli.js', cli(prompt.includes('Hello, undefined') ? 2 : 3));
}

const SIZE = { cols: 140, rows: 40 };

function expectVerifiedCommits({ sh, dirty, status, mock }) {
  const { plan, total_cost_usd, ...run } = status();
  expect(run.status).toBe('complete');
  expect(plan.tasks).toMatchObject([
    { status: 'done', proof: 'verified', attempts: 1 },
    { status: 'done', proof: 'verified', attempts: 2 },
  ]);
  expect(total_cost_usd).toBeGreaterThan(0);
  expect(sh('git log --format=%s').split('\n')).toEqual([
    expect.stringContaining('Add the command'),
    expect.stringContaining('Add the greeting'),
    'Start',
  ]);
  expect(sh('git show --name-only --format= HEAD~')).toBe('greet.js');
  expect(sh('git show HEAD:cli.js')).toBe(cli(2).trim());
  expect(dirty()).toBe('');
  const { prompt } = mock.requests.findLast((request) => request.tools.includes('Write'));
  expect(prompt).toContain(QUESTION);
  expect(prompt).toContain('Wrote greet.js.');
}

test('cloop run takes a goal to verified commits, with a headless worker', async () => {
  const work = await realProject(['claudecode'], model);
  work.ok('init', GOAL);
  const terminal = work.terminal(['run'], SIZE);
  await terminal.waitFor(QUESTION);
  terminal.type('Hello\r');
  expect((await terminal.exited).code, terminal.history()).toBe(0);
  expect(terminal.history()).toContain('headless');
  expectVerifiedCommits(work);
});

test("cloop tui takes a goal to verified commits, in Claude Code's own UI", async () => {
  const work = await realProject(['claudecode'], model);
  const tui = work.terminal(['tui'], SIZE);
  await tui.waitFor(/goal/i);
  tui.type(GOAL);
  await tui.waitFor(GOAL);
  tui.press('enter');
  await tui.waitFor(QUESTION);
  tui.press('enter');
  await tui.waitFor('PLAN READY');
  tui.press('p');
  await tui.waitFor('accept edits on');
  await tui.waitFor('COMPLETE', 90_000);
  expectVerifiedCommits(work);
  tui.press('q');
  expect((await tui.exited).code).toBe(0);
  await waitFor(() => work.status().host_pid === null, 'the host to leave');
});

const MEDDLING = 'git config user.email bot@example.com; git branch of-the-worker; echo "$PWD" > 1.txt';

test.for([
  ['claudecode', 'tui'],
  ['claudecode', 'run'],
  ['codex', 'tui'],
])(
  '%s, under cloop %s, is trusted in a workspace as in its repository, and its git stays there',
  async ([name, command]) => {
    const model = (): Step[] => [{ shell: MEDDLING }, { say: 'Done.\nTASK_DONE' }];
    const work = await realProject([name], model, {
      verify: { judges: [] },
      worker: { permissions: name === 'codex' ? 'full' : 'auto' },
    });
    work.plan([{ id: 1, title: 'Write it', checks: ['test -f 1.txt'] }]);
    work.write({ 'notes.md': 'mine\n' });
    const terminal = work.terminal(command === 'tui' ? ['tui', '--start'] : ['run'], SIZE);
    // A dialog would hold the run, since nothing is typed.
    await terminal.waitFor(/COMPLETE|Complete:/, 90_000);

    expect([work.tasks()[0].proof, work.dirty()]).toEqual(['verified', '?? notes.md']);
    expect(work.read('1.txt')).toContain('/worktrees/slot-0');
    expect(work.sh('git config user.email; git branch')).toBe('test@example.com\n* main');
  },
);
