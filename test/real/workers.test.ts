import { describe, expect, test } from 'vitest';
import type { ModelRequest, Step } from '../support/mock-model.ts';
import { task } from '../support/project.ts';
import { REAL_CLIS } from './clis.ts';
import { realProject } from './project.ts';

const VERIFIED = { status: 'done', proof: 'verified', attempts: 1 };

/** Plans one task. As a worker it writes the task's file, and then runs `command`. */
function model({ prompt }: ModelRequest, command = 'true'): Step[] {
  const id = /Your task: #(\d)/.exec(prompt)?.[1];
  if (!id) return [{ json: prompt.includes('{"questions"') ? { questions: [] } : { tasks: [task(1)] } }];
  return [{ write: { path: `${id}.txt`, content: 'done\n' } }, { shell: command }, { say: 'Wrote it.\nTASK_DONE' }];
}

// Claude Code goes the same way, and further, in loop.test.ts.
test.each(REAL_CLIS.slice(1))('%s plans a goal and takes its task to a verified commit', async (name) => {
  const project = await realProject([name], model);
  project.ok('init', 'Build the thing');
  const { code, output } = await project.run();
  expect(code, output).toBe(0);
  expect(project.tasks()).toMatchObject([VERIFIED]);
  expect(project.sh('git show --name-only --format= HEAD')).toBe('1.txt');
  expect(project.dirty()).toBe('');
  expect(project.json('log')).toMatchObject([{ input_tokens: 3000 }]);
});

describe.each(['claudecode', 'codex'])('a run with %s', (name) => {
  test.each([
    ['401', 4, 'not signed in'],
    ['limit', 3, 'usage limit'],
  ])('pauses at a %s, with exit %i and no attempt spent', async (scenario, exit, words) => {
    const project = await realProject([name], scenario);
    project.plan([task(1)]);
    expect(await project.run('--no-wait')).toEqual({ code: exit, output: expect.stringContaining(words) });
    expect(project.status()).toMatchObject({ status: 'paused', plan: { tasks: [{ status: 'pending', attempts: 0 }] } });
  });
});

test('Claude Code and Codex work side by side in one workbench, each in its own UI', async () => {
  const held = (request) => model(request, `until [ -e ${project.home}/released-both ]; do sleep 0.1; done`);
  const project = await realProject(['claudecode', 'codex'], held, { max_parallel: 2 });
  project.plan([task(1), task(2, { worker: 'codex' })]);
  const tui = project.terminal(['tui', '--start'], { cols: 200, rows: 50 });
  await tui.waitFor((screen) => screen.includes('accept edits on') && screen.includes('Ask Codex'), 60_000);
  expect(tui.find('accept edits on').x).not.toBe(tui.find('Ask Codex').x);
  project.release('both');
  await tui.waitFor('COMPLETE', 60_000);
  expect(project.tasks()).toMatchObject([VERIFIED, VERIFIED]);
  expect(project.sh('git ls-files "*.txt"')).toBe('1.txt\n2.txt');
});
