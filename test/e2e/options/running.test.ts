import { expect, test } from 'vitest';
import { folder, HONEST, planned, task } from '../../support/project.ts';
import { waitFor } from '../../support/wait.ts';

test('run --reset does every task again, with the instructions of that run and of the config', () => {
  const project = planned([task(1), task(2, { depends_on: [1] })], {
    config: { loop: { additional_prompt: 'Always this' }, paths: { output_dir: 'site' } },
    worker: `${HONEST}; seq 9`,
  });
  project.sh('echo "From the file" > ~/brief.md');
  const first = project.ok('run', '--prompt', 'From the flag', '--prompt-file', '../home/brief.md', '--add-steps', '1');
  expect(first.stderr).toContain('no attempt limit for --add-steps to raise');
  expect(project.prompt(2)).toMatch(/Always this\s+From the file\s+From the flag\s+Build in `site`/);

  project.sh('git rm -q 1.txt 2.txt && git commit -qm Undone');
  expect(project.ok('run', '--reset').stderr).toContain('set 2 tasks back to pending');
  expect(project.commits()).toEqual(['Task 1', 'Task 2', 'Undone', 'Task 1', 'Task 2']);
  expect(project.tasks()).toMatchObject([1, 2].map(() => ({ proof: 'verified', attempts: 1 })));
  expect(project.prompt(2)).not.toMatch(/From the/);

  expect(project.json('log').map(({ step }) => step)).toEqual([3, 4]);
  expect(project.json('log', '--all').map(({ step }) => step)).toEqual([1, 2, 3, 4]);
  expect(project.ok('log', '--step', '1', '--lines', '2').stdout).toMatch(
    /^Attempt 1 \(--step 1\): .*\n.*\n.*\n +… \d+ lines left out.*\n.*\n\n$/,
  );
  expect(project.json('task', 'diff', '1')).toEqual({ task_id: 1, diff: expect.stringContaining('+task 1') });
  expect(project.ok('report', '--output', '../home/report.md').stdout).toBe('');
  expect(project.readHome('report.md')).toContain('2 of 2 tasks done');
});

test('pause --after-tasks lets the running task land, and log --follow tells of it', async () => {
  const project = planned([task(1), task(2)], { worker: `hold $id; ${HONEST}` });
  const log = project.start('log', '--follow', '--json');
  const run = project.start('run');
  await project.held('1');
  project.ok('pause', '--after-tasks');
  project.release('1');
  expect(await run.exited, run.output()).toBe(3);
  expect([project.commits(), project.attempts()]).toEqual([['Task 1'], ['1.1']]);
  await log.until('}\n');
  expect(JSON.parse(log.output())).toMatchObject({ step: 1, task_id: 1 });
});

test('a rejection and a reset tell the worker what the user wrote', () => {
  const project = planned([task(1)], { worker: 'echo $$ >> 1.txt' });
  project.exits(4, 'run', '--review');
  project.ok('reject', 'q1', 'Too', 'long', '--comment', 'And too loud');
  project.exits(4, 'run', '--review');
  expect(project.prompt(1)).toMatch(/Too long\s+And too loud/);
  project.ok('task', 'reset', '1', '--note', 'Use the old client');
  expect(project.ok('run', '--dry-run').stdout).toContain('Use the old client');
});

test('in a terminal, --plain draws no progress, and a run that may not ask ends at a question', async () => {
  const asking = `result '{"status":"question","question":"Red or blue?"}'`;
  const project = planned([task(1)], { worker: asking });
  const ended = async (...flags: string[]) => {
    const terminal = project.terminal(['run', ...flags]);
    expect((await terminal.exited).code, terminal.history()).toBe(4);
    return terminal.output();
  };
  expect(await ended('--no-interactive')).toContain('Ctrl+C pauses');
  project.configure({ loop: { interactive: false } });
  expect(await ended('--plain')).not.toContain('Ctrl+C pauses');
});

test('the limits on retries, failures and tokens each stop what they name', () => {
  const failing = `result '{"status":"failed","usage":{"input_tokens":10}}'`;
  const project = planned([task(1), task(2), task(3)], { worker: failing, config: { worker: { retries: 1 } } });
  expect(project.exits(1, 'run', '--max-failures', '1').stdout).toContain('Stopped after 1 failed task');
  expect(project.attempts()).toEqual(['1.1', '1.2']);
  project.configure({ budget: { daily_token_limit: 25 } });
  expect(project.exits(3, 'run').stdout).toContain("today's budget.daily_token_limit of 25 tokens, with 30");
});

test('supervisor mode keeps to its iterations and its pause, and puts tools where the config says', async () => {
  const note = { action: 'checkpoint_only' };
  const project = folder({
    config: { loop: { max_iterations: 1 }, tools: { dir: 'kit', restart_exit_code: 42 } },
    replies: { supervise: [note, note, note, { action: 'delegate_tools', tools_task: 'A greeter' }] },
    worker: `mkdir -p .cloop/kit; echo '{"description":"Greets.","command":"echo hello"}' > .cloop/kit/greet.yaml`,
  });
  expect(project.exits(3, 'run', '--goal', 'Build it', '--supervise').stdout).toContain('iteration limit (1)');
  expect(project.exits(3, 'run', '--max-iterations', '2').stdout).toContain('iteration limit (2)');
  expect(project.asked('supervise')).toHaveLength(3);
  project.exits(42, 'run', '--exit-on-new-tools');
  expect(project.prompt(1)).toContain('.cloop/kit');

  const resting = folder({
    config: { mode: 'supervise', loop: { pause_seconds: 3600 } },
    replies: { supervise: note },
  });
  const run = resting.start('run', '--goal', 'Build it', '--iters', '2');
  await waitFor(() => resting.read('.cloop/events.jsonl')?.includes('supervisor.decided'), 'the first action');
  expect(resting.status().status).toBe('running');
  run.signal('SIGINT');
  expect([await run.exited, resting.asked('supervise').length]).toEqual([130, 1]);
});

test('run --reset --dry-run shows the prompts that would follow the reset, and resets nothing', () => {
  const project = planned([task(1)]);
  project.ok('run');
  expect(project.ok('run', '--reset', '--dry-run').stdout).toContain('To the worker of task 1');
  expect(project.tasks()).toMatchObject([{ status: 'done' }]);
});

test("at the project's attempt limit, the next command is the one that raises it", () => {
  const project = planned([task(1)]);
  project.reply('plan', { tasks: [task(1), task(2)] });
  project.ok('init', 'Build it', '--force', '--max-steps', '1');
  for (const { stdout } of [project.exits(3, 'run'), project.ok('status')])
    expect(stdout).toMatch(/Next\n +Raise the attempt limit, and continue: cloop run --add-steps 10\n$/);
});
