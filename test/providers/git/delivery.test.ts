import { describe, expect, test } from 'vitest';
import { BRANCH, beginRun, finish, lines, open, PANE, project, signal } from './support.ts';

/** A project with one task on the run's branch that the user's branch does not have yet. */
async function waiting(...options) {
  const made = await project(...options);
  const worktree = (await beginRun(made.repository))();
  const commit = await finish(worktree, 'Task', { 'a.txt': lines({ 2: 'task' }), b: 'task' });
  const delivery = made.repository.delivery(BRANCH);
  return { ...made, worktree, commit, delivery, deliver: async () => (await delivery.deliver()).obstacle };
}

describe('deliver', () => {
  test("waits for the user's conflicting edited, staged, untracked and ignored files, and goes around the others", async () => {
    const { deliver, sh, read, status, worktree, log } = await waiting();
    const blockers = {
      'echo mine > a.txt': 'a.txt',
      'echo mine > b; git add b; rm b': 'b',
      'mkdir b; echo mine > b/x': 'b/x',
      'echo b > .gitignore; echo mine > b': 'b',
    };
    for (const [script, file] of Object.entries(blockers)) {
      sh(script);
      const before = sh('git status --porcelain --ignored; git diff');
      expect(await deliver()).toBe(`It conflicts with your uncommitted changes to ${file}.`);
      expect(sh('git status --porcelain --ignored; git diff')).toBe(before);
      sh('git reset -q --hard; git clean -qfdx');
    }
    sh('echo x > staged; git add staged; echo x > loose');
    expect(await deliver()).toBeNull();
    expect([read('b'), status()]).toEqual(['task', ['A  staged', '?? loose']]);

    sh('git commit -qm User');
    await finish(worktree, 'Next', { c: 'x' });
    await deliver();
    expect([log(), sh('git branch')]).toEqual([['Next', 'User', 'Task', 'First'], '* main']);
  });

  test('asking what is pending moves nothing', async () => {
    const { delivery, commit, log, status } = await waiting();
    expect(await delivery.pending()).toEqual({ committed: true, commits: [{ id: commit, task_id: null }] });
    expect([log(), status()]).toEqual([['First'], []]);
  });

  test("work beside a commit of the user's waits until the two have been checked together", async () => {
    const { deliver, sh, worktree, commit } = await waiting();
    sh('echo x > mine; git add mine; git commit -qm User');
    expect(await deliver()).toContain('checked together');
    await open(worktree);
    expect(await deliver()).toContain('checked together');

    const checked = await worktree.latest(PANE, signal);
    expect([await worktree.landLatest(), await deliver()]).toEqual([true, null]);
    expect(sh('git rev-parse HEAD^{tree} HEAD^2')).toBe(`${checked}\n${commit}`);
  });

  test('without a reflog, the record alone keeps a dropped commit from coming back with later work', async () => {
    const init = 'git init -q; git config core.logAllRefUpdates false; git add -A; git commit -qm First';
    const { deliver, delivery, sh, worktree, log } = await waiting(undefined, { init });
    await deliver();
    await finish(worktree, 'Next', { c: 'x' });
    sh('git reset -q --hard HEAD~');
    expect(await delivery.land()).toMatchObject({ merged: true });
    expect([log(), sh('ls')]).toEqual([['Next', 'First'], 'a.txt\nc']);
  });

  test('a file that the user saves in the very moment is merged, not overwritten', async () => {
    const { deliver, sh, read } = await waiting({ 'a.txt': lines(), '.gitattributes': 'b filter=save\n' });
    sh(`git config filter.save.smudge 'cat; grep -q mine a.txt || echo mine >> a.txt'`);
    expect(await deliver()).toBeNull();
    expect(read('a.txt')).toBe(`${lines({ 2: 'task' })}mine\n`);
  });

  test('a commit that the user makes in the very moment is left as it is, and the work waits', async () => {
    const { deliver, sh, log, status } = await waiting({ 'a.txt': lines(), '.gitattributes': 'b filter=commit\n' });
    const commit = 'unset GIT_INDEX_FILE; git commit -qm User --allow-empty; git config --unset filter.commit.smudge';
    sh(`git config filter.commit.smudge 'cat; ${commit}'`);
    expect(await deliver()).toContain('at the same moment');
    expect([log(), status(), log(BRANCH)]).toEqual([['User', 'First'], [], ['Task', 'First']]);
  });

  test.each([
    ['with no commit yet', 'git init -q; rm a.txt'],
    ['on a detached HEAD', 'git init -q; git add -A; git commit -qm First; git checkout -q --detach'],
  ])('works %s', async (_, init) => {
    const { deliver, sh, status, commit, read } = await waiting(undefined, { init });
    expect(await deliver()).toBeNull();
    expect([sh('git rev-parse HEAD'), read('b'), status()]).toEqual([commit, 'task', []]);
  });
});

test('land merges when the branches have diverged, and otherwise says what is in the way', async () => {
  const { delivery, deliver, commit, write, sh, read, status } = await waiting();
  write({ 'a.txt': lines({ 2: 'user' }) });
  await expect(delivery.land()).rejects.toThrow('uncommitted changes to a.txt. Commit them');
  sh('git commit -qam User');
  expect(await deliver()).toBe('It conflicts with your commits in a.txt.');
  await expect(delivery.land()).rejects.toThrow(`conflict in a.txt. Resolve that with: git merge ${BRANCH}`);
  expect([read('b'), status()]).toEqual([null, []]);

  write({ 'a.txt': lines({ 10: 'user' }) });
  sh('git commit -qam Moved');
  expect(await delivery.land()).toMatchObject({ commits: [{ id: commit }], merged: true });
  expect([read('a.txt'), status()]).toEqual([lines({ 2: 'task', 10: 'user' }), []]);
  expect(sh('git rev-parse HEAD^2')).toBe(commit);
  expect((await delivery.land()).commits).toEqual([]);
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
    const { repository, deliver, worktree, commit, log, sh } = await waiting();
    await deliver();
    const second = await finish(worktree, 'Second', { c: 'x' });
    await finish(worktree, 'Third', { d: 'x' });
    await expect(repository.revert(second, 'Revert', null)).rejects.toThrow('is not in');
    await repository.revert(second, 'Revert second', BRANCH);
    await repository.revert(commit, 'Revert task', BRANCH);
    expect(log()).toEqual(['Revert task', 'Task', 'First']);
    expect(await deliver()).toBeNull();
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
