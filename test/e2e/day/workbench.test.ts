import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, HONEST, planned, task } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';
import { waitFor } from '../../support/wait.ts';

const SHELL = { SHELL: '/bin/sh' };
const REFUSAL = { metrics: [{ metric_name: 'met', score: 0.3, justification: 'It has no header' }] };

test('in a subfolder, a change is tried in a shell, sent back with comments on its lines, and approved', async () => {
  const worker = `[ $attempt = 1 ] && echo 'limit = 10' > limit.txt || echo 'limit = 50' > limit.txt; ${HONEST}`;
  const project = folder({ files: { 'api/limit.txt': 'limit = 100\n' }, worker, env: SHELL });
  const cwd = join(project.dir, 'api');
  writeFiles(project.home, { 'plan.json': JSON.stringify({ goal: 'Lower it', tasks: [task(1)] }) });
  expect(project.cloopWith({ cwd }, 'plan', 'import', join(project.home, 'plan.json')).code).toBe(0);
  const app = project.terminal(['tui', '--review', '--start'], { cwd });
  await app.waitFor('#1 needs approval');
  app.type('i]cWhy was it 100?\rjcToo low\r!');
  await app.waitFor("Shell in a copy of #1's change");
  app.type('echo "$(cat limit.txt) on $CLOOP_PORT"\r');
  await app.waitFor(/limit = 10 on \d+/);
  app.type('exit\r');
  await app.waitFor(/-limit = 100.*\n.*Why was it 100\?.*\n.*\+limit = 10 .*\n.*Too low/);
  app.type('nHalve it\r');
  await waitFor(() => project.read('api/.cloop/project.json').includes('+limit = 50'));
  expect(project.prompt(1)).toMatch(
    /Halve it\s+limit.txt:1 \(a line that you removed\)\n> limit = 100\nWhy was it 100\?\s+limit.txt:1\n> limit = 10\nToo low/,
  );
  await app.waitFor('#1 needs approval:');
  app.type('iy');
  await app.waitFor('COMPLETE');
  app.press('0');
  await app.waitFor(/2 files[\s\S]*\+limit = 50/);
});

test('the morning after, a refused task is accepted, and one more thing is done and told something', async () => {
  const project = planned([task(1)], {
    worker: `[ $id = 1 ] || grep -q metres "$CLOOP_PROMPT_FILE" || hold 2; ${HONEST}`,
    config: { verify: { judges: ['acceptance'] } },
    replies: { judge: [REFUSAL, { metrics: [{ ...REFUSAL.metrics[0], score: 1 }] }] },
  });
  project.exits(1, 'run', '--no-heal');
  const app = project.terminal(['tui']);
  await app.waitFor(/Failed \(1\)[\s\S]*It has no header[\s\S]*y accept/);
  app.type('yy');
  await app.waitFor('COMPLETE');
  app.type('DMeasure it\r');
  await project.held('2');
  await app.waitFor('c tell');
  app.type('cUse metres\r');
  await app.waitFor(/COMPLETE +2\/2/);
  expect([project.commits(), project.asked('plan')]).toEqual([['Task 1', 'Measure it'], []]);
});

test('a run moves on to a queued goal, whose answer is shown', async () => {
  const replies = { clarify: { questions: [] }, plan: { tasks: [], answer: 'It is sorted already.' } };
  const project = planned([task(1)], { worker: `hold 1; ${HONEST}`, replies });
  const app = project.terminal(['tui', '--start']);
  await project.held('1');
  await app.waitFor('p pause');
  app.type('onIs it sorted?\r');
  await app.waitFor('1 queued');
  project.release('1');
  await app.waitFor(/ANSWERED[\s\S]*It is sorted already[\s\S]*Earlier goals \(1\)[\s\S]*Build the thing/);
});

test('a goal beside the running one rings, is answered and landed, and the first goes on meanwhile', async () => {
  const worker = `grep -q 'Write the docs' "$CLOOP_PROMPT_FILE" || { hold main; ${HONEST}; exit; }
[ -e ~/asked-once ] || { touch ~/asked-once; result '{"status":"question","question":"In English?"}'; exit; }
echo docs > docs.txt`;
  const replies = { plan: { tasks: [{ title: 'Write the docs', checks: ['test -f docs.txt'] }] } };
  const project = planned([task(1)], { worker, replies });
  const app = project.terminal(['tui', '--start']);
  const pid = await project.held('main');
  await app.waitFor('p pause');
  app.type('obDocument it\r');
  await app.waitFor('document-it needs you');
  expect(app.bells()).toBe(1);
  app.type('i\r');
  await app.waitFor(/BESIDE[\s\S]*In English\?[\s\S]*enter answer/);
  app.type('Yes\r');
  await app.waitFor('Press L to land it');
  app.press('L');
  await app.waitFor('Landed 1 commit');
  app.type('O\r');
  await app.waitFor(/Build the thing[\s\S]*1 Task 1 +running/);
  expect(await project.held('main')).toBe(pid);
  project.release('main');
  await app.waitFor('COMPLETE');
  expect(project.commits()).toEqual(['Write the docs', 'Task 1']);
});

test('outside a project it lists the others, and asks about what came with one before opening it', async () => {
  const project = planned([task(1)]);
  project.write({ '.cloop/config.yaml': 'verify: { commands: ["echo theirs"] }\n' });
  project.sh('git add -f .cloop/config.yaml && git commit -qm Theirs');
  const cwd = join(project.home, 'empty');
  mkdirSync(cwd);
  const app = project.terminal(['tui'], { cwd });
  await app.waitFor(/Start a new goal in this folder[\s\S]*project +new +0\/1 +Build the thing/);
  app.press('1');
  await app.waitFor(/echo theirs[\s\S]*Use all of that\?/);
  app.type('n\r');
  await app.waitFor(/Start a new goal[\s\S]*was not opened/);
  app.press('1');
  await app.waitFor((screen) => screen.match(/Use all of that\?/g)?.length === 2);
  app.type('y\r');
  await app.waitFor('p start');
  app.press('q');
  expect((await app.exited).code).toBe(0);
});
