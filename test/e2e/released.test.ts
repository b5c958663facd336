/** A project as format 1 stored it, in mid-work, and what that release printed for it. The fixture is never made anew. */
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../support/project.ts';

const FIXTURE = join(import.meta.dirname, 'fixtures', 'format-1');

test('a project in format 1 opens whole, prints what it did, and carries on', () => {
  const project = folder({ files: {}, git: 'empty', config: { learnings: { enabled: true } } });
  project.reply('learn', { learnings: [] });
  cpSync(join(FIXTURE, 'state'), join(project.dir, '.cloop'), { recursive: true });
  project.sh(`mv .cloop/gitignore .cloop/.gitignore
    git fast-import --quiet < '${join(FIXTURE, 'repository.fast-import')}' && git checkout -q main
    echo half > half.txt`);

  const printed = JSON.parse(readFileSync(join(FIXTURE, 'printed.json'), 'utf8'));
  for (const [command, output] of Object.entries(printed))
    expect(project.json(...command.split(' ')), command).toMatchObject(output);

  project.ok('answer', 'q1', '8080');
  project.ok('run', '--retry-failed');
  expect(project.tasks().map(({ proof }) => proof)).toEqual(Array(4).fill('verified'));
  expect(project.sh('git show HEAD:half.txt')).toBe('half');
  expect(project.prompt(4)).toContain('Mind the cache');
});
