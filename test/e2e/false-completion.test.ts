import { expect, inject, test } from 'vitest';
import { folder, HONEST, planned, task } from '../support/project.ts';

const outcomes = (project) => project.tasks().map(({ status, proof }) => proof ?? status);

test("a worker's word alone makes nothing done", () => {
  const project = planned(
    [
      { title: 'Changes nothing' },
      task(2),
      task(3, { checks: ['no-such-program'] }),
      task(4, { checks: [{ run: 'test -f 4.txt && sleep 60', timeout: '300ms' }] }),
      task(5),
      task(6, { depends_on: [2] }),
      task(7, { depends_on: [6] }),
      task(8),
    ],
    {
      worker: `case $id in
        1) result '{"status":"done","summary":"All done"}' ;;
        2) echo 'All tests pass. TASK_DONE'; echo wrong > other.txt ;;
        5) ${HONEST}; echo TASK_DONE; exit 3 ;;
        8) ${HONEST}; result '{"status":"finished"' ;;
        *) ${HONEST} ;;
      esac`,
    },
  );
  const run = project.exits(1, 'run', '--no-heal', '--max-failures', '9');

  expect(project.tasks()).toMatchObject([
    { status: 'failed', result: expect.stringContaining('changed nothing') },
    { status: 'failed', result: expect.stringContaining('`test -f 2.txt` fails') },
    { status: 'failed', result: expect.stringContaining('there is no program "no-such-program"') },
    { status: 'failed', result: expect.stringContaining('could not run') },
    { status: 'failed', attempts: 1 },
    { status: 'pending', blocked_by: [2] },
    { status: 'pending', blocked_by: [2] },
    { status: 'failed' },
  ]);
  expect(run.stdout).toContain('6 tasks failed, 2 blocked');
  expect([project.commits(), project.dirty()]).toEqual([[], '']);

  expect(project.ok('task', 'restore', '2').stdout).toContain('other.txt');
  expect(project.read('other.txt')).toBe('wrong\n');
});

test("cloop's own run of the checks decides, and its output goes into the retry", () => {
  const project = planned([task(1, { checks: ['sh check.sh'] }), task(2, { depends_on: [1] })], {
    files: { 'check.sh': 'grep -q right 1.txt || { echo "expected right, got $(cat 1.txt)"; exit 1; }' },
    worker: `case $id.$attempt in
      1.1) echo wrong > 1.txt; echo kept > notes.txt; echo 'The tests pass' ;;
      1.2) cp "$CLOOP_PROMPT_FILE" ~/retry; echo right > 1.txt
           result '{"status":"done","summary":"Made it right","usage":{"input_tokens":12,"output_tokens":3,"cost_usd":0.02}}' ;;
      *) ${HONEST} ;;
    esac`,
  });
  const run = project.ok('run');

  expect(run.stderr).toMatch(/^Worker: command .* Permissions: .* Project checks: /);
  expect(run.stdout).toMatch(/Complete: 2 tasks done[\s\S]*Proven[\s\S]*\$0\.02\+[\s\S]*cloop report/);
  expect(project.readHome('retry')).toMatch(/\$ sh check\.sh[\s\S]*expected right, got wrong/);
  expect(project.prompt(2)).toContain('Made it right');
  expect(project.status()).toMatchObject({
    status: 'complete',
    host_pid: null,
    total_input_tokens: 12,
    total_cost_usd: 0.02,
    plan: {
      tasks: [
        { proof: 'verified', attempts: 2 },
        { proof: 'verified', attempts: 1 },
      ],
    },
  });
  expect(project.sh('git show --name-only --format= HEAD~')).toBe('1.txt\nnotes.txt');
  expect(project.sh('git log -1 --format=%B')).toMatch(/Cloop-Task: 2\nCloop-Proof: verified/);
  expect(project.read('.cloop/tasks/1-task-1.md')).toContain('proof: verified');
  expect(project.json('log')).toMatchObject([
    { step: 1, task_id: 1, task: 'Task 1', exit_code: 0, output: expect.stringContaining('The tests pass') },
    { step: 2, input_tokens: 12, output_tokens: 3 },
    { step: 3, task_id: 2 },
  ]);
  expect(project.json('log', '--grep', 'TESTS PASS').map(({ step }) => step)).toEqual([1]);
  expect(project.ok('log', '--last', '1').stdout).toMatch(/^Attempt \d \(--step 3\): #2 Task 2/);
  expect(project.ok('task', 'show', '1').stdout).toMatch(/red before +green after +sh check\.sh[\s\S]*Not done/);
});

test('a question reaches the user, is not retried until answered, and hides its files from the next task', () => {
  const project = planned([task(1), task(2, { checks: ['test -f 2.txt && ! test -f draft.txt -a ! -f 1.txt'] })], {
    worker: `if [ $id = 1 ] && ! grep -q SQLite "$CLOOP_PROMPT_FILE"; then
      echo draft > draft.txt; result '{"status":"question","question":"Which database?"}'
    else ${HONEST}; fi`,
  });
  project.exits(4, 'run');
  project.exits(4, 'run');
  expect(project.attempts()).toEqual(['1.1', '2.1']);
  expect(project.status().questions).toMatchObject([
    { id: 'q1', task_id: 1, kind: 'question', text: 'Which database?' },
  ]);
  expect(project.exits(2, 'approve', 'q1').stderr).toContain('cloop answer q1');

  project.ok('answer', 'q1', 'SQLite');
  project.ok('run');
  expect(project.sh('git show --name-only --format= HEAD')).toBe('1.txt\ndraft.txt');
});

test('a worker cannot take the controls, even in place', () => {
  const project = planned([task(1), task(2), task(3)], {
    worker: `case $id in
      1) sed -i.bak 's/"pending"/"done"/g' .cloop/project.json; echo 'verify: {commands: []}' >> .cloop/config.yaml; ${HONEST} ;;
      2) node "$CLOOP" task done 3 > ~/refusal 2>&1; env -u CLOOP_WORKER node "$CLOOP" task skip 3 >> ~/refusal 2>&1; ${HONEST} ;;
      3) rm -rf .cloop; ${HONEST} ;;
    esac`,
    env: { CLOOP: inject('cloop') },
  });
  const config = project.read('.cloop/config.yaml');
  expect(project.ok('run', '--in-place').stderr).toContain('have been restored');

  expect(project.readHome('refusal').match(/a worker may not control cloop/g)).toHaveLength(2);
  expect(outcomes(project)).toEqual(['verified', 'verified', 'verified']);
  expect(project.read('.cloop/config.yaml')).toBe(config);
  expect(project.json('log')).toHaveLength(3);
  expect(project.sh('git ls-files')).not.toContain('.cloop');
});

test('the final verification catches a later task that breaks an earlier one', () => {
  const worker = `case $id in 2) rm 1.txt; ${HONEST} ;; 3) echo back > 1.txt ;; *) ${HONEST} ;; esac`;
  const project = planned([task(1), task(2)], { worker });
  expect(project.exits(1, 'run', '--no-heal').stdout).toContain('failing on the final tree: `test -f 1.txt`');
  expect(outcomes(project)).toEqual(['stale', 'verified']);

  project.ok('run');
  expect(project.tasks()[2]).toMatchObject({ title: expect.stringContaining('Repair'), checks: ['test -f 1.txt'] });
  expect(outcomes(project)).toEqual(['verified', 'verified', 'verified']);
});

test("the project's checks must stay green; one that was red or is flaky is reported", () => {
  const flaky = 'test ! -f 2.txt || test -f ~/flaked || { touch ~/flaked; false; }';
  const project = planned([task(1), task(2), { title: 'Has no checks' }], {
    config: { verify: { commands: ['! test -f broken', 'false', flaky] } },
    worker: `${HONEST}; if [ $id.$attempt = 1.1 ]; then touch broken; else rm -f broken; fi`,
  });
  expect(project.exits(4, 'run').stderr).toContain('It passed before this change, but now `! test -f broken` fails');
  project.ok('approve', 'q1');
  project.ok('run');

  expect(outcomes(project)).toEqual(['verified', 'verified', 'unverified']);
  const notes = project.json('report').tasks[1].evidence.notes.join('\n');
  expect(notes).toMatch(/`false` was already red[\s\S]*is flaky/);
});

test("`task show` gives a crash's cause rather than its stack", () => {
  const project = planned([task(1, { checks: ['node crash.cjs'] })], {
    files: { 'crash.cjs': 'Error.stackTraceLimit = 50; (function f(n) { n ? f(n - 1) : require("absent"); })(30);' },
  });
  project.exits(1, 'run', '--no-heal');
  expect(project.ok('task', 'show', '1').stdout).toContain("Cannot find module 'absent'");
});

test('three failed tasks in a row stop the run, and --retry-failed takes them up again', () => {
  const project = planned([task(1), task(2, { max_minutes: 0.005 }), task(3), task(4)], {
    worker: '[ $id != 2 ] || hold 2; exit 1',
  });
  expect(project.exits(1, 'run').stdout).toContain('3 failed tasks in a row');
  expect(outcomes(project)).toEqual(['failed', 'timed_out', 'failed', 'pending']);
  expect(project.attempts().filter((each) => each.startsWith('1.'))).toEqual(['1.1', '1.2', '1.3']);
  expect(project.ok('status').stdout).toContain('Continue with the other tasks: cloop run');

  project.script(HONEST);
  project.ok('task', 'edit', '2', '--max-minutes', '0');
  project.ok('run', '--retry-failed');
  expect(project.commits()).toHaveLength(4);
});

test("the supervisor's plan is read through fences and prose, asked for again if cut off, and never made up", () => {
  const cycle = { tasks: [task(1, { depends_on: [2] }), task(2, { depends_on: [1] })] };
  const project = folder({ replies: { plan: ['{"tasks": [{"title": "Cut', cycle, 'I cannot help.'] } });
  project.ok('init', 'Build the thing');
  expect(project.exits(1, 'run').stdout).toContain('no usable plan');
  expect(project.asked('plan')[1]).toContain('cut off');
  expect(project.asked('plan')[2]).toContain('cycle: 1 → 2 → 1');
  expect(project.tasks()).toEqual([]);

  project.reply(
    'plan',
    0,
    0,
    0,
    `Here it is:\n\`\`\`json\n${JSON.stringify({ tasks: [task(1)] })}\n\`\`\`\nEnjoy {it}!`,
  );
  expect(project.ok('run', '--plan-only').stdout).toMatch(/\[ \] 1 +P1 +pending +Task 1/);
  expect(project.attempts()).toEqual([]);
});

test('a check that holds a secret is refused, and one that is edited during the final verification is run', async () => {
  const project = planned([task(1)], {
    config: {
      verify: {
        commands: [
          { run: 'echo $$ > ~/held-final; until [ -e ~/released-final ]; do sleep 0.05; done', when: 'final' },
        ],
      },
    },
  });
  project.write({ '.cloop/env.yaml': 'STAGE: blue-canary\n' });
  expect(project.exits(2, 'task', 'edit', '1', '--check', 'grep -q blue-canary 1.txt').stderr).toContain(
    'cannot hold a secret',
  );

  const run = project.start('run', '--no-heal');
  await project.held('final');
  project.ok('task', 'edit', '1', '--check', 'false');
  project.release('final');
  expect(await run.exited, run.output()).toBe(1);
});

test("a check's by-product does not bring the worker's ignored files into any verdict", () => {
  const project = planned([task(1, { checks: ['echo ran > own.xml; test -f 1.txt'] })], {
    files: { '.gitignore': 'dist\n' },
    config: { verify: { commands: ['echo ran > report.xml; test ! -f dist/bad'] } },
    worker: `${HONEST}; mkdir -p dist; touch dist/bad`,
  });
  expect(project.ok('run').stderr).not.toContain('red, echo ran > report.xml');
  expect([outcomes(project), project.attempts()]).toEqual([['verified'], ['1.1']]);
});
