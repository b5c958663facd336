import { execFileSync } from 'node:child_process';
import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiRig, call, WIRES } from '../../../support/apis.ts';
import { scratchDir, writeFiles } from '../../../support/scratch.ts';

const saying = (words: string) => expect.stringContaining(words);

/** Has the agent make these calls, and gives what it was told. */
async function use(files, calls, prepare = (_rig) => {}) {
  const rig = await apiRig(WIRES[0], [...calls, { say: 'Done.' }], {}, files);
  prepare(rig);
  await rig.work();
  return { ...rig, told: rig.results() };
}

test('read shows a file in parts, lists a folder and turns down the rest', async () => {
  const { told } = await use(
    { 'a.txt': 'one\ntwo\nthree\n', 'src/b': 'a\0b', '.git/HEAD': '' },
    [
      { path: 'a.txt', from_line: 2, lines: 1 },
      { path: '.', lines: null },
      { path: 'src/b' },
      { path: 'pipe' },
      { path: 'x' },
    ].map((args) => call('read', args)),
    ({ root }) => execFileSync('mkfifo', [join(root, 'pipe')]),
  );
  expect(told).toEqual([
    '2\ttwo\n[3 lines in all. Go on with from_line 3.]',
    'a.txt\npipe\nsrc/',
    saying('not UTF-8'),
    saying('not a regular file'),
    saying('There is no x'),
  ]);
});

test('edit needs one exact match, and keeps line endings and mode', async () => {
  const edit = (args) => call('edit', { path: 'run', ...args });
  const { told, read, root } = await use({ run: '#!/bin/sh\r\na\r\na\r\nb\r\n' }, [
    edit({ old_text: 'a', new_text: 'x' }),
    edit({ old_text: 'zzz', new_text: 'x' }),
    edit({ old_text: 'a\nb', new_text: '$&\na' }),
    edit({ old_text: 'a', new_text: 'c', all: true }),
  ]);
  expect(told).toEqual([saying('2 times'), saying('is not in'), saying('1 place'), saying('2 places')]);
  expect(read('run')).toBe('#!/bin/sh\r\nc\r\n$&\r\nc\r\n');
  expect(statSync(join(root, 'run')).mode & 0o100).toBeTruthy();
});

test.each([true, false])('search skips what is ignored or off limits (in a repository: %s)', async (repository) => {
  const files = {
    '.gitignore': 'out\n',
    'out/a.js': 'needle 1',
    '.cloop/env.yaml': 'needle 2',
    'src/a.js': 'hay\nneedle 3\n',
    'src/b.md': 'Needle 4',
    'src/empty.js': '',
  };
  const searches = [
    { pattern: 'needle \\d' },
    { pattern: 'needle', ignore_case: true, path: 'src', glob: '*.md' },
    { glob: 'src/**/*.js' },
    { pattern: 'thread' },
    { pattern: '(' },
  ];
  const { told } = await use(
    files,
    searches.map((args) => call('search', args)),
    ({ root }) => repository && execFileSync('git', ['init', '-q', root]),
  );
  expect(told).toEqual([
    'src/a.js:2: needle 3',
    'src/b.md:1: Needle 4',
    'src/a.js\nsrc/empty.js',
    'Nothing was found.',
    saying('The search failed'),
  ]);
});

test('no file tool leaves the workspace', async () => {
  const outside = scratchDir();
  writeFiles(outside, { private: 'needle' });
  const { told } = await use(
    {},
    [
      call('read', { path: 'door/private' }),
      call('edit', { path: join(outside, 'private'), old_text: 'needle', new_text: '' }),
      call('write', { path: 'dangling', content: 'x' }),
      call('write', { path: '.cloop/config.yaml', content: 'x' }),
      call('search', { pattern: 'needle', path: 'door' }),
      call('search', { pattern: 'needle' }),
    ],
    ({ root }) => {
      symlinkSync(outside, join(root, 'door'));
      symlinkSync(join(outside, 'new'), join(root, 'dangling'));
    },
  );
  expect(told).toEqual([...Array(5).fill(saying('Refused')), 'Nothing was found.']);
  expect(readdirSync(outside)).toEqual(['private']);
});

test('no secret reaches the model, and it cannot write the mask over one', async () => {
  const secrets = ['hunter2-hunter2', 'first-line-of-key\nsecond-line-of-key'];
  const text = `${secrets.join('\n')}\nport=1\n`;
  const steps = [
    call('read', { path: 'conf' }),
    call('search', { pattern: 'line' }),
    call('shell', { command: 'cat conf; echo "key:$MY_KEY:"' }),
    call('write', { path: 'conf', content: '[redacted]\nport=2\n' }),
    { say: 'Done.' },
  ];
  const rig = await apiRig(WIRES[0], steps, {}, { conf: text });
  rig.redactor.learn(secrets);
  await rig.work('The password is hunter2-hunter2.');
  expect(rig.sent(-1)).not.toMatch(/hunter2|line-of-key/);
  expect(rig.results()).toEqual([
    saying('4\tport=1'),
    saying('conf:3: [redacted]'),
    saying('key::'),
    saying('Use edit'),
  ]);
  expect(rig.read('conf')).toBe(text);
});

test('a bad call or a slow command goes back to the model', async () => {
  const { told } = await use({ a: '' }, [
    call('fly', {}),
    call('read', { file: 'a' }),
    call('read', ['a']),
    call('write', { path: 'a/b', content: '' }),
    call('shell', { command: 'sleep 600', timeout_seconds: 0.05 }),
  ]);
  expect(told).toEqual(['no such tool', 'at path', 'not a JSON object', 'mkdir', 'timed out'].map(saying));
});
