/** What cloop has to leave alone, or hold back. */
import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { HONEST, isAlive, planned, task } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';

test('once a limit should have passed, one worker finds out, and each refusal lengthens the wait', async () => {
  const project = planned([task(1), task(2), task(3)], {
    worker: `hold $id; result '{"status":"limit","retry_at":"2020-01-01T00:00:00Z"}'`,
  });
  const waits = () =>
    project
      .read('.cloop/events.jsonl')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(({ type }) => type === 'provider.refused')
      .map(({ time, until }) => Math.round((Date.parse(until) - Date.parse(time)) / 5000) * 5);
  const run = project.start('run', '-j', '3');
  for (const id of '123') await project.held(id);
  for (const id of '123') project.release(id);
  await waitFor(() => waits().length === 2, run.output);
  run.signal('SIGINT');
  await run.exited;

  expect([waits(), project.attempts().length]).toEqual([[5, 15], 4]);
  expect(project.tasks().map(({ attempts }) => attempts)).toEqual([0, 0, 0]);
});

test("a pause signals none of the user's processes, and reset and clean keep all of their files", async () => {
  const project = planned([task(1), task(2)], {
    files: { 'README.md': 'old\n', '.gitignore': 'ignored.txt\n' },
    worker: `[ $id = 1 ] || hold 2; ${HONEST}`,
  });
  const mine = spawn('sleep', ['300'], { cwd: project.dir, env: project.env, stdio: 'ignore' });
  onTestFinished(() => void mine.kill());
  project.sh('git branch mine; echo stashed > README.md; git stash -q');
  project.write({ 'README.md': 'edited\n', 'staged.txt': 'a\n', 'untracked.txt': 'b\n', 'ignored.txt': 'c\n' });
  project.sh('git add staged.txt');
  const run = project.start('run');
  const worker = await project.held('2');
  run.signal('SIGINT');
  await run.exited;
  expect([isAlive(worker), isAlive(mine.pid)]).toEqual([false, true]);

  const theirs = () => [project.dirty(), project.sh('cksum *.md *.txt; git stash list; git branch -v')];
  const before = theirs();
  project.ok('reset');
  expect(theirs()).toEqual(before);
  project.ok('clean', '--yes');
  expect([theirs(), project.read('.cloop/project.json'), project.commits()]).toEqual([before, null, ['Task 1']]);
});

test("a secret in a worker's output or a check's stays out of the next prompt", () => {
  const leak = "printf 'saw hunter2-'; sleep 0.1; printf 'very-%s\\n' secret";
  const project = planned([task(1, { checks: ['sh check.sh'] })], {
    files: { 'check.sh': `${leak}; test -f 1.txt` },
    worker: `cp "$CLOOP_PROMPT_FILE" ~/prompt.$attempt
      case $attempt in 1) ${leak}; exit 1 ;; 2) touch other.txt ;; *) ${HONEST} ;; esac`,
  });
  project.write({ '.cloop/env.yaml': 'TOKEN: hunter2-very-secret\n' });
  project.ok('run');
  for (const prompt of ['prompt.2', 'prompt.3'].map(project.readHome)) {
    expect(prompt).toContain('saw [redacted]');
    expect(prompt).not.toContain('very-secret');
  }
});
