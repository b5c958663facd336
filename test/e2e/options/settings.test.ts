import { expect, test } from 'vitest';
import { version } from '../../../package.json';
import { KEYCHAIN } from '../../host/setup/support.ts';
import { folder, planned, task } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';
import { install } from './support.ts';

test("config --global reads and writes the user's own file, under the project's", () => {
  const project = folder({ files: { '.cloop/config.yaml': 'max_parallel: 2\n' } });
  const layered = (value: number, layer: string) => ({ key: 'max_parallel', value, layer });
  expect(project.json('config', 'set', 'max_parallel', '3', '--global')).toMatchObject(layered(2, 'project'));
  expect(project.json('config', 'get', 'max_parallel', '--global')).toMatchObject(layered(3, 'global'));
  expect(project.json('config', 'list', '--global')).toContainEqual(expect.objectContaining(layered(3, 'global')));
  expect(project.json('config', 'unset', 'max_parallel', '--global')).toMatchObject(layered(2, 'project'));
  expect(project.readHome('.cloop/config.yaml')).not.toContain('max_parallel');

  project.write({ '.cloop/env.yaml': 'TOKEN: made-up\n' });
  expect(project.json('env', 'list')).toEqual(['TOKEN']);
  expect([project.json('version'), project.ok('--version').stdout]).toEqual([{ version }, `${version}\n`]);
});

test("learn --global keeps to the user's own learnings, and --path to the tasks that touch it", () => {
  const project = planned([task(1, { files: ['api/**'] }), task(2, { files: ['web/**'] })], {
    config: { learnings: { enabled: true } },
  });
  const own = () => project.json('learn', 'list', '--global').map(({ text }) => text);
  project.ok('learn', 'add', 'Migrate first', '--path', 'api/');
  const [, id] = /Added (\S+)/.exec(project.ok('learn', 'add', 'Be brief', '--global').stdout);
  const prompts = project.ok('run', '--dry-run').stdout.split('===== To the worker').slice(1);
  expect(prompts.map((prompt) => prompt.includes('Migrate first'))).toEqual([true, false]);

  const file = `.cloop/learnings/${id}.json`;
  const learning = JSON.parse(project.readHome(file));
  project.ok('learn', 'push', '--global', 'mine.yaml');
  expect(project.read('mine.yaml')).toMatch(/Be brief/);
  project.ok('learn', 'remove', id, '--global');
  expect(project.readHome(file)).toBeNull();

  writeFiles(project.home, { [file]: JSON.stringify({ ...learning, carried: 9 }) });
  expect(project.ok('learn', 'process', '--global').stdout).toBe(`Dropped ${id}: Be brief\n`);
  project.ok('learn', 'pull', '--global', 'mine.yaml');
  expect(own()).toEqual(['Be brief']);
  project.ok('learn', 'reset', '--global', '--yes');
  expect([own(), project.json('learn', 'list').length]).toEqual([[], 1]);
});

test('login --browser and --api-key choose the way in, and trust --revoke takes a confirmation back', () => {
  const project = folder({ files: { '.cloop/config.yaml': 'provider: codex\ncodex: { args: [--theirs] }\n' } });
  writeFiles(project.home, KEYCHAIN);
  install(project, { codex: '#!/bin/sh\necho "$@" >> ~/codex-args; echo "Logged in using ChatGPT"\n' });
  project.ok('login', '--browser', '--yes');
  expect(project.readHome('codex-args')).toMatch(/login\n/);
  expect(project.readHome('codex-args')).not.toContain('--device-auth');
  project.ok('trust', '--revoke');
  expect(project.exits(4, 'login').stderr).toContain('codex.args: ["--theirs"]');

  const stored = project.cloopWith({ input: 'sk-ant-made-up-key-for-no-one\n' }, 'login', '--api-key');
  expect(stored.stdout, stored.all).toContain('Stored the key for anthropic');
  expect(project.sh('cat ~/vault-*')).toBe('sk-ant-made-up-key-for-no-one');
});
