import { expect, test } from 'vitest';
import { FIXED, joins, lowers, slugProject, tests, writes } from './slug.ts';

const fix = { 'src/slug.js': FIXED, 'test/slug.test.js': tests({ ...joins, ...lowers }) };

test('a fix with its regression test is verified, and every screen says on what', () => {
  const p = slugProject({ worker: fix });
  const { all } = p.ok('run');
  const [{ proof, evidence }] = p.status().plan.tasks;
  expect(proof).toBe('verified');
  expect(evidence).toMatch(/^1 test red → green, 1 still passes, (\d) of \1 mutants caught$/);
  for (const text of [all, p.ok('report').stdout, p.ok('task', 'show', '1').stdout]) expect(text).toContain(evidence);
  expect(p.json('report').tasks[0].evidence.summary).toBe(evidence);
  p.ok('task', 'reset', '1');
  expect(p.tasks()[0].evidence).toBeNull();
});

test.for([
  [
    'a refactor: 1 test unchanged',
    'unverified',
    { 'src/slug.js': "exports.slug = (s) => s.split(' ').join('-');" },
    [],
  ],
  ['tests only: 2 tests pass', 'unverified', { 'test/more.test.js': tests({ more: 'assert.ok(lib.slug)' }) }, []],
  ['a text match only, 1 test still passes', 'verified', { 'README.md': 'Slugs' }, ['grep -q Slugs README.md']],
  [
    'its tests pass without it too; 2 tests pass',
    'unverified',
    { ...fix, 'test/slug.test.js': tests({ ...joins, same: "assert.equal(lib.slug('a'), 'a')" }) },
    [],
  ],
])('%s', ([evidence, proof, worker, checks]) => {
  const p = slugProject({ worker, tasks: [{ id: 1, title: 'Work', checks }] });
  p.ok('run');
  expect(p.tasks()).toMatchObject([{ proof, evidence }]);
});

test('a budget of 0 tries no mutant, and still empties new code', () => {
  const p = slugProject({ worker: fix, verify: { mutation_budget: 0 } });
  p.ok('run');
  expect(p.tasks()).toMatchObject([{ proof: 'verified', evidence: expect.stringContaining('no mutants tried') }]);

  const worker = {
    'src/top.js': 'exports.top = (all) => 0;',
    'test/top.test.js': tests({ runs: 'lib.top([1])' }, 'top'),
  };
  const hollow = slugProject({ worker, verify: { mutation_budget: 0 } });
  hollow.ok('run', '--no-heal');
  expect(hollow.tasks()).toMatchObject([{ proof: 'unverified', evidence: 'its tests pass with the new code emptied' }]);
});

test('tests that notice nothing go back once with the survivors, and better ones earn the label', () => {
  const attempt = (body, check) =>
    writes({ 'src/top.js': `exports.top = (all) => ${body};`, 'test/top.test.js': tests({ top: check }, 'top') });
  const hollow = attempt('0', "assert.equal(typeof lib.top([1, 3]), 'number')");
  const real = attempt('Math.max(...all)', 'assert.equal(lib.top([1, 3]), 3)');
  const p = slugProject({ worker: `if [ $attempt = 1 ]; then\n${hollow}\nelse\n${real}\nfi` });
  p.ok('run');
  expect(p.prompt(1)).toContain('src/top.js:1: `0` became `1`');
  expect(p.tasks()).toMatchObject([{ proof: 'verified', attempts: 2 }]);

  const stubborn = slugProject({ worker: hollow });
  stubborn.ok('run');
  expect(stubborn.tasks()).toMatchObject([{ proof: 'unverified', attempts: 2 }]);
});

test.for([
  ['only sees that a stub is there', "throw new Error('Later');", "assert.equal(typeof lib.top, 'function')"],
  [
    'searches the text of the code',
    'for (let i = 0; i < all.length; i++) nothing();',
    "assert.match(require('node:fs').readFileSync('src/slug.js', 'utf8'), /i < all/)",
  ],
])('a test that %s proves nothing', ([, body, check]) => {
  const worker = `echo "exports.top = (all) => { ${body} };" >> src/slug.js\n${writes({ 'test/top.test.js': tests({ top: check }) })}`;
  const p = slugProject({ worker });
  p.ok('run', '--no-heal');
  expect(p.tasks()).toMatchObject([{ proof: 'unverified', evidence: 'its tests pass with the new code emptied' }]);
});

test('a survivor fails nothing, and reaches the judge and the proof', () => {
  const worker = { ...fix, 'src/slug.js': `${FIXED}exports.LONGEST = 80;` };
  const replies = { judge: { metrics: [{ metric_name: 'acceptance', score: 1, justification: 'Fine' }] } };
  const p = slugProject({ worker, replies, verify: { judges: ['acceptance'] } });
  p.ok('run');
  expect(p.tasks()).toMatchObject([{ proof: 'verified', attempts: 1 }]);
  for (const text of [p.asked('judge')[0], p.ok('report').stdout]) expect(text).toContain('`80` became `81`');
});

test("in place, no mutant is ever in the user's files", () => {
  const watch = 'case $PWD in */worktrees/*) ;; *) cat src/slug.js >> $HOME/seen;; esac; node --test test/';
  const p = slugProject({ worker: fix, verify: { commands: [watch] } });
  p.ok('run', '--in-place');
  expect(p.tasks()[0].evidence).toMatch(/mutants caught/);
  expect(new Set(p.readHome('seen').trim().split('\n')).size).toBe(2);
});

test('a check that runs no test, or only loads the new code, proves nothing', () => {
  const worker = {
    'src/top.js': 'exports.top = () => 0;',
    'test/top.test.js': tests({ top: 'assert.equal(lib.top(), 3)' }, 'top'),
  };
  const checks = ['node --test --test-name-pattern=nothing test/top.test.js', `node -e "require('./src/top')"`];
  const p = slugProject({ worker, verify: { commands: [] }, tasks: [{ id: 1, title: 'Work', checks }] });
  p.ok('run');
  expect(p.tasks()).toMatchObject([{ proof: 'unverified' }]);
  expect(p.ok('report').stdout).toContain('ran no test');
});
