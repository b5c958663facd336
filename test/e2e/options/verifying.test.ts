import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folder, HONEST, planned, task } from '../../support/project.ts';
import { scratchDir } from '../../support/scratch.ts';
import { scored } from './support.ts';

test('max_parallel runs workers side by side, and verify.max_concurrent keeps their checks apart', async () => {
  const alone = (id: number) =>
    `mkdir ~/checking || echo ${id} >> ~/crowded; sleep 0.2; rmdir ~/checking; test -f ${id}.txt`;
  const project = planned(
    [1, 2].map((id) => task(id, { checks: [alone(id)] })),
    {
      config: { max_parallel: 2, verify: { max_concurrent: 1 } },
      worker: `hold $id; ${HONEST}`,
    },
  );
  const run = project.start('run');
  await Promise.all([project.held('1'), project.held('2')]);
  project.release('1');
  project.release('2');
  expect(await run.exited, run.output()).toBe(0);
  expect([project.commits().length, project.readHome('crowded')]).toEqual([2, null]);
});

test('verify.timeout ends a check, and hooks.timeout a hook', () => {
  const project = planned([task(1, { checks: ['test -f 1.txt && sleep 30'] })], {
    config: { verify: { timeout: '200ms' }, hooks: { pre_plan: 'sleep 30', timeout: '100ms' } },
  });
  expect(project.exits(1, 'run').stdout).toMatch(/The pre_plan hook failed.*timed out after 100ms/);
  project.configure({ verify: { timeout: '200ms' } });
  expect(project.exits(1, 'run', '--no-heal').all).toContain('timed out after 200ms');
});

test('verify.protect guards a file, until --may-edit frees it', () => {
  const project = planned([task(1, { checks: ['grep -q new rules.txt'] })], {
    files: { 'rules.txt': 'old\n' },
    config: { verify: { protect: ['rules.*'] } },
    worker: 'echo new > rules.txt',
  });
  expect(project.exits(4, 'run').stdout).toContain('rules.txt');
  project.ok('task', 'edit', '1', '--may-edit', 'rules.txt');
  project.ok('run');
  expect(project.commits()).toEqual(['Task 1']);
});

test('sandbox_writable opens one more folder to a confined worker', () => {
  const [open, closed] = [scratchDir('/var/tmp'), scratchDir('/var/tmp')];
  const project = planned([task(1)], {
    files: { agent: `#!/bin/sh\nid=1; touch ${open}/left ${closed}/left; ${HONEST}\n` },
    config: { sandbox: true, sandbox_writable: [open], command: { worker: './agent' } },
  });
  project.ok('run');
  expect([readdirSync(open), readdirSync(closed)]).toEqual([['left'], []]);
});

test('judge.threshold sets the bar, --spec and --judges choose what is judged and by whom, and critics who reviews', () => {
  const project = folder({
    files: {
      'prd.md': '# Greeter\n\n## Acceptance criteria\n\n- It greets\n',
      '.cloop/critics/mine.md': 'Mind the budget.',
    },
    config: { judge: { threshold: 0.5 }, critics: ['mine'] },
    replies: { judge: scored(0.6), plan: { tasks: [1, 2, 3, 4].map((id) => task(id)) }, critique: { findings: [] } },
  });
  project.ok('init', '--spec', 'prd.md');
  expect(project.json('judge', '--spec')).toMatchObject([{ case_id: 'spec', metrics: [{ threshold: 0.5 }] }]);
  project.ok('run', '--plan-only');
  expect(project.asked('critique')).toEqual([expect.stringContaining('Mind the budget.')]);
  const scores = project.json('judge', '--plan', '--judges', 'security,plan');
  expect(scores.map(({ case_id }) => case_id)).toEqual(['security', 'plan']);
});
