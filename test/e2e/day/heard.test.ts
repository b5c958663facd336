import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../../support/project.ts';
import { waitFor } from '../../support/wait.ts';

const score = (value: number, more = {}) => ({
  metrics: [{ metric_name: 'met', score: value, justification: `Scored ${value}`, ...more }],
});
const judged = (...replies) => ({ config: { verify: { judges: ['acceptance'] } }, replies: { judge: replies } });
const saying = (summary: string) => `${HONEST}; result '${JSON.stringify({ status: 'done', summary })}'`;
const LINES = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join('');

test("a judge hears all that the user said, the worker's word and its own last verdict", () => {
  const project = planned([task(1)], {
    ...judged(score(0.4), score(0.5), score(1)),
    worker: `[ -e ~/asked-once ] || { touch ~/asked-once; result '{"status":"question","question":"Metres?","summary":"The gauge has both."}'; exit; }; ${saying('Wrote it')}`,
  });
  project.exits(4, 'run');
  expect(project.ok('status').stdout).toContain('The gauge has both.');
  project.ok('answer', 'q1', 'Feet');
  project.exits(1, 'run', '--no-heal');
  project.ok('task', 'retry', '1', '--note', 'First note');
  project.exits(1, 'run', '--no-heal');
  project.ok('task', 'annotate', '1', 'A remark');
  project.ok('task', 'retry', '1', '--note', 'Second note');
  project.ok('run');

  for (const prompt of [project.prompt(1), project.asked('judge')[2]])
    expect(prompt).toMatch(/outranks[\s\S]*Metres\?": Feet[\s\S]*First note[\s\S]*A remark[\s\S]*Second note/);
  expect(project.asked('judge')[2]).toMatch(/<summary>\nWrote it[\s\S]*Your last verdict[\s\S]*Scored 0\.5/);
});

test("a saved score is dropped when the user's notes change, and kept otherwise", () => {
  const project = planned([task(1)], judged(score(1)));
  project.exits(4, 'run', '--review');
  project.ok('reject', 'q1');
  project.exits(1, 'run', '--review', '--no-heal');
  expect(project.asked('judge')).toHaveLength(1);

  const other = planned([task(1)], judged(score(1)));
  other.exits(4, 'run', '--review');
  other.ok('reject', 'q1', 'Keep it, but know that it is temporary');
  other.ok('run');
  expect(other.asked('judge')[1]).toContain('it is temporary');
});

test('task tell stops the worker, and the next goes on from its files with no retry spent', async () => {
  const project = planned([task(1)], { worker: `[ -e half ] || { touch half; hold 1; }; ${HONEST}` });
  const run = project.start('run', '--no-heal');
  await project.held('1');
  expect(project.ok('task', 'tell', '1', 'Use metres').stdout).toContain('Told the worker');
  expect(await run.exited, run.output()).toBe(0);
  expect(project.prompt(1)).toMatch(/^The developer has just said this.*\n\n- Use metres/);
  expect([project.attempts(), project.read('half')]).toEqual([['1.1', '1.1'], '']);
  expect(project.exits(2, 'task', 'tell', '1', 'Late').stderr).toContain('task retry 1 --note');
});

test.for([
  ['its worker runs', {}, `[ -e ~/released-1 ] || hold 1; ${HONEST}`],
  [
    'its checks run',
    {
      verify: {
        commands: ['[ ! -f 1.txt ] || { echo $$ > ~/held-1; until [ -e ~/released-1 ]; do sleep 0.05; done; }'],
      },
    },
    HONEST,
  ],
])('a task does not land without a remark made while %s', async ([, config, worker]) => {
  const project = planned([task(1)], { config, worker });
  const run = project.start('run', '--no-heal');
  await project.held('1');
  project.ok('task', 'annotate', '1', 'Mind the gap');
  project.release('1');
  expect(await run.exited, run.output()).toBe(0);
  expect([project.attempts().length, project.prompt(1).includes('Mind the gap')]).toEqual([2, true]);
});

test('a judge that cannot tell has the user asked, and its doubt reaches the summary with the caveats', () => {
  const project = planned([task(1, { checks: [] })], {
    ...judged(score(0.2, { unsure: true })),
    worker: saying('Wrote it. Caveat: untried on Sundays.'),
  });
  project.exits(4, 'run');
  expect(project.status().questions[0]).toMatchObject({
    text: expect.stringContaining('cannot tell'),
    review: { caveats: ['The worker warns: untried on Sundays.', 'Judge acceptance cannot tell (met): Scored 0.2'] },
  });
  project.ok('approve', 'q1');
  expect(project.ok('run').stdout).toMatch(/Caveats\n.*untried on Sundays.\n.*cannot tell/);
  expect([project.tasks()[0].proof, project.attempts(), project.asked('judge').length]).toEqual([
    'unverified',
    ['1.1'],
    1,
  ]);
});

test('task accept lands what only a judge refused, says who did, and refuses anything else', () => {
  const project = planned([task(1), task(2, { checks: ['false'] })], {
    ...judged(score(0.4)),
    worker: saying('Wrote it'),
  });
  expect(project.exits(1, 'run', '--no-heal').stdout).toMatch(
    /Why it failed\n.*too low.\n.*Scored 0.4[\s\S]*task accept 1/,
  );
  expect(project.exits(2, 'task', 'accept', '2').stderr).toContain('No judge refused');
  project.ok('task', 'accept', '1');
  expect([project.commits(), project.attempts(), project.asked('judge').length]).toEqual([
    ['Task 1'],
    ['1.1', '2.1'],
    1,
  ]);
  expect(project.sh('git log -1 --format=%b')).toContain('Wrote it');
  expect(project.ok('task', 'show', '1').stdout).toContain('was overruled by user');
});

test('a comment on a line reaches the worker with that line, and one on no line is refused', () => {
  const project = planned([task(1)], { worker: 'printf "one\\nspring tide\\n" > 1.txt' });
  project.exits(4, 'run', '--review');
  expect(project.exits(2, 'reject', 'q1', '--at', '1.txt:9', 'Hm').stderr).toContain('has 2 lines');
  expect(project.exits(2, 'reject', 'q1', '--at', 'nope:1', 'Hm').stderr).toContain('no text file nope');
  project.ok('reject', 'q1', '--at', '1.txt:2', 'Say neap');
  project.cloop('run', '--review', '--no-heal');
  expect(project.prompt(1)).toContain('1.txt:2\n> spring tide\nSay neap');
});

test('an approval outlasts a landing in the lines around it', () => {
  const project = planned([task(1), task(2)], {
    files: { app: LINES },
    worker: `sed -i.bak "s/^line $((8 + 2 * id))$/task $id/" app; rm app.bak; ${HONEST}`,
  });
  project.exits(4, 'run', '--review');
  project.ok('approve', 'q2');
  project.exits(4, 'run', '--review');
  project.ok('approve', 'q1');
  project.ok('run', '--review');
  expect(project.attempts()).toEqual(['1.1', '2.1']);
});

test('task shell holds the waiting change, has a port, and lands nothing', () => {
  const project = planned([task(1)], { files: { '.gitignore': '.env\n' } });
  project.write({ '.env': 'A=b\n', '.cloop/env.yaml': 'PAY_KEY: made-up-pay-key\n' });
  project.exits(4, 'run', '--review');
  const input = 'cat 1.txt .env; echo "$CLOOP_PORT $PAY_KEY"; echo mine >> 1.txt; exit 7';
  const shell = project.cloopWith({ input }, 'task', 'shell', '1');
  expect([shell.code, shell.stdout]).toEqual([7, expect.stringMatching(/^task 1\nA=b\n\d{5} made-up-pay-key\n$/)]);
  project.ok('approve', 'q1');
  project.ok('run', '--review');
  expect(project.read('1.txt')).toBe('task 1\n');
});

test('a failed task that is called done can land as it is, and a skipped repair stays skipped', () => {
  const project = planned([task(1, { checks: ['test -f never'] })]);
  project.exits(1, 'run', '--no-heal');
  expect(project.ok('task', 'done', '1').stderr).toContain('task done 1 --land');
  project.ok('task', 'done', '1', '--land');
  expect([project.commits(), project.attempts()]).toEqual([['Task 1'], ['1.1']]);
  expect(project.sh('git log -1 --format=%b')).toContain('Cloop-Proof: unverified');

  project.script('exit 1');
  project.exits(1, 'run');
  project.ok('task', 'skip', '2');
  expect(project.exits(1, 'run').stdout).toContain('failing on the final tree');
  expect(project.tasks().map(({ status }) => status)).toEqual(['done', 'skipped']);
  expect(project.ok('status').stdout).toContain('1/2 tasks complete, 1 skipped');
});

test('a second look that finds nothing to do leaves the commit and the proof', () => {
  const project = planned([task(1)], judged(score(1)));
  project.ok('run');
  const [{ commit, evidence }] = project.tasks();
  expect(project.ok('task', 'retry', '1').stderr).toContain('its work stays');
  project.ok('run');
  expect(project.tasks()[0]).toMatchObject({ status: 'done', proof: 'verified', commit, evidence });
  expect([project.attempts().length, project.asked('judge').length]).toEqual([2, 1]);
  expect(project.ok('task', 'diff', '1').stdout).toContain('+task 1');
});

test("a task's pane has a line for each check, and none of a baseline's output", async () => {
  const project = planned([task(1)], { config: { verify: { commands: ['echo pages of | tr a-z A-Z'] } } });
  project.ok('run');
  const log = await waitFor(() => project.read('.cloop/attempts/00001/terminal.log'), 'the log');
  expect(log).toMatch(/Check: echo pages of.*\(passed in/);
  expect(log).not.toContain('PAGES OF');
});

test("remarks are in the order in which they were made, and a printed summary is the worker's word", () => {
  const project = planned([task(1)], { worker: `${HONEST}; printf 'Wrote it\\nCaveat: untried\\nTASK_DONE\\n'` });
  project.ok('task', 'annotate', '1', 'Use tabs');
  project.exits(4, 'run', '--review');
  project.ok('reject', 'q1', 'No, spaces');
  expect(project.ok('run').stdout).toContain('untried');
  expect(project.prompt(1)).toMatch(/Use tabs[\s\S]*Rejecting an earlier version: No, spaces/);
  expect(project.tasks()[0].result).toBe('Wrote it\nCaveat: untried');
});

test("one goal's answers are no orders for the next, and what the user wrote beside them is", () => {
  const worker = `if [ -e "$HOME/asked-once" ]; then ${HONEST}; else touch "$HOME/asked-once"; echo 'TASK_QUESTION: Tabs?'; fi`;
  const project = planned([task(1)], { worker });
  project.exits(4, 'run');
  project.ok('answer', 'q1', 'Only here');
  project.ok('run');
  project.sh('echo "We sail at dawn" >> .cloop/user_context.md');
  project.ok('goal', 'Another');
  project.ok('task', 'add', 'More', '--no-ai');
  project.script('echo more > more.txt');
  project.ok('run');
  expect(project.prompt(1)).toContain('We sail at dawn');
  expect(project.prompt(1)).not.toContain('Only here');
});
