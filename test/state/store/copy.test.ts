import { readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyAsIs } from '../../../src/files.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

test('a copy keeps a link as it is, also one that dangles', () => {
  const [from, to] = [scratchDir(), join(scratchDir(), 'new')];
  writeFiles(from, { 'folder/file': 'text' });
  for (const link of ['link', 'folder/link']) symlinkSync('nowhere', join(from, link));
  for (const name of ['link', 'folder']) copyAsIs(join(from, name), join(to, name));
  for (const link of ['link', 'folder/link']) expect(readlinkSync(join(to, link))).toBe('nowhere');
  expect(readFileSync(join(to, 'folder/file'), 'utf8')).toBe('text');
});
