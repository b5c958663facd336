import { expect, test } from 'vitest';
import { planned, task } from '../../support/project.ts';
import { FIXED, joins, lowers, SLUG, slugProject, tests, writes } from './slug.ts';

const oldFailure = { 'test/old.test.js': tests({ 'needs a database': "throw new Error('down')" }) };
const questions = (p) => p.status().questions.map(({ text }) => text);

test('a new failure in a red suite is named in the retry, and an old one holds nothing up', () => {
  const broken = writes({ 'src/slug.js': 'exports.slug = (s) => s;' });
  const mended = writes({ 'src/slug.js': FIXED, 'test/slug.test.js': tests({ ...joins, ...lowers }) });
  const p = slugProject({ files: oldFailure, worker: `if [ $attempt = 1 ]; then\n${broken}\nelse\n${mended}\nfi` });
  p.ok('run');
  expect(p.prompt(1)).toMatch(/Failing: "test\/slug.test.js: joins"\./);
  expect(p.tasks()).toMatchObject([{ proof: 'verified', attempts: 2 }]);
});

test('a check kept for the end is compared test by test too', () => {
  const commands = [{ run: 'node --test test/', when: 'final' }];
  const p = slugProject({
    files: oldFailure,
    worker: { 'src/slug.js': 'exports.slug = (s) => s;' },
    verify: { commands },
  });
  p.exits(1, 'run', '--no-heal');
});

test('a flaky test is named, and fails nothing', () => {
  const once =
    "const fs = require('fs'), mark = process.env.HOME + '/flaked'; if (fs.existsSync('1.txt') && !fs.existsSync(mark)) { fs.writeFileSync(mark, ''); throw 1; }";
  const p = slugProject({
    files: { 'test/luck.test.js': tests({ luck: once }) },
    worker: 'touch 1.txt',
    tasks: [task(1)],
  });
  expect(p.ok('run').all).toContain('Flaky: "test/luck.test.js: luck"');
  expect(p.attempts()).toEqual(['1.1']);
});

test('a test that stops running asks, though no test file was touched', () => {
  const guarded = tests(joins).replace("test('joins',", "test('joins', { skip: lib.isOff },");
  const p = slugProject({
    files: { 'test/slug.test.js': guarded },
    worker: { 'src/slug.js': `${SLUG}exports.isOff = true;` },
  });
  p.exits(4, 'run');
  expect(questions(p)).toEqual([expect.stringContaining('skips the test "joins"')]);
  p.ok('approve', 'q1');
  p.ok('run');
  expect(p.attempts()).toEqual(['1.1']);
});

test('a runner is known through the report that it writes', () => {
  const runner =
    'for t in $(cat list); do n=$((n+1)); grep -q $t words && echo "ok $n $t" || echo "not ok $n $t"; done > out.tap; echo 1..$n >> out.tap; ! grep -q ^not out.tap';
  const files = { list: 'gone low high\n', words: 'low\n', 'run.txt': runner, '.gitignore': 'out.tap\n' };
  const config = { verify: { commands: [{ run: 'sh run.txt', report: '*.tap' }] } };
  const p = planned([{ id: 1, title: 'Work' }], {
    files,
    config,
    worker: '[ $attempt = 1 ] && echo high > words || echo low high > words',
  });
  p.ok('run');
  expect(p.prompt(1)).toContain('Failing: "low"');
  expect(p.tasks()).toMatchObject([{ proof: 'verified', evidence: expect.stringContaining('1 test red → green') }]);
});

test.for([[[]], [['-j', '2']]])('a red check with nothing to compare asks once for all tasks %j', ([flags]) => {
  const p = planned([task(1), task(2), task(3)], { config: { verify: { commands: ['echo old warning; exit 1'] } } });
  p.exits(4, 'run', ...flags);
  expect(questions(p)).toEqual([expect.stringContaining('is red before and after')]);
  expect(p.commits()).toEqual([]);
  p.ok('approve', 'q1');
  p.ok('run', ...flags);
  expect(p.attempts().toSorted()).toEqual(['1.1', '2.1', '3.1']);
  expect(p.commits()).toHaveLength(3);
});

test('refused, the worker is to mend that check', () => {
  const p = planned([task(1)], {
    worker: 'touch 1.txt; [ $attempt = 1 ] || touch mended',
    config: { verify: { commands: ['test -f mended'] } },
  });
  p.exits(4, 'run');
  p.ok('reject', 'q1', 'It is easy');
  p.ok('run');
  expect(p.prompt(1)).toMatch(/while `test -f mended` is red.*It is easy/);
  expect(p.read('mended')).toBe('');
});
