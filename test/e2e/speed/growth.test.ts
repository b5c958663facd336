import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../../support/project.ts';
import { FIXED, joins, lowers, slugProject, tests } from '../proof/slug.ts';

test('a large untracked file reaches every worker, and never git', () => {
  const project = planned([task(1), task(2)], { worker: `wc -c < data.bin >> "$HOME/sizes"; ${HONEST}` });
  project.sh('head -c 6000000 /dev/urandom > data.bin');
  expect(project.ok('run').all).toContain('data.bin');
  expect(project.readHome('sizes').trim().split(/\s+/)).toEqual(['6000000', '6000000']);
  expect(project.sh('git cat-file -e $(git hash-object data.bin) || echo absent')).toBe('absent');
  expect(project.dirty()).toBe('?? data.bin');
});

test('the last of the log is read from its end', () => {
  const project = planned([task(1), task(2), task(3)]);
  appendFileSync(join(project.dir, '.cloop/events.jsonl'), 'torn\n');
  project.ok('run');
  const { stdout, stderr } = project.ok('log', '--last', '2', '--json');
  expect([JSON.parse(stdout).map(({ step }) => step), stderr]).toEqual([[2, 3], '']);
  expect(project.ok('log').stderr).toContain('1 damaged line');
});

test('a slow suite runs whole on the base and on the change, and otherwise only for survivors', () => {
  const slow =
    "require('node:fs').appendFileSync(process.env.HOME + '/slow', '.'); return require('node:timers/promises').setTimeout(2000)";
  const project = slugProject({
    files: {
      'test/slow.test.js': tests({ slow }),
      'test/limit.test.js': tests({ limit: 'assert.ok(lib.LONGEST === undefined || lib.LONGEST === 80)' }),
    },
    worker: { 'src/slug.js': `${FIXED}exports.LONGEST = 80;`, 'test/slug.test.js': tests({ ...joins, ...lowers }) },
    verify: { mutation_budget: '5m' },
  });
  project.ok('run');
  const evidence = expect.stringMatching(/^1 test red → green, 3 still pass, (\d) of \1 mutants caught$/);
  expect(project.tasks()).toMatchObject([{ proof: 'verified', evidence }]);
  expect(project.readHome('slow')).toBe('...');
});
