import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commit, lines, open, project, REF, summary, task, work } from './support.ts';

const STATE =
  'git for-each-ref refs/heads; git rev-parse --symbolic-full-name HEAD HEAD; git ls-files -s; git stash list --format=%H';
const EDIT = 'echo done > new.txt';

/** Two commits, a second branch, a stash entry, and changes that are staged, unstaged and untracked. */
function busyProject() {
  const init = `git init -q; git add a.txt gone.txt; git commit -qm First; git branch other
    git add last.txt; git commit -qm Second; echo x > last.txt; git stash -q
    git add staged.txt; echo user >> a.txt; rm gone.txt`;
  return project(
    { 'a.txt': lines(), 'gone.txt': 'x', 'last.txt': 'last', 'staged.txt': 's', 'mine.txt': 'm' },
    { init },
  );
}

describe("a worker's use of git is folded back, and the user's changes are neither taken nor lost", () => {
  test.each([
    `${EDIT}; git add -A`,
    `${EDIT}; git add -A; git commit -qm one; git commit -qm two --allow-empty`,
    `${EDIT}; git add -A; git commit -q --amend -m amended`,
    `git checkout -qb feature; ${EDIT}; git add -A; git commit -qm one`,
    `git checkout -q --detach; ${EDIT}; git add -A; git commit -qm one`,
    `git checkout -q .; git clean -qfd; ${EDIT}`,
    `git stash -qu; ${EDIT}`,
    `git stash clear; ${EDIT}`,
    `git rebase -q --autostash --exec false other || ${EDIT}`,
    `git reset -q --hard HEAD~1; ${EDIT}`,
    `git checkout -qf other; ${EDIT}; git add new.txt; git commit -qm one; git branch -qD main`,
  ])('%s', async (script) => {
    const { repository, checkout, sh, read } = await busyProject();
    const before = sh(STATE);
    const { change } = await task(checkout, script);
    expect(await summary(repository, change)).toEqual(['added new.txt']);
    expect(sh(STATE)).toBe(before);
    expect(sh('LC_ALL=C git status')).not.toContain('rebase');
    const files = ['a.txt', 'gone.txt', 'last.txt', 'staged.txt', 'mine.txt'];
    expect(files.map(read)).toEqual([`${lines()}user\n`, null, 'last', 's', 'm']);
  });

  test('wiped lines come back beside new ones, and what the worker committed stays reachable', async () => {
    const { repository, checkout, sh, read } = await busyProject();
    const steps = ['git checkout -q .', { 'a.txt': lines({ 2: 'task' }) }, 'git commit -qam Mine'];
    const { change, notes } = await task(checkout, ...steps);
    expect(read('a.txt')).toBe(`${lines({ 2: 'task' })}user\n`);
    expect(await repository.diff(change)).not.toContain('user');
    expect(notes).toEqual([expect.stringContaining('HEAD is back'), expect.stringContaining('a.txt, gone.txt')]);
    expect(sh(`git log --format=%s ${REF}`)).toContain('Mine');
  });

  test('a line among others like it is not taken for wiped', async () => {
    const { checkout, write, read } = await project({ 'a.txt': '}\n}\nend\n' });
    write({ 'a.txt': '}\n}\n}\nend\n' });
    const { notes } = await task(checkout, { 'a.txt': 'task\n}\n}\n}\nend\n' });
    expect([read('a.txt'), notes]).toEqual(['task\n}\n}\n}\nend\n', []]);
  });

  test.each([
    ['with no commit yet', 'git init -q'],
    ['with no reflog', 'git init -q; git config core.logAllRefUpdates false; git add -A; git commit -qm First'],
    ['on a detached HEAD', 'git init -q; git add -A; git commit -qm First; git checkout -q --detach'],
  ])('%s', async (_, init) => {
    const { repository, checkout, sh, log } = await project({ 'a.txt': 'a' }, { init });
    const state = 'git status --porcelain=2 --branch -uno';
    const before = sh(state);
    const { change } = await task(checkout, `${EDIT}; git add -A; git commit -qm Mine`);
    expect(await summary(repository, change)).toEqual(['added new.txt']);
    expect(sh(state)).toBe(before);
    await commit(checkout, change);
    expect(log()).not.toContain('Mine');
    expect(sh('git show --format=%s --name-only; git diff --cached')).toBe('Task\n\nnew.txt');
  });
});

describe('what the user does with git meanwhile stands', () => {
  test("a commit, under the worker's own", async () => {
    const { repository, checkout, sh, log, status } = await project();
    const user = () => sh('echo x > theirs; git add theirs; git commit -qm User');
    const { change } = await task(checkout, EDIT, user, 'git add -A; git commit -q --amend -m Mine');
    expect(await summary(repository, change)).toEqual(['added new.txt']);
    expect(status()).toEqual(['?? new.txt']);
    await commit(checkout, change);
    expect(log()).toEqual(['Task', 'User', 'First']);
  });

  test('a commit that the worker then resets away', async () => {
    const { repository, checkout, sh, log, read } = await project();
    const user = () => sh('echo x > theirs; git add theirs; git commit -qm User');
    const { change } = await task(checkout, user, 'git reset -q --hard HEAD~1', EDIT);
    expect([await summary(repository, change), log(), read('theirs')]).toEqual([
      ['added new.txt'],
      ['User', 'First'],
      'x\n',
    ]);
  });

  test("a commit on top of the worker's", async () => {
    const { checkout, sh, log, read } = await project();
    const user = () => sh('git commit -qm User --allow-empty');
    const { notes } = await task(checkout, `${EDIT}; git add -A; git commit -qm Mine`, user);
    expect(log()).toEqual(['User', 'Mine', 'First']);
    expect(read('new.txt')).toBe('done\n');
    expect(notes).toEqual([expect.stringContaining('stays in the history')]);
  });

  test('a switch to another branch', async () => {
    const { repository, checkout, sh } = await busyProject();
    const { change } = await task(checkout, EDIT, () => sh('git checkout -q other'));
    expect(await summary(repository, change)).toEqual(['added new.txt']);
    expect(sh('git branch --show-current; git diff --cached --name-only')).toBe('other\nstaged.txt');
  });
});

test('salvage works from the mark alone, gives later files to the user, and can be repeated', async () => {
  const { checkout, sh, write, root, reopen, read, log } = await busyProject();
  const { mark } = await checkout.begin(REF, await open(checkout));
  await work(checkout, [
    'git checkout -q .',
    { 'a.txt': lines({ 2: 'task' }) },
    `${EDIT}; git add -A; git commit -qm Mine`,
  ]);
  const endedAt = new Date();
  write({ later: 'user' });
  utimesSync(join(root, 'later'), new Date(), new Date(endedAt.getTime() + 1000));

  const salvage = async () => (await reopen()).salvage(REF, JSON.parse(JSON.stringify(mark)), endedAt);
  const { change } = await salvage();
  expect(await summary(await reopen(), change)).toEqual(['modified a.txt', 'added new.txt']);
  expect([read('a.txt'), log()]).toEqual([`${lines({ 2: 'task' })}user\n`, ['Second', 'First']]);
  sh('git add later');
  const state = sh(STATE);
  expect(await salvage()).toMatchObject({ change, notes: [] });
  expect(sh(STATE)).toBe(state);
  await expect((await reopen()).salvage(REF, { base: 'x' }, null)).rejects.toThrow('damaged');
});
