import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planned, task } from '../../support/project.ts';

const hidden = { run: 'grep -q NEAP 1.txt || { echo WANTED-SPRING; exit 1; }', hidden: true };
const judge = { metrics: [{ metric_name: 'acceptance', score: 1, justification: 'Fine' }] };

test('a hidden check reaches no worker and no judge, and the user sees all of it', () => {
  const worker =
    '[ $attempt = 1 ] && echo low > 1.txt || echo NE""AP | tr -d " " > 1.txt; cat $CLOOP_PROMPT_FILE >> $HOME/heard';
  const p = planned([task(1, { checks: ['test -f 1.txt', hidden] })], {
    worker,
    replies: { judge },
    config: { verify: { judges: ['acceptance'] } },
  });
  p.ok('run');
  expect(p.readHome('heard')).toContain('A hidden check fails');
  expect(p.readHome('heard')).not.toMatch(/NEAP|SPRING/);
  expect(p.asked('judge').join()).not.toMatch(/grep -q NEAP|SPRING/);
  expect(p.ok('task', 'show', '1').stdout).toContain('grep -q NEAP');
});

test('a repair carries the criteria of what it repairs, and keeps a hidden check hidden', () => {
  const tasks = [task(1, { checks: [hidden], acceptance: ['The lowest tide is named'] }), task(2, { depends_on: [1] })];
  const p = planned(tasks, { worker: '[ $id = 2 ] && echo low | tee 1.txt > 2.txt || echo NEAP > 1.txt' });
  p.ok('run');
  expect(p.prompt(3)).toContain('The lowest tide is named');
  const prompts = readdirSync(join(p.home, 'prompts')).map((name) =>
    readFileSync(join(p.home, 'prompts', name), 'utf8'),
  );
  expect(prompts.join()).not.toMatch(/NEAP|SPRING/);
});

test.for([
  ['Lists both tides for each day', 'there is no program "Lists"'],
  ["The table's rows are sorted", 'the shell cannot read it'],
  ['test that the rows are sorted', 'it is a sentence'],
  ['./scripts/absent.sh --all', 'there is no program "./scripts/absent.sh"'],
])('the check %j costs one attempt', ([check, cause]) => {
  const p = planned([task(1, { checks: [check] })]);
  expect(p.exits(1, 'run').all).toContain(cause);
  expect(p.attempts()).toEqual(['1.1']);
});

test('a program that the task is to write is worth another attempt', () => {
  const worker = 'touch 1.txt; [ $attempt = 1 ] || { printf "#!/bin/sh\\necho 6\\n" > tide; chmod +x tide; }';
  const p = planned([{ id: 1, title: 'Write ./tide', checks: ['./tide > out && grep -q 6 out'] }], { worker });
  p.ok('run');
  expect(p.tasks()).toMatchObject([{ proof: 'verified', attempts: 2 }]);
});

test.for(['--no-in-place', '--in-place'])('a lint script counts only if it is green and edits nothing: %s', (way) => {
  const scripts = { lint: 'node --check a.js', typecheck: 'node --check absent.js', format: 'sh tidy.txt' };
  const files = {
    'package.json': JSON.stringify({ scripts }),
    'a.js': '1;\n',
    'b.js': '2\n',
    'tidy.txt': 'echo "2;" > b.js',
  };
  const p = planned([task(1)], {
    files,
    worker: 'touch 1.txt; [ $attempt = 1 ] && echo "(" > a.js || echo "3;" > a.js',
  });
  const { all } = p.ok('run', way);
  expect(p.prompt(1)).toContain('`npm run lint` fails');
  expect(all).toContain('`npm run typecheck` fails before any work');
  expect(all).toContain('`npm run format` edits files');
  expect(p.read('b.js')).toBe('2\n');
});
