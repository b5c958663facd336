import { expect, test } from 'vitest';
import { waitFor } from '../../support/wait.ts';
import { commit, finish, lines, PANE, project, REF, run, shell, task } from './support.ts';

const hook = (name, script) => ({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });

test('staged changes stay staged, and unstaged ones unstaged, in the very file that is committed', async () => {
  const { checkout, write, sh, status } = await project();
  write({ 'a.txt': lines({ 6: 'staged' }) });
  sh('git add a.txt');
  write({ 'a.txt': lines({ 6: 'staged', 11: 'unstaged' }) });
  const made = await finish(checkout, 'Task', { 'a.txt': lines({ 1: 'task', 6: 'staged', 11: 'unstaged' }), b: 'x' });
  expect(sh('git log -1 --format="%H %an %cn"')).toBe(`${made} User User`);
  expect(`${sh('git show HEAD:a.txt')}\n`).toBe(lines({ 1: 'task' }));
  expect(`${sh('git show :a.txt')}\n`).toBe(lines({ 1: 'task', 6: 'staged' }));
  expect(status()).toEqual(['MM a.txt']);
});

test("a change on top of the user's uncommitted lines is a conflict, and shelving brings those back", async () => {
  const { repository, checkout, write, read, log } = await project();
  write({ 'a.txt': lines({ 2: 'user' }) });
  const { change } = await task(checkout, 'git checkout -q .', { 'a.txt': lines({ 2: 'task' }) });
  expect(await commit(checkout, change)).toEqual({ kind: 'conflict', files: ['a.txt'] });
  await repository.shelve('task-1', change);
  expect([read('a.txt'), log()]).toEqual([lines({ 2: 'user' }), ['First']]);
});

test("a hook's refusal comes back with its output; a change that HEAD has needs no commit", async () => {
  const { checkout, write, sh, status } = await project();
  write(hook('pre-commit', 'echo "no: $(git diff --cached --name-only)"; exit 3'));
  const { change } = await task(checkout, { b: 'x' });
  expect(await commit(checkout, change)).toEqual({ kind: 'rejected', output: 'no: b' });
  expect(status()).toEqual(['?? b']);
  sh('git add b; git commit -qnm User');
  expect(await commit(checkout, change)).toEqual({ kind: 'committed', commit: null });
});

test("a hook may format the change, but cannot sweep in the user's files", async () => {
  const { checkout, write, sh, status } = await project();
  write({ ...hook('pre-commit', 'echo formatted > b; git add -A'), mine: 'x', 'a.txt': 'mine', '.cloop/x': 'x' });
  await finish(checkout, 'Task', { b: 'x' });
  expect(sh('git show --format=%s --name-only; git show HEAD:b')).toBe('Task\n\nb\nformatted');
  expect(status()).toEqual([' M a.txt', '?? .cloop/x', '?? mine']);
});

test('with no git identity, cloop signs its own name', async () => {
  const { checkout, sh } = await project();
  sh('git config --global --unset user.email');
  await finish(checkout, 'Task', { b: 'x' });
  expect(sh('git log -1 --format="%an %cn"')).toBe('cloop cloop');
});

test('a project that is itself a linked worktree commits on its own branch', async () => {
  const init = 'git init -q main; cd main; git commit -qm First --allow-empty; git worktree add -q ../linked';
  const { checkout, log, status } = await project({}, { init, folder: 'linked' });
  await finish(checkout, 'Task', { b: 'x' }, 'git add -A; git commit -qm Mine');
  expect([log('linked'), log('main'), status()]).toEqual([['Task', 'First'], ['First'], []]);
});

test('a merge in progress has to be finished first, and a busy index is waited for', async () => {
  const { checkout, sh, write, status } = await project();
  const { change } = await task(checkout, { b: 'x' });
  sh(
    'git checkout -qb side; git commit -qm Side --allow-empty; git checkout -q -; git merge -q --no-ff --no-commit side',
  );
  await expect(commit(checkout, change)).rejects.toThrow('git merge --continue');
  sh('git merge --abort');
  write(hook('post-commit', 'touch .git/index.lock; (sleep 0.2; rm .git/index.lock) >/dev/null 2>&1 &'));
  expect((await commit(checkout, change)).kind).toBe('committed');
  expect(status()).toEqual([]);
});

test.each(['just before git starts', 'while a hook runs'])('a commit by the user %s is kept whole', async (when) => {
  const user = 'unset GIT_INDEX_FILE; [ -e theirs ] || { echo x > theirs; git add theirs; git commit -qnm User; }';
  const interrupted = (request, signal) => {
    if (when === 'just before git starts') shell(request.cwd, user);
    return run(request, signal);
  };
  const { checkout, write, sh, log, status } = await project(undefined, { run: interrupted });
  write(hook('pre-commit', user));
  await finish(checkout, 'Task', { b: 'x' });
  expect([log(), status()]).toEqual([['Task', 'User', 'First'], []]);
  expect(sh('git show --format= --name-status')).toBe('A\tb');
});

test.each([
  ['a folder of hooks that is linked', 'rm -rf .git/hooks; ln -s ../.git/mine .git/hooks'],
  ['core.hooksPath', 'git config core.hooksPath .git/mine'],
])('a hook that is installed in mid-run, by %s, judges the next commit', async (_, install) => {
  const { checkout, sh, write, log } = await project();
  await finish(checkout, 'Before', { b: 'x' });
  write({ '.git/mine/pre-commit': '#!/bin/sh\necho refused; exit 1\n' });
  sh(install);
  const { change } = await task(checkout, { c: 'x' });
  expect(await commit(checkout, change)).toEqual({ kind: 'rejected', output: 'refused' });
  expect(log()).toEqual(['Before', 'First']);
});

test('refs that git has packed are read all the same', async () => {
  const { checkout, sh, log } = await project();
  await finish(checkout, 'One', { b: 'x' });
  sh('git commit -qm User --allow-empty; git pack-refs --all');
  await finish(checkout, 'Two', { c: 'x' });
  expect(log()).toEqual(['Two', 'User', 'One', 'First']);
});

test('an abort stops the hooks, and a commit that was made all the same is returned', async () => {
  const { checkout, write, read, sh, log, status } = await project();
  const { change } = await task(checkout, { b: 'x' });
  const abortIn = async (name) => {
    sh('rm -f .git/hooks/*');
    write(hook(name, `echo 1 > .git/in-${name}; sleep 60`));
    const controller = new AbortController();
    const committing = checkout.commit(REF, change, 'Task', PANE, controller.signal);
    await waitFor(() => read(`.git/in-${name}`));
    controller.abort(new Error('paused'));
    return committing;
  };
  await expect(abortIn('pre-commit')).rejects.toThrow('paused');
  expect(log()).toEqual(['First']);
  expect(await abortIn('post-commit')).toEqual({ kind: 'committed', commit: sh('git rev-parse HEAD') });
  expect([log(), status()]).toEqual([['Task', 'First'], []]);
});

test('after a crash, the commit is found by its trailer and the index catches up', async () => {
  const { repository, checkout, sh, status } = await project();
  sh('cp .git/index .git/stale');
  const made = await finish(checkout, 'Task\n\nCloop-Landing: a.12', { 'a.txt': 'new', b: 'x' });
  sh('mv .git/stale .git/index');
  expect(await repository.findLanding('Cloop-Landing: a.1', null)).toBeNull();
  expect(await repository.findLanding('Cloop-Landing: a.12', 'cloop/absent')).toEqual({ commit: made });
  expect(status()).toEqual([]);
});
