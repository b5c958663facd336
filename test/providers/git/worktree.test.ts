import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { writeFiles } from '../../support/scratch.ts';
import {
  attempt,
  BRANCH,
  beginRun,
  commit,
  finish,
  lines,
  open,
  PANE,
  place,
  project,
  REF,
  signal,
  summary,
  task,
  work,
} from './support.ts';

const merge = (checkout, change) => checkout.merge(REF, change, PANE, signal);

test("eight start at once, each with its own folder, and the user's checkout is left alone", async () => {
  const { repository, write, sh, status } = await project({ 'app/a.txt': 'a' }, { folder: 'app' });
  write({ 'a.txt': 'uncommitted' });
  const slot = await beginRun(repository);
  const all = Array.from({ length: 8 }, (_, number) => slot(number));
  await Promise.all(all.map((worktree, slot) => open(worktree, null, `task-${slot}`)));
  expect(all.map(({ dir }) => place(dir).read('a.txt'))).toEqual(Array(8).fill('a'));
  expect(place(all[7].dir).sh('git status --porcelain -b')).toBe('## main');
  expect(await repository.worktrees()).toEqual(all.map(({ dir }) => ({ dir })));
  expect(status()).toEqual([' M app/a.txt']);
  expect(await repository.removeWorktrees()).toEqual([]);
  expect([await repository.worktrees(), sh('git worktree list').split('\n').length]).toEqual([[], 1]);
});

test('changes land one on another; after a conflict the files are untouched and the task starts afresh', async () => {
  const { repository, log, sh } = await project();
  const [one, two, three] = [0, 1, 2].map(await beginRun(repository));
  const first = await task(one, { 'a.txt': lines({ 2: 'one' }) });
  const second = await task(two, { 'a.txt': lines({ 10: 'two' }) });
  const third = await task(three, { 'a.txt': lines({ 2: 'three' }) });
  await commit(one, first.change, 'One');
  expect(await commit(two, second.change)).toEqual({ kind: 'outdated' });
  const merged = await merge(two, second.change);
  expect(place(two.dir).read('a.txt')).toBe(lines({ 2: 'one', 10: 'two' }));
  const made = await commit(two, merged.change, 'Two\n\nCloop-Landing: 2');
  expect([log(BRANCH), log()]).toEqual([['Two', 'One', 'First'], ['First']]);
  expect(await repository.findLanding('Cloop-Landing: 2', BRANCH)).toEqual({ commit: made.commit });

  expect(await merge(three, third.change)).toEqual({ kind: 'conflict', files: ['a.txt'] });
  expect(place(three.dir).read('a.txt')).toBe(lines({ 2: 'three' }));
  const opened = await three.open(REF, { change: third.change, applied: false, adopt: false }, PANE, signal);
  const { tree } = merged.change;
  expect(opened).toEqual({ kind: 'conflict', files: ['a.txt'], change: { base: tree, tree } });
  expect([place(three.dir).status(), sh('git status --porcelain')]).toEqual([[], '']);
});

test("a worker's commits, branches and stashes count as its change, and what checks left stays out", async () => {
  const { repository, sh } = await project();
  const worktree = (await beginRun(repository))(0);
  const opened = await open(worktree);
  await work(worktree, [{ 'a.txt': lines({ 10: 'check' }), report: '1', 'Cargo.lock': '1' }]);
  const edits = { 'a.txt': lines({ 2: 'task', 10: 'check' }), 'Cargo.lock': '2' };
  const peeking = async () => {
    expect(await summary(repository, await repository.peek(worktree.dir, opened.base))).toEqual([
      'added Cargo.lock',
      'modified a.txt',
    ]);
  };
  const script = 'git checkout -qb mine; git add -A; git commit -qm Mine; echo x >> a.txt; git stash -q';
  const { change } = await attempt(worktree, opened, edits, peeking, script);
  expect(await repository.listTree(change.tree)).toEqual(['Cargo.lock', 'a.txt']);
  expect(await repository.readFile(change.tree, 'a.txt')).toBe(lines({ 2: 'task' }));
  expect(sh('git branch --format="%(refname:short)"; git stash list')).toBe('main');
  expect(place(worktree.dir).log()).toEqual(['First']);
});

test('copies, links and what the setup leaves are there, and never in a change', async () => {
  const files = {
    '.gitignore': '*.local\nsecret\n',
    '.worktreeinclude': '*.local\nloose\n',
    'conf/base': 'x',
    'go.sum': '1',
  };
  const worktreeConfig = { copy: ['.env', 'conf', 'absent'], link: ['data'], setup: 'echo "$CLOOP_PORT" >> runs' };
  const { repository, write, read, sh } = await project(files, { worktree: worktreeConfig });
  write({
    '.env': 'KEY',
    'conf/mine': 'c',
    'deep/a.local': 'l',
    secret: 's',
    loose: 'x',
    'data/big': 'd',
    'conf/base': 'edited',
  });
  const worktree = (await beginRun(repository))(0);
  const there = place(worktree.dir);
  write({ '.git/hooks/pre-commit': '#!/bin/sh\ngit add -A\n' });
  await finish(worktree, 'One', { '.env': 'CHANGED', '.gitignore': '', 'conf/new': 'x' });
  expect(sh(`git show --format= --name-only ${BRANCH}`)).toBe('.gitignore\nconf/new');

  await open(worktree);
  const paths = ['.env', 'conf/mine', 'conf/base', 'deep/a.local', 'secret', 'loose', 'data/big', 'runs'];
  expect(paths.map(there.read)).toEqual(['KEY', 'c', 'x', 'l', 's', null, 'd', expect.stringMatching(/^\d+\n$/)]);
  await finish((await beginRun(repository))(1), 'Two', { 'go.sum': '2' });
  await worktree.latest(PANE, signal);
  expect(there.sh('wc -l < runs').trim()).toBe('2');
  await repository.removeWorktrees();
  expect(read('data/big')).toBe('d');
});

test('the setup is detected from the lock file, and runs again when its packages are wiped', async () => {
  const { repository, top, write, read } = await project(
    { 'package-lock.json': '{}', 'app/a': 'x' },
    { folder: 'app' },
  );
  write({
    '../.git/bin/npm': `#!/bin/sh\necho "$*" >> '${top}/.git/runs'; mkdir node_modules; ! [ -e '${top}/.git/offline' ]\n`,
  });
  vi.stubEnv('PATH', `${top}/.git/bin:${process.env.PATH}`);
  const worktree = (await beginRun(repository))(0);
  await open(worktree);
  await open(worktree);
  expect(read('../.git/runs')).toBe('ci\n');
  await work(worktree, ['rmdir ../node_modules', () => write({ '../.git/offline': '' })]);
  await open(worktree);
  expect(read('../.git/runs')).toBe('ci\nci\n');
  const red = { status: 'failed', command: 'npm test', exit_code: 1, output: '' };
  expect(worktree.missing(red)).toMatch(/"npm ci" failed.*worktree\.setup/s);
});

test("with no lock file a worktree gets a copy of the user's packages, and another once they change", async () => {
  const { repository, write, read, sh } = await project({
    'package.json': '{}',
    'lib/package.json': '{}',
    'lib/a': 'old',
  });
  write({ 'node_modules/tape/cli.js': 'one', 'lib/node_modules/dep/a': 'nested' });
  sh('mkdir node_modules/.bin; ln -s ../tape/cli.js node_modules/.bin/tape; ln -s "$PWD/lib" node_modules/lib');
  sh('mkfifo node_modules/.pipe');
  const worktree = (await beginRun(repository))(0);
  const there = (path: string) => readFileSync(join(worktree.dir, 'node_modules', path), 'utf8');
  await finish(worktree, 'One', { 'node_modules/tape/cli.js': 'patched', 'lib/a': 'new' });
  write({ 'node_modules/.cache/a': 'no install', 'lib/a': 'mine' });
  await open(worktree);
  expect([there('.bin/tape'), read('node_modules/tape/cli.js')]).toEqual(['one', 'one']);
  expect(sh(`git show --format= --name-only ${BRANCH}`)).toBe('lib/a');
  expect([there('lib/a'), there('lib/node_modules/dep/a')]).toEqual(['new', 'nested']);

  write({ 'node_modules/more/index.js': 'two' });
  await open((await beginRun(repository))());
  expect(there('more/index.js')).toBe('two');
});

test('hooks run in the workspace, also from a folder that git ignores', async () => {
  const { repository, write, sh } = await project({ '.gitignore': '.husky/_\n' });
  write({ '.husky/_/pre-commit': '#!/bin/sh\necho "no, in $(basename "$PWD")"; exit 1\n' });
  sh('git config core.hooksPath .husky/_');
  const worktree = (await beginRun(repository))(0);
  const { change } = await task(worktree, { b: 'x' });
  expect(await commit(worktree, change)).toEqual({ kind: 'rejected', output: 'no, in slot-0' });
});

test('work that a crash left is salvaged, or saved before the worktree is reused or removed', async () => {
  const { repository, reopen, sh } = await project();
  const worktree = (await beginRun(repository))(0);
  const { mark } = await worktree.begin(REF, await open(worktree));
  await work(worktree, [{ b: 'salvaged' }, 'git add -A; git commit -qm Mine']);
  const later = await reopen();
  const { change } = await later.salvage(REF, mark, new Date());
  expect(await summary(later, change)).toEqual(['added b']);

  await work(worktree, [{ c: 'unsaved' }]);
  await open((await beginRun(later))(0), null, 'task-2');
  expect([place(worktree.dir).status(), sh('git show refs/cloop/rescued/slot-0:c')]).toEqual([[], 'unsaved']);
  await work(worktree, [{ d: 'last' }]);
  expect((await later.salvage(REF, mark, null)).change).toEqual(change);
  const [ref] = await later.removeWorktrees();
  expect(sh(`git show ${ref}:d`)).toBe('last');
});

test('one that is broken or deleted is made again', async () => {
  const { repository, sh, log } = await project();
  const worktree = (await beginRun(repository))(0);
  const first = await task(worktree, { b: 'x' }, 'rm -rf .git; git init -q');
  const second = await attempt(worktree, first.change, 'rm -rf "$PWD"');
  expect(second).toEqual({ change: first.change, notes: [expect.stringContaining('is gone')] });
  expect(place(worktree.dir).status()).toEqual(['?? b']);
  sh('rm -rf .git/worktrees');
  await commit(worktree, second.change);
  rmSync(worktree.dir, { recursive: true });
  await open(worktree);
  expect([log(BRANCH), place(worktree.dir).read('b')]).toEqual([['Task', 'First'], 'x']);
  expect(sh('git worktree list').split('\n')).toHaveLength(2);
});

test('one that cannot be made is an error', async () => {
  const { repository, home, status } = await project();
  writeFiles(home, { worktrees: 'a file in the way' });
  await expect(open((await beginRun(repository))(0))).rejects.toMatchObject({
    name: 'CloopError',
    message: expect.stringContaining('Could not make the worktree'),
  });
  expect(status()).toEqual([]);
});

test("while it is shown as a worktree git there is the repository's, and afterwards, even after a crash, its own", async () => {
  const { repository, reopen, top } = await project();
  const worktree = (await beginRun(repository))();
  await open(worktree);
  const seen = () =>
    place(worktree.dir).sh('cd "$(git rev-parse --git-common-dir)"; pwd -P; cd - >/dev/null; git status --porcelain');

  const hide = await worktree.showAsWorktree();
  expect(seen()).toBe(join(top, '.git'));
  hide();
  expect(seen()).toBe(join(worktree.dir, '.git'));
  await worktree.showAsWorktree();
  await (await reopen()).recover();
  expect(seen()).toBe(join(worktree.dir, '.git'));
});
