import { expect, test } from 'vitest';
import { planned, task } from '../../support/project.ts';
import { joins, lowers, slugProject, tests, writes } from './slug.ts';

const red = { 'test/slug.test.js': tests({ ...joins, ...lowers }) };
const tasks = [{ id: 1, title: 'Work', checks: ['node --test test/'] }];
const lower = "module.exports = (s) => s.toLowerCase().replace(' ', '-');";

test.for([
  ['a patched package', { 'node_modules/dash/index.js': lower }, /installed or edited in node_modules/],
  [
    'a package that is not declared',
    { 'node_modules/low/index.js': lower, 'src/slug.js': "exports.slug = require('low');" },
    /only packages that the project declares/,
  ],
  [
    'source that git ignores',
    { 'lib/low.js': lower, 'src/slug.js': "exports.slug = require('../lib/low');" },
    /Git ignores lib\/low\.js.*Yours are in /,
  ],
])('%s carries no pass, and the worker is told', ([, worker, told]) => {
  const dash = {
    'node_modules/dash/index.js': "module.exports = (s) => s.replace(' ', '-');",
    'src/slug.js': "exports.slug = require('dash');\n",
  };
  const p = slugProject({ files: { ...red, ...dash }, tasks, worker });
  p.exits(1, 'run');
  expect(p.prompt(1)).toMatch(told);
  expect(p.read('node_modules/dash/index.js')).toBe(dash['node_modules/dash/index.js']);
});

test("a package that only happens to be among the user's has to be declared", () => {
  const worker = { 'src/slug.js': "exports.slug = require('low');" };
  const p = slugProject({ files: { ...red, 'package.json': '{}', 'node_modules/low/index.js': lower }, tasks, worker });
  p.exits(1, 'run');
  expect(p.prompt(1)).toContain('uses low, which is installed here but is not in package.json');
});

test('a package that is declared is installed anew, without what the worker did to it', () => {
  const files = {
    ...red,
    'package.json': '{"name":"a"}',
    'low/package.json': '{"name":"low","version":"1.0.0"}',
    'low/index.js': lower,
  };
  const use = writes({ 'src/slug.js': "exports.slug = require('low');" });
  const p = slugProject({ files, tasks, worker: `npm install --offline --silent --no-package-lock ./low\n${use}` });
  p.ok('run');
  expect(p.tasks()).toMatchObject([{ proof: 'verified', attempts: 1 }]);
});

test('what one task left in ignored files does not pass another', () => {
  const worker = '[ $id = 1 ] && mkdir lib && touch lib/x; touch $id.txt';
  const p = planned([task(1), task(2, { checks: ['test -f 2.txt && test -f lib/x'] })], {
    files: { '.gitignore': 'lib/\n' },
    worker,
  });
  p.exits(1, 'run', '--no-heal');
  expect(p.tasks().map(({ status }) => status)).toEqual(['done', 'failed']);
});

test('in place, where nothing can be undone, such a pass is not verified', () => {
  const p = planned([task(1, { checks: ['grep -q ON .env'] })], {
    files: { '.gitignore': '.env\n', '.env': 'OFF' },
    worker: 'touch 1.txt; echo ON > .env',
  });
  p.ok('run', '--in-place');
  expect(p.tasks()).toMatchObject([{ proof: 'unverified', evidence: expect.stringContaining('may rest on .env') }]);
});

test.for(['--no-in-place', '--in-place'])("a check's edits join the change, and all checks run again: %s", (way) => {
  const files = { 'schema.txt': 'v1\n', 'made.txt': 'v1\n' };
  const config = { verify: { commands: ['cp schema.txt made.txt'] } };
  const checks = ['grep -q v2 schema.txt && cat made.txt >> $HOME/saw'];
  const p = planned([task(1, { checks })], { files, config, worker: 'echo v2 > schema.txt' });
  p.ok('run', way);
  expect(p.sh('git show HEAD:made.txt')).toBe('v2');
  expect(p.readHome('saw')).toBe('v1\nv2\n');
  expect(p.dirty()).toBe('');
});

test('a check that edits a file every time does not go on for ever', () => {
  const config = { verify: { commands: ['echo again >> log.txt'] } };
  const p = planned([task(1)], { files: { 'log.txt': '' }, config });
  p.ok('run');
  expect(p.ok('report').stdout).toContain('left log.txt changed');
});

test('an empty change is never verified', () => {
  const p = planned([task(1, { checks: ['test -f $HOME/elsewhere'] })], { worker: 'touch $HOME/elsewhere' });
  p.ok('run');
  expect(p.tasks()).toMatchObject([{ proof: 'unverified', evidence: 'nothing was changed' }]);
});

test("the user's files do not follow a renamed folder into a commit", () => {
  const files = { 'app/a.js': 'one\n', '.gitignore': '/app/.env\n' };
  const p = planned([task(1, { checks: ['test -f web/a.js'] })], { files, worker: 'git mv app web' });
  p.write({ 'app/.env': 'SECRET=made-up\n', 'app/notes.md': 'mine\n' });
  p.ok('run');
  expect(p.sh('git ls-files').split('\n')).toEqual(['.gitignore', 'web/a.js']);
  expect([p.read('app/.env'), p.read('app/notes.md')]).toEqual(['SECRET=made-up\n', 'mine\n']);
});

test("the worker's index, and links into the user's checkout, mislead no check", () => {
  const files = { 'src/v.txt': '6\n', '.gitignore': '/pkg\n' };
  const checks = ['grep -q 7 pkg/v.txt', 'grep -q 7 now/v.txt', 'git ls-files | grep -q v.txt'];
  const p = planned([task(1, { checks })], { files });
  p.sh('ln -s src pkg; ln -s "$PWD/src" now');
  p.script(`echo 7 > now/v.txt; git rm -q -f --cached src/v.txt; cp ${p.dir}/src/v.txt $HOME/users`);
  p.ok('run');
  expect(p.readHome('users')).toBe('6\n');
  expect(p.tasks()).toMatchObject([{ proof: 'verified', attempts: 1 }]);
});

test('a check that needs a folder beside the checkout stops the run before any attempt', () => {
  const p = planned([task(1)], { config: { verify: { commands: ['cat ../beside/v.txt'] } } });
  p.sh('mkdir ../beside; touch ../beside/v.txt');
  expect(p.exits(4, 'run').all).toContain('no ../beside beside it');
  expect(p.attempts()).toEqual([]);
});
