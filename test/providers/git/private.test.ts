import { expect, test, vi } from 'vitest';
import { initRepository, isRepository } from '../../../src/providers/git/index.ts';
import { commit, finish, lines, project, summary, task } from './support.ts';

test("a folder that is no repository gets the same changes and commits, and the user's edits never conflict", async () => {
  const { repository, checkout, write, sh, read } = await project({}, { init: '' });
  expect(await repository.uncommitted()).toEqual([]);
  const first = await finish(checkout, 'One\n\nCloop-Landing: 1', { 'a.txt': lines(), 'node_modules/x': 'x' });
  write({ 'a.txt': lines({ 2: 'user' }), mine: 'x' });
  const { change } = await task(checkout, 'rm mine', { 'a.txt': lines({ 2: 'task' }) });
  expect(await summary(repository, change)).toEqual(['modified a.txt', 'deleted mine']);
  expect(await checkout.uncommitted(change.base)).toEqual([]);
  const second = await commit(checkout, change);
  expect(sh('ls -A')).toBe('a.txt\nnode_modules');
  expect(await repository.findLanding('Cloop-Landing: 1', null)).toEqual({ commit: first });

  write({ 'a.txt': lines({ 2: 'task', 10: 'later' }) });
  await repository.revert(second.commit, 'Revert', null);
  expect([read('a.txt'), read('mine')]).toEqual([lines({ 2: 'user', 10: 'later' }), 'x']);
});

test('a folder that the repository around it ignores is no part of it', async () => {
  const { repository, checkout, root, top, log } = await project({ '.gitignore': 'tmp/\n' }, { folder: 'tmp/try' });
  expect([await isRepository(root), await isRepository(top)]).toEqual([false, true]);
  const { change } = await task(checkout, { b: 'x' });
  expect(await summary(repository, change)).toEqual(['added b']);
  await commit(checkout, change);
  expect(log()).toEqual(['First']);
});

test('a repository of dotfiles claims only the folders that it tracks', async () => {
  const { top, root } = await project({ '.config/tool': 'x' }, { folder: 'code/app' });
  vi.stubEnv('HOME', top);
  expect([await isRepository(root), await isRepository(`${top}/.config`)]).toEqual([false, true]);
});

test('git init commits the files less secrets and dependencies, and earlier trees stay readable', async () => {
  const files = { a: 'x', '.env': 'x', 'api/.env.local': 'x', '.env.example': 'x', '.venv/x': 'x', '.cloop/x': 'x' };
  const { checkout, root, sh, write, reopen } = await project(files, { init: '' });
  const { change } = await task(checkout, { a: 'earlier' });
  write({ a: 'now' });
  await initRepository(root);
  expect(sh('git ls-tree -r --name-only HEAD')).toBe('.env.example\na');
  const repository = await reopen();
  expect(await repository.readFile(change.tree, 'a')).toBe('earlier');
  await finish(repository.userCheckout().files, 'Task', { a: 'next' });
  expect(sh('git show HEAD:a')).toBe('next');
});
