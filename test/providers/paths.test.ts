import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentGuard, pathGuard } from '../../src/providers/paths.ts';
import { setEnv } from '../support/agents.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';

function home() {
  const dir = scratchDir();
  setEnv({ HOME: dir });
  writeFiles(dir, { 'app/src/a': '', 'app/.git/config': '', 'app-old/a': '', 'dotfiles/aws/config': '', 'etc/a': '' });
  const links = {
    'app/near': 'src',
    'app/far': '../app-old',
    'app/dangling': '../app-old/new',
    'app/loop': 'loop',
    'app/settings': '.git/config',
    '.aws': 'dotfiles/aws',
    shortcut: 'app',
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(dir, link));
  return dir;
}

const refused = (words: string) => ({ refused: expect.stringContaining(words) });

test.each([
  ['.', ''],
  ['near/a', 'src/a'],
  ['near/new/file', 'src/new/file'],
  ['~/app/src/../..b', '..b'],
  ['.gitignore', '.gitignore'],
])('%s is at %s', (path, real) => {
  const dir = home();
  expect(agentGuard(join(dir, 'shortcut'))(path)).toEqual({ path: join(dir, 'app', real) });
});

test.each([
  ...['..', '../app-old/a', '~/app-old', 'far/a', 'far/new/file', 'dangling'].map((path) => [path, 'outside']),
  ...['loop', 'a\0b', 'x'.repeat(5000)].map((path) => [path, 'cannot be followed']),
])('a path that leads out or nowhere is refused (%#)', (path, why) => {
  expect(pathGuard(join(home(), 'app'))(path)).toEqual(refused(why));
});

test.each(['.ssh/id', '.SSH', '~/.gnupg/x', '.aws/config', 'dotfiles/aws/config', 'Library/Keychains/login'])(
  '%s is refused even inside the workspace',
  (path) => expect(pathGuard(home())(path)).toEqual(refused('credentials')),
);

test('so is a system folder, and not its namesake', () => {
  const dir = home();
  const guard = pathGuard(dir, [join(dir, 'etc')]);
  expect(guard('etc/a')).toEqual(refused('system folder'));
  expect(['etcetera', '.sshx', 'app/etc'].map(guard).every((each) => 'path' in each)).toBe(true);
});

test.each(['.git', '.GIT/config', 'settings', 'vendor/lib/.git/hooks/x', '.cloop/env.yaml'])(
  'the agent is kept out of %s',
  (path) => expect(agentGuard(join(home(), 'app'))(path)).toEqual(refused('off limits')),
);

test("a worktree under cloop's home is open to the agent", () => {
  const slot = join(home(), '.cloop/worktrees/slot-0');
  expect(agentGuard(slot)('a')).toEqual({ path: join(slot, 'a') });
});
