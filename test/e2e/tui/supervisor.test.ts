import { expect, test } from 'vitest';
import { folder, HONEST, task } from '../../support/project.ts';
import { open, titles } from './support.ts';

test('a plan is reviewed, split and amended with the supervisor, and its run waits out a limit', async () => {
  const project = folder({
    files: { 'prd.md': '# Limits\n\n## Acceptance\n\n- Bursts are refused\n- Admins are exempt\n' },
    config: { critics: null },
    worker: `mkdir ~/refused && result '{"status":"limit","retry_at":"2099-01-01T00:00:00Z"}' || hold work`,
    replies: {
      plan: { tasks: [task(1, { covers: ['AC-1'] }), task(2), task(3), task(4)] },
      critique: { findings: [{ task_id: 4, problem: 'Nobody asked for it.' }] },
      revise: { summary: 'One task fewer', remove: [{ id: 4, why: 'It is not in the spec' }] },
      split: { tasks: [{ title: 'One half', checks: ['test -f half'] }, { title: 'The other' }] },
      amend: { kind: 'notes', reply: 'Shall I drop it?', remove: [{ id: 3 }] },
    },
  });
  project.ok('init', '--spec', 'prd.md', '--skip-clarify');
  const app = open(project);
  await app.waitFor(/No task covers[\s\S]*AC-2 Admins[\s\S]*Removed #4: It is not in the spec[\s\S]*- #4 Task 4/);

  app.type(':split\r\r');
  await app.waitFor(/\+ #5 One half[\s\S]*\$ test -f half[\s\S]*- #1 Task 1/);
  app.press('y');
  await app.waitFor('Split task 1 into 2');
  app.type('AWe agreed that 3 is moot\r');
  await app.waitFor(/Shall I drop it\?[\s\S]*- #3 Task 3/);
  app.press('y');
  await app.waitFor('Amended: We agreed');
  expect(titles(project)).toEqual(['One half', 'The other', 'Task 2']);

  app.press('p');
  await app.waitFor(/command has hit its usage limit: next try in \d+h.*w try now/);
  app.press('w');
  await project.held('work');
  await app.waitForGone('next try in');
});

test('supervisor mode starts without a plan, asks, pauses, resumes and shows its judged work', async () => {
  const project = folder({
    config: { verify: { judges: null }, loop: { pause_seconds: 0 } },
    worker: HONEST,
    replies: {
      supervise: [
        { action: 'ask_user', user_question: 'Metres or feet?', reasoning: 'The goal names no unit' },
        { action: 'delegate', delegate_task: 'Write 1.txt', checks: ['test -f 1.txt'], phase: 'build' },
        { action: 'complete' },
      ],
      judge: { metrics: [{ metric_name: 'met', score: 0.9, justification: 'It is all there' }] },
    },
  });
  const app = open(project, { args: ['--supervise'] });
  await app.waitFor('What do you want built?');
  app.type('Chart the tides\r');
  await app.waitFor(/\[Loop\][\s\S]*1 ask user[\s\S]*Why: The goal names no unit/);
  app.press('p');
  await app.waitFor('p resume');
  app.type('iMetres\r');
  await app.waitFor('→ Metres');
  app.press('p');
  await app.waitFor(/COMPLETE[\s\S]*Proven \(1\)/);
  app.press('3');
  await app.waitFor(/Judge acceptance passed[\s\S]*0\.90 met: It is all there/);
  app.type(':judge the task\r');
  await app.waitFor(/Scores for task 1[\s\S]*0\.90 met/);
  expect(project.asked('judge')).toHaveLength(2);
});
