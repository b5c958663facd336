import { describe, expect, test } from 'vitest';
import { BRANCH, finish, lines, project } from './support.ts';

/** A project with one task on the run's branch that the user's branch does not have yet. */
async function waiting(...options) {
  const made = await project(...options);
  const worktree = made.repository.worktree(0, BRANCH);
  const commit = await finish(worktree, 'Task', { 'a.txt': lines({ 2: 'task' }), b: 'task' });
  return { ...made, worktree, commit, follow: () => made.repository.follow(BRANCH) };
}

describe('follow', () => {
  test("waits for the user's edited, staged, untracked and ignored files, and goes around the others", async () => {
    const { repository, follow, sh, read, status, worktree, log } = await waiting();
    const blockers = {
      'echo mine >> a.txt': 'a.txt',
      'echo mine > b; git add b; rm b': 'b',
      'mkdir b; echo mine > b/x': 'b/x',
      'echo b > .gitignore; echo mine > b': 'b',
    };
    for (const [script, file] of Object.entries(blockers)) {
      sh(script);
      const before = sh('git status --porcelain --ignored; git diff');
      expect(await follow()).toEqual({
        waiting: 1,
        reason: `You have uncommitted changes to ${file}, to commit or \`git stash -u -- FILES\` first.`,
      });
      expect(sh('git status --porcelain --ignored; git diff')).toBe(before);
      sh('git reset -q --hard; git clean -qfdx');
    }
    sh('echo x > staged; git add staged; echo x > loose');
    await repository.release(BRANCH);
    expect(await follow()).toEqual({ waiting: 0 });
    expect([read('b'), status()]).toEqual(['task', ['A  staged', '?? loose']]);

    sh('git commit -qm User');
    await finish(worktree, 'Next', { c: 'x' });
    await follow();
    await repository.release(BRANCH);
    expect([log(), sh('git branch')]).toEqual([['Next', 'User', 'Task', 'First'], '* main']);
    expect(await follow()).toEqual({ waiting: 0 });
  });

  test('moves no other branch, and brings no other branch to the first', async () => {
    const { repository, follow, sh, worktree, log } = await waiting();
    sh('git checkout -qb other');
    expect(await follow()).toEqual({ waiting: 1, reason: expect.stringContaining('switched branches') });
    sh(`git merge -q ${BRANCH}; git commit -qm Other --allow-empty`);
    await finish(worktree, 'Next', { c: 'x' });
    sh('git checkout -q main');
    expect(await follow()).toMatchObject({ reason: expect.stringContaining('switched branches') });
    sh('git checkout -q other');
    expect(await repository.land(BRANCH)).toMatchObject({ commits: 1 });
    expect([log(), log('main')]).toEqual([['Next', 'Other', 'Task', 'First'], ['First']]);
  });

  test.each([
    ['with no commit yet', 'git init -q; rm a.txt'],
    ['on a detached HEAD', 'git init -q; git add -A; git commit -qm First; git checkout -q --detach'],
  ])('works %s', async (_, init) => {
    const { follow, sh, status, commit, read } = await waiting(undefined, { init });
    expect(await follow()).toEqual({ waiting: 0 });
    expect([sh('git rev-parse HEAD'), read('b'), status()]).toEqual([commit, 'task', []]);
  });
});

test('land merges when the branches have diverged, and otherwise says what is in the way', async () => {
  const { repository, follow, write, sh, read, status } = await waiting();
  write({ 'a.txt': lines({ 2: 'user' }) });
  await expect(repository.land(BRANCH)).rejects.toThrow('uncommitted changes to a.txt. Commit them');
  sh('git commit -qam User');
  expect(await follow()).toEqual({ waiting: 1, reason: `There are commits on main that ${BRANCH} lacks.` });
  await expect(repository.land(BRANCH)).rejects.toThrow(`conflict in a.txt. Resolve that with: git merge ${BRANCH}`);
  expect([read('b'), status()]).toEqual([null, []]);

  write({ 'a.txt': lines({ 10: 'user' }) });
  sh('git commit -qam Moved');
  expect(await repository.land(BRANCH)).toMatchObject({ commits: 1 });
  expect([read('a.txt'), status()]).toEqual([lines({ 2: 'task', 10: 'user' }), []]);
  expect(sh('git rev-parse HEAD^2')).toBe(sh(`git rev-parse ${BRANCH}`));
  expect(await repository.land(BRANCH)).toMatchObject({ commits: 0 });
  await expect(repository.land('absent')).rejects.toThrow('no branch absent');
});

describe('revert', () => {
  test("keeps the user's uncommitted changes, or touches nothing", async () => {
    const { repository, checkout, write, read, status, log } = await project();
    const commit = await finish(checkout, 'Task', { 'a.txt': lines({ 2: 'task' }), b: 'x' });
    write({ 'a.txt': lines({ 2: 'user' }) });
    expect(await repository.revert(commit, 'Revert', null)).toEqual({ kind: 'conflict', files: ['a.txt'] });
    expect([read('b'), log()]).toEqual(['x', ['Task', 'First']]);
    write({ 'a.txt': lines({ 2: 'task', 10: 'user' }) });
    await repository.revert(commit, 'Revert', null);
    expect([read('a.txt'), status(), log()[0]]).toEqual([lines({ 10: 'user' }), [' M a.txt'], 'Revert']);
    expect(await repository.revert(commit, 'Again', null)).toEqual({ kind: 'committed', commit: null });
  });

  test("reaches work that waits on the run's branch", async () => {
    const { repository, follow, worktree, commit, log, sh } = await waiting();
    await follow();
    const second = await finish(worktree, 'Second', { c: 'x' });
    await finish(worktree, 'Third', { d: 'x' });
    await expect(repository.revert(second, 'Revert', null)).rejects.toThrow('is not in');
    await repository.revert(second, 'Revert second', BRANCH);
    await repository.revert(commit, 'Revert task', BRANCH);
    expect(log()).toEqual(['Revert task', 'Task', 'First']);
    expect(await follow()).toEqual({ waiting: 0 });
    expect(sh('ls')).toBe('a.txt\nd');
  });
});

test.each([
  ['a repository', undefined],
  ['a folder that is none', ''],
])('a checkpoint brings back the files of %s, and can itself be undone', async (_, init) => {
  const files = { 'a.txt': lines(), '.gitignore': '.env\n', '.env': 'KEY', '.cloop/config.yaml': 'old' };
  const { repository, checkout, write, read, log, status } = await project(files, { init });
  write({ mine: 'uncommitted' });
  const saved = await repository.saveCheckpoint('refs/cloop/checkpoints/one');
  await finish(checkout, 'Task', { 'a.txt': 'task', b: 'task', '.gitignore': 'out\n', out: 'built' });
  write({ mine: 'edited', later: 'x', '.cloop/config.yaml': 'new' });
  const present = await repository.saveCheckpoint('refs/cloop/checkpoints/two');

  const paths = ['a.txt', 'b', 'mine', 'later', '.env', 'out', '.cloop/config.yaml'];
  expect((await repository.restoreCheckpoint(saved, 'Restore')).commit).toMatch(/^[0-9a-f]{40}$/);
  expect(paths.map(read)).toEqual([lines(), null, 'uncommitted', null, 'KEY', 'built', 'new']);
  if (init === undefined) {
    expect(log()).toEqual(['Restore', 'Task', 'First']);
    expect(status()).toEqual([' M .cloop/config.yaml', '?? mine', '?? out']);
  }
  await repository.restoreCheckpoint(present, 'Undo');
  expect(paths.map(read)).toEqual(['task', 'task', 'edited', 'x', 'KEY', 'built', 'new']);
});
