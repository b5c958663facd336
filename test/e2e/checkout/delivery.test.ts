import { describe, expect, test } from 'vitest';
import { HONEST, planned, task } from '../../support/project.ts';
import { waitFor } from '../../support/wait.ts';
import {
  changed,
  during,
  expectExit,
  FILES,
  HOLD,
  hook,
  MODES,
  mode,
  reaches,
  sed,
  setLine,
  statuses,
  tip,
  tracked,
} from './support.ts';

const EDIT = `${setLine(2, 'TASK')}; ${HONEST}; hold 1`;
const editing = (options = {}) => planned([task(1)], { files: FILES, worker: EDIT, ...options });

describe("beside the user's uncommitted edits", () => {
  test.for(MODES)('%s an edit far away in the same file holds nothing up', async ([, flags]) => {
    const project = editing();
    expectExit(await during(project, setLine(39, 'MINE'), ...flags), 0);
    expect(project.read('app.txt')).toMatch(/TASK[\s\S]*MINE/);
    expect(project.sh('git show main:app.txt')).not.toContain('MINE');
    expect([project.dirty(), project.status().waiting]).toEqual(['M app.txt', []]);
  });

  test('what is staged in that file stays staged, and the rest does not', async () => {
    const project = editing();
    project.sh(`${setLine(15, 'EARLY')}; git add app.txt; chmod 600 app.txt`);
    expectExit(await during(project, `${setLine(27, 'STAGED')}; git add app.txt; ${setLine(39, 'UNSTAGED')}`), 0);

    const added = (command: string) => project.sh(command).match(/(?<=^\+)[A-Z]+$/gm);
    expect(['git show', 'git diff --cached', 'git diff'].map(added)).toEqual([
      ['TASK'],
      ['EARLY', 'STAGED'],
      ['UNSTAGED'],
    ]);
    expect(mode(project, 'app.txt')).toBe('-rw-------');
  });

  test('the very same edit is no conflict', async () => {
    const project = editing();
    expectExit(await during(project, setLine(2, 'TASK')), 0);
    expect([changed(project), project.dirty()]).toEqual(['1.txt\napp.txt', '']);
  });

  test('deletions, modes, links, binaries, odd names and a file that becomes a folder all arrive', () => {
    const project = planned([task(1)], {
      files: { ...FILES, 'old/only.txt': '', tool: 'echo runs\n', thing: 'file\n' },
      worker: `${HONEST}; rm -r old thing; chmod +x tool; ln -s app.txt link; printf 'a\\000b' > image.bin
        mkdir thing; echo inside > 'thing/-é *.txt'`,
    });
    project.sh('echo more >> mine.txt');
    project.ok('run');
    expect(project.sh('./tool; readlink link; test ! -e old')).toBe('runs\napp.txt');
    expect(['image.bin', 'thing/-é *.txt'].map(project.read)).toEqual(['a\0b', 'inside\n']);
    expect(project.dirty()).toBe('M mine.txt');
  });

  test('files with CRLF endings are merged, and keep them', async () => {
    const project = editing({
      files: { ...FILES, '.gitattributes': 'app.txt text eol=crlf\n' },
      worker: `${sed('s/^line 10/TASK/', 'app.txt')}; ${HONEST}; hold 1`,
    });
    project.sh('rm app.txt; git checkout -q app.txt');
    const mine = project.read('app.txt').replace('line 39', 'MINE');
    expectExit(await during(project, () => project.write({ 'app.txt': mine })), 0);
    expect(project.read('app.txt')).toBe(mine.replace('line 10', 'TASK'));
    expect(project.sh('git show HEAD:app.txt')).not.toMatch(/\r|MINE/);
  });

  test.for([
    ['lines', 'app.txt', setLine(2, 'MINE')],
    ['an untracked file', 'draft.txt', 'printf "one\\nMINE\\n" > draft.txt'],
  ])('a change to %s that the user had not committed stops the run, and lands once they have', ([, file, edit]) => {
    const project = editing({ worker: `${setLine(2, 'MINE and TASK', file)}; ${HONEST}` });
    project.sh(edit);
    const mine = project.read(file);
    expect(project.exits(4, 'run').stdout).toContain(file);
    expect([project.read(file), project.read('1.txt'), project.commits()]).toEqual([mine, null, []]);

    project.sh(`git add ${file}; git commit -qm Mine`);
    project.ok('run');
    expect([project.commits(), project.dirty()]).toEqual([['Mine', 'Task 1'], '']);
    expect(project.read(file)).toContain('MINE and TASK');
  });
});

describe('a real conflict', () => {
  test('is shown at once, holds up no other task, and waits for `land`', async () => {
    const project = planned([task(1), task(2, { depends_on: [1] })], {
      files: FILES,
      worker: `[ $id = 2 ] || { ${setLine(2, 'TASK')}; }; cp app.txt ~/saw; ${HONEST}; hold $id`,
    });
    const run = project.start('run');
    await reaches(project, run);
    project.sh(setLine(2, 'MINE'));
    const mine = project.read('app.txt');
    project.release('1');

    await reaches(project, run, '2');
    expect(project.status().waiting).toEqual([1]);
    expect(project.ok('task', 'list').stdout.match(/^.*waits.*$/gm)).toEqual([expect.stringContaining('Task 1')]);
    expect(project.readHome('saw')).toContain('TASK');
    project.release('2');
    expect(await run.exited, run.output()).toBe(4);
    expect(run.output()).toContain('cloop land');
    expect([statuses(project), project.status().waiting]).toEqual([
      ['done', 'done'],
      [1, 2],
    ]);

    const refusal = project.exits(1, 'land').all;
    expect(refusal).toContain('app.txt');
    expect(refusal).toContain('--merge');
    expect([project.read('app.txt'), project.dirty(), project.commits()]).toEqual([mine, 'M app.txt', []]);

    project.sh(`git checkout -q app.txt; ${setLine(39, 'MINE')}`);
    project.ok('land');
    expect(project.read('app.txt')).toMatch(/TASK[\s\S]*MINE/);
    expect([project.commits(), project.status().waiting]).toEqual([['Task 1', 'Task 2'], []]);
    expect(project.ok('task', 'list').stdout).not.toContain('waits');
  });

  test('`land --merge` marks both sides in the file, and commits neither the marks nor the edit', async () => {
    const project = editing();
    expectExit(await during(project, `${setLine(2, 'MINE')}; echo more >> mine.txt`), 4);
    expect(project.cloop('land', '--merge').all).toContain('app.txt');

    expect(project.read('app.txt')).toMatch(/^<{7}.*\n(MINE\n[\s\S]*={7}\nTASK|TASK\n[\s\S]*={7}\nMINE)\n>{7}/m);
    expect([project.read('1.txt'), project.read('mine.txt')]).toEqual(['task 1\n', `${FILES['mine.txt']}more\n`]);
    expect([project.commits(), project.status().waiting]).toEqual([['Task 1'], []]);
    expect(project.sh('git log -p')).not.toMatch(/MINE|<{7}/);
  });

  test.for([
    ['made a file of the same name', '1.txt', 'echo mine > 1.txt'],
    ['made a folder of that name', '1.txt/mine', 'mkdir 1.txt; echo mine > 1.txt/mine'],
    ['made an ignored file of that name', '1.txt', 'echo 1.txt >> .gitignore; echo mine > 1.txt'],
    ['edited a file that the task deletes', 'mine.txt', 'echo more >> mine.txt'],
    ['deleted a file that the task edits', 'app.txt', 'rm app.txt'],
    ['changed the same binary file', 'image.bin', `printf 'a\\000mine' > image.bin`],
    [
      'staged a conflicting edit, and undone it in the file',
      'app.txt',
      `${setLine(2, 'MINE')}; git add app.txt; git show HEAD:app.txt > app.txt`,
    ],
  ])('nothing of theirs is overwritten if the user has %s', async ([, file, act]) => {
    const project = editing({
      files: { ...FILES, 'image.bin': 'a\0b' },
      worker: `rm mine.txt; printf 'a\\000task' > image.bin; ${EDIT}`,
    });
    const state = () => [project.read(file), project.dirty(), project.sh('git ls-files -s'), tip(project)];
    let before: unknown;
    const run = await during(project, () => {
      project.sh(act);
      before = state();
    });
    expectExit(run, 4);
    expect([state(), project.status().waiting]).toEqual([before, [1]]);
  });
});

describe('the user moves on', () => {
  const CHECK = { verify: { commands: [`test ! -f 1.txt || ${HOLD}`] } };

  test.for([
    ['a worker', { worker: EDIT }],
    ['a check', { worker: `${setLine(2, 'TASK')}; ${HONEST}`, config: CHECK }],
    ['a commit hook', { worker: `${setLine(2, 'TASK')}; ${HONEST}` }, `test ! -f 1.txt || ${HOLD}`],
  ])('a commit made while %s runs stays as it is, and the task joins it', async ([, options, preCommit]) => {
    const project = editing(options);
    if (preCommit) hook(project, 'pre-commit', preCommit);
    project.sh('echo idea > notes.md');
    const commit = `${setLine(39, 'MINE')}; git add notes.md; git commit -qnam Mine; git tag mine`;
    expectExit(await during(project, commit), 0);

    expect([project.commits(), tip(project, 'HEAD~')]).toEqual([['Mine', 'Task 1'], tip(project, 'mine')]);
    expect([changed(project), project.dirty(), project.attempts()]).toEqual(['1.txt\napp.txt', '', ['1.1']]);
    expect(project.read('app.txt')).toMatch(/TASK[\s\S]*MINE/);
  });

  test('a commit made during the checks, which the task breaks, is not missed', async () => {
    const project = planned([task(1)], {
      config: { verify: { commands: [`test ! -f 1.txt || { ${HOLD}; test ! -f rule.txt; }`] } },
    });
    const run = await during(project, 'touch rule.txt; git add rule.txt; git commit -qm Mine', '--no-heal');
    expect(run.code, run.all).not.toBe(0);
    expect([project.commits(), project.dirty()]).toEqual([['Mine'], '']);
  });

  test('edits that they stash stay in the stash, and pop cleanly afterwards', async () => {
    const project = editing();
    project.sh(setLine(39, 'MINE'));
    expectExit(await during(project, 'git stash -q'), 0);
    expect(project.dirty()).toBe('');
    project.sh('git stash pop -q');
    expect(project.read('app.txt')).toMatch(/TASK[\s\S]*MINE/);
  });

  test.for(MODES)(
    '%s the commit goes to the branch where the run began, not the one switched to',
    async ([, flags]) => {
      const project = editing();
      await during(project, 'git switch -qc release', ...flags);
      expect([project.sh('git branch --show-current'), project.commits(), project.dirty()]).toEqual([
        'release',
        [],
        '',
      ]);
      expect(project.sh('git log --branches --name-only --format=')).toContain('1.txt');
      expect(tracked(project, 'main')).toContain('1.txt');

      project.cloop('verify');
      expect([project.commits(), project.dirty()]).toEqual([[], '']);
    },
  );

  test('a branch that they have checked out in another worktree is not moved from under it', async () => {
    const project = editing();
    await during(project, 'git switch -qc release; git worktree add -q ../second main');
    expect([project.sh('git -C ../second status --porcelain'), project.dirty()]).toEqual(['', '']);
    expect(project.sh('git log --branches --name-only --format=')).toContain('1.txt');
  });

  test.for([
    ['merge', 'git merge other', 'git merge --abort'],
    ['rebase', 'git rebase other', 'git rebase --abort'],
    ['cherry-pick', 'git cherry-pick other', 'git cherry-pick --abort'],
  ])('a %s in progress is left alone, and the work lands after it', async ([, begin, abort]) => {
    const project = editing();
    project.sh(`git switch -qc other; echo theirs > mine.txt; git commit -qam Theirs
      git switch -q main; echo ours > mine.txt; git commit -qam Ours`);
    const main = tip(project);
    expectExit(await during(project, `! ${begin}`), 4);
    expect([tip(project, 'main'), project.dirty()]).toEqual([main, 'UU mine.txt']);

    project.sh(abort);
    project.ok('land');
    expect([project.commits(), project.dirty()]).toEqual([['Ours', 'Task 1'], '']);
  });

  test('an index that their git has locked is not forced, and nothing arrives by halves', async () => {
    const project = editing();
    await during(project, 'touch .git/index.lock');
    project.sh('rm .git/index.lock');
    expect(project.dirty()).toBe('');
    project.ok('run');
    expect([project.commits(), project.dirty(), project.attempts()]).toEqual([['Task 1'], '', ['1.1']]);
  });
});

describe('what was delivered is not delivered again', () => {
  const REWRITES = {
    'a reset': 'git reset -q --hard HEAD~',
    'a reset that keeps the files': 'git reset -q HEAD~',
    'an amend': 'echo better > 1.txt; git commit -qa --amend -m Reworded',
    'a rebase': 'git switch -q main; git commit -q --allow-empty -m Upstream; git switch -q work; git rebase -q main',
    'a squash merge': 'git switch -q main; git merge -q --squash work; git commit -qm Squash; git branch -q -D work',
  };

  test.for([
    ...Object.keys(REWRITES).map((name) => [name, 'by default', []]),
    ['a reset', 'with --isolate', ['--isolate']],
    ['a squash merge', 'with --isolate', ['--isolate']],
  ])('after %s, %s, no command brings the commit back', ([rewrite, , flags]) => {
    const project = planned([task(1)]);
    project.sh('git switch -qc work');
    project.ok('run', ...flags);
    project.sh(REWRITES[rewrite]);
    project.script('exit 1');
    const state = () => [tip(project), project.dirty(), project.read('1.txt')];
    const before = state();

    expect(project.status().waiting).toEqual([]);
    for (const command of [['verify'], ['land'], ['run', '--no-heal', ...flags], ['reset', '--yes']]) {
      const { all } = project.cloop(...command);
      expect(state(), `cloop ${command.join(' ')}\n${all}`).toEqual(before);
    }
  });

  test.for([
    ['dropped', 'git reset -q --hard HEAD~', ['Task 2'], null],
    ['amended', REWRITES['an amend'], ['Reworded', 'Task 2'], 'better\n'],
  ])('a commit that is %s while the next task runs does not return with it', async ([, rewrite, commits, text]) => {
    const project = planned([task(1), task(2)], {
      worker: `[ $id -le 2 ] || exit 1; ${HONEST}; [ $id = 1 ] || hold 1`,
    });
    await during(project, rewrite, '--no-heal');
    expect([project.commits(), project.read('1.txt'), project.dirty()]).toEqual([commits, text, '']);
  });

  test.for(MODES)('%s a commit dropped during a pause is gone for the next task too', ([, flags]) => {
    const project = planned([task(1), task(2)], { worker: `[ $id -le 2 ] || exit 1; ls > ~/saw; ${HONEST}` });
    project.exits(3, 'run', '--steps', '1', ...flags);
    project.sh('git reset -q --hard HEAD~');
    project.cloop('run', '--no-heal', ...flags);
    expect([project.commits(), project.readHome('saw')]).toEqual([['Task 2'], 'README.md\n']);
  });

  test('`land` brings the commit that waits, and not the dropped one beneath it', async () => {
    const project = planned([task(1), task(2)], {
      files: FILES,
      worker: `[ $id = 2 ] || { ${HONEST}; exit; }; ${EDIT}`,
    });
    expectExit(await during(project, setLine(2, 'MINE')), 4);
    project.sh('git reset -q --hard HEAD~');
    project.ok('land');
    expect([project.commits(), project.read('1.txt'), project.dirty()]).toEqual([['Task 2'], null, '']);
  });

  test('work that waited, and that the user squashed in by hand, waits no longer', async () => {
    const project = editing();
    expectExit(await during(project, setLine(2, 'MINE')), 4);
    const branch = project.json('report').unlanded_on;
    project.sh(`git checkout -q app.txt; git merge -q --squash ${branch}; git commit -qm Squash`);
    expect(project.status().waiting).toEqual([]);
    for (const command of ['land', 'run']) project.ok(command);
    expect([project.commits(), project.dirty()]).toEqual([['Squash'], '']);
  });

  test('files from --no-commit that the user deleted stay deleted', () => {
    const project = planned([task(1)]);
    project.ok('run', '--no-commit');
    project.sh('rm 1.txt');
    project.exits(1, 'verify');
    project.cloop('land');
    project.ok('reset', '--yes');
    expect([project.commits(), project.dirty()]).toEqual([[], '']);
  });
});

describe('merging as git does', () => {
  const UNION = { '.gitattributes': 'NEWS merge=union\n', NEWS: 'start\n' };

  /** Runs two tasks from the same base, and lands them in order. */
  async function sideBySide(files, worker: string, prepare = 'true') {
    const project = planned([task(1), task(2)], {
      files: { ...FILES, ...files },
      worker: `${worker}; ${HONEST}; hold $id`,
    });
    project.sh(prepare);
    const run = project.start('run', '-j', '2');
    for (const id of '12') await reaches(project, run, id);
    project.release('1');
    await waitFor(() => statuses(project)[0] === 'done', run.output);
    project.release('2');
    expect(await run.exited, run.output()).toBe(0);
    expect([project.attempts().sort(), project.dirty()]).toEqual([['1.1', '2.1'], '']);
    return project;
  }

  test.for([
    ['before', 1],
    ['after', 2],
  ])("a rename that lands %s another task's edit takes it along", async ([, id]) => {
    const project = await sideBySide(
      {},
      `if [ $id = ${id} ]; then git mv app.txt new.txt; else ${setLine(5, 'EDIT')}; fi`,
    );
    expect(project.sh('git show HEAD:new.txt')).toContain('EDIT');
    expect(tracked(project)).not.toContain('app.txt');
  });

  test('merge=union keeps the lines of both tasks', async () => {
    const project = await sideBySide(UNION, 'echo news$id >> NEWS');
    expect(project.sh('git show HEAD:NEWS').split('\n').sort()).toEqual(['news1', 'news2', 'start']);
  });

  test("a merge driver from the user's config decides", async () => {
    const project = await sideBySide(
      { '.gitattributes': 'list merge=sorted\n', list: 'start\n' },
      'echo item$id >> list',
      `git config merge.sorted.driver 'sort -u -o %A %A %B'`,
    );
    expect(project.read('list')).toBe('item1\nitem2\nstart\n');
  });

  test("merge=union holds between a task and the user's uncommitted edit", async () => {
    const project = planned([task(1)], { files: UNION, worker: `echo task >> NEWS; ${HONEST}; hold 1` });
    expectExit(await during(project, 'echo mine >> NEWS'), 0);
    expect(project.sh('sort NEWS')).toBe('mine\nstart\ntask');
    expect(project.sh('git show HEAD:NEWS')).toBe('start\ntask');
  });

  test.for([
    ['committed', 'git mv app.txt new.txt; git commit -qm Rename', ''],
    ['staged', 'git mv app.txt new.txt', 'R  app.txt -> new.txt'],
  ])("a task's edit follows a rename that the user has %s", async ([, rename, dirty]) => {
    const project = editing();
    expectExit(await during(project, rename), 0);
    expect(project.read('new.txt')).toContain('TASK');
    expect([project.read('app.txt'), project.dirty(), project.attempts()]).toEqual([null, dirty, ['1.1']]);
  });

  test("the user's uncommitted edit follows a task's rename", async () => {
    const project = editing({ worker: `git mv app.txt new.txt; ${HONEST}; hold 1` });
    expectExit(await during(project, setLine(39, 'MINE')), 0);
    expect(project.read('new.txt')).toContain('MINE');
    expect([project.read('app.txt'), project.dirty()]).toEqual([null, 'M new.txt']);
  });
});
