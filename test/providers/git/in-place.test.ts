import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { attempt, commit, lines, open, PANE, project, REF, signal, summary, task } from './support.ts';

const applied = (change, adopt = false) => ({ change, applied: true, adopt });
const shelved = (change) => ({ change, applied: false, adopt: false });

describe('snapshots', () => {
  test('a change holds what the worker did, less dependencies, caches and .cloop', async () => {
    const { repository, checkout, sh } = await project({
      'a.txt': lines(),
      old: 'x',
      dir: 'x',
      '.cloop/config.yaml': 'a',
    });
    const index = sh('git hash-object .git/index');
    const { change, notes } = await task(
      checkout,
      'rm old dir; git init -q empty; git init -q nested; git -C nested commit -qm x --allow-empty',
      {
        'a.txt': 'new',
        'dir/[é] *.txt': 'x',
        'empty/main.rs': 'x',
        'nested/page': 'x',
        '.cloop/config.yaml': 'b',
        '.cloop/new': 'x',
      },
      { 'node_modules/x/i.js': 'x', 'src/__pycache__/x.pyc': 'x', 'target/CACHEDIR.TAG': 'x', 'target/debug/x': 'x' },
    );
    expect(await summary(repository, change)).toEqual([
      'modified a.txt',
      'deleted dir',
      'added dir/[é] *.txt',
      'added empty/main.rs',
      'added nested/page',
      'deleted old',
    ]);
    expect(notes).toEqual([]);
    expect(sh('git hash-object .git/index')).toBe(index);
    expect(sh(`git rev-parse '${REF}^^{tree}' '${REF}^{tree}'`)).toBe(`${change.base}\n${change.tree}`);
  });

  test('an ignored file stays out of the change, and in the folder, whatever happens to .gitignore', async () => {
    const { repository, checkout, read } = await project({
      '.gitignore': '.env\nlib/\n',
      '.env': 'KEY',
      'lib/old': 'x',
    });
    const first = await task(checkout, { '.gitignore': '', 'lib/new': 'x' });
    expect(first.notes).toEqual([expect.stringContaining('.env, lib/old')]);
    const { change } = await attempt(checkout, first.change, { '.env': 'KEY, MORE' });
    expect(await repository.listTree(change.tree)).toEqual(['.gitignore', 'lib/new']);
    await repository.shelve(REF, change);
    expect([read('.env'), read('lib/old'), read('lib/new')]).toEqual(['KEY, MORE', 'x', null]);
    const again = await checkout.begin(REF, await open(checkout, shelved(change)));
    expect(again.change).toEqual(change);
  });

  test('a file that the worker merely ignores is not deleted', async () => {
    const { repository, checkout, write } = await project();
    write({ 'notes.txt': 'mine' });
    const { change } = await task(checkout, { '.gitignore': '*.txt\n' });
    expect(await summary(repository, change)).toEqual(['added .gitignore']);
  });

  test("the user's config and inherited variables change nothing", async () => {
    const config = [
      'diff.noprefix true',
      'diff.external false',
      'color.ui always',
      'core.autocrlf true',
      'core.safecrlf true',
      'core.splitIndex true',
      'commit.cleanup strip',
    ];
    const { reopen, sh, read, write, top } = await project({ 'é*.txt': 'a\n', 'éa.txt': 'a\n', 'dos.txt': 'a\n' });
    sh(config.map((pair) => `git config ${pair}`).join('\n'));
    write({ 'dos.txt': 'a\r\n' });
    for (const name of ['GIT_DIR', 'GIT_INDEX_FILE', 'GIT_WORK_TREE']) vi.stubEnv(name, join(top, 'elsewhere'));
    vi.stubEnv('GIT_DIFF_OPTS', '-u0');
    const repository = await reopen();
    const checkout = repository.userCheckout().files;
    const { change } = await task(checkout, { 'é*.txt': 'a\nb\n', 'éa.txt': 'c\n', 'dos.txt': 'b\r\n' });
    expect(await checkout.uncommitted(change.base)).toEqual([]);
    expect(await repository.diff(change, ['é*.txt'])).toMatch(
      /^diff .*\n.*\n--- a\/é\*.txt\n\+\+\+ b\/é\*.txt\n@@.*\n a\n\+b\n$/,
    );
    await checkout.withTree(change.tree, change.base, async () => expect(read('dos.txt')).toBe('a\r\n'));
    expect([read('éa.txt'), read('dos.txt')]).toEqual(['c\n', 'b\r\n']);
    await commit(checkout, change, 'Task\n\n# A heading\n');
    expect(sh('git log -1 --format=%B')).toBe('Task\n\n# A heading');
  });

  test('in a subfolder, paths start at the project and the whole repository is covered', async () => {
    const files = {
      'top.txt': 'x\n',
      'app/a.txt': 'a\n',
      'app/run': '#!/bin/sh\n',
      'app/image': 'a\0b',
      'app/.cloop/x': 'x',
    };
    const { repository, checkout, root } = await project(files, { folder: 'app' });
    const { change } = await task(checkout, { '../top.txt': 'y\n', 'new.txt': 'n\n', '.cloop/x': 'y' });
    expect(checkout.dir).toBe(root);
    expect(await summary(repository, change)).toEqual(['added new.txt', 'modified ../top.txt']);
    expect(await repository.listFiles()).toEqual(['a.txt', 'image', 'new.txt', 'run']);
    const fromTree = ['../top.txt', 'image', 'absent', '../../x'].map((path) => repository.readFile(change.tree, path));
    expect(await Promise.all(fromTree)).toEqual(['y\n', null, null, null]);
    const fromDisk = ['a.txt', 'image', '../top.txt', '.'].map((path) => repository.readWorkingFile(path));
    expect(await Promise.all(fromDisk)).toEqual(['a\n', null, null, null]);

    const edits = [
      { path: 'new.txt', from: change.base },
      { path: 'run', text: 'edited\n' },
    ];
    const tree = await repository.editTree(change.tree, edits);
    expect(await summary(repository, { base: change.tree, tree })).toEqual(['deleted new.txt', 'modified run']);
    expect(await repository.diff({ base: change.tree, tree }, ['run'])).toContain('100755');
    await expect(repository.editTree(tree, [{ path: '../../x', text: '' }])).rejects.toThrow('outside the repository');
  });

  test('a survey and a peek see the files as they are', async () => {
    const { repository, checkout, write, root, home } = await project();
    write({ mine: 'x', '.cloop/config.yaml': 'x' });
    expect(await repository.uncommitted()).toEqual(['mine']);
    const { change } = await checkout.begin(REF, await open(checkout));
    write({ 'a.txt': 'half done' });
    expect(await summary(repository, await repository.peek(root, change.base))).toEqual(['modified a.txt']);
    await expect(repository.peek(home, change.base)).rejects.toThrow('neither the project');
  });
});

describe('edits between attempts', () => {
  test("are the user's, even in a file of the task's", async () => {
    const { repository, checkout, write, sh, read, status } = await project();
    const first = await task(checkout, { 'a.txt': lines({ 2: 'task' }) });
    write({ 'a.txt': lines({ 2: 'task', 10: 'user' }), mine: 'x' });
    const change = await open(checkout, applied(first.change));
    expect(await repository.diff(change)).not.toContain('user');
    expect(await checkout.uncommitted(change.base)).toEqual(['a.txt', 'mine']);
    await commit(checkout, change);
    expect(`${sh('git show HEAD:a.txt')}\n`).toBe(lines({ 2: 'task' }));
    expect(read('a.txt')).toBe(lines({ 2: 'task', 10: 'user' }));
    expect(status()).toEqual([' M a.txt', '?? mine']);
  });

  test("on the task's own lines are entangled, until adopted", async () => {
    const { repository, checkout, write } = await project();
    const { change } = await task(checkout, { 'a.txt': lines({ 2: 'task' }) });
    write({ 'a.txt': lines({ 2: 'user' }) });
    const opened = await checkout.open(REF, applied(change), PANE, signal);
    expect(opened).toEqual({ kind: 'entangled', files: ['a.txt'], diff: expect.stringContaining('-task\n+user') });
    const adopted = await open(checkout, applied(change, true));
    expect(await repository.diff(adopted)).toContain('-line 2\n+user');
    expect((await checkout.begin(REF, change)).change).toEqual(adopted);
  });

  test('that the user commits along with unfinished work are never taken out of the files', async () => {
    const { repository, checkout, sh, read } = await project();
    const first = await task(checkout, { 'a.txt': lines({ 2: 'task' }) });
    sh('git commit -qam WIP');
    const { change } = await attempt(checkout, await open(checkout, applied(first.change)), { b: 'x' });
    expect(await summary(repository, change)).toEqual(['added b']);
    expect(read('a.txt')).toBe(lines({ 2: 'task' }));
  });

  test('that a check made are by-products, which land only once a worker changes them', async () => {
    const { checkout, write, sh, status } = await project();
    const opened = await open(checkout);
    write({ 'Cargo.lock': '1', 'dist/x': '1' });
    const first = await attempt(checkout, opened, { 'Cargo.lock': '2' });
    expect(await checkout.uncommitted(first.change.base)).toEqual([]);
    write({ report: '1' });
    await commit(checkout, first.change);
    expect(status()).toEqual(['?? dist/x', '?? report']);
    const { change } = await task(checkout, { report: '2' });
    expect(await checkout.uncommitted(change.base)).toEqual([]);
    await commit(checkout, change);
    expect(sh('git ls-files')).toBe('Cargo.lock\na.txt\nreport');
  });
});

describe('the shelf', () => {
  test("takes out the change, keeps the user's edits, and gives it back on a new base", async () => {
    const { repository, checkout, write, read, sh, status } = await project();
    const { change } = await task(checkout, { 'a.txt': lines({ 2: 'task' }), 'deep/er/new': 'x', both: 'task' });
    write({ 'a.txt': lines({ 2: 'task', 10: 'user' }), both: 'user' });
    expect(await repository.shelve(REF, change)).toEqual({ files: ['a.txt', 'deep/er/new'], kept: ['both'] });
    expect([read('a.txt'), read('deep'), read('both')]).toEqual([lines({ 10: 'user' }), null, 'user']);

    expect(await repository.unshelve(REF, change)).toEqual({ kind: 'conflict', files: ['both'] });
    expect(status()).toEqual([' M a.txt', '?? both']);
    const opened = await checkout.open(REF, shelved(change), PANE, signal);
    expect(opened).toMatchObject({ kind: 'conflict', files: ['both'], change: { tree: opened.change.base } });

    sh('rm both; git commit -qam User');
    const back = await open(checkout, shelved(change));
    expect(await summary(repository, back)).toEqual(['modified a.txt', 'added both', 'added deep/er/new']);
    expect(read('a.txt')).toBe(lines({ 2: 'task', 10: 'user' }));
  });

  test('survives a crash between the files and the record, in either direction', async () => {
    const { repository, checkout, reopen } = await project();
    const { change } = await task(checkout, { 'a.txt': lines({ 2: 'task' }), new: 'x' });
    expect(await open((await reopen()).userCheckout().files, shelved(change))).toEqual(change);
    await repository.shelve(REF, change);
    expect(await open((await reopen()).userCheckout().files, applied(change))).toEqual(change);
  });

  test("build output that only the task's .gitignore covered is neither the user's nor the task's", async () => {
    const { repository, checkout, sh } = await project();
    const first = await task(checkout, { '.gitignore': 'dist\n', 'dist/x': '1' });
    await repository.shelve(REF, first.change);
    expect(await repository.uncommitted()).toEqual([]);
    const { change } = await attempt(checkout, await open(checkout, shelved(first.change)), { 'dist/x': '2' });
    await commit(checkout, change);
    expect(sh('git ls-files; cat dist/x')).toBe('.gitignore\na.txt\n2');
  });

  test('never overwrites an ignored file', async () => {
    const { repository, checkout, write, read, sh } = await project();
    const { change } = await task(checkout, { local: 'task', out: 'a file' });
    await repository.shelve(REF, change);
    write({ '.gitignore': 'local\nout/\n', local: 'mine', 'out/x': 'built' });
    expect(await repository.unshelve(REF, change)).toEqual({ kind: 'conflict', files: ['local', 'out/x'] });
    expect([read('local'), sh('cat out/x')]).toEqual(['mine', 'built']);
  });
});

describe('withTree', () => {
  test('swaps only what differs, and keeps edits made meanwhile', async () => {
    const warnings = [];
    const warn = (message) => warnings.push(message);
    const { checkout, read, write, sh } = await project({ 'a.txt': lines(), b: 'old', same: 'x' }, { warn });
    const { change } = await task(checkout, { 'a.txt': lines({ 2: 'task' }), b: 'new', c: 'new' });
    const inode = sh('ls -i same');
    const body = async () => {
      expect([read('a.txt'), read('b'), read('c')]).toEqual([lines(), 'old', null]);
      write({ 'a.txt': lines({ 10: 'user' }), b: 'scribbled', other: 'user' });
      throw new Error('stopped');
    };
    await expect(checkout.withTree(change.tree, change.base, body)).rejects.toThrow('stopped');
    expect(['a.txt', 'b', 'c', 'other'].map(read)).toEqual([lines({ 2: 'task', 10: 'user' }), 'new', 'new', 'user']);
    expect(warnings).toEqual([expect.stringMatching(/^Edits to b collided .* git show refs\/cloop\/displaced$/)]);
    expect(sh('git show refs/cloop/displaced:b; echo; ls -i same')).toBe(`scribbled\n${inode}`);
  });

  test('is undone after a crash, locks and all', async () => {
    const { checkout, read, write, reopen, home, sh } = await project();
    const { change } = await task(checkout, { 'a.txt': 'task', new: 'x' });
    await new Promise((swapped) => checkout.withTree(change.tree, change.base, () => new Promise(() => swapped(null))));
    write({ [`.git/${REF}.lock`]: '', '.git/index.lock': "the user's" });
    sh(`touch '${home}/in-place/index.lock'`);
    await (await reopen()).recover();
    expect(['a.txt', 'new', `.git/${REF}.lock`, '.git/index.lock'].map(read)).toEqual([
      'task',
      'x',
      null,
      "the user's",
    ]);
  });
});
